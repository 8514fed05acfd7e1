"""Follows each thread through its loops and branches, so that we can tell which lanes are together."""

import sys
from collections.abc import Callable
from contextlib import nullcontext

from scanedu.emulator.events import Loop
from scanedu.emulator.threads.scheduler import Enough, Grid, current

PASSES_A_TURN = 32  # in a sample, so that no thread gets far ahead of the others


class _Untraced:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    def begin(self) -> bool:
        return self.grid.turn_over


class _Passes:
    """One thread's, from its coming to a loop until it leaves."""

    def __init__(self, loop: Loop) -> None:
        self.loop, self.thread, self.count = loop, current(), 0
        self.outer = self.thread.passes

    def __enter__(self) -> "_Passes":
        self.thread.passes = self.outer, self.loop, 0
        return self

    def __exit__(self, *_: object) -> None:
        self.thread.passes = self.outer
        del self.thread  # which holds the frame that holds this

    def begin(self) -> bool:
        """True if the thread should give way."""
        thread, loop, grid = self.thread, self.loop, self.thread.grid
        self.count += 1
        thread.passes = self.outer, loop, self.count
        thread.laps[loop] = thread.laps.get(loop, 0) + 1
        thread.lap = loop, thread.laps[loop]
        if not grid.sample:
            return grid.turn_over
        thread.passes_made += 1
        if thread.passes_made > grid.most_passes:
            raise Enough
        return thread.passes_made % PASSES_A_TURN == 0


def entering(grid: Grid) -> Callable:
    """Gives the function that a thread calls as it comes to a loop, in a `with`."""
    untraced = nullcontext(_Untraced(grid))
    return _Passes if grid.traced else lambda _: untraced


def come_to(lines: tuple[int, ...]) -> None:
    """The running thread starts on that stretch."""
    thread, frame = current(), sys._getframe(1)
    launch = thread.grid.launch
    start = thread.grid.site(frame.f_code, frame.f_lasti)
    launch.stretches[start] = lines
    launch.crews[thread.block.number, start, (thread.calls_of(frame), thread.passes)] |= 1 << thread.number
    thread.grid.arrivals += 1
