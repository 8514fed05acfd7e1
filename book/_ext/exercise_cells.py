"""Copies the exercises from scanedu/exercises/bank into the chapters, after the cell that begins "## Exercises".

python book/_ext/exercise_cells.py && ruff format book
"""

import json
from pathlib import Path
from typing import Any

from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout import cells

BOOK = Path(__file__).resolve().parents[1]


def with_exercises(path: Path) -> dict[str, Any]:
    notebook = json.loads(path.read_text(encoding="utf-8"))
    tasks = [task for task in DEFINED.values() if task.page == path.stem.split("-")[0].lstrip("0")]
    kept = []
    for cell in notebook["cells"]:
        if not cell["id"].startswith("exercise-"):
            kept.append(cell)
        if "".join(cell["source"]).startswith("## Exercises"):
            kept.append(cells.opening_cell("exercise-imports", tasks))
            for number, task in enumerate(tasks, 1):
                kept += [*cells.task_cells(task, number), cells.solution_cell(task)]
    return notebook | {"cells": kept}


if __name__ == "__main__":
    for path in BOOK.glob("*.ipynb"):
        text = json.dumps(with_exercises(path), indent=1, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8", newline="\n")
