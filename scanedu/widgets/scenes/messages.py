"""What the blocks of one launch publish and read. The timeline and the states view both tell of this."""

from collections import defaultdict
from dataclasses import dataclass

from scanedu.emulator.events import Access, Apply, Event, accesses_in
from scanedu.emulator.traces import Launch, Trace

LETTERS = {"totals": "A", "prefixes": "P"}  # by the array that a message travels in
NOUNS = {"A": "aggregate", "P": "prefix", "": "message"}


@dataclass(frozen=True)
class Message:
    """One block's write, as another block read it."""

    write: Event
    read: Access

    @property
    def letter(self) -> str:
        return LETTERS.get(self.read.memory.name or self.read.array, "")


class Talk:
    def __init__(self, trace: Trace, view: str) -> None:
        if len(trace.launches) != 1:
            raise ValueError(f"The {view} view shows one launch, but this trace has {len(trace.launches)}.")
        self.launch: Launch = trace.launches[0]
        self.starved = trace.schedule.starved
        self.events: dict[int, list[Event]] = defaultdict(list)  # by block
        for event in self.launch.events:
            self.events[event.block].append(event)
        starts = {block: _first_input(self.events[block]) for block in range(self.launch.blocks)}
        have_all_started = all(self.events.values())
        self.has_tiles = have_all_started and len(set(starts.values())) == len(starts)
        self.blocks = sorted(starts, key=starts.__getitem__) if self.has_tiles else list(starts)  # by their tiles
        self.messages = self._messages("load") or self._messages("poll")  # a flag may carry its value

    def name(self, block: int) -> str:
        return f"tile {self.blocks.index(block)}" if self.has_tiles else f"block {block}"

    def _messages(self, kind: str) -> list[Message]:
        """The last thing that each block reads from each other one."""
        found = {}
        for read in accesses_in(self.launch.events, kind=kind):
            if read.origin and read.origin.block != read.block and read.rule != "max":  # that one is a write that lost
                found[read.origin.block, read.block] = Message(read.origin, read)
        return list(found.values())

    def published(self) -> list[tuple[str, Access]]:
        """Each store to an array of messages, read or not, with its letter."""
        stores = accesses_in(self.launch.events, "global", "store")
        lettered = [(LETTERS.get(store.memory.name or store.array, ""), store) for store in stores]
        return [(letter, store) for letter, store in lettered if letter]

    def sum_after(self, message: Message) -> Event:
        """The operation that took the message in, if the next thing that its reader combined was that."""
        uses = (event for event in self.events[message.read.block] if isinstance(event, Apply))
        return next((use for use in uses if use.origins[0] is message.read and _is_beside(use, message)), message.read)


def _is_beside(use: Event, message: Message) -> bool:
    return use.site.whole_line == message.read.site.whole_line


def _first_input(events: list[Event]) -> int:
    """Later on, a block may read another's tile too."""
    loads = [load for load in accesses_in(events, kind="load") if load.inputs and load.origin is None]
    first = [load for load in loads if (load.memory, load.step) == (loads[0].memory, loads[0].step)]
    return min((load.index for load in first), default=0)
