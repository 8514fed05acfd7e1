"""The one call with which a chapter times its kernels."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real

from scanedu.devices.choice import why_no_gpu
from scanedu.devices.gpu import is_real
from scanedu.display.pages import in_built_page
from scanedu.display.progress import progress_bar
from scanedu.display.shown import NOTHING, Shown, folded, paragraph
from scanedu.timing import saved
from scanedu.timing.counts import Scans, experiment_table, launchers_for
from scanedu.timing.experiments.definition import Experiment
from scanedu.timing.experiments.scans import sums
from scanedu.timing.in_page.panel import panel
from scanedu.timing.rigs import THROUGH_WEBGPU, CudaRig
from scanedu.timing.sweep import COPY, Sweep, sweep
from scanedu.timing.tables import kinds_in, notes, overheads, speed_plot, timing_table


def time_scans(
    scans: Scans,
    *,
    per_tile: bool = False,
    peers: bool = False,
    seconds: float = 15,
    counted: Sequence[str] = ("launches", "words"),
    published: Shown | None = None,
) -> Shown:
    """Time inclusive sums. With per_tile, the launchers scan each tile on its own. With peers, CUB runs too."""
    experiment = sums(launchers_for(scans), per_tile, peers)
    return time_experiment(experiment, seconds=seconds, counted=counted, published=published)


def time_experiment(
    experiment: Experiment,
    *,
    seconds: float = 15,
    counted: Sequence[str] = ("words",),
    published: Shown | None = None,
    cpu: bool = False,
) -> Shown:
    """Time kernels on the GPU, beside a copy and the CPU.

    With no CUDA card, the report is a panel with the named counts, and a button that times them in the browser. It has
    the CPU's times too, if `cpu` is set. It ends with the results saved from other cards, and any published figures.
    """
    check_seconds(seconds)
    if reason := why_no_gpu():
        counts = experiment_table(experiment, counted) if counted else NOTHING
        shown = NOTHING if in_built_page() else paragraph(reason)
        shown += panel(experiment.portable, counts)
        if cpu:
            shown += _timed(measure(experiment, seconds))
    else:
        shown = _timed(measure(experiment, seconds))
    for earlier, date in saved_sweeps(experiment):
        shown += paragraph(f"Saved from a run on {earlier.card}, on {date}:")
        for kind in kinds_in(earlier):
            shown += speed_plot(earlier, str(earlier.card), kind)
    return shown + published if published else shown


def measure(experiment: Experiment, seconds: float) -> Sweep:
    """Without a real GPU, it gets little time."""
    check_seconds(seconds)
    rig = None if why_no_gpu() else CudaRig()
    share = 1 if rig and is_real(rig.card) else 0.1
    with progress_bar() as progress:
        return sweep(experiment, rig, share * seconds, progress)


def check_seconds(seconds: object) -> None:
    if not isinstance(seconds, Real) or not float(seconds) > 0:
        raise ValueError(f"seconds must be a number above 0, not {seconds!r}.")


def saved_sweeps(experiment: Experiment) -> Iterator[tuple[Sweep, str]]:
    """Those of the same experiment, cut down to its rivals and under its names for them, each with its date."""
    for results in saved.published():
        timed = experiment.portable if str(results.card).endswith(THROUGH_WEBGPU) else experiment
        if timed and (whole := results.sweeps.get(timed.title)):
            names = {name: job.saved_as or name for name, job in timed.kernels.items()}
            names |= {name: name for name in whole.timings if name in (COPY, *timed.loops, *timed.peer_names)}
            timings = {name: whole.timings[there] for name, there in names.items() if there in whole.timings}
            if timings.keys() & timed.kernels.keys():
                yield replace(whole, timings=timings), results.date


def _timed(result: Sweep) -> Shown:
    if not result.timings:
        return notes(result)
    at = min(max(times) for times in result.timings.values())  # the last setting that all reached
    if not result.card:
        where = f"{'the CPU that built this page' if in_built_page() else 'this CPU'} ({platform.machine()})"
        plot = folded("Plot of the CPU's speed", speed_plot(result, where, "call"))
        return paragraph(f"Timed on {where}:") + timing_table(result, at, "call") + plot
    shown = notes(result)
    for kind in kinds_in(result):
        shown += speed_plot(result, result.card, kind) + timing_table(result, at, kind)
    return shown + folded("Compiling and transfers", overheads(result))
