"""What a verdict says, and in what order."""

import ast

import pytest
from answers import changed

from scanedu.exercises.definition import find
from scanedu.exercises.handout import cells
from scanedu.exercises.verdicts import Verdict


def test_reading_a_flag_twice_is_blamed_on_the_second_read():
    once = "            if wait_for(flags, earlier) == 2:"
    twice = "            if wait_for(flags, earlier) == 1:\n                before = op(totals[earlier], before)\n"
    twice += "            if wait_for(flags, earlier) == 2:"
    verdict = changed("look_back", once, twice, "break\n            before = op(totals[earlier], before)", "break")
    assert "is read twice, at line 9" in verdict.sentences[0] and verdict.lines == [9, 11]


def test_a_flag_that_is_not_passed_on_is_blamed_on_the_line_that_combines():
    verdict = changed("lifted_steps", "flag, value = flags[t - distance], op(", "value = op(")
    assert "`value = op(values[t - distance], value)`" in verdict.sentences[0]
    assert "must take in its flag too" in verdict.sentences[0] and verdict.lines == [12]


def test_a_single_line_is_blamed_only_if_the_rest_is_as_it_was_given():
    assert "must be in line 7" in changed("reverse_a_tile", "cuda.syncthreads()", "pass").sentences[0]
    assert "must be in" not in repr(changed("reverse_a_tile", "tile[t] = x[t]", "return"))


def test_a_repeated_finding_is_said_once():
    verdict = changed("count_digits", "private[t] = 0", "pass")
    assert repr(verdict).count("Uninitialised") == 1 and "The same goes for line 12" in verdict.sentences[0]


def test_leftover_dots_do_not_hide_the_diagnosis():
    verdict = changed("way_down", "op(before, left_total)", "op(left_total, before)\n                ...")
    assert "swapped" in verdict.sentences[0] and "`...` is still there, at line 18" in verdict.sentences[-1]


def test_a_forgotten_return_is_called_that():
    assert "`make_exclusive` lacks its `return`" in changed("exclusive", "return exclusive", "pass").sentences[0]
    helper = "@cuda.jit(device=True)\ndef source(i, by, n):\n    (i - by) % n\n\n@cuda.jit\n"
    verdict = changed("rotate", "(i - by) % x.size", "source(i, by, x.size)", "@cuda.jit\n", helper)
    assert "`source` lacks its `return`" in verdict.sentences[0]


@pytest.mark.parametrize(("index", "n"), [("(i - by) % x.size", 5), ("i", 2)])
def test_print_shows_one_labelled_run(index, n, capsys):
    verdict = changed("rotate", "x[(i - by) % x.size]", f"x[{index}]; print('<i>', i)")
    assert f"for n = {n}" in verdict.printout.label
    assert sorted(verdict.printout.text.splitlines()) == [f"<i> {i}" for i in range(n)]
    assert "&lt;i&gt; 0" in verdict._repr_html_() and not capsys.readouterr().out


def test_a_solution_cell_shows_no_verdict():
    task = find("rotate")
    last = ast.parse("".join(cells.solution_cell(task)["source"])).body[-1]
    assert ast.unparse(last) == "assert check('rotate', solution)"  # a notebook shows only a final expression


def test_the_table_escapes_its_cells():
    shown = Verdict("failed", ["No."], rows={"<x>": [("<b>", False), ("<i>", True)]})._repr_html_()
    assert "<th>&lt;x&gt;</th><td>&lt;b&gt;</td><td><mark>&lt;i&gt;</mark></td>" in shown
