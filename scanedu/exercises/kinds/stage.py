"""A stage of the capstone: make_NAME(op, identity, threads) returns a scan(x, out) of device arrays."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from scanedu.emulator.host.device_arrays import DeviceArray
from scanedu.emulator.traces import Schedule
from scanedu.exercises.kinds.host import HostExercise
from scanedu.exercises.rules import host_code
from scanedu.exercises.rules.methods import Run
from scanedu.exercises.samples import IN_ORDER, PATTERNS, Trial
from scanedu.operators import Monoid
from scanedu.timing.experiments.definition import ADD

FIXED_THREADS = (
    "With `threads` = 8 it is right. Look for a number that should be `threads`, or for code that takes a block to be "
    "one warp."
)
REAL_THREADS = 256  # which every GPU allows
FIXED_TYPE = "With int64 it is right. Look for a type that should be `x.dtype`."


class Stage(HostExercise):
    """It is slow to run, and so gets fewer long inputs than the other kinds."""

    long_seeds = ()

    @property
    def is_scored(self) -> bool:
        return self.any_length

    @property
    def has_levels(self) -> bool:
        return self.launches > 2

    def arguments(self, trial: Trial, confused: bool = False) -> tuple:
        return tuple(each.astype(trial.dtype) for each in super().arguments(trial, confused))

    def long_lengths(self) -> list[int]:
        return super().long_lengths()[:2]

    def patterned_length(self) -> int:
        return self.awkward_lengths()[-2 if self.any_length else -1]

    def further_trials(self) -> Iterator[Trial]:
        def with_threads(threads: int, n: int, schedule: Schedule = IN_ORDER) -> Trial:
            how = {"circumstance": f"`threads` = {threads}", "advice": FIXED_THREADS}
            return self.strictest(n, threads=threads, schedule=schedule, **how)

        if self.any_length:
            yield from (with_threads(16, 5 * 16 - 3, schedule) for schedule in self.schedules[:3])
            yield from (with_threads(64, 2 * 64 + 1), with_threads(256, 200))
        else:
            yield from (with_threads(threads, n) for threads in (16, 32, 64, 256) for n in (threads // 2 + 1, threads))
        small = PATTERNS.index("small")
        yield Trial(self.awkward_lengths()[-2], seed=small, dtype=np.int32, circumstance="int32", advice=FIXED_TYPE)

    def make(self, answer: Any, monoid: Monoid, threads: int) -> Any:
        return answer(monoid.op, monoid.identity, threads)

    def type_with(self, bits: int) -> str:
        return "x.dtype"

    def terms(self) -> str:
        return "Blocks of at most `threads` threads. " + self._budget_for(f" and `threads` = {self.threads}")

    def _call(self, host: Any, arguments: list, expected: np.ndarray, run: Run) -> tuple[np.ndarray, str]:
        given, out = arguments
        run.arguments = [given.copy(), out]
        host(*map(DeviceArray, run.arguments))
        return out, host_code.changed_input(run.arguments[0], given, run)

    def start(self, made: Any, n: int, given: list, arrays: list) -> None:
        made(*arrays)

    def _small_grid(self, run: Run, sizes: list[int]) -> str:
        return super()._small_grid(run, sizes) if self.any_length else ""


class SpeedStage(Stage):
    """It gets only sums of int32, with blocks of a real size. It may use any method."""

    @property
    def is_general(self) -> bool:
        return False

    @property
    def is_scored(self) -> bool:
        return False

    @property
    def usual_trial(self) -> Trial:
        return Trial(self.lengths[-1], dtype=np.int32)

    def arguments(self, trial: Trial, confused: bool = False) -> tuple:
        return super().arguments(replace(trial, dtype=np.int32), confused)

    def make(self, answer: Any, monoid: Monoid, threads: int) -> Any:
        return super().make(answer, ADD, threads)

    def type_with(self, bits: int) -> str:
        return "np.int32"

    def terms(self) -> str:
        return (
            f"`threads` is {REAL_THREADS} for the timing, and 32 in one check. You may ignore it, and choose your own."
        )
