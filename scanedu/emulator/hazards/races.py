"""Finds the pairs of accesses that nothing keeps in order."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

from scanedu.emulator.events import WARP, Access, Apply, Event, Memory, accesses_in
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


class RaceFinder:
    """Is shown a launch's events, a stretch at a time. Between stretches it keeps a few accesses for each cell."""

    def __init__(self, ordering: Ordering) -> None:
        self.ordering, self.time = ordering, 0
        self.histories: dict[Memory, dict[int, _History]] = defaultdict(lambda: defaultdict(_History))
        self.grains: dict[Memory, int] = {}  # the size of piece that every access is a multiple of
        self.written: set[Memory] = set()

    def find(self, events: list[Event], harmless: set[Event], is_last: bool) -> dict[frozenset, Race]:
        """By their lines. The ordering is shown every event on the way."""
        races: dict[frozenset, Race] = defaultdict(Race)
        ordering, grains = self.ordering, self._grains_for(accesses_in(events), is_last)
        for time, event in enumerate(events, self.time):
            ordering.see(event, time)
            if not isinstance(event, Access) or event.memory not in grains or event in harmless:
                continue
            histories = self.histories[event.memory]
            for address in range(event.address, event.address + event.value.itemsize, grains[event.memory]):
                for earlier, then in _rivals(histories[address], event, time):
                    if not ordering.precedes(earlier, then, event):
                        races[frozenset([earlier.site.whole_line, event.site.whole_line])].add(earlier, event)
        self.time += len(events)
        return races

    def _grains_for(self, accesses: list[Access], is_last: bool) -> dict[Memory, int]:
        """Of each memory that threads share, and that some write or may still write."""
        for access in accesses:
            memory = access.memory
            if memory.mixed or memory not in self.grains:
                self._refine(memory, math.gcd(self.grains.get(memory, 0), access.value.itemsize, access.address))
            if access.kind != "load":
                self.written.add(memory)
        shared = {memory: grain for memory, grain in self.grains.items() if memory.space in ("global", "shared")}
        return {memory: grain for memory, grain in shared.items() if memory in self.written or not is_last}

    def _refine(self, memory: Memory, grain: int) -> None:
        before, self.grains[memory] = self.grains.get(memory, grain), grain
        if grain < before:
            for address, history in list(self.histories[memory].items()):
                for piece in range(address + grain, address + before, grain):
                    self.histories[memory][piece] = _History(history.store, dict(history.loads), dict(history.atomics))

    def thin_out(self, accesses: list[Access]) -> None:
        """The histories of the cells that those have used."""
        for memory, start, size in {(access.memory, access.address, access.value.itemsize) for access in accesses}:
            for address in range(start, start + size, self.grains[memory]) if memory in self.histories else ():
                history = self.histories[memory][address]
                history.loads, history.atomics = _witnesses(history.loads), _witnesses(history.atomics)

    def forget(self, memory: Memory) -> None:
        self.histories.pop(memory, None)
        self.grains.pop(memory, None)
        self.written.discard(memory)


def _witnesses(by_thread: dict[Who, Timed]) -> dict[Who, Timed]:
    """The latest access, and the latest by another thread, by another warp and by another block.

    If barriers and syncwarp put a store after these four, they put it after all the others.
    """
    if len(by_thread) <= 4:
        return by_thread
    (block, thread), second, *others = sorted(by_thread, key=lambda who: -by_thread[who][1])
    other_warp = [who for who in others if (who[0], who[1] // WARP) != (block, thread // WARP)]
    other_block = [who for who in others if who[0] != block]
    return {who: by_thread[who] for who in [*other_block[:1], *other_warp[:1], second, (block, thread)]}


def guesses(events: list[Event], is_last: bool) -> set[Event]:
    """Plain loads whose value the same thread checks with a compare-and-swap, before it does anything else.

    A stretch may end before the check. Then a thread's last loads count, if their function has such a swap.
    """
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
    unchecked = [] if is_last else [load for recent in loads.values() for load in recent.values()]
    return found | {load for load in unchecked if may_swap(load.site.code)}


def may_swap(code: CodeType) -> bool:
    return "cas" in code.co_names or "compare_and_swap" in code.co_names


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
