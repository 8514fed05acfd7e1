"""Reads a launch for mistakes that did not stop it. Each is reported once for the lines that cause it."""

from collections.abc import Hashable
from itertools import filterfalse

from scanedu.emulator.events import GRID_SYNC, WARP, Access, Event, Hazard, Memory, accesses_in, collector_paused
from scanedu.emulator.hazards import advice
from scanedu.emulator.hazards.cures import Diagnosis, diagnose, explain
from scanedu.emulator.hazards.ordering import Meeting, Ordering
from scanedu.emulator.hazards.races import RaceFinder, guesses, may_swap


class Inspection:
    """Reads a launch's events in one go or, if there are too many to keep, a stretch at a time."""

    def __init__(self, threads: int) -> None:
        self.threads, self.ordering = threads, Ordering()
        self.finder = RaceFinder(self.ordering)
        self.races: dict[frozenset, Diagnosis] = {}  # by their lines
        self.unwritten: dict[tuple, Access] = {}  # the first such read on each line
        self.odd: dict[tuple, Meeting] = {}  # one of each kind, from the earlier stretches
        self.owners: dict[Memory, int] = {}  # the block of each shared and local array

    @property
    def has_found_something(self) -> bool:
        return bool(self.races or self.unwritten or any(is_short for _, is_short in self.odd))

    @collector_paused()
    def read(self, events: list[Event], is_last: bool = True) -> None:
        accesses = accesses_in(events)
        swaps = any(access.rule == "cas" for access in accesses)
        if not is_last:
            swaps |= any(may_swap(site.code) for site in {access.site for access in accesses})
        harmless = guesses(events, is_last) if swaps else set()
        for lines, race in self.finder.find(events, harmless, is_last).items():
            if lines not in self.races:
                self.races[lines] = diagnose(race, events)
        for access in accesses:
            if access.unwritten and access not in harmless:
                self.unwritten.setdefault(access.site.whole_line, access)

    def forget(self, events: list[Event], running: set[int]) -> None:
        """After reading those, let go of all that the rest of the launch can't need."""
        accesses = accesses_in(events)
        self.finder.thin_out(accesses)
        self.owners |= {each.memory: each.block for each in accesses if each.memory.space in ("shared", "local")}
        for memory in [memory for memory, block in self.owners.items() if block not in running]:
            del self.owners[memory]
            self.finder.forget(memory)
            memory.writes.clear()
        self.ordering.keep_only(running)
        for meeting in filterfalse(self.ordering.is_open, self.ordering.meetings):
            sites, is_short = frozenset(each.site for each in meeting.arrivals), bool(_missing(meeting, self.threads))
            if is_short or len(sites) > 1:
                self.odd.setdefault((sites, is_short), meeting)
        self.ordering.meetings = list(filter(self.ordering.is_open, self.ordering.meetings))

    def hazards(self, finished: bool, noted: list[Hazard]) -> list[Hazard]:
        """Those that were noted while the launch ran are among them, unless they only follow from another."""
        uneven = _uneven([*self.odd.values(), *self.ordering.meetings], self.threads) if finished else []
        garbage = [found for found in noted if found.kind == "uninitialised"]
        garbage += [advice.uninitialised(access, may_be_early=not finished) for access in self.unwritten.values()]
        causes = [*{found.lines: found for found in reversed(uneven)}.values(), *explain(list(self.races.values()))]
        explained = {
            site.whole_line for found in causes for site in found.sites
        }  # a read that came too early is a race
        return [
            *(found for found in noted if found.kind != "uninitialised"),
            *causes,
            *(found for found in garbage if found.sites[0].whole_line not in explained),
        ]


def _uneven(meetings: list[Meeting], threads: int) -> list[Hazard]:
    """Where each block or warp first falls out of step. Lanes may meet across two lines, so long as all keep coming."""
    short = {meeting.group for meeting in meetings if _missing(meeting, threads)}
    found: dict[Hashable, Hazard] = {}
    for meeting in meetings:
        first = meeting.arrivals[0]
        if meeting.group in found or (first.mask is not None and meeting.group not in short):
            continue
        if other := next((arrival for arrival in meeting.arrivals if arrival.site is not first.site), None):
            found[meeting.group] = advice.on_two_lines(first, other)
        elif first.kind != "syncwarp" and (missing := _missing(meeting, threads)):  # that may leave out ended lanes
            found[meeting.group] = advice.skipped(meeting.arrivals, *min(missing))
    return list(found.values())


def _missing(meeting: Meeting, threads: int) -> set[tuple[int, int]]:
    """The block and the number of each thread that should have come."""
    first = meeting.arrivals[0]
    blocks = {arrival.block for arrival in meeting.arrivals} if first.kind == GRID_SYNC else {first.block}
    if first.mask is None:
        if len(meeting.arrivals) == threads * len(blocks):
            return set()
        numbers = list(range(threads))
    else:
        base = first.thread // WARP * WARP
        numbers = [t for t in range(base, min(base + WARP, threads)) if first.mask >> t - base & 1]
    came = {(arrival.block, arrival.thread) for arrival in meeting.arrivals}
    return {(block, t) for block in blocks for t in numbers} - came
