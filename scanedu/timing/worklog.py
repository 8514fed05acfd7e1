"""What the profiler says of each step of chapter 13b."""

from functools import cache
from typing import Any

import numpy as np

from scanedu.display.plots import COLOURS, picture
from scanedu.display.shown import Shown, folded, node, table, with_code
from scanedu.emulator.profile.findings import KINDS
from scanedu.emulator.profile.kernels import NO_FINDING, Profile
from scanedu.kernels.ladder import LADDER
from scanedu.kernels.sizes import TILE_SIZE
from scanedu.primitives.traced import trace_scan
from scanedu.profiler.drawing import Drawing

FIGURES = "barriers", "requests", "sectors", "bank_conflicts"
HEADINGS = [figure.replace("_", " ") for figure in FIGURES]
NAMES = list(LADDER)


@cache
def _profiled(number: int) -> tuple[list[float], Profile, int]:
    """Of whole tiles, one block at a time, so that no tile is late."""
    launcher = LADDER[NAMES[number]]
    step = getattr(launcher, "__self__", None)
    n = 2 * step.threads * step.items if step else 4 * TILE_SIZE
    _, run = trace_scan(launcher, np.ones(n, np.int32), dtype=np.int32, resident=1)
    cost = run.cost
    return [1000 * getattr(cost, figure) / n for figure in FIGURES], run.profile, n


def profile_step(number: int) -> Shown:
    """Its counts beside those of the step before, its first finding, and its whole profile, folded."""
    steps = range(max(number - 1, 0), number + 1)
    rows = [[NAMES[step], *(f"{count:,.1f}" for count in _profiled(step)[0])] for step in steps]
    shown = table(["for 1,000 elements", *HEADINGS], rows)
    _, profile, n = _profiled(number)
    lines = folded("Line by line", Drawing(profile).shown())
    words = [
        f"{KINDS[each.kind].title}, at `{each.site.text}`. For n = {n:,}: {each.counts}"
        for each in profile.findings[:1]
    ]
    return shown + node("p", *with_code(words[0] if words else NO_FINDING)) + lines


def plot_steps() -> Shown:
    return picture(_figure, f"Bars of each step's {', '.join(HEADINGS)}. The tables below have the figures.")


def _figure() -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.2, 2.8), layout="constrained")
    counts = np.array([_profiled(step)[0] for step in range(len(NAMES))])
    panels = figure.subplots(1, len(FIGURES), sharey=True)
    for axes, heading, column, colour in zip(panels, HEADINGS, counts.T, COLOURS, strict=False):
        axes.bar_label(axes.barh(NAMES, column, color=colour), fmt="{:,.0f}", padding=2, fontsize=9)
        axes.set(xticks=[], xlim=(0, 1.5 * column.max()))
        axes.set_title(heading, loc="left", fontsize=10)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.suptitle("What each step spends on 1,000 elements", x=0.01, ha="left", fontsize=11, fontweight="bold")
    return figure
