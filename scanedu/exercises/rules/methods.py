"""Rules on how an answer works, for the tasks that name a method. Each says what is wrong, or returns ""."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scanedu.emulator.cost import operations
from scanedu.emulator.events import Access, Sync, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.kernels.messages import PREFIX, TOTAL

ONE_THREAD, ONE_A_BLOCK, MANY = range(3)  # how widely a run's work is spread
MOST_LOADS = 5  # from global memory, for each element. Either three-phase scan needs about three


@dataclass(eq=False, repr=False)
class Run(Trace):
    """The trace of an answer. It knows the task's arrays, whatever the answer calls them and however it passes them."""

    arguments: list[Any] = field(default_factory=list)  # as they lie on the device. The results are last
    n: int = 0  # the trial's length

    def uses_of(self, position: int, kind: str = "") -> list[Access]:
        memory = self.memory_of(self.arguments[position])
        return [access for access in accesses_in(self.events, "global", kind) if access.memory is memory]

    def discard(self) -> None:
        """A memory and its writes point to each other. Without that, Python frees them at once, and far faster."""
        for memory in {access.memory for access in accesses_in(self.events)}:
            memory.writes.clear()
        for launch in self.launches:
            launch.events.clear()


Rule = Callable[[Run], str]


def spread(run: Trace, n: int) -> int:
    """By the threads that use global memory, or by those that do the operations, if there are fewer of those."""
    jobs = [accesses_in(run.events, "global"), operations(run.events)]
    crews = [{(event.block, event.thread) for event in job} for job in jobs if len(job) >= max(n / 2, 4)]
    if any(len(crew) == 1 for crew in crews):
        return ONE_THREAD
    return ONE_A_BLOCK if any(len(crew) == len({block for block, _ in crew}) for crew in crews) else MANY


def all_of(*rules: Rule) -> Rule:
    return lambda run: next(filter(None, (rule(run) for rule in rules)), "")


def through_shared_memory(run: Trace) -> str:
    """Declaring an array is not enough: threads must hand values to each other in it."""
    loads = accesses_in(run.events, "shared", "load")
    if any(load.origin and load.origin.thread != load.thread for load in loads):
        return ""
    return "The task asks for shared memory, but no thread reads there what another has written."


def no_shared_memory(run: Trace) -> str:
    for access in accesses_in(run.events, "shared"):
        return f"The task allows no shared memory, but {access.site} uses `{access.array}`."
    return ""


def no_scratch(run: Trace) -> str:
    """Global memory can stand in for shared memory."""
    for load in accesses_in(run.events, "global", "load"):
        if load.origin and load.origin.thread != load.thread:
            return (
                f"The values must stay in registers, but {load.site} reads what another thread put in `{load.array}`."
            )
    return ""


def without(prefix: str, what: str) -> Rule:
    """No call of a cuda function whose name starts so."""

    def rule(run: Trace) -> str:
        for event in run.events:
            if isinstance(event, Sync) and event.kind.startswith(prefix):
                return f"The task allows no {what}, but {event.call} has one."
        return ""

    return rule


def using(prefix: str, what: str) -> Rule:
    """Some call of a cuda function whose name starts so."""
    return lambda run: "" if without(prefix, what)(run) else f"The task asks for a {what}, but there is none."


def each_block_its_own_tile(run: Run) -> str:
    """For scans whose blocks must talk."""
    readers: dict[int, int] = {}
    for load in run.uses_of(0, "load"):
        if readers.setdefault(load.index, load.block) != load.block:
            return (
                f"Two blocks read `{load.cell}`, at {load.call}. A block must learn of other tiles from their messages."
            )
    return ""


def one_pass(run: Run) -> str:
    """Any other launch may only prepare scratch space."""
    data = {*run.uses_of(0), *run.uses_of(-1)}
    passes = [f"`{launch.code.co_name}`" for launch in run.launches if not data.isdisjoint(launch.events)]
    if len(passes) > 1:
        return f"A single pass is one launch, but {' and '.join(passes)} each go over the data."
    return ""


def each_element_once(run: Run) -> str:
    seen = set()
    for load in run.uses_of(0, "load"):
        if load.index in seen:
            return f"At {load.call}, `{load.cell}` is read a second time. Keep it in shared memory or a variable."
        seen.add(load.index)
    return ""


def no_waiting(run: Trace) -> str:
    """Adding 0 is always a look. Any other atomic that changes nothing may be a write that came too late."""
    polls: Counter = Counter()
    for poll in accesses_in(run.events, kind="poll"):
        place = poll.block, "add" if poll.rule == "add" else poll.site, poll.memory, poll.address
        polls[place] += 1
        if polls[place] > 1:
            return f"The task allows no waiting, but at {poll.call} a block looks at `{poll.cell}` more than once."
    return ""


def in_few_steps(most: int) -> Rule:
    """No thread does one thing more often than that. Unlike the span, this also sees a loop that only compares."""

    def rule(run: Trace) -> str:
        repeats = Counter((event.block, event.thread, event.call, event.site, type(event)) for event in run.events)
        for (_, thread, call, _, _), count in repeats.most_common(1):
            if count > most:
                return f"Thread {thread} comes to {call} {count} times, as a plain loop would. That is not log n steps."
        return ""

    return rule


def tiles_of(most: int) -> Rule:
    """No block takes on more of the results than that."""

    def rule(run: Run) -> str:
        stores = set(run.uses_of(-1, "store"))
        for launch in run.launches:
            stored = {(store.block, store.index) for store in stores.intersection(launch.events)}
            for block, count in sorted(Counter(block for block, _ in stored).items()):
                if count > most:
                    return f"Block {block} of `{launch.code.co_name}` writes {count} results, but a tile has {most}."
        return ""

    return rule


def linear_work(run: Run) -> str:
    loads = accesses_in(run.events, "global", "load")
    n = run.arguments[0].size
    if len(loads) <= MOST_LOADS * n:
        return ""
    ((site, count),) = Counter(load.call for load in loads).most_common(1)
    return f"The work grows faster than the input: for n = {n:,}, {site} reads {count:,} words. Scan the totals once."


def furthest_walk(run: Trace) -> int:
    """The most blocks whose messages any one block has looked at."""
    heard = set()
    for poll in accesses_in(run.events, "global", "poll"):
        message = poll.origin
        if isinstance(message, Access) and message.kind == "atomic" and message.block != poll.block:
            heard.add((poll.block, message.block))
    return max(Counter(block for block, _ in heard).values(), default=0)


def looks_back(run: Trace) -> str:
    if furthest_walk(run) < 2:
        return "No block looks past the tile before its own. Publish each total at once, and walk back over totals."
    if not _publishes_before_looking(run):
        return "Each block publishes only after it has looked back, which makes a chain. Publish the total first."
    return ""


def _publishes_before_looking(run: Trace) -> bool:
    """Whether any block hears a message from one that was still to look back when it wrote that."""
    polls = accesses_in(run.events, "global", "poll")
    heard = {poll.origin for poll in polls}
    latest_look = {poll.block: poll.tick for poll in polls}
    messages = [atomic for atomic in accesses_in(run.events, "global", "atomic") if atomic in heard]
    return any(message.tick < latest_look.get(message.block, 0) for message in messages)


def stops_at_a_prefix(run: Trace) -> str:
    """For a run in which most of the tiles before a block have finished by the time that it starts."""
    publishers = {atomic.block for atomic in accesses_in(run.events, "global", "atomic")}
    if furthest_walk(run) >= len(publishers) - 2:
        return "A block walks all the way back. Publish prefixes, and stop at one."
    return ""


def words_in(status: int) -> Rule:
    """Each message in the argument at that position is 4 * value + flag, for the scan of the first."""

    def rule(run: Run) -> str:
        x = run.arguments[0]
        for write in run.uses_of(status, "atomic"):
            total, prefix = 4 * x[write.index] + TOTAL, 4 * x[: write.index + 1].sum() + PREFIX
            if write.value not in (total, prefix):
                return (
                    f"At {write.call}, `{write.cell}` becomes {write.value}, which is not `4 * value + flag`. That is "
                    f"{total} for this tile's total, and {prefix} for its inclusive prefix."
                )
        return ""

    return rule
