"""animate: one self-contained piece of HTML, which needs no kernel, no network and no notebook extension."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import CodeType
from typing import Any

from scanedu.display.elements import element
from scanedu.emulator.events import Site
from scanedu.emulator.traces import Trace
from scanedu.widgets.scenes.frames import TooLarge
from scanedu.widgets.scenes.marks import marks
from scanedu.widgets.source import listing

PLAYER = "scanedu-player"
VIEWS = ["network", "traffic", "timeline", "banks", "arrows", "grid", "memory"]  # each a module and a script in views/
VIEWS += ["phases", "states", "digits", "machine", "sectors", "arrangement", "reads"]
_PARTS = ["listing", "form", "transport", "captions", "pointing", "framing", "scrolling", "travelling", "lecture"]
_PARTS += ["slides", "series", "player"]
FILES = [
    *(f"widgets/{name}.js" for name in ("player/numbers", "views/shapes", "player/replay", "box")),
    *(f"widgets/views/{name}.js" for name in VIEWS),
    *(f"widgets/player/{name}.js" for name in _PARTS),
    *(f"widgets/{name}.css" for name in ("player/player", "views/drawings", "player/lecture")),
]


def _view(name: str) -> Any:
    return import_module(f"scanedu.widgets.views.{name}")


@dataclass(frozen=True, repr=False)
class Player:
    """Displays itself in a notebook."""

    options: dict[str, Any]
    presets: list[dict[str, Any]]  # runs to choose from, each with its settings and its panels
    chosen: int = 0

    def __repr__(self) -> str:
        return "<Player: show it in a notebook>"

    def _repr_html_(self) -> str:
        return element(PLAYER, self.scene(), FILES).markup

    def scene(self) -> dict[str, Any]:
        codes: dict[CodeType, int] = {}

        def line(site: Site) -> tuple[int, int]:
            return codes.setdefault(site.code, len(codes)), site.line

        presets = json.loads(json.dumps(self.presets, default=line))
        listings = [{"first": code.co_firstlineno, "lines": listing(code)} for code in codes]
        return self.options | {"presets": presets, "chosen": self.chosen, "listings": listings}


def animate(
    trace: Trace | Mapping[str, Trace], *, view: str | None = None, compare: bool = False, autoplay: bool = False
) -> Player:
    """A player that steps through a trace, with the kernel's current line lit. End a notebook cell with it.

    It rests on the finished picture. Where the flow of data did not depend on the data, the reader can type other
    numbers and pick another operator. If the run has a hazard, the player opens at that step and marks it.

    Args:
        trace: From ``trace`` or ``record``. A dict of traces plays them side by side, under its keys.
        view: ``"network"`` draws every value and where it came from, for up to 64 elements. ``"arrows"`` draws each
            write of a gather or a scatter, ``"traffic"`` what each launch reads and writes, ``"timeline"`` when each
            block works and waits, ``"banks"`` the banks of shared memory that the first warp asks for, ``"grid"``
            a 2-D table as it fills, and ``"memory"`` who reads and writes each cell, for any kernel. ``"phases"`` draws
            tiles as bands and launches as rows, ``"states"`` one tile's look back, ``"digits"`` those of a pass of
            Onesweep, ``"machine"`` the blocks on their SMs, ``"reads"`` what one thread reads of a 2-D array,
            ``"sectors"`` what the first warp's requests move, and ``"arrangement"`` which lane holds which element.
            The default is the network, except for a run whose hazards it cannot show. If a run with a hazard is too
            large for the view, the memory view shows the part around its first hazard.
        compare: In the network view, mark the results that differ from those of the first trace.
        autoplay: Start at once and repeat, unless the reader's system asks for reduced motion.
    """
    traces = dict(trace) if isinstance(trace, Mapping) else {"": trace}
    if not traces or not all(isinstance(run, Trace) for run in traces.values()):
        raise TypeError("animate needs a trace, from trace(...) or `with record() as run`, or a dict of traces.")
    if view is None:
        view = "network" if all(not run.hazards or network_shows(run) for run in traces.values()) else "memory"
    if not isinstance(view, str) or view not in VIEWS:
        raise ValueError(f"view must be one of {', '.join(map(repr, VIEWS))}, not {view!r}.")
    options = {"view": view, "compare": bool(compare), "autoplay": bool(autoplay)}
    if hasattr(_view(view), "choices"):
        return _for_each_tile(traces, options)
    try:
        panels = [_panel(str(title), run, view) for title, run in traces.items()]
    except TooLarge:
        if not any(run.hazards for run in traces.values()):
            raise
        return animate(traces, view="memory", autoplay=autoplay)
    if view == "timeline":
        _view(view).compare(panels)
    return Player(options, [{"settings": {}, "panels": panels}])


def _for_each_tile(traces: Mapping[str, Trace], options: dict[str, Any]) -> Player:
    """The reader picks one, and follows its walk."""
    view = options["view"]
    if len(traces) > 1:
        raise ValueError(f"The {view} view shows one trace at a time.")
    ((title, run),) = traces.items()
    tiles, chosen = _view(view).choices(run)
    presets = [{"settings": {"tile": tile}, "panels": [_panel(str(title), run, view, tile)]} for tile in tiles]
    return Player(options, presets, chosen)


def animate_anything(run: Trace) -> Player:
    """The network if that suits the run, and otherwise the memory view, which suits any."""
    return animate(run, view="network" if network_shows(run) else "memory")


def network_shows(run: Trace) -> bool:
    """Whether the network is a small one of some operator, with a cell to mark for each hazard."""
    if any(launch.passed_on for launch in run.launches):
        return False
    try:
        panel = _panel("", run, "network")
    except ValueError:
        return False
    return bool(panel["operator"]) and panel["columns"] <= 33 and all(mark["cells"] for mark in panel["hazards"])


def _panel(title: str, run: Trace, view: str, *choices: Any) -> dict[str, Any]:
    if not run.launches:
        raise ValueError("This trace has no launch in it. Run a kernel inside the `with record()` block.")
    try:
        panel = _view(view).scene(run, *choices)
    except ValueError as error:
        raise type(error)(" ".join(map(str, [error, *run.hazards]))) from None
    for frame in panel["frames"]:
        frame["lines"] = list({(site.code, site.line): site for site in frame["lines"]}.values())
    stopped, hazards = any(launch.fault for launch in run.launches), marks(panel, run.hazards)
    lit = {site for frame in panel["frames"] for site in frame["lines"]}
    shown = [
        launch for launch in run.launches if any(lit & {each.site, each.caller, each.call} for each in launch.events)
    ]
    kernels = [Site(launch.code, 0) for launch in shown]
    return panel | {"title": title, "kernels": kernels, "stopped": stopped, "hazards": hazards}
