"""The roofline of a T4, with the book's scans where their counted work puts them."""

from functools import partial
from typing import Any

from scanedu.display.plots import COLOURS, MARKERS, picture
from scanedu.display.shown import Shown
from scanedu.timing.counts import Scans, cost_of, launchers_for

BANDWIDTH, ADDITIONS = 320, 2560 * 1.59  # in billions a second: bytes, and one for each of 2,560 cores at 1.59 GHz
CORNER = ADDITIONS / BANDWIDTH
LEAST, MOST = 1 / 16, 128  # operations a byte


def show_roofline(scans: Scans, n: int = 5120) -> Shown:
    costs = {name: cost_of(launcher, n) for name, launcher in launchers_for(scans).items()}
    intensities = {name: cost.operations / (4 * cost.words) for name, cost in costs.items()}
    listed = "; ".join(f"{name}, {intensity:.2f}" for name, intensity in intensities.items())
    description = f"Roofline of a T4. Its corner is at {CORNER:.0f} operations a byte. The scans are at: {listed}."
    return picture(partial(_figure, intensities), description)


def _figure(intensities: dict[str, float]) -> Any:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.2, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.loglog([LEAST, CORNER, MOST], [LEAST * BANDWIDTH, ADDITIONS, ADDITIONS], color="#444444", linewidth=2)
    axes.text(1.6, 0.55 * BANDWIDTH, f"memory-bound:\n{BANDWIDTH} GB/s")
    axes.text(1.2 * CORNER, 0.55 * ADDITIONS, "bound by arithmetic")
    for (name, intensity), colour, marker in zip(intensities.items(), COLOURS, MARKERS, strict=False):
        axes.plot(intensity, intensity * BANDWIDTH, marker, color=colour, markersize=9, label=name)
    axes.set(xlabel="arithmetic intensity, in operations a byte", ylabel="billion operations a second, at most")
    axes.set_title("The roofline of a T4, from its published figures", loc="left", fontsize=11, fontweight="bold")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,g}")
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False)
    return figure
