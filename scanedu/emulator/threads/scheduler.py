"""Gives a launch's threads their turns. Each thread is a generator, which rewrite/ has made of the kernel.

In one tick, every thread that is ready runs until its next barrier, warp instruction or atomic. The order is random,
and some blocks sit the tick out.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Hashable
from contextvars import ContextVar
from traceback import walk_stack
from types import CodeType, FrameType, GeneratorType, TracebackType
from typing import Any

import numpy as np

from scanedu.emulator.events import WARP, Event, Hazard, Lap, Loop, Memory, Passes, Site, Sync, Whereabouts
from scanedu.emulator.hazards import advice
from scanedu.emulator.threads.hangs import Watchdog
from scanedu.emulator.traces import Launch, Schedule
from scanedu.typed.numeric import Int32

KERNEL_MARK = "__emulated__"  # in the globals of kernels and device functions, to tell their frames from ours
LAG = 0.2  # the chance that a block sits a tick out
LATE_START, HURRIED_TURNS = 4, 16  # of a hurried block: the ticks that it sits out, and then its turns in each
LOADS_A_TURN = 128  # after so many loads another thread gets to run, in case this one is waiting for it
PASSES_AT_LEAST = 32  # that a thread of a sample may make

# What a thread's generator yields.
READY = None  # it only gives way, and can go on at its next turn
WAITING = "waiting"  # for others to come to a meeting
ENDED = "ended"

Dim3 = tuple[int, int, int]
WarpGroup = tuple[int, int, str]  # the warp, the mask, the instruction
Turns = Generator[str | None, None, Any]  # a part of a thread's life, with a result

_running: ContextVar["Thread"] = ContextVar("running")
current = _running.get


def completed(result: Any) -> Turns:
    """What a call in a kernel comes to. One that may have to wait gives a generator, which is run to its end."""
    if type(result) is GeneratorType:
        return (yield from result)
    return result


def coordinates(*numbers: int) -> Dim3:
    x, y, z = map(Int32, numbers)
    return x, y, z


def _position(number: int, shape: Dim3) -> Dim3:
    return coordinates(number % shape[0], number // shape[0] % shape[1], number // (shape[0] * shape[1]))


class _Stop(BaseException):
    """Thrown into a waiting thread. Its traceback shows where that was."""


class Enough(BaseException):
    """Ends a thread of a sample early."""


def _in_the_kernel(frame: Any) -> Any:
    """That frame or the nearest above it that runs a kernel or a device function."""
    while KERNEL_MARK not in frame.f_globals:
        frame = frame.f_back
    return frame


class Thread:
    """One thread of a kernel."""

    offers: dict[int, Any]  # from the latest meeting
    arrival: Sync  # at the latest warp instruction
    frame: FrameType | None = None  # the kernel's own, if it is a generator
    lap: Lap | None = None
    passes: Passes = None
    passes_made = 0  # of all its loops, in a sample

    def __init__(self, block: "Block", number: int) -> None:
        self.grid, self.block, self.number = block.grid, block, number
        self.position = self.grid.positions[number]
        self.step = 0
        self.laps: dict[Loop, int] = {}  # the passes of each loop in this step
        self.life = self._live()

    def __str__(self) -> str:
        return f"thread {self.number} of block {self.block.number}"

    def _live(self) -> Turns:
        try:
            result = self.grid.body()
            if type(result) is GeneratorType:
                self.frame = result.gi_frame if self.grid.traced and result.gi_code is self.grid.launch.code else None
                result = yield from result
            if result is not None:
                raise TypeError("A kernel returns nothing. Store its results in an array.")
        except Enough:
            self.grid.launch.was_cut = True
        except Exception as error:
            site = self.grid.last_site(error.__traceback__)
            vars(error)["whereabouts"] = whereabouts = Whereabouts(str(self), site)
            error.add_note(f"{whereabouts}.")
            raise

    def site(self) -> Site:
        """Where in the kernel's source the running thread is."""
        frame = _in_the_kernel(sys._getframe(1))
        return self.grid.site(frame.f_code, frame.f_lasti)

    def here(self, site: Site | None = None) -> Event:
        """The thread's place, for a hazard that has no event of its own."""
        is_running = site is None
        site = call = site or self.site()
        if is_running and self.frame:
            call = self.grid.site(self.frame.f_code, self.frame.f_lasti)
        return Event(self.block.number, self.number, self.step, self.grid.tick, site, call, site, self.lap, ((), None))

    def stop(self) -> Event:
        """End a thread that is not running, and say where it was."""
        try:
            self.life.throw(_Stop)
        except _Stop as stop:
            return self.here(self.grid.last_site(stop.__traceback__))
        raise ValueError("A kernel can't catch exceptions. Take out its `try`.")

    def log(self, kind: type, *details: Any) -> Any:
        """Add an event to the trace."""
        grid, frame = self.grid, _in_the_kernel(sys._getframe(2))  # our caller is never the kernel
        site, calls = grid.site(frame.f_code, frame.f_lasti), self.calls_of(frame)
        call, caller = (calls[-1], calls[0]) if calls else (site, site)
        place = site, call, caller, self.lap, (calls, self.passes)
        event = kind(self.block.number, self.number, self.step, grid.tick, *place, *details)
        grid.launch.events.append(event)
        return event

    def calls_of(self, frame: Any) -> tuple[Site, ...]:
        """Those that have led from the kernel to that frame, the innermost first."""
        calls: tuple[Site, ...] = ()
        while self.frame and frame is not self.frame:
            frame = _in_the_kernel(frame.f_back)
            calls += (self.grid.site(frame.f_code, frame.f_lasti),)
        return calls

    def note(self, hazard: Hazard) -> None:
        self.grid.launch.noted.setdefault(hazard.cause, hazard)

    def looked_at(self, cell: str) -> None:
        """Tell the watchdog of a read that may be part of a wait."""
        if not self.grid.watchdog.moved:
            frames = [frame for frame, _ in walk_stack(sys._getframe()) if KERNEL_MARK in frame.f_globals]
            self.grid.watchdog.look(self, cell, frames)

    def meet(self, group: WarpGroup | None, offer: Any = None) -> Turns:
        """Wait for some lanes of a warp, or (None) for the block. Returns what each thread offered, by its number."""
        self.block.meetings[group][self.number] = offer
        self.block.release(group)
        yield WAITING
        return self.offers


class Block:
    """The threads that share a barrier and shared memory."""

    def __init__(self, grid: "Grid", number: int) -> None:
        self.grid, self.number, self.position = grid, number, _position(number, grid.shape)
        self.live = grid.launch.threads  # how many have yet to end
        self.lanes = [(1 << min(WARP, self.live - first)) - 1 for first in range(0, self.live, WARP)]  # and which
        self.turns = 0
        self.started: dict[int, Thread] = {}
        self.ready = list(range(self.live))
        self.meetings: dict[WarpGroup | None, dict[int, Any]] = defaultdict(dict)
        self.shared: dict[Hashable, Any] = {}
        self.active: Counter[tuple] = Counter()  # the lanes that asked for activemask, by warp, site and turn

    def release(self, group: WarpGroup | None) -> None:
        """End a meeting if all have come. As on a GPU, nobody waits for a thread that has returned."""
        expected = self.live if group is None else (self.lanes[group[0]] & group[1]).bit_count()
        if len(self.meetings[group]) == expected:
            offers = self.meetings.pop(group)
            threads = [self.started[t] for t in offers]
            step = 1 + max([thread.step for thread in threads])
            for thread in threads:
                thread.offers, thread.step = offers, step
                thread.lap, thread.laps = None, {}
            self.ready += offers

    def retire(self, thread: Thread) -> None:
        del self.started[thread.number]
        self.live -= 1
        self.grid.ended += 1
        self.lanes[thread.number // WARP] ^= 1 << thread.number % WARP
        self.grid.watchdog.moved = True
        for group in list(self.meetings):
            self.release(group)

    def take_turn(self) -> None:
        grid, started, numbers, self.ready = self.grid, self.started, self.ready, []
        grid.random.shuffle(numbers)
        self.turns += 1
        for t in numbers:
            if t not in started:
                started[t] = Thread(self, t)
            thread = started[t]
            _running.set(thread)
            grid.turn_over = False
            state = next(thread.life, ENDED)
            if state is ENDED:
                self.retire(thread)
            elif state is READY:
                self.ready.append(t)
        if self.live and not self.ready:
            raise advice.never_met([thread.stop() for _, thread in sorted(started.items())])


class Grid:
    """All the blocks of one launch."""

    body: Callable[[], Any]  # what each thread runs
    counts_lines = False
    sample = 0  # the work after which it starts no more blocks, or 0 for no such limit
    most_passes = math.inf  # of one thread
    arrivals = 0  # of threads at stretches

    def __init__(self, launch: Launch, shape: Dim3, block_shape: Dim3, shared_bytes: int, traced: bool) -> None:
        self.launch, self.shape, self.block_shape = launch, shape, block_shape
        self.shared_bytes, self.traced = shared_bytes, traced
        self.sites: dict[int, list[Site]] = {}  # for each function, by offset in its bytecode
        self.positions = [_position(number, block_shape) for number in range(launch.threads)]
        self.watchdog = Watchdog()
        self.garbage: dict[Memory, tuple[Sync, int]] = {}  # a mark for each shuffle from an absent lane, and that lane
        self.tick, self.ended, self.loads_left = 0, 0, LOADS_A_TURN
        self.turn_over = False  # whether the running thread should give way at its loop's next pass
        self.gathered, self.gatherings = 0, 0  # threads at the barrier for the whole grid, and how often it has opened

    def site(self, code: CodeType, offset: int) -> Site:
        try:
            return self.sites[id(code)][offset // 2]
        except KeyError:  # one expression has many offsets, and Python moves among them as it optimises
            positions = list(code.co_positions())
            by_position = {position: Site(code, position[0] or 0) for position in set(positions)}
            self.sites[id(code)] = [by_position[position] for position in positions]
            return by_position[positions[offset // 2]]

    def last_site(self, traceback: TracebackType | None) -> Site | None:
        site = None
        while traceback:
            if KERNEL_MARK in traceback.tb_frame.f_globals:
                site = self.site(traceback.tb_frame.f_code, traceback.tb_lasti)
            traceback = traceback.tb_next
        return site

    def run(self, schedule: Schedule, launch_number: int, most_events: float = math.inf) -> None:
        self.random = np.random.default_rng([int(schedule.seed) % 2**64, launch_number])
        queue = list(range(math.prod(self.shape)))  # blocks start from its end
        if schedule.order == "forward":
            queue.reverse()
        elif schedule.order == "shuffle":
            self.random.shuffle(queue)
        resident: list[Block] = []
        token = _running.set(None)  # type: ignore[arg-type]
        try:
            while queue or resident:
                while queue and (len(resident) < schedule.resident or self.gathered):
                    resident.append(Block(self, queue.pop()))
                    self.launch.blocks_run += 1
                self.random.shuffle(resident)
                starved = self._starved(resident, schedule)
                is_head_start = schedule.hurried and self.tick < LATE_START  # in which none of the others lags
                for block in resident:
                    if block is starved:
                        self.launch.starved_ticks.append(self.tick)
                    elif schedule.hurried and block.number == self.launch.blocks - 1:
                        self._hurry(block)
                    elif len(resident) == 1 or is_head_start or self.random.random() > LAG:
                        block.take_turn()
                resident = [block for block in resident if block.live]
                self.tick += 1
                if self.sample:
                    self._keep_to_the_sample(queue, resident)
                if len(self.launch.events) > most_events:
                    self.launch.pass_on({block.number for block in resident})
                ready = sum(len(block.ready) for block in resident if block is not starved)
                if self.watchdog.gives_up(ready, schedule.patience):
                    self.launch.counts_its_looks = self.watchdog.is_counting()
                    raise self._endless_wait(len(queue), starved)
        finally:
            _running.reset(token)
            for block in resident:
                for thread in block.started.values():
                    thread.life.close()

    def _keep_to_the_sample(self, queue: list[int], resident: list[Block]) -> None:
        """If the blocks in hand go on for too long, all their threads end where the furthest is now."""
        self.launch.work = len(self.launch.events) + self.arrivals // 2
        if self.launch.work > self.sample:
            queue.clear()
        if self.launch.work > 2 * self.sample and self.most_passes == math.inf:
            threads = [thread for block in resident for thread in block.started.values()]
            self.most_passes = max([PASSES_AT_LEAST, *(thread.passes_made for thread in threads)])

    def _hurry(self, block: Block) -> None:
        for _ in range(HURRIED_TURNS if self.tick >= LATE_START else 0):
            if block.live:
                block.take_turn()

    def _starved(self, resident: list[Block], schedule: Schedule) -> Block | None:
        if schedule.starved is None or len(resident) == 1:
            return None
        chosen = (each for each in resident if each.number == schedule.starved)
        return next((each for each in chosen if each.turns >= schedule.first_turns), None)

    def _endless_wait(self, not_started: int, starved: Block | None) -> Exception:
        waiting = self.watchdog.waiting()
        one_a_block = {thread.block.number: thread for thread in waiting}
        cells = {thread.stop(): waiting[thread] for _, thread in sorted(one_a_block.items())}
        return advice.deadlock(cells, not_started, starved.number if starved else None)
