"""Runs an answer on the GPU, once the emulator has found it right and free of hazards."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Kernel
from scanedu.devices.gpu import Gpu, is_real
from scanedu.exercises.attempts import wrong_places
from scanedu.exercises.definition import Exercise
from scanedu.exercises.samples import Trial
from scanedu.phrases import first_complaint
from scanedu.primitives.layout import reshaped
from scanedu.timing.timers import gpu_seconds, repeat


def run_on_gpu(task: Exercise, kernel: Kernel) -> str:
    """A sentence on how it went. It raises TypeError if Numba refuses the kernel, and ValueError if that is wrong."""
    if task.launches:
        return _run_host_function(task, kernel)
    gpu = Gpu()
    placed: list[Any] = []

    def place(n: int) -> np.ndarray:
        """Returns the right result. Every run needs new arguments, since it may change flags and counters."""
        *inputs, expected = task.arguments(Trial(n))
        values = [*inputs, np.zeros_like(expected)]
        placed[:] = [reshaped(gpu.upload(v.flatten()), v.shape) if isinstance(v, np.ndarray) else v for v in values]
        return np.asarray(expected)

    def launch(n: int) -> None:
        gpu.launch(kernel, task.blocks(n), task.threads, *placed)

    for n in [*task.awkward_lengths(), task.timed]:
        expected = place(n)
        launch(n)
        if wrong_places(gpu.download(placed[-1]), expected).size:
            raise ValueError(
                f"For n = {n:,} its results are wrong. Look for a size that is fixed but shouldn't be, or for "
                "arithmetic whose type differs when compiled, as the page on the emulator lists."
            )
    if not is_real(gpu.card):
        return f"It is right on {gpu.card} too. That is no real GPU, so it has no time to give."
    timer = partial(gpu_seconds, partial(launch, task.timed), prepare=partial(place, task.timed))
    for timing in repeat({"answer": timer}, seconds=0.05).values():
        return (
            f"It is right on {gpu.card} too, where n = {task.timed:,} takes {timing.median * 1e6:,.0f} µs of GPU time. "
            "Blocks this small can't keep a GPU busy."
        )
    return f"It is right on {gpu.card} too."


def _run_host_function(task: Exercise, host: Callable) -> str:
    """It is not timed, since its transfers would take nearly all the time."""
    for n in task.awkward_lengths():
        *inputs, expected = task.arguments(Trial(n))
        try:
            found = _results_of(task, host, inputs, expected)
        except Exception as error:  # Numba's errors share no base class
            raise TypeError(f"Numba says: {first_complaint(error)}") from None
        if found.shape != expected.shape or wrong_places(found, expected).size:
            raise ValueError(f"For n = {n:,} its results are wrong.")
    return f"It is right on {Gpu().card} too."


def _results_of(task: Exercise, host: Callable, inputs: list, expected: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # that such small grids leave the GPU idle
        if not task.is_stage:
            return np.asarray(host(*inputs))
        out = cuda.device_array_like(expected)
        host(*map(cuda.to_device, inputs), out)
        return out.copy_to_host()
