"""What a student sees of a solution, however the teacher has written it."""

import runpy

import pytest

from scanedu.exercises.handout.starters import starter

HEAD = """
from numba import cuda
from scanedu.exercises import exercise

@exercise(lambda c: (c.x, c.x))
"""


def starter_of(source, tmp_path, monkeypatch):
    monkeypatch.setattr("scanedu.exercises.definition.DEFINED", defined := {})
    (tmp_path / "a.py").write_text(HEAD + source, encoding="utf-8")
    runpy.run_path(str(tmp_path / "a.py"))
    return starter(*defined.values())


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("cuda.secret() # gap", "..."),
        ("é = x['é'] + secret  #gap", "é = ..."),
        ("x <<= secret  # Gap: secret", "x <<= ..."),
        ("if x: out[0] = secret  # gap", "if x: out[0] = ..."),
        ("while secret:  # gap\n        pass", "while ...:\n        pass"),
        ("for k in secret:  # gap\n        pass", "for k in ...:\n        pass"),
        ("x = max(\n        secret,  # secret\n    )  # gap", "x = ..."),
        ("#your code\n    secret()\n    # Store.\n    pass", "#your code\n    ...\n    # Store.\n    pass"),
    ],
)
def test_a_mark_hides_its_line(line, shown, tmp_path, monkeypatch):
    source = f'@cuda.jit\ndef k(x, out):\n    "Title."\n    {line}\n'
    assert starter_of(source, tmp_path, monkeypatch) == f"@cuda.jit\ndef k(x, out):\n    {shown}"


def test_an_unmarked_factory_shows_only_its_outline(tmp_path, monkeypatch):
    source = """def make_k(op, identity):
    "Title."
    @cuda.jit(device=True)
    def secret(a):
        return a
    def k(x, out):
        out[0] = secret(x[0])
    # secret
    return cuda.jit(k)
"""
    shown = starter_of(source, tmp_path, monkeypatch)
    assert "secret" not in shown and "@cuda.jit\n    def k(x, out):" in shown and shown.endswith("return k")
