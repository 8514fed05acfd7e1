"""Watches the passes, or laps, of a traced launch's loops, and ends a `while` that never would."""

import math
import sys
from collections.abc import Iterator
from itertools import count, repeat
from numbers import Real
from types import FrameType
from typing import Any

from scanedu.emulator.events import Fault, Loop, accesses_in
from scanedu.emulator.language.values import parts
from scanedu.emulator.threads.scheduler import Grid, current

UNWATCHED = 12  # laps at the start of each loop
PATIENCE, EVENT_COST = 500_000, 8  # in laps, between checks for progress


class Laps:
    """Progress is a thread that ends, a cell that is new to the launch, or a counter that nears its limit."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.laps, self.events, self.ended, self.looks = grid, 0, 0, 0, 0
        self.cells: set[tuple] = set()

    def watch(self, loop: Loop) -> Iterator[None]:
        """A `while` takes one item from this in each pass."""
        return self._watched(loop) if self.grid.traced else repeat(None)

    def _watched(self, loop: Loop) -> Iterator[None]:
        yield from repeat(None, UNWATCHED)
        launch, frame, earlier = self.grid.launch, sys._getframe(1), None
        nearest = _measure(loop.gap, frame)
        for lap in count(1):
            state = _state(loop.deciders, frame)
            if state == earlier and loop.open_to_others:
                self.grid.loads_left = 0  # it is waiting, so its next load ends its turn
            elif state == earlier:
                values = ", ".join(f"{name} = {value}" for name, value in state.items() if isinstance(value, Real))
                raise _endless(loop, f"it keeps coming back to {values}" if values else "nothing in it can end it")
            if lap.bit_count() == 1:  # Brent's way to find a cycle of any length
                earlier = state
            self.laps += 1
            if self.laps + EVENT_COST * (launch.passed_on + len(launch.events) - self.events) > PATIENCE:
                before, nearest = nearest, min(nearest, _measure(loop.gap, frame))
                if not self._progressed() and not nearest < before:
                    raise _endless(
                        loop, f"after {lap + UNWATCHED:,} passes, it touches no new cell and is no nearer its end"
                    )
            yield

    def _progressed(self) -> bool:
        """A wait counts too, since the watchdog will say more about it. Past a stretch's end, we can't tell."""
        launch, before = self.grid.launch, (len(self.cells), self.ended, self.looks)
        start = self.events - launch.passed_on
        self.cells |= {(access.memory, access.address) for access in accesses_in(launch.events[max(start, 0) :])}
        self.laps, self.events, self.ended = 0, launch.passed_on + len(launch.events), self.grid.ended
        self.looks = self.grid.watchdog.fruitless_looks
        after = len(self.cells), self.ended, self.looks
        return start < 0 or any(now > then for now, then in zip(after, before, strict=True))


def _state(names: tuple[str, ...], frame: FrameType) -> dict[str, Any]:
    variables = frame.f_locals
    return {name: _bare(variables.get(name)) for name in names}


def _bare(value: Any) -> Any:
    return tuple(map(_bare, value)) if type(value) is tuple else parts(value)[0]


def _measure(gap: str | None, frame: FrameType) -> Any:
    if gap is None:
        return math.inf
    try:
        return eval(gap, frame.f_globals, {name: _bare(value) for name, value in frame.f_locals.items()})
    except (TypeError, ArithmeticError):  # the two sides are not numbers
        return math.inf


def _endless(loop: Loop, why: str) -> Fault:
    thread = current()
    message = f"Endless loop: {thread} does not leave {thread.site()}: {why}. Every pass must bring the end closer."
    return Fault("deadlock", message, thread.here(), loop=loop)
