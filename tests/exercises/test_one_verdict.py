"""An answer gets one verdict: in the page, in a notebook, and from the marker."""

import csv
import io
import json

import pytest
from answers import cell_of, wrong
from support import ROOT, run_python

from scanedu.browser.judging import judge
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.handout import cells
from scanedu.exercises.handout.starters import solution

nbformat = pytest.importorskip("nbformat")
nbclient = pytest.importorskip("nbclient")

RELEASED_IMPORTS = """\
import numpy as np
from numba import cuda

from scanedu.exercises import check
from scanedu.kernels.messages import publish, take_ticket, wait_for"""
TRIAL = "\nout = np.zeros(4, np.int64)\n{}[1, 8](np.arange(4), out)\nprint(out)"
OWN_HELPERS = "def publish(): pass\ndef wait_for(): pass\nmax = min = None\n"
OWN_CHECK = "@cuda.jit(device=True)\ndef check(i, n):\n    return i < n\n"


def right(name):
    return solution(find(name))


def after(marker, text):
    return text[text.index(marker) :]


# In this order, each would spoil or help a later one if they shared their names.
ENTANGLED = [
    ("undo_a_scan", OWN_HELPERS + "SIZE = 8\n" + right("undo_a_scan"), "passed"),
    ("rotate", OWN_CHECK + right("rotate").replace("i < out.size", "check(i, out.size)"), "passed"),
    ("look_back", right("look_back"), "passed"),
    ("long_scan", right("long_scan"), "passed"),
    ("three_launches", right("three_launches"), "passed"),
    ("chained_tiles", after("@cuda.jit\ndef chain(", right("chained_tiles")), "failed"),  # which lacks block_scan
    ("reverse_a_tile", right("reverse_a_tile").replace("array(8", "array(SIZE"), "failed"),
    ("fused_stencil", right("fused_stencil").replace("jit", 'jit("void(int64[:], int64[:])")'), "passed"),
    ("invert", right("invert") + TRIAL.format("invert"), "passed"),
    ("top_digit", right("top_digit") + "\nimport a_library_that_needs_a_gpu", "passed"),
    ("heads_of_keys", right("heads_of_keys").replace("!=", ">") + TRIAL.format("heads_of_keys"), "failed"),
    ("unique", "def unique(:", "failed"),
    ("positions", "# @title Solution\nimport a_library_that_needs_a_gpu\n" + right("positions"), "passed"),
]


def notebook_of(sources):
    return nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])


def run_all(sources):
    """The verdict that each cell shows, as text. None if it shows none."""
    book = nbclient.execute(notebook_of(sources), allow_errors=True, kernel_name="python3")
    shown = [[output.data["text/plain"] for output in cell.outputs if "data" in output] for cell in book.cells]
    return [texts[-1] if texts else None for texts in shown]


def graded(folder, notebooks, *arguments):
    for name, sources in notebooks.items():
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook_of(sources)), encoding="utf-8")
    return list(csv.DictReader(io.StringIO(run_python("-m", "scanedu", "grade", str(folder), *arguments))))


@pytest.fixture(autouse=True)
def no_gpu(no_default_device, monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "emulator")


def test_answers_stand_apart_in_the_page_and_in_a_notebook():
    opening = "".join(cells.opening_cell("imports", DEFINED.values())["source"])
    shown = run_all(["SIZE = 8", opening, *(cell_of(name, answer) for name, answer, _ in ENTANGLED)])
    for (name, answer, status), text in zip(ENTANGLED, shown[2:], strict=True):
        assert judge(name, answer).status == status, name
        assert (text or "failed").lower().startswith(status), name
    assert "stands by itself" in shown[7]


def test_answers_stand_apart_in_a_notebook_that_was_downloaded_before(tmp_path):
    (row,) = graded(tmp_path, {"work": [RELEASED_IMPORTS, *(cell_of(name, answer) for name, answer, _ in ENTANGLED)]})
    assert {name: row[name] for name, *_ in ENTANGLED} == {name: status for name, _, status in ENTANGLED}


def test_a_cell_of_the_readers_own_counts_for_every_answer(tmp_path):
    opening = "".join(cells.opening_cell("imports", [])["source"]) + "\nimport math"
    answer = right("reverse_a_tile").replace("array(8", "array(SIZE").replace("- 1 -", "- int(math.fabs(1)) -")
    sources = ["import math\nSIZE = 8", opening, "SIZE = 8", cell_of("reverse_a_tile", answer)]
    sources += [right("rotate"), 'check("rotate", rotate)', "reverse_a_tile.py_func.__name__"]
    assert [text and text[:6] for text in run_all(sources)[3:]] == ["Passed", None, "Passed", "'rever"]
    (row,) = graded(tmp_path, {"work": sources})
    assert (row["passed"], row["note"]) == ("2", "")


def test_the_latest_definition_counts_whichever_cell_it_is_in():
    opening = "".join(cells.opening_cell("imports", [])["source"])
    sources = [opening, cell_of("rotate", right("rotate").replace("i - by", "i"))]
    for answer in (right("rotate"), right("rotate").replace("i - by", "i + by")):
        sources += [answer, 'check("rotate", rotate)']
    assert [text[:6] for text in run_all(sources) if text] == ["Failed", "Passed", "Failed"]


PRIVATE = '''
from numba import cuda
from scanedu.exercises import exercise

FACTOR = 3

@exercise(lambda c: (c.x, FACTOR * c.x))
@cuda.jit
def scaled(x, out):
    """Scale it.

    By `FACTOR`.
    """
    i = cuda.grid(1)
    if i < x.size:
        out[i] = FACTOR * x[i]  # gap
'''


@pytest.mark.sweep
def test_a_students_names_leave_a_teachers_exercise_as_it_is(tmp_path):
    (private := tmp_path / "own.py").write_text(PRIVATE, encoding="utf-8")
    run_python("-m", "scanedu", "assign", "--exercises", "own.py", cwd=tmp_path)
    *opening, definitions, starter = (
        cell.source for cell in nbformat.read(tmp_path / "homework.ipynb", 4).cells if cell.cell_type == "code"
    )
    answer = starter.replace("...", "FACTOR * x[i]")
    assert [text[:6] for text in run_all([*opening, definitions, answer, "FACTOR = 5", answer]) if text] == [
        "Passed",
        "Failed",
    ]
    (returned := tmp_path / "returned").mkdir()
    notebooks = {"a": [*opening, answer], "b": [*opening, definitions, "FACTOR = 5", answer]}
    assert [row["scaled"] for row in graded(returned, notebooks, "--exercises", str(private))] == ["passed", "failed"]


@pytest.mark.sweep
def test_only_what_is_asked_for_runs_and_an_endless_trial_costs_no_mark(tmp_path):
    unasked = cell_of("invert", right("invert") + "\nimport os; os._exit(1)")
    mixed = cell_of("rotate", right("rotate")) + '\ncheck("unique", None)'
    endless = cell_of("fused_stencil", right("fused_stencil") + "\nwhile True: pass")
    (row,) = graded(tmp_path, {"work": [RELEASED_IMPORTS, unasked, mixed, endless]}, "4a", "--timeout", "1")
    assert (row["passed"], row["note"]) == ("2", "code cell 4 timed out")


@pytest.mark.sweep
def test_the_marker_agrees_on_every_exercise_however_short_its_time(tmp_path):
    notebooks = {
        text.__name__: [RELEASED_IMPORTS, *(cell_of(name, text(task)) for name, task in DEFINED.items())]
        for text in (solution, wrong)
    }
    for row, status in zip(graded(tmp_path, notebooks, "--timeout", "1"), ["passed", "failed"], strict=True):
        assert [row[name] for name in DEFINED] == [status] * len(DEFINED)


@pytest.mark.sweep
def test_the_solutions_in_a_chapter_earn_no_marks(tmp_path):
    chapter = nbformat.read(ROOT / "book" / "04a-gather.ipynb", 4).cells
    sources = [cell.source for cell in chapter if cell.cell_type == "code" and cell.id.startswith("exercise-")]
    (row,) = graded(tmp_path, {"chapter": sources})
    assert (row["rotate"], row["passed"]) == ("not started", "0")


@pytest.mark.gpu
@pytest.mark.parametrize(("name", "answer", "status"), ENTANGLED[7:9], ids=["a signature", "a trial launch"])
def test_a_gpu_makes_no_difference(name, answer, status, monkeypatch):
    monkeypatch.delenv("SCANEDU_DEVICE")
    verdict = judge(name, answer)
    assert verdict.status == status and "It is right on" in repr(verdict)
