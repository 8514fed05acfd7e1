"""A profile: each kernel's lines, with all its launches added up."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from scanedu.emulator.events import WARP, accesses_in, collector_paused
from scanedu.emulator.profile.findings import MOST_FINDINGS, Finding, findings_of
from scanedu.emulator.profile.lines import Line, Lines
from scanedu.emulator.profile.occupancy import CARD, SMS, occupancy
from scanedu.emulator.requests import requests, words
from scanedu.phrases import counted

if TYPE_CHECKING:
    from scanedu.emulator.traces import Launch

ONLY_COUNTS = (
    "These are counts from the emulator. They can't see latency or caches, so time a change before you trust it."
)
NO_FINDING = "No finding: the counts show nothing large to save."
LONG_TRIP = 64  # requests of one warp
COLUMNS = {
    "active_lanes": "active lanes",
    "requests": "requests",
    "sectors": "sectors",
    "fewest_sectors": "fewest sectors",
    "shared_requests": "shared requests",
    "bank_conflicts": "bank conflicts",
    "atomics": "atomics",
    "barriers": "barriers",
}


class KernelProfile:
    @collector_paused()
    def __init__(self, launches: list["Launch"]) -> None:
        self.launches, self.name = launches, launches[0].code.co_name
        self.in_global = [requests(launch.events, "global") for launch in launches]
        self.by_place = Lines()
        for launch, in_global in zip(launches, self.in_global, strict=True):
            self.by_place.add(launch, in_global, requests(launch.events, "shared"))
        self.lines = [self.by_place[key] for key in sorted(self.by_place)]
        self.weight = sum(line.weight for line in self.lines)
        self.findings = findings_of(self)

    @cached_property
    def words_per_element(self) -> float:
        """In one launch, on average."""
        moved = sum(words(request) for each in self.in_global for request in each)
        return moved / (sum(map(_elements_of, self.launches)) or 1)

    def facts(self) -> list[str]:
        """On its launches as a whole."""
        widest = max(self.launches, key=lambda launch: launch.blocks * launch.threads)
        shape = f"{counted(widest.blocks, 'block')} of {counted(widest.threads, 'thread')}"
        launches = f"{len(self.launches)} launches of up to {shape}." if self.launches[1:] else f"{shape}."
        was_cut = any(launch.was_cut for launch in self.launches)
        moved = f"A launch moves {self.words_per_element:.1f} words an element, where a copy moves 2."
        share, blocks, limit = occupancy(widest.threads, widest.shared_bytes)
        facts = [
            launches if was_cut else f"{launches} {moved}",
            f"Occupancy on a {CARD}, registers aside: {share:.0%}.",
            f"An SM holds {counted(blocks, 'block')}, limited by {limit}.",
        ]
        warps = sum(launch.blocks_run * -(-launch.threads // WARP) for launch in self.launches)
        if widest.blocks < SMS and sum(map(len, self.in_global)) >= LONG_TRIP * warps:
            facts.append(f"The card has {SMS} SMs, which so few blocks can't fill. Share the work among more.")
        run, asked = (sum(getattr(each, name) for each in self.launches) for name in ("blocks_run", "blocks"))
        faults = [f"A launch stopped early. {launch.fault}" for launch in self.launches if launch.fault]
        if run < asked and not faults:
            facts.append(f"The counts are of a sample: the first {run:,} of {counted(asked, 'block')}.")
        if was_cut:
            facts.append("The counts are of a sample: only the first passes of each thread's loops.")
        return facts + faults[:1]

    def columns(self) -> list[str]:
        """Those that have anything in them."""
        return [name for name in COLUMNS if any(getattr(line, name) for line in self.lines)]

    def __repr__(self) -> str:
        names, heaviest = self.columns(), max((line.weight for line in self.lines), default=0)
        rows = ["  ".join([" line", " " * 8, *(COLUMNS[name] for name in names)])]
        for function, lines in groupby(self.lines, lambda line: line.site.code.co_name):
            rows.append(f"in {function}:")
            for line in lines:
                counts = [figure(line, name).rjust(len(COLUMNS[name])) for name in names]
                bar = "#" * round(8 * line.weight / heaviest)
                rows.append("  ".join([f"{line.line:5}", bar.ljust(8), *counts, line.site.text]))
        findings = [f"{k}. {finding}" for k, finding in enumerate(self.findings, 1)] or [NO_FINDING]
        return "\n\n".join([f"{self.name}: " + "\n".join(self.facts()), "\n".join(rows), *findings])


def _elements_of(launch: "Launch") -> int:
    """Those of the array of which it touches the most."""
    accesses = accesses_in(launch.events, "global")
    cells = {(access.memory, access.address // access.memory.data.itemsize) for access in accesses}
    return max(Counter(memory for memory, _ in cells).values(), default=0)


def figure(line: Line, name: str) -> str:
    count = getattr(line, name)
    return f"{count:,.3g}" if name == "active_lanes" and count else f"{count:,}" if count else ""


class Profile:
    """Why a trace's kernels are slow, by counts. ``scanedu.profile(trace)`` draws it.

    Attributes:
        lines: A row for each source line that ran, a kernel at a time.
        findings: At most three, the costliest first. Each has a ``kind``, a ``line``, a ``count`` beside the ``best``
            possible, and a ``cure``.
    """

    def __init__(self, launches: Iterable["Launch"]) -> None:
        self._by_kernel: dict[tuple, list[Launch]] = defaultdict(list)
        for launch in launches:
            self._by_kernel[launch.code.co_filename, launch.code.co_firstlineno].append(launch)

    @cached_property
    def kernels(self) -> list[KernelProfile]:
        return list(map(KernelProfile, self._by_kernel.values()))

    @property
    def lines(self) -> list[Line]:
        return [line for kernel in self.kernels for line in kernel.lines]

    @property
    def findings(self) -> list[Finding]:
        found = [finding for kernel in self.kernels for finding in kernel.findings]
        return sorted(found, key=lambda finding: -finding.waste)[:MOST_FINDINGS]

    def __repr__(self) -> str:
        return "\n\n\n".join([*map(repr, self.kernels), ONLY_COUNTS]) if self.kernels else "No kernel was launched."
