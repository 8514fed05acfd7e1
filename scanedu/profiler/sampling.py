"""Profiles a program's launches. Of a large one it traces only the first blocks, and then runs it in a faster way."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from scanedu.emulator.host.allocation import owner_of
from scanedu.emulator.host.arguments import shapes
from scanedu.emulator.host.device_arrays import cells_of, up_to_date
from scanedu.emulator.host.elsewhere import Elsewhere, Moment, send
from scanedu.emulator.host.streams import CARD
from scanedu.emulator.launching import launch, recorded_in
from scanedu.emulator.profile.kernels import Profile
from scanedu.emulator.rewrite.freezing import Frozen
from scanedu.emulator.traces import Launch, Schedule, Trace
from scanedu.phrases import counted
from scanedu.webgpu.adapters import AdapterError
from scanedu.webgpu.target import Unsupported

SAMPLE = 25_000  # events of one launch. A kernel's later launches are left out once it has had twice as many
MOST_LAUNCHES = 40  # of one kernel, likewise
MOST_UNTRACED = 400_000  # events' worth of work, which the emulator does in a second or two
IN_ORDER = Schedule(resident=2, order="forward")  # so that a block that waits for earlier ones finds them
UNFINISHED = (
    "`{}` is too large for the emulator, so it has no results: the program's own checks may fail, and later kernels "
    "see other data than they would. {}"
)


def sample_of(kernel: Any, blocks: Any, threads: Any, args: tuple, shared_bytes: int) -> Launch:
    with recorded_in(Trace(IN_ORDER, sample=SAMPLE)) as run:
        launch(kernel, blocks, threads, *args, shared_bytes=shared_bytes, frozen=Frozen(kernel.py_func, args))
    return run.launches[0]


def undoing(args: tuple) -> Callable[[], None]:
    """Gives a function that puts the arrays back as they are now."""
    owners = {id(owner): owner for owner in map(owner_of, _arrays_in(args)) if owner.flags.writeable}
    before = [(owner, owner.copy()) for owner in owners.values()]

    def undo() -> None:
        for owner, cells in before:
            owner[...] = cells
            send(owner)

    return undo


def _arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, tuple):
        for item in value:
            yield from _arrays_in(item)
    elif isinstance(cells_of(value), np.ndarray):
        yield up_to_date(value)


class Profiler(Elsewhere):
    card, now = CARD, Moment(0, 0.0)

    def __init__(self, open_gpu: Callable[[], Elsewhere | None]) -> None:
        """The function is called only if a launch turns out to be large. It may raise AdapterError."""
        super().__init__()
        self.open_gpu = cache(open_gpu)
        self.launches: list[Launch] = []
        self.left_out: Counter[str] = Counter()
        self.remarks: dict[str, None] = {}
        self._samples: dict[Any, list[Launch]] = {}  # by kernel

    def keep(self, cells: np.ndarray) -> None:
        """Its arrays stay on the host."""

    def wait(self) -> None:
        """Each launch has ended when it returns."""

    def between(self, start: Moment, end: Moment) -> float:
        self.note("A profile has no time to give, so the time between two events is NaN.")
        return math.nan

    def note(self, remark: str) -> None:
        self.remarks[remark] = None

    def launch(self, kernel: Any, blocks: Any, threads: Any, args: tuple, shared_bytes: int) -> None:
        __tracebackhide__ = True
        samples = self._samples.setdefault(kernel.py_func, [])
        if len(samples) >= MOST_LAUNCHES or sum(each.work for each in samples) >= 2 * SAMPLE:
            self.left_out[kernel.py_func.__name__] += 1
            return self._run_whole(kernel, blocks, threads, args, shared_bytes, samples[-1])
        undo = undoing(args)
        sample = sample_of(kernel, blocks, threads, args, shared_bytes)
        samples.append(sample)
        self.launches.append(sample)
        if not sample.fault and (sample.blocks_run < sample.blocks or sample.was_cut):
            undo()
            self._run_whole(kernel, blocks, threads, args, shared_bytes, sample)

    def _run_whole(self, kernel: Any, blocks: Any, threads: Any, args: tuple, shared_bytes: int, like: Launch) -> None:
        why = "There is no WebGPU here to run it."
        try:
            if gpu := self.open_gpu():
                return gpu.launch(kernel, blocks, threads, args, shared_bytes)
        except (AdapterError, Unsupported) as error:
            why = str(error)
        all_threads = math.prod(map(math.prod, shapes(blocks, threads)))
        if like.was_cut or like.work * all_threads / (like.blocks_run * like.threads) > MOST_UNTRACED:
            self.note(UNFINISHED.format(kernel.py_func.__name__, why))
        else:
            launch(kernel, blocks, threads, *args, shared_bytes=shared_bytes, frozen=Frozen(kernel.py_func, args))

    def profile(self) -> tuple[Profile, list[str]]:
        """With what should be said of it."""
        left_out = [
            f"The profile leaves out the last {counted(n, 'launch')} of `{name}`." for name, n in self.left_out.items()
        ]
        return Profile(self.launches), [*left_out, *self.remarks]
