"""What the site offers to take away: the package's wheel, the notebooks, and the parts of "Download my work"."""

import json
import shutil
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scanedu.course import homework, portable
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout import cells

from program_cells import PROGRAMS, with_runnable_cpp
from runtime import ROOT, call

NOTEBOOKS = "scanedu-notebooks.zip"
MY_WORK = """\
# My work on Parallel Scan

Run the cells from the top. On Colab or another machine with a GPU, each kernel that passes is compiled and timed too.
Keep the `check` lines: they are how your work is found when it is marked, or loaded back into the book."""


def build_wheel(folder: Path) -> Path:
    """From a copy, so that nothing stale gets in, and nothing is left in the checkout."""
    with TemporaryDirectory() as copy:
        shutil.copytree(ROOT / "scanedu", Path(copy, "scanedu"), ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, copy)
        script = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
        call(sys.executable, "-c", script, folder.resolve(), folder=Path(copy))
    (wheel,) = folder.glob("*.whl")
    return wheel


def write_notebooks(folder: Path) -> None:
    """Each alone, with the package inside it, and all in one archive, with the package beside them."""
    (folder / "notebooks").mkdir()
    with zipfile.ZipFile(folder / NOTEBOOKS, "w", zipfile.ZIP_DEFLATED) as archive:
        portable.add_package(archive, "scan/")
        for file in sorted(PROGRAMS.glob("*.*")):
            archive.write(file, f"scan/programs/{file.name}")
        for file in sorted((ROOT / "book").glob("*.ipynb")):
            notebook = with_runnable_cpp(file)
            archive.writestr(f"scan/{file.name}", json.dumps(notebook, indent=1))
            notebook["cells"][0] = portable.set_up_cell()
            (folder / "notebooks" / file.name).write_text(json.dumps(notebook, indent=1), encoding="utf-8")


def homework_parts() -> dict[str, Any]:
    """A notebook with no exercise yet, and each exercise's cells."""
    notebook = homework.notebook(homework.Homework([], "", []))
    imports = cells.opening_cell("imports", DEFINED.values())
    notebook["cells"] = [cells.cell("markdown", "introduction", MY_WORK), portable.set_up_cell(), imports]

    exercises = []
    for task in DEFINED.values():
        number = [each for each in DEFINED.values() if each.page == task.page].index(task) + 1
        text, cell = cells.task_cells(task, f"{task.page}.{number}")
        exercises.append({"name": task.name, "functionName": task.function.__name__, "task": text, "cell": cell})
    return {"notebook": notebook, "exercises": exercises}
