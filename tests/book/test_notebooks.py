"""The notebooks as files. nbval runs them."""

import ast
import json
import re
import runpy

import pytest
from support import ROOT

from scanedu.course.portable import BESIDE_THE_PACKAGE


def cells(path):
    return json.loads(path.read_text(encoding="utf-8"))["cells"]


@pytest.mark.parametrize("path", sorted((ROOT / "book").glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_listed_clean_and_can_set_itself_up(path):
    set_up, *others = cells(path)
    assert "".join(set_up["source"]) == BESIDE_THE_PACKAGE
    assert set_up["metadata"]["tags"] == ["remove-cell"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in [set_up, *others])
    assert f"book/{path.stem}\n" in (ROOT / "_toc.yml").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted((ROOT / "book").glob("[0-9]*.ipynb")), ids=lambda path: path.stem)
def test_a_chapter_has_its_own_exercises_and_quiz(path):
    def meaning(cell):
        source = "".join(cell["source"])
        return ast.dump(ast.parse(source)) if cell["cell_type"] == "code" else source

    wanted = runpy.run_path(str(ROOT / "book" / "_ext" / "exercise_cells.py"))["with_exercises"](path)["cells"]
    assert [*map(meaning, cells(path))] == [*map(meaning, wanted)], "run python book/_ext/exercise_cells.py"
    assert sum(cell["id"].endswith("-solution") for cell in wanted) >= 3
    page = path.stem.split("-")[0].lstrip("0")
    assert any(f'quiz("{page}")' in cell["source"] for cell in wanted)


def test_each_program_is_in_one_chapter_as_it_is_on_disk():
    with_programs = runpy.run_path(str(ROOT / "book" / "_ext" / "program_cells.py"))["with_programs"]
    shown = []
    for path in (ROOT / "book").glob("*.ipynb"):
        assert cells(path) == with_programs(path)["cells"], "run python book/_ext/program_cells.py"
        shown += [cell["id"].removeprefix("program-") for cell in cells(path) if cell["id"].startswith("program-")]
    assert sorted(shown) == sorted({path.stem for path in (ROOT / "book" / "programs").glob("*.*")} - {"playground"})


def test_the_lines_that_chapter_2_explains_are_the_first_programs():
    (lesson,) = (cell for cell in cells(next(ROOT.glob("book/02-*"))) if cell["id"] == "whole-first_kernel")
    quoted = "".join(re.findall(r"(?s)```python\n(.*?)```", "".join(lesson["source"]))).splitlines()
    program = (ROOT / "book" / "programs" / "first_kernel.py").read_text(encoding="utf-8").splitlines()
    assert quoted and {line.strip() for line in quoted} <= {line.strip() for line in program}


def test_notebooks_take_their_tools_from_one_module():
    """Each module that one imports is a name that later releases must keep."""
    sources = ["".join(cell["source"]) for path in (ROOT / "book").glob("*.ipynb") for cell in cells(path)]
    layers = {layer for source in sources for layer in re.findall(r"(?m)^ *(?:from|import) scanedu\.(\w+)", source)}
    assert layers == {"tools", "kernels", "sequential", "uses", "exercises"}
