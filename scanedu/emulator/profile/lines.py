"""The counts of each source line."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scanedu.emulator import requests
from scanedu.emulator.cost import barriers_passed
from scanedu.emulator.events import WARP, Site, accesses_in
from scanedu.emulator.requests import Request

if TYPE_CHECKING:
    from scanedu.emulator.traces import Launch

# Only to rank lines and findings, each thing has a weight: roughly the cycles for which it keeps an SM busy. A warp's
# run through a line has 1, and so has a wavefront, which is one pass through shared memory.
SECTOR, ATOMIC, WARP_AT_A_BARRIER = 4, 4, 4


@dataclass(eq=False)
class Line:
    """One source line's counts.

    Attributes:
        line: Its number in its file.
        requests: Its loads and stores of global memory, each counted once a warp.
        sectors: The 32-byte pieces that those touch.
        fewest_sectors: Those that the same bytes would take, if each request's lay side by side.
        bank_conflicts: Its extra passes through shared memory.
        atomics: Its atomic operations that changed memory.
        barriers: Its barriers, counted once a block.
        active_lanes: The mean number of a warp's lanes that run it.
    """

    site: Site
    requests: int = 0
    sectors: int = 0
    fewest_sectors: int = 0
    shared_requests: int = 0
    wavefronts: int = 0  # passes through shared memory, conflicts included
    bank_conflicts: int = 0
    atomics: int = 0
    barriers: int = 0
    warps_at_barriers: int = 0
    runs: int = 0  # of a warp through it
    fewest_runs: int = 0  # if each block's busy threads were side by side
    lanes: int = 0  # in all those runs
    most_scattered: Request = field(default_factory=list, repr=False)
    most_conflicted: Request = field(default_factory=list, repr=False)
    most_idle: int = field(default=0, repr=False)  # a bit for each thread of a block that ran it together

    @property
    def line(self) -> int:
        return self.site.line

    @property
    def active_lanes(self) -> float:
        return self.lanes / self.runs if self.runs else 0.0

    @property
    def weight(self) -> int:
        in_memory = SECTOR * self.sectors + self.wavefronts + ATOMIC * self.atomics
        return self.runs + in_memory + WARP_AT_A_BARRIER * self.warps_at_barriers


def warps_of(crew: int) -> Iterator[int]:
    """Its bits for each warp that has any."""
    return filter(None, (crew >> first & 2**WARP - 1 for first in range(0, crew.bit_length(), WARP)))


def _spare_warps(crew: int) -> int:
    return len([*warps_of(crew)]) - -(-crew.bit_count() // WARP)


def _idleness(crew: int) -> tuple[int, int]:
    return _spare_warps(crew), -crew.bit_count()


def _scatter(request: Request) -> tuple[int, int]:
    return requests.sectors(request) - requests.fewest_sectors(request), len(request)


class Lines(dict[tuple[str, int], Line]):
    """By file and number."""

    def at(self, site: Site) -> Line:
        key = site.code.co_filename, site.line
        if key not in self:
            self[key] = Line(site)
        return self[key]

    def add(self, launch: "Launch", in_global: list[Request], in_shared: list[Request]) -> None:
        for (_, start, _), crew in launch.crews.items():
            for number in launch.stretches[start]:
                self._add_crew(self.at(Site(start.code, number)), crew)
        for request in in_global:
            line = self.at(request[0].site)
            line.requests += 1
            line.sectors += requests.sectors(request)
            line.fewest_sectors += requests.fewest_sectors(request)
            line.most_scattered = max(line.most_scattered or request, request, key=_scatter)
        worst: dict[Line, int] = {}
        for request in in_shared:
            line, conflicts = self.at(request[0].site), requests.bank_conflicts(request)
            line.shared_requests += 1
            line.bank_conflicts += conflicts
            line.wavefronts += len(requests.batches(request)) + conflicts
            if line not in worst:
                worst[line] = requests.bank_conflicts(line.most_conflicted) if line.most_conflicted else -1
            if conflicts > worst[line]:
                line.most_conflicted, worst[line] = request, conflicts
        for atomic in accesses_in(launch.events, kind="atomic"):
            self.at(atomic.site).atomics += 1
        for barrier in barriers_passed(launch.events):
            self.at(barrier.site).barriers += 1
            self.at(barrier.site).warps_at_barriers += -(-launch.threads // WARP)

    def _add_crew(self, line: Line, crew: int) -> None:
        line.runs += len([*warps_of(crew)])
        line.fewest_runs += -(-crew.bit_count() // WARP)
        line.lanes += crew.bit_count()
        if crew != line.most_idle:
            line.most_idle = max(line.most_idle or crew, crew, key=_idleness)
