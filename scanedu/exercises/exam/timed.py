"""Times a right answer on a GPU, at real sizes. The capstone's last stage is set beside the steps of chapter 13b."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import compress
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Memory
from scanedu.devices.gpu import is_real
from scanedu.exercises.exam.examination import kernels_of
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.kernel import KernelExercise
from scanedu.exercises.kinds.stage import REAL_THREADS, SpeedStage, Stage
from scanedu.exercises.samples import Trial
from scanedu.kernels.copy import fill_elements
from scanedu.kernels.ladder import LADDER
from scanedu.kernels.sizes import THREADS, pieces
from scanedu.phrases import counted
from scanedu.timing.comparing import SIZES, for_a_reader, timed
from scanedu.timing.comparison import Comparison
from scanedu.timing.copies import COPY
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe
from scanedu.timing.rigs import Rig

YOURS = "yours"
SECONDS = 8
LONGEST_SAMPLE = 2**20  # an exercise's example is slow to make a longer one
MOST_IN_SOFTWARE = 2**14  # whose times mean nothing
IN_SOFTWARE = "Your answer gets only short inputs on it, and no best is kept."
SHORT = 3  # of a power of two, so that the last tile is not full

_best: dict[tuple, float] = {}


def time_answer(task: Exercise, answer: Any, rig: Rig) -> Comparison:
    """Each size is checked first."""
    is_stage = isinstance(task, Stage)
    trial = Trial(1, threads=REAL_THREADS, dtype=np.int32) if is_stage else Trial(1)
    made = partial(kernels_of(task, answer), trial)  # called later, when any arrays that it makes go to the GPU
    arguments = lru_cache(1)(partial(_arguments, task))
    yours = Job(partial(_start, task, made, arguments), lambda n: _case(arguments(n), n))
    experiment = Experiment("Your answer", {YOURS: yours}, {}, timed=_lengths(task, rig), is_readers=True)
    result = timed(experiment, rig, SECONDS)
    if isinstance(task, SpeedStage) and YOURS in result.timings:
        steps = {name: Job(partial(_step, scan), yours.case) for name, scan in LADDER.items()}
        if not rig.has_warps:
            steps = dict(list(steps.items())[:-2])
            result.notes.append("The last two steps are left out, as this GPU offers no warps of 32 lanes here.")
        last = replace(experiment, kernels={YOURS: yours, **steps}, timed=[max(result.timings[YOURS])])
        together = timed(last, rig, SECONDS)
        for name, times in together.timings.items():
            result.timings.setdefault(name, {}).update(times)
        result.notes += together.notes
    if not is_real(rig.card) and task.any_length and YOURS in result.timings:
        result.notes.append(IN_SOFTWARE)
    if not is_stage and YOURS in result.timings:
        result.notes.append(_caveat(task))
    return Comparison(result, lists_all=False)


def share_of_the_copy(comparison: Comparison) -> dict[str, Any] | None:
    """The reader's last row, unless a result was wrong at some size."""
    rows = [row for row in comparison.rows if row["rival"] == YOURS]
    return rows[-1] if rows and YOURS not in comparison.sweep.wrong and COPY in comparison.sweep.timings else None


def in_words(task: Exercise, comparison: Comparison) -> list[str]:
    """For a notebook, which keeps the best so far for as long as its Python runs."""
    if not (row := share_of_the_copy(comparison)) or not is_real(row["device"]):
        return []
    share, key = row["of the copy"], (task.name, row["device"], row["elements"], row["kind"])
    _best[key] = best = max(share, _best.get(key, 0))
    return [f"On {row['elements']:,} elements it has {share:.0%} of a copy's speed. Your best so far is {best:.0%}."]


def _lengths(task: Exercise, rig: Rig) -> list[int]:
    if not task.any_length:
        return [REAL_THREADS if isinstance(task, Stage) else task.lengths[-1]]
    most = min(rig.most_elements, SIZES[-1] if isinstance(task, Stage) else LONGEST_SAMPLE)
    most = most if is_real(rig.card) else MOST_IN_SOFTWARE
    return [(n - SHORT) // task.step * task.step for n in SIZES if n <= most]


def _arguments(task: Exercise, n: int) -> tuple:
    if not isinstance(task, Stage):
        return task.arguments(Trial(n))
    x = Recipe("random", n, 2**20).make()  # whose sums wrap
    return x, x.cumsum(dtype=np.int32)


def _case(arguments: tuple, n: int) -> Case:
    *inputs, expected = (each.ravel() for each in arguments if isinstance(each, np.ndarray))
    return Case(tuple(inputs), expected, options={"n": n})


def _start(task: Exercise, made: Callable, arguments: Callable, _: Memory, *flat: Array, n: int) -> Any:
    given, arrays = list(arguments(n)), iter(flat)
    placed = [for_a_reader(next(arrays), each.shape) if isinstance(each, np.ndarray) else each for each in given]
    if isinstance(task, KernelExercise):  # an array that starts as zeros may hold flags or a counter
        for array in compress(placed, [*map(_is_all_zeros, given[:-1]), task.zeroed]):
            fill_elements[pieces(array.size, THREADS), THREADS](array.ravel(), 0)
    return task.start(made(), n, given, placed)


def _is_all_zeros(given: Any) -> bool:
    """It is asked at every timed run, so we look at the start first."""
    return isinstance(given, np.ndarray) and not given.flat[:1000].any() and not given.any()


def _step(scan: Callable, device: Memory, x: Array, out: Array, n: int) -> None:
    scan(device, x, out, ADD)


def _caveat(task: Exercise) -> str:
    if not task.any_length:
        return "This exercise takes so few elements that its time is only the latency of a launch."
    threads = counted(task.threads, "thread")
    return f"This exercise has 64-bit numbers, and blocks of {threads}, which can't keep a GPU busy."
