"""An exercise whose answer is a kernel, which the checker launches."""

from typing import Any

import numpy as np

from scanedu.emulator.launching import launch
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.rules.budget import in_words
from scanedu.exercises.rules.methods import Run
from scanedu.phrases import counted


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
        made[self.blocks(n), self.threads](*arrays)
