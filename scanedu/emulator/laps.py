"""Watches the passes, or laps, of a traced launch's `while` loops, and ends a loop that never would."""

import math
import sys
from collections.abc import Iterator
from itertools import count, repeat
from numbers import Real
from types import FrameType
from typing import Any

from scanedu.emulator.events import Fault, accesses_in
from scanedu.emulator.scheduler import Grid, current
from scanedu.emulator.values import parts

UNWATCHED = 12  # laps at the start of each loop
PATIENCE, EVENT_COST = 500_000, 8  # in laps, between checks for progress


class Laps:
    """Progress is a thread that ends, a cell that is new to the launch, or a counter that nears its limit."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.laps, self.events, self.ended, self.looks = grid, 0, 0, 0, 0
        self.cells: set[tuple] = set()

    def __call__(self, deciders: list[str] | None, gap: str | None) -> Iterator[None]:
        """The deciders are the only variables that the loop's end depends on, and the gap is how far off that is."""
        yield from repeat(None, UNWATCHED)
        frame, earlier = sys._getframe(1), None
        nearest = _measure(gap, frame)
        for lap in count(1):
            if deciders is not None:
                if (state := _state(deciders, frame)) == earlier:
                    values = ", ".join(f"{name} = {value}" for name, value in state.items() if isinstance(value, Real))
                    raise _endless(f"it keeps coming back to {values}" if values else "nothing in it can end it")
                if lap.bit_count() == 1:  # Brent's way to find a cycle of any length
                    earlier = state
            self.laps += 1
            if self.laps + EVENT_COST * (len(self.grid.launch.events) - self.events) > PATIENCE:
                before, nearest = nearest, min(nearest, _measure(gap, frame))
                if not self._progressed() and not nearest < before:
                    raise _endless(f"after {lap + UNWATCHED:,} passes, it touches no new cell and is no nearer its end")
            yield

    def _progressed(self) -> bool:
        """A wait counts too, since the watchdog will say more about it."""
        events, before = self.grid.launch.events, (len(self.cells), self.ended, self.looks)
        self.cells |= {(access.memory, access.address) for access in accesses_in(events[self.events :])}
        self.laps, self.events, self.ended = 0, len(events), self.grid.ended
        self.looks = self.grid.watchdog.fruitless_looks
        return any(now > then for now, then in zip((len(self.cells), self.ended, self.looks), before, strict=True))


def _state(names: list[str], frame: FrameType) -> dict[str, Any]:
    """Integers wrap, as they would in compiled code."""
    variables = frame.f_locals
    values = {name: parts(variables.get(name))[0] for name in names}
    return {name: (value + 2**63) % 2**64 - 2**63 if type(value) is int else value for name, value in values.items()}


def _measure(gap: str | None, frame: FrameType) -> Any:
    if gap is None:
        return math.inf
    return eval(gap, frame.f_globals, {name: parts(value)[0] for name, value in frame.f_locals.items()})


def _endless(why: str) -> Fault:
    thread = current()
    message = f"Endless loop: {thread} does not leave {thread.site()}: {why}. Every pass must bring the end closer."
    return Fault("deadlock", message, thread.site())
