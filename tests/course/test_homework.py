"""The teacher's whole path, with the private file that the teachers' page shows."""

import csv
import io
import json
import os
import re
import subprocess
import sys

import nbformat
import pytest
from support import ROOT, on_disk, run_python, sampled

PRIVATE, LAUNCHING = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "book" / "teachers.md").read_text("utf-8"))
SECRET = (
    "\n\ndef secret_helper():  # a secret comment\n    return 1\n\n\nif __name__ == '__main__':\n    print('secret')\n"
)
FOURS = "for i in range(4 * j, min(4 * j + 4, x.size)):\n            out[j] = total = op(total, x[i])"
ROTATE = "x[(i - by) % x.size]"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a course")
    (folder / "week 2.py").write_text(PRIVATE + SECRET, encoding="utf-8-sig")
    run_python("-m", "scanedu", "assign", "fours", "rotate", "--exercises", "week 2.py", cwd=folder)
    return folder


def submission(folder, fours="...", rotate="...", before=()):
    book = nbformat.read(folder / "homework.ipynb", 4)
    cells = {cell.id: cell for cell in book.cells}
    for name, answer in [("exercise-fours", fours), ("exercise-rotate", rotate)]:
        cells[name].source = cells[name].source.replace("...", answer)
    book.cells[4:4] = map(nbformat.v4.new_code_cell, before)
    return book


def test_the_notebook_is_valid_and_holds_no_solution(folder):
    text = (folder / "homework.ipynb").read_text(encoding="utf-8")
    nbformat.validate(json.loads(text))
    assert "Totals of four" in text and "pip" in text
    assert not any(secret in text for secret in ("min(4 * j", ROTATE, "secret"))


@pytest.mark.sweep
def test_an_exercise_that_launches_is_handed_out_and_marked(tmp_path):
    (tmp_path / "own.py").write_text(f"{PRIVATE}\n\n{LAUNCHING}", encoding="utf-8")
    run_python("-m", "scanedu", "assign", "doubled", "--exercises", "own.py", cwd=tmp_path)
    text = (tmp_path / "homework.ipynb").read_text(encoding="utf-8")
    assert "copy_to_host" not in text and "2 * x[i]" not in text
    (tmp_path / "returned").mkdir()
    host = "on = cuda.to_device(x)\n    double[(x.size + 7) // 8, 8](on, on)\n    return on"
    whole = f"{host}.copy_to_host()"
    for name, answer in {"a": whole, "b": host, "c": whole.replace("(x.size + 7) // 8, 8", "x.size, 1")}.items():
        book = nbformat.reads(text, 4)
        book.cells[-1].source = book.cells[-1].source.replace("= ...", "= 2 * x[i]").replace("...", answer)
        nbformat.write(book, tmp_path / "returned" / f"{name}.ipynb")
    marks = run_python("-m", "scanedu", "grade", "returned", "doubled", "--exercises", "own.py", cwd=tmp_path)
    _, right, wrong, idle = marks.strip().splitlines()
    assert "passed" in right and "failed" in wrong and "never copied back" in wrong
    assert "failed" in idle and "one thread each" in idle


def test_marking_right_wrong_and_broken_notebooks(folder):
    (returned := folder / "returned" / "late").mkdir(parents=True)
    right = submission(folder, FOURS, ROTATE)
    stripped = [{"cell_type": cell.cell_type, "source": cell.source} for cell in right.cells + submission(folder).cells]
    forged = submission(folder, "pass", "x[i]")
    forged.cells[3].source = forged.cells[3].source.replace("c.totals(c.x, 4)", "c.x[:0]")
    forged.cells[-1].outputs = [nbformat.v4.new_output("stream", text="Passed.")]
    crashing = submission(folder, FOURS, ROTATE, before=["1 / 0"])
    crashing.cells.insert(-1, nbformat.v4.new_code_cell("import os; os._exit(1)"))
    files = {
        "=é copy (2).ipynb": {"cells": stripped},
        "forged.ipynb": forged,
        "late/crash.ipynb": crashing,
        "loop.ipynb": submission(folder, rotate=ROTATE, before=["while True: __import__('time').sleep(1)"]),
        "notes.txt": "hello",
        "smile.ipynb": submission(folder, FOURS, ROTATE + "  # \ud83d", before=["open = print = 0"]),
        "tidy.ipynb": submission(folder, before=["import os; os.remove('verdicts'); os.mkdir('verdicts')"]),
    }
    for name, content in files.items():
        (returned.parent / on_disk(name)).write_text(json.dumps(content), encoding="utf-8")
    arguments = ["returned", "fours", "rotate", "--exercises", "week 2.py", "--timeout", "1"]
    in_ascii = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    rows = list(csv.reader(io.StringIO(run_python("-m", "scanedu", "grade", *arguments, cwd=folder, env=in_ascii))))
    assert rows == [
        ["file", "fours", "rotate", "passed", "note"],
        ["'=é copy (2).ipynb", "passed", "passed", "2", ""],
        ["forged.ipynb", "failed", "failed", "0", rows[2][-1]],
        [
            "late/crash.ipynb",
            "passed",
            "passed",
            "2",
            "code cell 4 raised ZeroDivisionError; code cell 6 crashed Python",
        ],
        ["loop.ipynb", "not started", "passed", "1", "code cell 4 timed out"],
        ["notes.txt", "no verdict", "no verdict", "0", "not a notebook"],
        ["smile.ipynb", "passed", "passed", "2", "code cell 6 holds a broken character"],
        ["tidy.ipynb", "no verdict", "no verdict", "0", rows[7][-1]],
    ]
    assert rows[7][-1].startswith("not marked: ")
    assert "in rotate: The first wrong cell is `out[0]`" in rows[2][-1]


SIGNED = '''
from numba import cuda
from scanedu.exercises import exercise

@cuda.jit("int64(int64)", device=True)
def twice(value):
    return 2 * value

@exercise(lambda c: (c.x, 2 * c.x), uses=[twice])
@cuda.jit("void(int64[:], int64[:])")
def doubled(x, out):
    """Double it.

    Use `twice`.
    """
    i = cuda.grid(1)
    if i < x.size:
        out[i] = twice(x[i])  # gap
'''


def test_a_teachers_kernel_may_have_a_signature(tmp_path):
    (tmp_path / "own.py").write_text(SIGNED, encoding="utf-8")
    (tmp_path / "returned").mkdir()
    run_python("-m", "scanedu", "assign", "--exercises", "own.py", cwd=tmp_path)
    book = nbformat.read(tmp_path / "homework.ipynb", 4)
    book.cells[-1].source = book.cells[-1].source.replace("...", "twice(x[i])")
    nbformat.write(book, tmp_path / "returned" / "a.ipynb")
    marks = run_python("-m", "scanedu", "grade", "returned", "--exercises", "own.py", cwd=tmp_path)
    assert marks.split()[-1] == "a.ipynb,passed,1,"


@pytest.mark.parametrize(
    ("arguments", "words"),
    sampled(
        [
            (["assign", "3a"], "exists already"),
            (["assign", "--exercises", "wrong.py"], "does not pass"),
            (["grade", "nowhere"], "not a folder"),
            (["assign", "rotate", "--exercises", "leaning.py", "3A"], "must stand alone"),
            (["assign", "--exercises", "latin.py"], "can't decode latin.py"),
            (["grade", ".", "--exercises", "latin.py"], "can't decode latin.py"),
            (["assign", "--exercises", "easy.py"], "The starter of fours passes"),
        ],
        every=4,
    ),
)
def test_a_mistake_gets_a_sentence_and_changes_nothing(folder, arguments, words):
    (folder / "wrong.py").write_text(PRIVATE.replace("4 * j + 4", "4 * j + 3"), encoding="utf-8")
    (folder / "leaning.py").write_text("import wrong\n" + PRIVATE, encoding="utf-8")
    (folder / "latin.py").write_text(PRIVATE + "\n# café", encoding="latin-1")
    easy = re.sub("# Your code.*", "pass  # gap", PRIVATE)
    (folder / "easy.py").write_text(easy, encoding="utf-8")
    before = (folder / "homework.ipynb").read_bytes()
    done = subprocess.run(
        [sys.executable, "-m", "scanedu", *arguments], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr
    assert (folder / "homework.ipynb").read_bytes() == before
