"""A mechanical change to a solution must fail, or be listed with the reason why it is still right."""

import random
import subprocess
from functools import cache

import pytest
from answers import LISTED, mutants_of, run_cell
from support import ROOT

from scanedu.exercises.definition import DEFINED

SHARE = 0.1
TOO_SLOW = {"full_speed"}  # a check at real sizes of block takes many seconds, so its share needs --every-mutant
on_every_exercise = pytest.mark.parametrize("task", list(DEFINED.values()), ids=lambda task: task.name)


def survivors(task, sources):
    return {name for name, source in sources.items() if run_cell(task, source)}


@on_every_exercise
def test_a_sample_of_mutants(task):
    sample = dict(random.Random(task.name).sample(sorted(mutants_of(task).items()), 2))
    assert survivors(task, sample) == LISTED & set(sample)


@cache
def commit():
    return subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, text=True).stdout


@pytest.mark.sweep
@on_every_exercise
def test_a_share_that_changes_with_each_commit(task, request):
    mutants = mutants_of(task)
    assert {name for name in LISTED if name.split()[0] == task.name} <= mutants.keys()
    share = 1 if request.config.getoption("--every-mutant") else SHARE * (task.name not in TOO_SLOW)
    chosen = {name: source for name, source in mutants.items() if random.Random(commit() + name).random() < share}
    assert survivors(task, chosen) == LISTED & chosen.keys()
