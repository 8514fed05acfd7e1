"""What the blocks of one launch publish and read. The timeline and the states view both tell of this."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from scanedu.emulator.events import Access, Apply, Event, accesses_in
from scanedu.emulator.traces import Launch, Trace

LETTERS = {"totals": "A", "prefixes": "P"}  # by the array that a message travels in
NOUNS = {"A": "aggregate", "P": "prefix", "": "message"}


@dataclass(frozen=True)
class Sent:
    """A message, as it was published."""

    write: Access  # its last word
    about: int  # the block whose tile it tells of. A helper publishes for another
    letter: str


@dataclass(frozen=True)
class Message:
    """One block's write, as another block read it."""

    write: Event
    read: Access
    about: int
    letter: str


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
        self.in_words = self._sent_in_words()
        self.messages = self._messages("load") or self._messages("poll")  # a flag may carry its value

    def name(self, block: int) -> str:
        return f"tile {self.blocks.index(block)}" if self.has_tiles else f"block {block}"

    def _messages(self, kind: str) -> list[Message]:
        """The last thing that each block reads about each other one."""
        found = {}
        for read in accesses_in(self.launch.events, kind=kind):
            if read.origin and read.origin.block != read.block and read.rule != "max":  # that one is a write that lost
                sent = self.in_words.get(read.origin)
                about = sent.about if sent else read.origin.block
                letter = sent.letter if sent else LETTERS.get(read.memory.name or read.array, "")
                found[about, read.block] = Message(read.origin, read, about, letter)
        return list(found.values())

    def _sent_in_words(self) -> dict[Event, Sent]:
        """Messages that carry their own flag, by each of their words. An array has the same number for each tile."""
        writes = [each for each in accesses_in(self.launch.events, "global") if each.rule in ("max", "exch")]
        messages: dict[tuple, list[Access]] = defaultdict(list)
        turns: Counter[tuple] = Counter()
        for write in writes if self.has_tiles and not self.published() else []:
            tile = write.index // max(write.memory.data.size // len(self.blocks), 1)
            if tile < len(self.blocks):
                messages[write.block, self.blocks[tile], turns[write.block, write.address]].append(write)
                turns[write.block, write.address] += 1
        if any((block, block, 0) not in messages for block, _, _ in messages):
            return {}  # the array is laid out in some other way
        letters = "AP" if max(turns.values(), default=0) == 2 else ""
        return {
            word: Sent(words[-1], about, letters[turn : turn + 1])
            for (_, about, turn), words in messages.items()
            for word in words
        }

    def sent(self) -> list[Sent]:
        """All that was published or, if that can't be told, all that was read."""
        stored = [Sent(store, store.block, letter) for letter, store in self.published()]
        read = [Sent(each.write, each.about, "") for each in self.messages if isinstance(each.write, Access)]
        return stored or list(dict.fromkeys(self.in_words.values())) or read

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
