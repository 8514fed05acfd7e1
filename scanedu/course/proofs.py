"""What must hold of a teacher's exercise before it is handed out."""

import inspect
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from scanedu.emulator.launching import emulated
from scanedu.exercises.checker import check
from scanedu.exercises.exam.examination import solution_answer, solution_kernel
from scanedu.exercises.handout import cells
from scanedu.exercises.handout.starters import starter
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.samples import PATTERNS, Trial


def prove(task: Exercise) -> None:
    """That its solution passes, and that what a student is given does not."""
    if not (verdict := check(task.name, solution_answer(task))):
        raise ValueError(f"The solution of {task.name} does not pass. {verdict!r}")
    given = starter(task)
    with TemporaryDirectory() as folder:
        path = Path(folder, "starter.py")
        path.write_text(f"{cells.imports([task])}\n{given}", encoding="utf-8")
        with emulated():
            names = runpy.run_path(str(path), task.function.__globals__)
        if check(task.name, names[task.function.__name__]):
            raise ValueError(f"The starter of {task.name} passes as it is. Mark the lines that matter:\n{given}")


def fixed_arguments(task: Exercise) -> list[str]:
    """The numbers among its arguments that are the same in every run, so that an answer could ignore them."""
    trials = [Trial(n, seed=seed) for n in task.awkward_lengths() for seed in range(len(PATTERNS))]
    columns = zip(*map(task.arguments, filter(task.can_make, trials)), strict=False)
    with emulated():
        kernel = solution_kernel(task)
    named = zip(inspect.signature(getattr(kernel, "py_func", kernel)).parameters, columns, strict=False)
    return [name for name, values in named if all(np.isscalar(value) for value in values) and len(set(values)) == 1]
