"""Answers to try: the solutions, changed by hand or mechanically, and run as a notebook runs them."""

import inspect
import random
import tomllib

import numpy as np
from mutants import mutants
from support import ROOT, defined_by

from scanedu.exercises import check
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.exam.examination import solution_kernel
from scanedu.exercises.handout import cells
from scanedu.exercises.handout.starters import solution
from scanedu.exercises.kinds.stage import Stage
from scanedu.exercises.samples import Trial

REASONS = tomllib.loads((ROOT / "tests" / "exercises" / "right_mutants.toml").read_text())
LISTED = {name for names in REASONS.values() for name in names}  # the mutants that are still right


def run_cell(task, source, **options):
    names = defined_by(source, first=cells.imports([task]))
    return check(task.name, names[task.function.__name__], **options)


def changed(name, *changes):
    """The verdict on an exercise's solution, with each old text replaced by the new one after it."""
    source = solution(find(name))
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return run_cell(find(name), source)


def mutants_of(task):
    """A scalar argument becomes the value that it usually has."""
    kernel = solution_kernel(task)
    names = inspect.signature(getattr(kernel, "py_func", kernel)).parameters
    arguments = zip(names, task.arguments(Trial(task.lengths[-1])), strict=False)
    constants = {name: int(value) for name, value in arguments if np.ndim(value) == 0} | {"identity": 0}
    repeated = repeated_lines(task)
    found = [each for each in mutants(solution(task), constants) if int(each.name.partition(":")[0]) not in repeated]
    return {f"{task.name} {mutant.name}": mutant.source for mutant in found}


def lines_by_function(task):
    function = ""
    for line in map(str.strip, solution(task).splitlines()):
        function = line.partition("(")[0] if line.startswith("def ") else function
        yield "" if line.startswith("@") else function, line


def repeated_lines(task):
    """A stage of the capstone copies much of the stages before it, and those lines are mutated there."""
    stages = [each for each in DEFINED.values() if isinstance(each, Stage)]
    earlier = stages[: stages.index(task)] if task in stages else []
    seen = {line for stage in earlier for line in lines_by_function(stage)}
    return {number for number, line in enumerate(lines_by_function(task), 1) if line in seen}


def wrong(task):
    """A mutant of the solution."""
    sources = mutants_of(task)
    return sources[random.Random(task.name).choice(sorted(sources.keys() - LISTED))]


def cell_of(name, answer):
    return f'{answer}\n\n\ncheck("{name}", {find(name).function.__name__})'
