"""Has Numba compile an answer that is right on the emulator, and runs it on CUDA."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.gpu import Gpu, is_real
from scanedu.emulator.host.tally import for_real
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.kernel import KernelExercise
from scanedu.exercises.samples import Trial, wrong_places
from scanedu.phrases import first_complaint
from scanedu.timing.timers import gpu_seconds, repeat

WHAT_DIFFERS = (
    "Look for a size that is fixed but shouldn't be, or for arithmetic whose type differs when compiled, as the page "
    "on the emulator lists."
)


@for_real()
def run_on_gpu(task: Exercise, make: Callable[[], Any]) -> str:
    """A sentence on how it went. Only a kernel is timed here: a host function would spend its time on transfers."""
    made, card = make(), Gpu().card
    with warnings.catch_warnings(action="ignore"):  # that such small grids leave the GPU idle
        for n in [*task.awkward_lengths(), task.timed]:
            timer = _checked_run(task, made, n)
        if not isinstance(task, KernelExercise):
            return f"It is right on {card} too."
        if not is_real(card):
            return f"It is right on {card} too. That is no real GPU, so it has no time to give."
        for timing in repeat({"answer": timer}, seconds=0.05).values():
            taken = f"n = {task.timed:,} takes {timing.median * 1e6:,.0f} µs of GPU time"
            return f"It is right on {card} too, where {taken}. Blocks this small can't keep a GPU busy."
    return f"It is right on {card} too."


def _checked_run(task: Exercise, made: Any, n: int) -> Callable[[], float]:
    """Gives a function that times another such run."""
    *inputs, expected = task.arguments(Trial(n))
    given = [*inputs, np.zeros_like(expected)]
    arrays: list[Any] = []

    def place() -> None:
        """Every run needs new arguments, since it may change flags and counters."""
        arrays[:] = [cuda.to_device(each.copy()) if isinstance(each, np.ndarray) else each for each in given]

    run = partial(task.start, made, n, given, arrays)
    try:
        place()
        returned = run()
        found = arrays[-1].copy_to_host() if returned is None else np.asarray(returned)
    except Exception as error:  # Numba's errors share no base class
        raise ValueError(f"Numba says: {first_complaint(error)}") from None
    if found.shape != np.shape(expected) or wrong_places(found, np.asarray(expected)).size:
        raise ValueError(f"For n = {n:,} its results are wrong. {WHAT_DIFFERS}")
    return partial(gpu_seconds, run, prepare=place)
