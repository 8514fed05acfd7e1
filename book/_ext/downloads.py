"""What the site offers to take away: the package's wheel, the notebooks, and the parts of "Download my work"."""

import base64
import shutil
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scanedu.course import address, homework
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout import cells

from runtime import ROOT, call

NOTEBOOKS = "scanedu-notebooks.zip"
MY_WORK = """\
# My work on Parallel Scan

Run the cells from the top. On Colab or another machine with a GPU, each kernel that passes is compiled and timed too.
Keep the `check` lines: they are how your work is found when it is marked, or loaded back into the book."""

_CARRY = """\
# @title The book's package, which travels inside this notebook. Run this, and leave it as it is.
import base64
from pathlib import Path

WHEEL = "{content}"
Path("{name}").write_bytes(base64.b64decode(WHEEL));"""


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


def pack_notebooks(wheel: Path) -> None:
    """Each finds the wheel beside it."""
    with zipfile.ZipFile(wheel.with_name(NOTEBOOKS), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in [*sorted((ROOT / "book").glob("*.ipynb")), wheel]:
            archive.write(file, f"scanedu/{file.name}")
        for file in sorted((ROOT / "book" / "programs").glob("*.*")):
            archive.write(file, f"scanedu/programs/{file.name}")


def homework_parts(wheel: Path) -> dict[str, Any]:
    """A notebook with no exercise yet, and each exercise's cells. With no address, the notebook carries the wheel."""
    notebook = homework.notebook(homework.Homework([], "", []))
    _, set_up, _ = notebook["cells"]
    carried = _CARRY.format(name=wheel.name, content=base64.b64encode(wheel.read_bytes()).decode())
    carrier = [] if address.ADDRESS else [cells.cell("code", "wheel", carried, **cells.FOLDED)]
    imports = cells.opening_cell("imports", DEFINED.values())
    notebook["cells"] = [cells.cell("markdown", "introduction", MY_WORK), *carrier, set_up, imports]

    exercises = []
    for task in DEFINED.values():
        number = [each for each in DEFINED.values() if each.page == task.page].index(task) + 1
        text, cell = cells.task_cells(task, f"{task.page}.{number}")
        exercises.append({"name": task.name, "functionName": task.function.__name__, "task": text, "cell": cell})
    return {"notebook": notebook, "exercises": exercises}
