"""An exercise whose answer is a kernel, which the checker launches."""

from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from scanedu.devices.gpu import Gpu, is_real
from scanedu.emulator.launching import launch
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.rules.budget import in_words
from scanedu.exercises.rules.methods import Run
from scanedu.exercises.samples import Trial, wrong_places
from scanedu.kernels.copy import fill_elements
from scanedu.kernels.sizes import THREADS, pieces
from scanedu.phrases import counted
from scanedu.primitives.inputs.layout import reshaped
from scanedu.timing.timers import gpu_seconds, repeat

FEW = 1000  # elements. An input that starts with so many zeros has no others


class KernelExercise(Exercise):
    makes = "kernel"

    @property
    def is_jitted(self) -> bool:
        return not self.takes_operator

    def terms(self) -> str:
        grid = counted(self.threads, "thread")
        if self.blocks(self.lengths[-1]) > 1:
            each = counted(self.tile, "element") if self.tile > 1 else "element"
            grid = f"Blocks of {grid}, with a block for every {each}"
        return f"{grid}. Budget for n = {self.lengths[-1]}: {in_words(self.budget)}."

    def run(self, made: Any, arguments: list, expected: np.ndarray, run: Run) -> tuple[np.ndarray, str]:
        run.arguments = arguments
        launch(made, self.blocks(run.n), self.threads, *arguments)
        return arguments[-1], ""

    def start(self, made: Any, n: int, given: list, arrays: list) -> None:
        """An array that starts as zeros may hold flags or a counter, so it is cleared for each run."""
        are_zeros = [np.ndim(each) > 0 and not each.flat[:FEW].any() for each in given[:-1]]
        for array in compress(arrays, [*are_zeros, self.zeroed]):
            fill_elements[pieces(array.size, THREADS), THREADS](array.ravel(), 0)
        made[self.blocks(n), self.threads](*arrays)

    def run_on_gpu(self, made: Any) -> str:
        gpu = Gpu()
        placed: list[Any] = []

        def place(n: int) -> np.ndarray:
            """Returns the right result. Every run needs new arguments, since it may change flags and counters."""
            *inputs, expected = self.arguments(Trial(n))
            values = [*inputs, np.zeros_like(expected)]
            placed[:] = [reshaped(gpu.upload(v.flatten()), v.shape) if isinstance(v, np.ndarray) else v for v in values]
            return np.asarray(expected)

        def start(n: int) -> None:
            gpu.launch(made, self.blocks(n), self.threads, *placed)

        for n in [*self.awkward_lengths(), self.timed]:
            expected = place(n)
            start(n)
            if wrong_places(gpu.download(placed[-1]), expected).size:
                raise ValueError(
                    f"For n = {n:,} its results are wrong. Look for a size that is fixed but shouldn't be, or for "
                    "arithmetic whose type differs when compiled, as the page on the emulator lists."
                )
        if not is_real(gpu.card):
            return f"It is right on {gpu.card} too. That is no real GPU, so it has no time to give."
        timer = partial(gpu_seconds, partial(start, self.timed), prepare=partial(place, self.timed))
        for timing in repeat({"answer": timer}, seconds=0.05).values():
            return (
                f"It is right on {gpu.card} too, where n = {self.timed:,} takes {timing.median * 1e6:,.0f} µs of GPU "
                "time. Blocks this small can't keep a GPU busy."
            )
        return f"It is right on {gpu.card} too."
