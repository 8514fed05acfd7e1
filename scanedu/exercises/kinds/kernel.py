"""An exercise whose answer is a kernel, which the checker launches."""

from itertools import compress
from typing import Any

import numpy as np

from scanedu.emulator.launching import launch
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.rules.budget import in_words
from scanedu.exercises.rules.methods import Run
from scanedu.kernels.copy import fill_elements
from scanedu.kernels.sizes import THREADS, pieces
from scanedu.phrases import counted


def _is_all_zeros(given: Any) -> bool:
    """It is asked at every timed run, so we look at the start first."""
    return isinstance(given, np.ndarray) and given.size > 0 and not given.flat[:1000].any() and not given.any()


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
        for array in compress(arrays, [*map(_is_all_zeros, given[:-1]), self.zeroed]):
            fill_elements[pieces(array.size, THREADS), THREADS](array.ravel(), 0)
        made[self.blocks(n), self.threads](*arrays)
