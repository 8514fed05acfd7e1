"""Reads a finished launch for mistakes that did not stop it. Each is reported once for the lines that cause it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from scanedu.emulator import advice
from scanedu.emulator.events import WARP, Access, Apply, Event, Hazard, collector_paused
from scanedu.emulator.ordering import Meeting, Ordering

Timed = tuple[Access, int]


@dataclass
class _History:
    """Of one cell, since its last plain store."""

    store: list[Timed] = field(default_factory=list)
    loads: dict[tuple[int, int], Timed] = field(default_factory=dict)  # each thread's latest
    atomics: dict[tuple[int, int], Timed] = field(default_factory=dict)


@collector_paused()
def find_hazards(events: list[Event], threads: int, finished: bool) -> list[Hazard]:
    ordering, guesses = Ordering(), _guesses(events)
    histories: dict[tuple, _History] = defaultdict(_History)
    races: dict[frozenset, tuple[Access, Access]] = {}
    unwritten: dict[tuple, Access] = {}
    for time, event in enumerate(events):
        ordering.see(event, time)
        if not isinstance(event, Access) or event in guesses:
            continue
        if event.unwritten:
            unwritten.setdefault(event.site.whole_line, event)
        if event.memory.space != "local":
            for earlier, then in _rivals(histories[event.memory, event.address], event, time):
                if not ordering.precedes(earlier, then, event):
                    lines = frozenset([earlier.site.whole_line, event.site.whole_line])
                    if lines not in races or (
                        earlier.kind == event.kind and races[lines][0].kind != races[lines][1].kind
                    ):
                        races[lines] = earlier, event  # two stores say more about the cause than a store and a load

    uneven = _uneven(ordering.meetings, threads) if finished else []
    raced = {line for lines in races for line in lines}  # a read that came too early is a race, not a second mistake
    return [
        *{found.lines: found for found in reversed(uneven)}.values(),
        *(advice.race(*pair, events) for pair in races.values()),
        *(advice.uninitialised(access) for line, access in unwritten.items() if line not in raced),
    ]


def _guesses(events: list[Event]) -> set[Event]:
    """Plain loads that the same thread checks with an atomic before it writes, as a compare-and-swap loop does."""
    loads: dict[tuple[int, int], dict[tuple, Access]] = defaultdict(dict)  # since the thread last wrote or met others
    guesses: set[Event] = set()
    for event in events:
        recent = loads[event.block, event.thread]
        if isinstance(event, Access) and event.kind == "load":
            recent[event.memory, event.address] = event
        elif not isinstance(event, Apply):
            if isinstance(event, Access) and event.kind != "store" and (event.memory, event.address) in recent:
                guesses.add(recent[event.memory, event.address])
            recent.clear()
    return guesses


def _rivals(history: _History, access: Access, time: int) -> Iterator[Timed]:
    """The earlier accesses that this one must come after. Between loads and atomics, two stand for all."""
    who = access.block, access.thread
    if access.kind == "store":
        yield from (earlier for earlier in history.store if earlier[0].value != access.value)  # else any order will do
        yield from [*history.loads.values(), *history.atomics.values()]
        history.store, history.loads, history.atomics = [(access, time)], {}, {}
        return
    yield from history.store
    if access.kind != "poll":
        own, other = (history.loads, history.atomics) if access.kind == "load" else (history.atomics, history.loads)
        yield from (timed for _, timed in zip(range(2), reversed(other.values()), strict=False))
        own[who] = access, time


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
        elif missing := _missing(meeting, threads):
            found[meeting.group] = advice.skipped(meeting.arrivals, min(missing))
    return list(found.values())


def _missing(meeting: Meeting, threads: int) -> set[int]:
    first = meeting.arrivals[0]
    if first.mask is None:
        expected = set(range(threads))
    else:
        base = first.thread // WARP * WARP
        expected = {t for t in range(base, min(base + WARP, threads)) if first.mask >> t - base & 1}
    return expected - {arrival.thread for arrival in meeting.arrivals}
