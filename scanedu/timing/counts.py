"""Tables and plots of work counted on the emulator. They come out the same on every machine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from scanedu.devices.host import Emulator
from scanedu.display.plots import plot
from scanedu.display.shown import Shown, paragraph, table
from scanedu.emulator.cost import Cost
from scanedu.emulator.events import accesses_in, collector_paused
from scanedu.emulator.traces import Launch, Trace
from scanedu.primitives.workers.algorithms import LAUNCHERS, check_algorithm
from scanedu.timing.experiments.definition import Experiment, Job

Scans = Mapping[str, Callable[..., None]] | Sequence[str]  # launchers by their labels, or names from ALGORITHMS


def launchers_for(scans: Scans) -> dict[str, Callable[..., None]]:
    if isinstance(scans, Mapping):
        return dict(scans)
    names = [scans] if isinstance(scans, str) else list(scans)
    for name in names:
        check_algorithm(name)
    return {name: LAUNCHERS["tuned" if name == "auto" else name] for name in names}


@cache
@collector_paused()
def cost_of(launcher: Callable[..., None], n: int, **options: Any) -> Cost:
    """What a launcher does to sum n int32."""
    from scanedu.primitives.traced import trace_scan

    _, run = trace_scan(launcher, np.ones(n, np.int32), dtype=np.int32, **options)
    for launch in run.launches:
        if launch.fault:
            raise ValueError(f"A run that stops early cannot be counted. {launch.fault}")
    return run.cost


def cost_table(scans: Scans, n: int, figures: Sequence[str], **options: Any) -> Shown:
    """A row for each scan, and a column for each of the named fields of Cost. The options go to trace_scan."""
    costs = {name: cost_of(launcher, n, **options) for name, launcher in launchers_for(scans).items()}
    return _table(f"n = {n:,}", costs, figures)


def cost_plot(
    scans: Scans,
    sizes: Iterable[int],
    figure: str,
    *,
    per_element: bool = True,
    one_tile: bool = False,
    limit: tuple[str, float] | None = None,
    **options: Any,
) -> Shown:
    """One field of Cost as n grows. With one_tile, the tile grows with n. A limit is a label and a value."""
    sizes = list(sizes)
    costs = {
        name: {n: (cost_of(launcher, n, **options, **({"tile_size": n} if one_tile else {})), n) for n in sizes}
        for name, launcher in launchers_for(scans).items()
    }
    return _plot(costs, figure, per_element, limit, "elements, n")


@cache
@collector_paused()
def _cost_of_job(name: str, job: Job, setting: int) -> tuple[Cost, int]:
    """Also the number of elements."""
    from scanedu.emulator.launching import record

    case, device = job.case(setting), Emulator()
    arrays = case.on(device)
    with record() as run:
        returned = job.launcher(device, *arrays, **case.options)
    case.check(name, np.ravel(returned if device.holds(returned) else arrays[-1]))
    return run.cost, case.inputs[0].size


def experiment_table(experiment: Experiment, figures: Sequence[str]) -> Shown:
    """The same table for an experiment, at the last of its counted settings."""
    experiment = experiment.small or experiment
    setting = experiment.counted[-1]
    costs = {name: _cost_of_job(name, job, setting)[0] for name, job in experiment.kernels.items()}
    return paragraph("Counted on the emulator:") + _table(f"{experiment.axis} = {setting:,}", costs, figures)


def bytes_moved(launch: Launch) -> int:
    """Global memory that it reads, plus that which it writes. A cell that is read again may come from the cache."""
    accesses = accesses_in(launch.events, "global")
    cells = {(each.kind == "store", each.memory, each.address): each.value.itemsize for each in accesses}
    return sum(cells.values())


def traffic_table(runs: Mapping[str, Trace], n: int, unit: str = "an element") -> Shown:
    """The bytes that each launch moves, for each of n elements."""
    rows = []
    for name, run in runs.items():
        moved = [bytes_moved(launch) / n for launch in run.launches]
        each = ", ".join(f"{launch.code.co_name} {size:.1f}" for launch, size in zip(run.launches, moved, strict=True))
        rows.append([name, f"{sum(moved):.1f}", each])
    return table(["", f"bytes {unit}", "by launch"], rows)


def experiment_plot(
    experiment: Experiment, figure: str, *, per_element: bool = True, limit: tuple[str, float] | None = None
) -> Shown:
    """The same plot for an experiment."""
    experiment = experiment.small or experiment
    costs = {
        name: {setting: _cost_of_job(name, job, setting) for setting in experiment.counted}
        for name, job in experiment.kernels.items()
    }
    return _plot(costs, figure, per_element, limit, experiment.axis)


def _table(corner: str, costs: Mapping[str, Cost], figures: Sequence[str]) -> Shown:
    rows = [[name, *(getattr(cost, figure) for figure in figures)] for name, cost in costs.items()]
    return table([corner, *(figure.replace("_", " ") for figure in figures)], rows)


def _plot(
    costs: Mapping[str, Mapping[int, tuple[Cost, int]]],
    figure: str,
    per_element: bool,
    limit: tuple[str, float] | None,
    axis: str,
) -> Shown:
    curves = {
        name: {at: [getattr(cost, figure) / (n if per_element else 1)] for at, (cost, n) in points.items()}
        for name, points in costs.items()
    }
    if limit:
        curves[limit[0]] = {at: [limit[1]] for at in next(iter(costs.values()))}
    unit = figure.replace("_", " ")
    if per_element:
        unit += " per element"
    title = f"{unit.capitalize()}, counted on the emulator"
    return plot(curves, title, unit, limit[0] if limit else "", log=not per_element, axis=axis)
