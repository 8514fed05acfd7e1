"""Counts the work in a trace."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scanedu.emulator.events import Access, Apply, Event, Sync, accesses_in, collector_paused
from scanedu.emulator.requests import bank_conflicts, requests, sectors, words


@dataclass(frozen=True)
class Cost:
    """Counted work. These are counts from the emulator, not times.

    Attributes:
        launches: Kernel launches.
        threads: Threads launched, whether or not they had anything to do.
        operations: Applications of the operator. In kernels that use no ``Operator``, arithmetic on loaded values.
        steps: Rounds between barriers or shuffles in which the operator is applied, in each launch's busiest block.
        span: The longest chain of operations in which each needs the result of the one before.
        barriers: Barriers passed, counted once a block.
        words: Elements loaded from global memory or stored to it, atomics aside. When the lanes of a warp ask for
            the same element together, it moves once.
        requests: The loads and stores behind those words, each counted once a warp, however wide it is.
        sectors: The 32-byte pieces of global memory that those loads and stores touch, warp by warp.
        bank_conflicts: Extra passes through shared memory, for lanes that want different words of one bank.
        atomics: Atomic operations that changed memory.
        atomic_queue: The most of those that were aimed at one cell of global memory, where they take turns.
    """

    launches: int
    threads: int
    operations: int
    steps: int
    span: int
    barriers: int
    words: int
    requests: int
    sectors: int
    bank_conflicts: int
    atomics: int
    atomic_queue: int


@collector_paused()
def count(launches: Sequence[list[Event]], threads: int) -> Cost:
    """Add up the cost of launches that ran one after another, from the events of each and the threads of all."""
    events = [event for launch in launches for event in launch]
    applied = operations(events)
    steps = barriers = issued = moved = touched = conflicts = 0
    for launch in launches:
        rounds = {(event.block, event.step) for event in launch if event in applied}
        steps += max(Counter(block for block, _ in rounds).values(), default=0)
        barriers += len(barriers_passed(launch))
        for request in requests(launch, "global"):
            issued += 1
            moved += words(request)
            touched += sectors(request)
        conflicts += sum(map(bank_conflicts, requests(launch, "shared")))
    atomics = accesses_in(events, kind="atomic")
    queues = Counter((atomic.memory, atomic.address) for atomic in atomics if atomic.memory.space == "global")
    return Cost(
        launches=len(launches),
        threads=threads,
        operations=len(applied),
        steps=steps,
        span=_span(events, applied),
        barriers=barriers,
        words=moved,
        requests=issued,
        sectors=touched,
        bank_conflicts=conflicts,
        atomics=len(atomics),
        atomic_queue=max(queues.values(), default=0),
    )


def barriers_passed(events: Iterable[Event]) -> list[Sync]:
    """Once for each block. The thread that is last to reach its block's last barrier has been at every one."""
    arrivals = [event for event in events if isinstance(event, Sync) and event.kind.startswith("syncthreads")]
    last = {arrival.block: arrival.thread for arrival in arrivals}
    return [arrival for arrival in arrivals if arrival.thread == last[arrival.block]]


def operations(events: Iterable[Event]) -> set[Apply]:
    """The calls of declared operators or, if there are none, all arithmetic on loaded values."""
    applied = {event for event in events if isinstance(event, Apply)}
    return {event for event in applied if event.identity is not None} or applied


def _span(events: list[Event], applied: set[Apply]) -> int:
    depth: dict[Event | None, int] = defaultdict(int)
    for event in events:
        if isinstance(event, Apply):
            depth[event] = max(depth[origin] for origin in event.origins) + (event in applied)
        elif isinstance(event, Access):
            depth[event] = depth[event.origin]
    return max(depth.values(), default=0)
