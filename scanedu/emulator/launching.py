"""The ways into the emulator: launch, trace and record."""

import inspect
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from traceback import walk_tb
from types import TracebackType
from typing import Any

import numpy as np

from scanedu.emulator.events import Fault, collector_paused
from scanedu.emulator.hazards import advice
from scanedu.emulator.host.arguments import argument, shapes
from scanedu.emulator.host.device_arrays import check_contiguous
from scanedu.emulator.host.diversion import divert
from scanedu.emulator.host.elsewhere import elsewhere
from scanedu.emulator.host.tally import Watcher, watchers
from scanedu.emulator.host.transfers import note_transfer
from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.declaring import check_shared_bytes
from scanedu.emulator.language.signatures import fitted
from scanedu.emulator.rewrite.binding import Binder
from scanedu.emulator.rewrite.freezing import Frozen, as_defined
from scanedu.emulator.rewrite.versions import typed
from scanedu.emulator.threads.scheduler import KERNEL_MARK, Grid
from scanedu.emulator.traces import Launch, Schedule, Trace, recording
from scanedu.typed.reading import Lookup
from scanedu.typed.types import declared

MOST_BLOCKS = 2**22


def trace(
    kernel: Any,
    blocks: Any,
    threads: Any,
    *args: Any,
    seed: int = 0,
    resident: int = 6,
    order: str = "shuffle",
    starved: int | None = None,
    shared_bytes: int = 0,
) -> Trace:
    """Run ``kernel[blocks, threads](*args)`` on the emulator, and keep what every thread did.

    Arrays among the arguments are changed as a launch would change them. Mistakes, such as a race or a bad index, do
    not raise: they are listed in the trace's ``hazards``.

    Args:
        kernel: Any function decorated with ``@cuda.jit``.
        blocks: The number of blocks, or a tuple of up to three numbers.
        threads: The same for the threads of a block.
        *args: The kernel's arguments: arrays, numbers, and tuples of those.
        seed: Chooses the schedule. The same seed gives the same run.
        resident: How many blocks are in flight at once.
        order: The order in which blocks start: ``"shuffle"``, ``"forward"`` or ``"reverse"``.
        starved: The number of a block that starts, but soon gets no more turns while any other block is running.
            NVIDIA's GPUs never do that, and some others do.
        shared_bytes: The size of ``cuda.shared.array(0, ...)``, which is a launch's fourth number.
    """
    __tracebackhide__ = True  # IPython and pytest then leave this frame out
    with record(seed=seed, resident=resident, order=order, starved=starved) as run:
        launch(kernel, blocks, threads, *args, shared_bytes=shared_bytes)
    return run


@contextmanager
def record(seed: int = 0, *, resident: int = 6, order: str = "shuffle", starved: int | None = None) -> Iterator[Trace]:
    """Run every launch inside a ``with`` block on the emulator, and gather them in one trace.

    That covers this package's functions, and your own ``kernel[blocks, threads](...)``, with the host code around it:
    device arrays, streams, events and kernels with signatures. The arguments are those of ``trace``.

    Example:
        >>> with record() as run:
        ...     offsets = exclusive_scan([3, 0, 2, 1], algorithm="blelloch")
        >>> run.cost.operations
        6
    """
    with recorded_in(Trace(Schedule(seed, resident, order, starved))) as run:
        yield run


@contextmanager
def recorded_in(run: Trace) -> Iterator[Trace]:
    divert(_diverted_launch)
    token = recording.set(run)
    try:
        yield run
    finally:
        recording.reset(token)


def watch(watcher: Watcher) -> None:
    """From now on, and in every thread, kernel[blocks, threads](...) runs on the emulator, and the watcher hears."""
    divert(_diverted_launch)
    watchers[:] = [watcher]


@contextmanager
def emulated(watcher: Watcher | None = None) -> Iterator[None]:
    """The same, for a while. With no watcher, nobody hears."""
    before = list(watchers)
    watch(watcher or Watcher(Schedule()))
    try:
        yield
    finally:
        watchers[:] = before


def _diverted_launch(kernel: Any, blocks: Any, threads: Any, *args: Any, shared_bytes: int) -> None:
    __tracebackhide__ = True
    for array in args:
        if array is None:
            raise TypeError("A launch can't take None. Pass an empty array, or a flag that says that there is none.")
        if type(array) is np.ndarray:
            check_contiguous(array)
            note_transfer("both", array)
    if other := elsewhere():
        return other.launch(kernel, blocks, threads, args, shared_bytes)
    frozen = Frozen(kernel.py_func, args)
    start = partial(launch, kernel, blocks, threads, *args, shared_bytes=shared_bytes, frozen=frozen)
    if recording.get() is not None:
        start()
    else:
        with watchers[0].recording():
            start()


def launch(
    kernel: Any,
    blocks: Any,
    threads: Any,
    *args: Any,
    shared_bytes: int = 0,
    frozen: Lookup = as_defined,
) -> None:
    """Run a kernel. While recording, a fault joins the trace's hazards; otherwise it raises."""
    __tracebackhide__ = True
    if not hasattr(kernel, "py_func"):
        raise TypeError(f"Only a function decorated with @cuda.jit can be launched, not {kernel!r}.")
    function, options = kernel.py_func, getattr(kernel, "targetoptions", {})
    shape, block_shape = shapes(blocks, threads)
    if math.prod(shape) > MOST_BLOCKS:
        raise ValueError(f"The emulator runs at most 2^22 blocks, not {math.prod(shape):,}. Use a smaller input.")
    _check(function, args, options, math.prod(block_shape), shared_bytes)

    run = recording.get() or Trace(Schedule())
    if len(run.launches) >= run.most_launches:
        raise ValueError(f"This is launch number {len(run.launches) + 1}. Does the loop around it ever end?")
    this = Launch(function.__code__, math.prod(shape), math.prod(block_shape))
    grid = Grid(this, shape, block_shape, shared_bytes, traced=run is recording.get() and run.follows_threads)
    grid.counts_lines, grid.sample = grid.traced and run.counts_lines, run.sample
    this.shared_bytes = int(shared_bytes)
    with ExitStack() as afterwards, np.errstate(all="ignore"), collector_paused():
        as_seen = partial(argument, grid=grid, run=run, afterwards=afterwards)
        names = inspect.getfullargspec(function).args + ["args"] * len(args)
        passed = list(map(as_seen, args, names))
        if signatures := declared(kernel):
            passed, _ = fitted(function.__name__, signatures, passed)
        read = typed(function, passed, frozen)
        refusal = read.program.kernel.refusal if hasattr(kernel, "targetoptions") else None
        if refusal and not refusal.is_late:
            raise refusal.with_traceback(None)
        emulated = Binder(grid, as_seen, frozen, read.versions, debug=bool(options.get("debug"))).copy(function)
        grid.body, this.code = partial(emulated, *passed), inspect.unwrap(emulated).__code__
        run.launches.append(this)
        if not run.runs_kernels:
            return
        try:
            grid.run(run.schedule, len(run.launches), run.most_events)
        except Fault as fault:
            if run is not recording.get():
                raise (IndexError if fault.hazard.kind == "bounds" else ValueError)(str(fault.hazard)) from None
            this.fault = fault.hazard
        except (Exception, KeyboardInterrupt) as error:
            this.raised = True
            raise error.with_traceback(_kernel_lines(error.__traceback__)) from None
        finally:
            this.end()
    if refusal:
        this.raised = True
        raise refusal.with_traceback(None)
    if not this.fault and this.blocks_run == this.blocks:
        _note_a_short_grid(run, this, passed)


def _note_a_short_grid(run: Trace, this: Launch, passed: list) -> None:
    """A fresh array gets its note when it is fetched. Any other looks written, whatever has happened to it."""
    threads = this.blocks * this.threads
    for array in passed:
        if not isinstance(array, Array) or array.ndim != 1 or array.memory.written is not None:
            continue
        writes = array.memory.writes
        if 1 < len(writes) == threads < array.size and max(writes) == (threads - 1) * array.itemsize:
            run.note(advice.stops_short(this.code.co_name, array.name, threads, array.size))


def _check(function: Any, args: tuple, options: dict[str, Any], threads: int, shared_bytes: Any) -> None:
    try:
        inspect.signature(function).bind(*args)
    except TypeError as error:
        raise TypeError(f"These arguments do not fit {function.__name__}: {error}.") from None
    if not isinstance(shared_bytes, int | np.integer) or shared_bytes < 0:
        raise TypeError(f"The bytes of shared memory must be a whole number, not {shared_bytes!r}.")
    check_shared_bytes(int(shared_bytes))
    (most, *_) = np.ravel(options.get("launch_bounds") or threads)
    if threads > most:
        raise ValueError(f"The launch_bounds of {function.__name__} allow {most} threads a block, not {threads}.")


def _kernel_lines(traceback: TracebackType | None) -> TracebackType | None:
    """The traceback without the emulator's own frames."""
    kept = None
    for frame, line in reversed(list(walk_tb(traceback))):
        if KERNEL_MARK in frame.f_globals:
            kept = TracebackType(kept, frame, frame.f_lasti, line)
    return kept or traceback
