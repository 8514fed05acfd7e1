"""A sweep as tables and as plots. Each holds GPU times or call times, never both."""

import math
from typing import Literal

from scanedu.devices.gpu import is_real
from scanedu.display.plots import plot
from scanedu.display.shown import NOTHING, Shown, paragraph, table
from scanedu.timing.experiments.peers import CUB_SCANS
from scanedu.timing.sweep import COPY, Sweep
from scanedu.timing.timers import Timing

Kind = Literal["gpu", "call"]  # the fields of a Point
KINDS: dict[Kind, str] = {"gpu": "GPU time", "call": "call time"}
NO_REAL_GPU = "This is no real GPU, so these times say nothing about a GPU."


def kinds_in(result: Sweep) -> list[Kind]:
    """The copy's GPU time is not worth showing alone."""
    rivals = [times for name, times in result.timings.items() if name != COPY]
    return ["gpu", "call"] if any(point.gpu for times in rivals for point in times.values()) else ["call"]


def marks_to_beat(times: dict[str, Timing]) -> dict[str, float]:
    """The seconds of the copy and of the fastest CUB, as far as they ran."""
    marks = {}
    if COPY in times:
        marks["the copy"] = times[COPY].median
    if cub := [timing.median for name, timing in times.items() if name in CUB_SCANS]:
        marks["CUB"] = min(cub)
    return marks


def timing_table(result: Sweep, at: int, kind: Kind) -> Shown:
    """Bandwidth and ratios come only with GPU time. The ratios are of speeds, so more is better."""
    header = [f"{result.axis} = {at:,}", f"{KINDS[kind]}, ms", "middle half, ms"]
    points = result.points(at)
    if kind == "call":
        return table(header, [[name, *_spread(point.call)] for name, point in points.items()])
    times = result.gpu_times(at)
    marks = marks_to_beat(times)
    rows = []
    for name, timing in times.items():
        bandwidth = points[name].bytes / timing.median / 1e9
        ratios = [f"{seconds / timing.median:.0%}" for seconds in marks.values()]
        rows.append([name, *_spread(timing), f"{bandwidth:.1f}", *ratios])
    return table([*header, "GB/s", *(f"of {mark}" for mark in marks)], rows)


def _spread(timing: Timing) -> list[str]:
    return [ms(timing.median), f"{ms(timing.low)} to {ms(timing.high)}"]


def overheads(result: Sweep) -> Shown:
    """What the timed runs leave out."""
    header = ["apart", "first call, with any compiling, s", "largest setting", "its call time, ms", "its transfers, ms"]
    rows = []
    for name, times in result.timings.items():
        at, point = max(times.items())
        rows.append([name, f"{result.compiles[name]:.2f}", at, ms(point.call.median), ms(point.transfer)])
    return table(header, rows)


def speed_plot(result: Sweep, where: str, kind: Kind) -> Shown:
    curves: dict[str, dict[int, list[float]]] = {}
    for name, times in result.timings.items():
        for at, point in sorted(times.items()):
            if timing := getattr(point, kind):
                speeds = [point.elements / seconds / 1e9 for seconds in (timing.high, timing.median, timing.low)]
                curves.setdefault(name, {})[at] = speeds
    title = f"{result.title}: {KINDS[kind]} on {where}"
    return plot(curves, title, "billion elements a second", COPY, log=bool(result.card), axis=result.axis)


def notes(result: Sweep) -> Shown:
    sentences = list(result.notes)
    if result.card and not is_real(result.card):
        sentences.insert(0, NO_REAL_GPU)
    if COPY in result.waiting:
        sentences.append("Even a copy waits for this GPU, as under CUDA_LAUNCH_BLOCKING, so there are only call times.")
    elif result.waiting:
        sentences.append(f"These wait for the GPU midway, and so have only a call time: {'; '.join(result.waiting)}.")
    return paragraph(" ".join(sentences)) if sentences else NOTHING


def ms(seconds: float) -> str:
    """To a microsecond, and to at least three digits."""
    milliseconds = seconds * 1e3
    places = max(3, 2 - math.floor(math.log10(milliseconds))) if seconds else 3
    return f"{milliseconds:.{places}f}"
