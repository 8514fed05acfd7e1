"""Reads a finished launch for mistakes that did not stop it. Each is reported once for the lines that cause it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from scanedu.emulator import advice
from scanedu.emulator.events import WARP, Access, Apply, Event, Hazard, collector_paused, hazard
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

    uneven = [found for meeting in ordering.meetings if finished and (found := _uneven(meeting, threads))]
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


def _uneven(meeting: Meeting, threads: int) -> Hazard | None:
    """A meeting that some threads never came to, or came to on another line."""
    first, present = meeting.arrivals[0], {arrival.thread for arrival in meeting.arrivals}
    if first.mask is None:
        expected, what = set(range(threads)), "the block's threads"
        if other := next((arrival for arrival in meeting.arrivals if arrival.site is not first.site), None):
            message = (
                f"Barrier: {first.who} waits at {first.site}, but {other.who} at {other.site}. "
                "All the threads of a block must reach the same barrier, so move it out of the if."
            )
            return hazard("barrier", message, first, other)
    else:
        base, what = first.thread // WARP * WARP, "the lanes in its mask"
        expected = {t for t in range(base, min(base + WARP, threads)) if first.mask >> t - base & 1}
    if missing := expected - present:
        message = (
            f"Barrier: only {len(present)} of {what} reach {first.site}; thread {min(missing)} of block {first.block} "
            "ends without it. Don't skip it or return before it: put the test around the reads and writes instead."
        )
        return hazard("barrier", message, first)
    return None
