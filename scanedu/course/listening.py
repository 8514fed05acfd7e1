"""Runs first in a notebook that is being marked, where the student's names can't reach it."""

import json
from collections.abc import Sequence
from pathlib import Path

from IPython import get_ipython

from scanedu.exercises import checker, definition, notebooks
from scanedu.exercises.handout import cells
from scanedu.exercises.verdicts import Verdict


def begin(definitions: str, asked: Sequence[str], log: str) -> None:
    """The teacher's definitions are fixed, and each verdict is saved as it is given."""
    notebooks.start_exercises()
    notebooks.notebook_in(get_ipython()).asked = asked
    cells.define(definitions)
    definition.FIXED.update(definition.DEFINED)

    def save(name: str, verdict: Verdict) -> None:
        with Path(log).open("a", encoding="utf-8") as file:
            file.write(json.dumps([name, verdict.status, verdict.sentences[0]]) + "\n")

    checker.listeners.append(save)
