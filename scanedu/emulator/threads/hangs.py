"""Tells a wait that will never end from a long computation."""

from collections import defaultdict
from types import FrameType
from typing import Any

STILL_TICKS = 250  # with no thread's variables changing
STUCK_TICKS = 16  # enough, if every thread that can run is seen to go round in a circle
COUNTED_LOOKS = 50  # enough to tell that a loop is counting them


class Watchdog:
    """A launch moves when memory changes, a thread ends, or a thread reads a cell that is new to it."""

    def __init__(self) -> None:
        self.moved = False
        self.counts: dict[Any, list[str]] = defaultdict(list)  # at each look: what the end of its loop depends on
        self.variables: dict[tuple, list] = {}  # at each reader's latest look at each cell, since the launch moved
        self.stuck: set = set()  # the readers that came back to a cell with the same variables
        self.still_ticks = self.fruitless_looks = 0

    def look(self, reader: Any, cell: str, frames: list[FrameType]) -> None:
        own = [value for frame in frames for name, value in frame.f_locals.items() if name.isidentifier()]
        variables = [str(value) for value in own]
        before = self.variables.get((reader, cell))
        self.variables[reader, cell] = variables
        self.fruitless_looks = 0 if before is None else self.fruitless_looks + 1
        if reader.lap:
            loop, _ = reader.lap
            owners = [frame.f_locals for frame in frames if frame.f_code.co_name == loop.owner]
            self.counts[reader].append(str([names.get(name) for names in owners for name in loop.deciders]))
        if variables == before:
            self.stuck.add(reader)
        else:
            self.still_ticks = 0
            self.stuck.discard(reader)

    def waiting(self) -> dict[Any, str]:
        """Who reads what."""
        return dict(self.variables.keys())

    def is_counting(self) -> bool:
        """Whether some waiting loop has never been in the same state twice, and so has a limit."""
        return any(len(set(states)) == len(states) >= COUNTED_LOOKS for states in self.counts.values())

    def gives_up(self, ready: int, most_looks: int) -> bool:
        """Called after each tick, with the number of threads that can run."""
        if self.moved:
            self.moved, self.variables, self.stuck = False, {}, set()
            self.counts.clear()
            self.still_ticks = self.fruitless_looks = 0
        self.still_ticks += 1
        patience = STUCK_TICKS if len(self.stuck) >= ready else STILL_TICKS
        return self.fruitless_looks > (0 if self.still_ticks > patience else most_looks)
