"""Chooses exercises, and writes them as a notebook with no solutions in it."""

import ast
import runpy
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scanedu.course.cutting import without_solutions
from scanedu.course.portable import set_up_cell
from scanedu.emulator.launching import emulated
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.handout import cells
from scanedu.exercises.handout.starters import starter
from scanedu.exercises.kinds.base import Exercise
from scanedu.phrases import named

INTRODUCTION = """\
# Homework

Run the cells from the top. In each exercise, replace the `...` with your code, and run its cell to have it checked.
Keep the `check` lines: they are how your work is found when it is marked. An answer can use what you define in a
cell of your own, but nothing from another answer. Calling the book's own kernels is no answer.
A CPU runtime is enough. When you are done, save this notebook and hand it in (on Colab: *File > Download > .ipynb*)."""

DEFINITIONS = """\
# @title What the checker needs to know. Run this, and leave it as it is.
from scanedu.exercises.handout.cells import define

globals().update(define(
{lines}))"""


@dataclass(frozen=True)
class Homework:
    tasks: list[Exercise]
    definitions: str  # the source that defines the private ones among them, without their solutions
    left_out: list[str]  # functions that were cut from that source


def choose(names: Sequence[str], private: Path | None) -> Homework:
    """A name is an exercise, a page such as 3a, or a chapter. If none is of the private file, all of those come."""
    source, own = _load(private) if private else ("", [])
    tasks = []
    for name in names:
        page = name.lower().lstrip("0")
        on_page = [task for task in DEFINED.values() if task.page and page in (task.page, task.page.rstrip("abc"))]
        if name.endswith(".py"):
            raise ValueError(f"A file of exercises goes after its option: --exercises {name}")
        tasks += on_page or [find(name)]
    chosen = [task for task in own if task in tasks] or own
    for task in chosen:
        _check_syntax(task)
    definitions, left_out = without_solutions(source, own, chosen) if chosen else ("", [])
    if definitions and (complaint := _run_alone(definitions)):
        raise ValueError(f"{private} must stand alone, since students get none of your other files. {complaint}")
    return Homework(list(dict.fromkeys(tasks + chosen)), definitions, left_out)


def _load(private: Path) -> tuple[str, list[Exercise]]:
    """Its source, and the exercises that it defines."""
    before = set(DEFINED.values())
    try:
        source = decode_source(private.read_bytes())
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise ValueError(f"Python can't decode {private}: {error}. Save it as UTF-8.") from None
    try:
        with emulated():
            runpy.run_path(str(private))
    except (Exception, SystemExit) as error:  # whatever the teacher's code raises
        raise ValueError(f"{private} fails to run: {named(error)}") from None
    if not (own := [task for task in DEFINED.values() if task not in before]):
        raise ValueError(f"{private} defines no exercise. Put @exercise(...) above each solution.")
    return source, own


def _check_syntax(task: Exercise) -> None:
    try:
        ast.parse(starter(task))
    except SyntaxError as error:
        raise ValueError(f"The starter of {task.name} is no valid Python ({error.msg}):\n{starter(task)}") from None


def _run_alone(source: str) -> str:
    """In a new Python, in an empty folder. Returns its last words if it fails."""
    source = f"from scanedu.exercises import start_exercises\nstart_exercises()\n{source}"
    with TemporaryDirectory() as empty:
        done = subprocess.run([sys.executable, "-"], input=source.encode(), cwd=empty, capture_output=True)
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] if done.returncode else ""


def notebook(homework: Homework) -> dict[str, Any]:
    made = [cells.cell("markdown", "introduction", INTRODUCTION), set_up_cell()]
    made.append(cells.opening_cell("imports", homework.tasks))
    if homework.definitions:
        lines = "".join(f"    {line!r}\n" for line in homework.definitions.splitlines(keepends=True))
        source = DEFINITIONS.format(lines=lines)
        made.append(cells.cell("code", "definitions", source, **cells.FOLDED))
    for number, task in enumerate(homework.tasks, 1):
        made += cells.task_cells(task, number)
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {"cells": made, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
