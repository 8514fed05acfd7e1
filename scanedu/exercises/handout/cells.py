"""An exercise as notebook cells, for the book and for homework."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from scanedu.exercises.handout.starters import solution, starter, task_text
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.text import Text

SOLUTION_TITLE = "# @title Solution"
FOLDED: dict[str, Any] = {"cellView": "form", "jupyter": {"source_hidden": True}}  # on Colab, and in JupyterLab


def cell(kind: str, name: str, source: str, **metadata: Any) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    fields = {"cell_type": kind, "id": name[:64], "metadata": metadata, "source": source.splitlines(keepends=True)}
    return dict(sorted((fields | unrun).items()))


def imports(tasks: Iterable[Exercise]) -> str:
    helpers: dict[str, set[str]] = {"scanedu.exercises": {"check", "start_exercises"}}
    for function in (helper.py_func for task in tasks for helper in task.uses):
        if function.__module__.startswith("scanedu."):
            helpers.setdefault(function.__module__, set()).add(function.__name__)
    if "scanedu.kernels.messages" in helpers:
        helpers["scanedu.kernels.messages"] |= {"NOTHING", "TOTAL", "PREFIX"}
    ours = [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(helpers.items())]
    return "\n".join(["import numpy as np", "from numba import cuda", "", *ours])


def given_names(task: Exercise) -> dict[str, Any]:
    """What an answer can use without defining it. A teacher's exercise brings the rest of its file."""
    names: dict[str, Any] = {} if task.page else dict(task.function.__globals__)
    exec(imports([task]), names)
    return {name: value for name, value in names.items() if not name.startswith("__")}


def define(source: str) -> dict[str, Any]:
    """Runs what is left of a teacher's file where no student's name can change it. Homework notebooks call this."""
    names: dict[str, Any] = {"__name__": "__main__"}
    Text(source).run(names)
    return {name: value for name, value in names.items() if not name.startswith("__")}


def opening_cell(name: str, tasks: Iterable[Exercise]) -> dict[str, Any]:
    start = "start_exercises()  # from here on, each answer stands by itself, and needs no GPU"
    return cell("code", name, f"{imports(tasks)}\n\n{start}")


def task_cells(task: Exercise, number: int | str) -> list[dict[str, Any]]:
    title, text = task_text(task)
    return [
        cell("markdown", f"exercise-{task.name}-task", f"### {number}. {title}\n\n{text}"),
        cell("code", f"exercise-{task.name}", f'{starter(task)}\n\n\ncheck("{task.name}", {task.function.__name__})'),
    ]


def solution_cell(task: Exercise) -> dict[str, Any]:
    """Its functions have other names, so that they leave the reader's alone.

    It shows no verdict, which would stand under the reader's own.
    """
    source = solution(task)
    for kernel in ast.parse(source).body[:-1]:
        assert isinstance(kernel, ast.FunctionDef)
        source = re.sub(rf"\b{kernel.name}(?=[(\[])", f"solution_{kernel.name}", source)
    source = source.replace(f"def {task.function.__name__}(", "def solution(", 1)
    source = f'{SOLUTION_TITLE}\n{source}\n\n\nassert check("{task.name}", solution)'
    return cell("code", f"exercise-{task.name}-solution", source, **FOLDED)
