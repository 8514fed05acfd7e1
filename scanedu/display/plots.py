"""The book's one kind of plot: a figure against a setting that doubles, usually the number of elements."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from scanedu.display.shown import Shown, node

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d"]  # mostly Okabe and Ito's
# Each colour that a dark page needs another for: the ground, the ink, the grid, the limit, and the darkest curves.
IN_THE_DARK = {
    "#ffffff": "#121212",
    "#111111": "#ced6dd",
    "#e4e4e4": "#333a44",
    "#444444": "#b0b8c0",
    "#0072b2": "#3d9be9",
    "#7f3c8d": "#b98ae6",
}
INKED = ["text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"]
SETTINGS: Any = dict.fromkeys(INKED, "#111111") | {"svg.hashsalt": "scanedu"}
MARKERS = "os^Dv<PX>*h"

Curve = Mapping[int, Sequence[float]]  # for each size: a value, or the low end, the value and the high end


def plot(
    curves: Mapping[str, Curve], title: str, unit: str, limit: str = "", log: bool = False, axis: str = "elements, n"
) -> Shown:
    """The curve named by `limit` is drawn as a plain dashed line."""
    ends = "; ".join(f"{name}: {np.median(curve[max(curve)]):.3g}" for name, curve in curves.items())
    description = f"Plot: {title}. At the right end, in {unit}: {ends}."
    return picture(partial(_figure, curves, title, unit, limit, log, axis), description)


def picture(make_figure: Callable[[], Any], description: str) -> Shown:
    """A figure of Matplotlib's, in the book's colours."""
    from matplotlib import rc_context

    image = io.StringIO()
    with rc_context(SETTINGS):
        make_figure().savefig(image, format="svg", metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(_for_both_themes(image.getvalue()).encode()).decode()
    return node("img", src=source, alt=description, style="max-width: 100%", in_words=description)


def _for_both_themes(drawing: str) -> str:
    """A browser tells an image the colour scheme of the page that it stands in."""
    for light in IN_THE_DARK:
        drawing = drawing.replace(f": {light}", f": var(--for-{light[1:]}, {light})")
    colours = "; ".join(f"--for-{light[1:]}: {dark}" for light, dark in IN_THE_DARK.items())
    return drawing.replace("</style>", f"@media (prefers-color-scheme: dark) {{ svg {{ {colours} }} }}</style>", 1)


def _figure(curves: Mapping[str, Curve], title: str, unit: str, limit: str, log: bool, axis: str) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(7.2, 3.5 + 0.08 * len(curves)), layout="constrained")
    axes, styles = figure.subplots(), zip(cycle(COLOURS), cycle(MARKERS))
    for name, curve in curves.items():
        style: dict[str, Any] = {"color": "#444444", "linestyle": "--"}
        if name != limit:
            style = dict(zip(("color", "marker"), next(styles), strict=True))
        low, value, high = zip(*(np.percentile(point, [0, 50, 100]) for point in curve.values()), strict=True)
        style |= {"markersize": 7, "fillstyle": "none", "markeredgewidth": 1.3}  # hollow, so no curve hides another
        axes.plot(list(curve), value, label=name, linewidth=1.6, **style)
        axes.fill_between(list(curve), low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.set_xscale("log", base=2)
    if axes.get_xlim()[1] < 2**13:
        axes.xaxis.set_major_formatter("{x:,.0f}")
    if log:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3) if np.ptp(np.log10(axes.get_ylim())) < 3 else (1,)))
        axes.minorticks_off()
    else:
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    axes.set(xlabel=axis, ylabel=unit)
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold", parse_math=False)
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(loc="outside lower center", ncols=2 if len(curves) == 4 else 3, frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    return figure
