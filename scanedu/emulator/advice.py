"""What to tell the reader about a race, a missed barrier or a read of fresh memory, and how to mend it."""

from operator import attrgetter

from scanedu.emulator.events import Access, Event, Hazard, Sync, accesses_in, hazard

_VERBS = {"load": "reads", "store": "writes", "atomic": "updates", "poll": "reads"}


def race(earlier: Access, later: Access, events: list[Event]) -> Hazard:
    same_line, kinds = earlier.site.whole_line == later.site.whole_line, {earlier.kind, later.kind}
    if kinds == {"store"} and _updates_in_place(later):
        cure = "To combine the threads' values, use an atomic such as cuda.atomic.add."
    elif kinds == {"store"}:
        cure = "Give each thread a cell of its own, or let only one of them write."
    elif kinds & {"atomic", "poll"}:
        atomic = "Read it with cuda.atomic.add(array, i, 0)" if "load" in kinds else "Write it with cuda.atomic.exch"
        cure = (
            f"{atomic}, or put {'cuda.syncthreads()' if earlier.block == later.block else 'a launch'} between the two."
        )
    elif earlier.block != later.block:
        cure = _across_blocks(earlier, later, events)
    elif same_line and _pass_of(earlier, events) != _pass_of(later, events):
        cure = "They are in different passes of a loop. Put cuda.syncthreads() in it, where every thread reaches it."
    elif same_line:
        cure = "Read into a variable first, put cuda.syncthreads() where every thread reaches it, and only then write."
    else:
        cure = "Put cuda.syncthreads() between the two, where every thread reaches it."
    first = f"{earlier.who} {_VERBS[earlier.kind]} it at {earlier.site}"
    second = f"{later.who} {_VERBS[later.kind]} it at {'the same line' if same_line else later.site}"
    message = f"Race on {later.cell}: {first}, and {second}, with nothing to keep them in order. {cure}"
    return hazard("race", message, earlier, later)


def _pass_of(access: Access, events: list[Event]) -> int:
    """How often the thread had been at the same expression since its last barrier."""
    place = attrgetter("block", "thread", "step", "site", "kind")
    return sum(place(earlier) == place(access) for earlier in accesses_in(events[: events.index(access)]))


def _across_blocks(earlier: Access, later: Access, events: list[Event]) -> str:
    between = events[events.index(earlier) : events.index(later)]
    sent, heard = ([getattr(e, "kind", "") for e in between if e.block == access.block] for access in (earlier, later))
    if "atomic" in sent and "threadfence" not in sent[: sent.index("atomic")]:
        return "The sender needs cuda.threadfence() between its write and its flag."
    if "atomic" in sent and "poll" in heard:
        return "The receiver needs cuda.threadfence() between seeing the flag and reading the value."
    return "Use two launches, or a flag: a fence and then an atomic to send it, an atomic and a fence to receive it."


def _updates_in_place(store: Access) -> bool:
    """As `cell += value` does."""
    loads = [load for load in getattr(store.origin, "origins", ()) if isinstance(load, Access)]
    return any((load.memory, load.address) == (store.memory, store.address) for load in loads)


def _called(arrival: Sync) -> tuple[str, str]:
    """What the threads meet at, and who must come."""
    return ("Barrier", "the block's threads") if arrival.mask is None else ("Warp instruction", "the lanes in its mask")


def on_two_lines(first: Sync, other: Sync) -> Hazard:
    what, who = _called(first)
    message = (
        f"{what}: {first.who} waits at {first.site}, but {other.who} at {other.site}. "
        f"All {who} must reach the same {what.lower()}, so move it out of the if."
    )
    return hazard("barrier", message, first, other)


def skipped(arrivals: list[Sync], missing: int) -> Hazard:
    first = arrivals[0]
    what, who = _called(first)
    message = (
        f"{what}: only {len(arrivals)} of {who} reach {first.site}; thread {missing} of block {first.block} "
        "ends without it. Don't skip it or return before it: put the test around the reads and writes instead."
    )
    return hazard("barrier", message, first)


def uninitialised(access: Access) -> Hazard:
    message = (
        f"Uninitialised memory: {access.who} reads {access.cell} at {access.site}, but nothing has "
        "written it. Fresh memory does not hold zeros, so give every cell a value first."
    )
    return hazard("uninitialised", message, access)
