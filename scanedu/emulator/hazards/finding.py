"""Reads a finished launch for mistakes that did not stop it. Each is reported once for the lines that cause it."""

from collections.abc import Hashable

from scanedu.emulator.events import GRID_SYNC, WARP, Event, Hazard, accesses_in, collector_paused
from scanedu.emulator.hazards import advice
from scanedu.emulator.hazards.cures import explain
from scanedu.emulator.hazards.ordering import Meeting, Ordering
from scanedu.emulator.hazards.races import find_races, guesses


@collector_paused()
def find_hazards(events: list[Event], threads: int, finished: bool, noted: list[Hazard]) -> list[Hazard]:
    """Those that were noted while the launch ran are among them, unless they only follow from another."""
    ordering, accesses = Ordering(), accesses_in(events)
    harmless = guesses(events) if any(access.rule == "cas" for access in accesses) else set()
    races = find_races(events, ordering, harmless)
    uneven = _uneven(ordering.meetings, threads) if finished else []

    unwritten = [access for access in accesses if access.unwritten and access not in harmless]
    first_on_line = {access.site.whole_line: access for access in reversed(unwritten)}
    garbage = [found for found in noted if found.kind == "uninitialised"]
    garbage += [advice.uninitialised(access) for access in reversed(first_on_line.values())]
    causes = [*{found.lines: found for found in reversed(uneven)}.values(), *explain(races, events)]
    explained = {site.whole_line for found in causes for site in found.sites}  # a read that came too early is a race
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
