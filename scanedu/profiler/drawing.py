"""A profile as its reader's own source, with a bar in the margin and a picture behind each line."""

from dataclasses import dataclass
from types import CodeType
from typing import Any

from scanedu.display.elements import element
from scanedu.display.shown import Shown
from scanedu.emulator.events import WARP
from scanedu.emulator.profile.findings import KINDS, Finding
from scanedu.emulator.profile.kernels import COLUMNS, NO_FINDING, ONLY_COUNTS, KernelProfile, Profile, figure
from scanedu.emulator.profile.lines import Line, warps_of
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.profiler.sampling import sample_of, undoing
from scanedu.widgets.source import listing
from scanedu.widgets.views import banks, sectors

TAG = "scanedu-profile"
FILES = [
    *(f"widgets/{name}.js" for name in ("player/numbers", "views/shapes", "views/banks", "views/sectors")),
    *("profiler/lanes.js", "profiler/profile.js", "widgets/views/drawings.css", "profiler/profile.css"),
]
MOST_WARPS = 8  # in a picture of lanes
PICTURE_FOR = {"uncoalesced": "sectors", "bank conflicts": "banks", "idle lanes": "lanes", "serial": "lanes"}


@dataclass(frozen=True, repr=False)
class Drawing:
    """Displays itself in a notebook, and prints as a table."""

    profile: Profile

    def __repr__(self) -> str:
        return repr(self.profile)

    def _repr_html_(self) -> str:
        return self.shown().markup

    def shown(self) -> Shown:
        return element(TAG, self.scene(), FILES)

    def scene(self) -> dict[str, Any]:
        """It opens on the kernel that has the costliest finding, or else the most work."""
        kernels = self.profile.kernels
        ranks = [(sum(finding.waste for finding in kernel.findings[:1]), kernel.weight) for kernel in kernels]
        chosen = ranks.index(max(ranks)) if ranks else 0
        return {"kernels": list(map(_kernel, kernels)), "chosen": chosen, "caution": ONLY_COUNTS, "none": NO_FINDING}


def profile(kernel: Any, blocks: Any = None, threads: Any = None, *args: Any, shared_bytes: int = 0) -> Drawing:
    """Say why a kernel is slow, line by line, and what to change. End a notebook cell with it, or print it.

    Call it as ``profile(kernel, blocks, threads, *args)``, or as ``profile(trace)``. A large launch is profiled from
    its first blocks. The arguments are left as they were. These are counts, which can't see latency or caches.
    """
    __tracebackhide__ = True
    if isinstance(kernel, Trace):
        return Drawing(kernel.profile)
    if not hasattr(kernel, "py_func") or threads is None:
        raise TypeError("Call profile(kernel, blocks, threads, *args) with a @cuda.jit kernel, or profile(trace).")
    undo = undoing(args)
    try:
        return Drawing(Profile([sample_of(kernel, blocks, threads, args, shared_bytes)]))
    finally:
        undo()


def _kernel(kernel: KernelProfile) -> dict[str, Any]:
    names, heaviest = kernel.columns(), max((line.weight for line in kernel.lines), default=0) or 1
    threads = max(launch.threads for launch in kernel.launches)
    rows: list[dict[str, Any]] = []
    numbers: dict[Line, int] = {}
    for code in _functions_in(kernel):
        for number, text in enumerate(listing(code), code.co_firstlineno):
            rows.append({"line": number, "text": text, "opens": number == code.co_firstlineno})
            if line := kernel.by_place.get((code.co_filename, number)):
                numbers[line] = len(rows) - 1
                counts = [figure(line, name) for name in names]
                rows[-1] |= {"heat": line.weight / heaviest, "counts": counts, "pictures": _pictures(line, threads)}
    findings = [_finding(each, numbers.get(kernel.by_place.at(each.site))) for each in kernel.findings]
    columns = [COLUMNS[name] for name in names]
    return {"name": kernel.name, "facts": kernel.facts(), "columns": columns, "rows": rows, "findings": findings}


def _functions_in(kernel: KernelProfile) -> list[CodeType]:
    """The kernel, and then the device functions that ran."""
    codes = [kernel.launches[0].code, *(line.site.code for line in kernel.lines)]
    return list({(code.co_filename, code.co_firstlineno): code for code in codes}.values())


def _finding(finding: Finding, row: int | None) -> dict[str, Any]:
    kind = KINDS[finding.kind]
    anchor = kind.section.lower().replace(",", "").replace(" ", "-")
    words = {"title": kind.title, "line": finding.line, "counts": finding.counts, "cure": finding.cure}
    place = {"row": row, "picture": PICTURE_FOR.get(finding.kind)}
    return words | place | {"chapter": finding.chapter, "address": f"{kind.page}.html#{anchor}"}


def _pictures(line: Line, threads: int) -> dict[str, dict[str, Any]]:
    """Of its worst request of each kind. The one that wastes the most comes first."""
    found: list[tuple[float, str, dict[str, Any]]] = []
    if request := line.most_scattered:
        row = sectors.sectors_around(request)
        frame = sectors.frame_of(request, row)
        caption = sectors.facts_of(request) + (
            " The sectors between them are not drawn." if row[-1] - row[0] >= len(row) else ""
        )
        panel = {"frames": [frame | {"lines": []}], "sectors": sectors.MOST_SECTORS, "isRenumbered": True}
        found.append((line.sectors / line.fewest_sectors, "sectors", panel | {"caption": caption}))
    if request := line.most_conflicted:
        frame = banks.frame_of(request) | {"lines": []}
        waste = line.wavefronts / (line.wavefronts - line.bank_conflicts)
        found.append((waste, "banks", {"frames": [frame], "caption": frame["text"]}))
    if line.runs:
        found.append((line.runs / line.fewest_runs, "lanes", _lanes(line.most_idle, threads)))
    return {name: panel for _, name, panel in sorted(found, key=lambda each: -each[0])}


def _lanes(crew: int, threads: int) -> dict[str, Any]:
    warps = [(first // WARP, crew >> first & 2**WARP - 1) for first in range(0, threads, WARP)]
    busy = counted(len([*warps_of(crew)]), "warp")
    caption = f"In the worst case, {counted(crew.bit_count(), 'thread')} of a block ran it together, in {busy}."
    shown = warps if len(warps) <= MOST_WARPS else [warp for warp in warps if warp[1]][:MOST_WARPS]
    return {"warps": shown, "caption": caption}
