"""A sweep as a table and as a plot."""

from scanedu.display.plots import plot
from scanedu.display.shown import Shown, paragraph, table
from scanedu.timing.sweep import COPY, Sweep


def timing_table(result: Sweep, at: int, caption: str = "") -> Shown:
    """The ratios are of speeds, so more is better."""
    points = {name: times[at] for name, times in result.timings.items() if at in times}
    header = [f"{result.axis} = {at:,}", "median, ms", "middle half, ms", "GB/s"]
    rows = [
        [name, ms(p.median), f"{ms(p.low)} to {ms(p.high)}", f"{p.bytes / p.median / 1e9:.1f}"]
        for name, p in points.items()
    ]
    cub = [point.median for name, point in points.items() if name.startswith("CUB")]
    for title, best in {"of the copy": COPY in points and points[COPY].median, "of CUB": min(cub, default=0)}.items():
        if best:
            header, rows = [*header, title], [[*row, f"{best / points[row[0]].median:.0%}"] for row in rows]
    return table(header, rows, caption)


def overheads(result: Sweep) -> Shown:
    """What the timed runs leave out."""
    rows = []
    for name, times in result.timings.items():
        at, point = max(times.items())
        rows.append([name, f"{result.compiles[name]:.2f}", at, ms(point.median), ms(point.transfer)])
    return table(
        ["apart", "first call, with any compiling, s", "largest setting", "its run, ms", "its transfers, ms"], rows
    )


def speed_plot(result: Sweep, where: str) -> Shown:
    curves = {
        name: {at: [p.elements / time / 1e9 for time in (p.high, p.median, p.low)] for at, p in sorted(times.items())}
        for name, times in result.timings.items()
    }
    title = f"{result.title}, timed on {where}"
    return plot(curves, title, "billion elements a second", COPY, log=bool(result.card), axis=result.axis)


def notes(result: Sweep) -> Shown:
    return paragraph(" ".join(result.notes)) if result.notes else Shown("", "")


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:.3f}"
