"""An exercise whose answer is a host function. It takes NumPy arrays, launches kernels, and returns the result."""

from typing import Any

import numpy as np

from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.rules import host_code
from scanedu.exercises.rules.budget import in_words
from scanedu.exercises.rules.methods import Run
from scanedu.exercises.samples import wrong_places
from scanedu.phrases import counted

MOST_LAUNCHES = 40  # beyond those allowed, after which it is stopped


class HostExercise(Exercise):
    makes = "host function"

    @property
    def has_levels(self) -> bool:
        """Whether an answer must launch more often as its input grows."""
        return False

    def terms(self) -> str:
        copies = "Make the copies to and from the device yourself, once each"
        return f"Blocks of at most {counted(self.threads, 'thread')}. {copies}. {self._budget_for()}"

    def _budget_for(self, also: str = "") -> str:
        return f"Budget for n = {self.lengths[-1]}{also}: {counted(self.launches, 'launch')}; {in_words(self.budget)}."

    def run(self, made: Any, arguments: list, expected: np.ndarray, run: Run) -> tuple[np.ndarray, str]:
        given = np.array(arguments[0])
        run.transfers, run.most_launches = [], MOST_LAUNCHES + self.launches
        out, complaint = self._call(made, arguments, expected, run)
        if complaint or run.hazards or wrong_places(out, expected).size:
            cause = host_code.narrowed(given, run) or host_code.not_cleared(run)
            cause = cause or self._small_grid(run, [np.size(each) for each in arguments])
            complaint = cause or ("" if run.hazards else complaint)
        return out, complaint

    def _call(self, host: Any, arguments: list, expected: np.ndarray, run: Run) -> tuple[np.ndarray, str]:
        *inputs, out = arguments
        given = np.array(inputs[0])
        returned = host(*inputs)
        complaint = host_code.bad_result(getattr(host, "__name__", "scan"), returned, expected, run)
        if not complaint:
            out = host_code.on_device(returned, run)
        run.arguments = [host_code.sent_as(given, run), out]
        return out, complaint

    def _small_grid(self, run: Run, sizes: list[int]) -> str:
        return host_code.small_grid(run, sizes)

    def start(self, made: Any, n: int, given: list, arrays: list) -> Any:
        return made(*given[:-1])
