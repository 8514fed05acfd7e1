"""A mechanical change to a solution must fail, or be listed with the reason why it is still right."""

import random

import pytest
from answers import LISTED, mutants_of, run_cell

from scanedu.exercises.definition import DEFINED

on_every_exercise = pytest.mark.parametrize("task", list(DEFINED.values()), ids=lambda task: task.name)


def survivors(task, sources):
    return {name for name, source in sources.items() if run_cell(task, source)}


@on_every_exercise
def test_a_sample_of_mutants(task):
    sample = dict(random.Random(task.name).sample(sorted(mutants_of(task).items()), 2))
    assert survivors(task, sample) == LISTED & set(sample)


@pytest.mark.sweep
@on_every_exercise
def test_every_mutant(task):
    assert survivors(task, mutants_of(task)) == {name for name in LISTED if name.split()[0] == task.name}
