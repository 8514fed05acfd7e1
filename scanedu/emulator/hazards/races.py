"""Finds the pairs of accesses that nothing keeps in order."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from scanedu.emulator.events import Access, Apply, Event, Memory, accesses_in
from scanedu.emulator.hazards.ordering import Ordering, Who

Timed = tuple[Access, int]
Pair = tuple[Access, Access]


@dataclass
class Race:
    """The racing pairs on one set of lines. The cure depends on the kinds that there are, so one of each is kept."""

    pairs: dict[tuple, Pair] = field(default_factory=dict)

    def add(self, earlier: Access, later: Access) -> None:
        kinds = frozenset([earlier.kind, later.kind])
        self.pairs.setdefault(
            (kinds, earlier.block != later.block, in_different_passes(earlier, later)), (earlier, later)
        )


def in_different_passes(earlier: Access, later: Access) -> bool:
    """Of one loop, so that a barrier at its top would come between them."""
    if not earlier.lap or not later.lap:
        return False
    (loop, first), (other, second) = earlier.lap, later.lap
    inside = all(
        access.site.line in loop.lines or access.site.code.co_name != loop.owner for access in (earlier, later)
    )
    return loop is other and first != second and inside


@dataclass(slots=True)
class _History:
    """Of one cell, since its last plain store."""

    store: list[Timed] = field(default_factory=list)
    loads: dict[Who, Timed] = field(default_factory=dict)  # each thread's latest
    atomics: dict[Who, Timed] = field(default_factory=dict)


def find_races(events: list[Event], ordering: Ordering, harmless: set[Event]) -> list[Race]:
    """The ordering is shown every event on the way."""
    histories: dict[tuple, _History] = defaultdict(_History)
    races: dict[frozenset, Race] = defaultdict(Race)
    grains = _grains(events)
    for time, event in enumerate(events):
        ordering.see(event, time)
        if not isinstance(event, Access) or event.memory not in grains or event in harmless:
            continue
        for address in range(event.address, event.address + event.value.itemsize, grains[event.memory]):
            for earlier, then in _rivals(histories[event.memory, address], event, time):
                if not ordering.precedes(earlier, then, event):
                    races[frozenset([earlier.site.whole_line, event.site.whole_line])].add(earlier, event)
    return list(races.values())


def _grains(events: list[Event]) -> dict[Memory, int]:
    """For each memory that threads share and some write: the size of piece that every access is a multiple of."""
    grains: dict[Memory, int] = {}
    written = set()
    for access in accesses_in(events):
        if access.memory.mixed or access.memory not in grains:
            grains[access.memory] = math.gcd(grains.get(access.memory, 0), access.value.itemsize, access.address)
        if access.kind != "load":
            written.add(access.memory)
    return {memory: grain for memory, grain in grains.items() if memory in written and memory.space != "local"}


def guesses(events: list[Event]) -> set[Event]:
    """Plain loads whose value the same thread checks with a compare-and-swap, before it does anything else."""
    loads: dict[Who, dict[tuple, Access]] = defaultdict(dict)  # since the thread last wrote or met others
    found: set[Event] = set()
    for event in events:
        recent = loads[event.block, event.thread]
        if isinstance(event, Access) and event.kind == "load":
            recent[event.memory, event.address] = event
        elif not isinstance(event, Apply):
            if isinstance(event, Access) and event.rule == "cas":
                guess = recent.get((event.memory, event.address))
                if guess and guess.value.tobytes() == event.expected.tobytes():
                    found.add(guess)
            recent.clear()
    return found


def _rivals(history: _History, access: Access, time: int) -> Iterator[Timed]:
    """The earlier accesses that this one must come after. Between loads and atomics, two stand for all."""
    who = access.block, access.thread
    if access.kind == "store":
        differing = (each for each in history.store if each[0].value.tobytes() != access.value.tobytes())
        yield from differing  # for equal values, any order will do
        yield from [*history.loads.values(), *history.atomics.values()]
        history.store, history.loads, history.atomics = [(access, time)], {}, {}
        return
    yield from history.store
    if access.kind != "poll":
        own, other = (history.loads, history.atomics) if access.kind == "load" else (history.atomics, history.loads)
        yield from (timed for _, timed in zip(range(2), reversed(other.values()), strict=False))
        own[who] = access, time
