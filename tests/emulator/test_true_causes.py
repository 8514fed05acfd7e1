"""A hazard names the mistake that was made, and a cure that works."""

import numpy as np
import pytest
from answers import LISTED, changed, mutants_of, run_cell
from support import kernel_of, sampled

from scanedu import record, trace
from scanedu.browser.playing import play
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout.starters import solution


def said(body, threads=8, x=None):
    x = np.arange(8) if x is None else x
    return trace(kernel_of(f"t = cuda.threadIdx.x\n{body}"), 1, threads, x, np.zeros(8, np.int64)).report()


WITH_BARRIERS = [name for name, task in DEFINED.items() if "cuda.syncthreads()" in solution(task)]


@pytest.mark.parametrize("name", sampled(WITH_BARRIERS, every=5))
def test_a_deleted_barrier_is_the_first_thing_advised(name):
    for mutant, source in mutants_of(DEFINED[name]).items():
        if "cuda.syncthreads() -> pass" in mutant and mutant not in LISTED:
            sentences = run_cell(DEFINED[name], source).sentences
            assert "ut cuda.syncthreads()" in sentences[0], mutant
            assert not any(advice in " ".join(sentences) for advice in ("use an atomic", "with cuda.atomic")), mutant


def test_two_updates_need_a_barrier_if_one_fits_between_them():
    assert "Put cuda.syncthreads() between" in said("x[t] *= 2\nx[7 - t] += 1")
    assert "No hazard" in said("x[t] *= 2\ncuda.syncthreads()\nx[7 - t] += 1")
    for body in ("x[0] += t", "old = x[0]\nx[0] = old + t", "if t == 0:\n    x[0] += 1\nelse:\n    x[0] += 2"):
        assert "use an atomic" in said(body, threads=2) and "syncthreads" not in said(body, threads=2)


def test_a_barrier_with_no_brackets_is_told_so():
    report = said("x[t] = t\ncuda.syncthreads\nout[t] = x[7 - t]")
    assert "needs its brackets: line 5" in report and "Put cuda.syncthreads()" not in report


def test_a_loop_that_runs_past_its_end_is_named_and_its_indices_are_not():
    first, *others = changed("way_down", "interval >= 2", "interval >= 0").sentences
    assert first.startswith("Endless loop") and "while interval >= 0" in first
    assert not any(words in " ".join(others) for words in ("index", "happen to be right"))


def test_a_row_is_called_a_row():
    report = said("row = x[0]\nrow[2] = 1", 1, np.zeros((5, 2)))
    assert "uses x[0][2]" in report and "x[0] has 2 elements" in report
    assert "x[1:3] has 2 elements" in said("x[1:3][2] = 1", 1)


@pytest.mark.parametrize("make", ["cuda.device_array(10)", "np.zeros(10)", "cuda.to_device(np.zeros(10))"])
def test_cells_that_a_small_grid_leaves_out_get_a_note_but_are_no_hazard(make):
    program = f"""
import numpy as np
from numba import cuda
@cuda.jit
def ones(out):
    if cuda.grid(1) < out.size:
        out[cuda.grid(1)] = 1
out = {make}
ones[BLOCKS, 4](out)
np.asarray(out)
"""
    short, enough = (play(program.replace("BLOCKS", blocks)) for blocks in "23")
    assert short and "No hazard" in short.sentences[0] and "round up" in short.sentences[1]
    assert enough and len(enough.sentences) == 1


def test_no_hazard_is_said_only_of_kernels_that_ran_to_their_end():
    with record() as run:
        assert run.report() == "No kernel was launched."
        with pytest.raises(AssertionError):
            kernel_of("assert x[0] == 1")[1, 1](np.zeros(1), np.zeros(1))
    assert "exception" in run.report() and "No hazard" not in run.report()
    raising = "from numba import cuda\n@cuda.jit\ndef kernel():\n    raise ValueError\nkernel[1, 1]()"
    assert "No hazard" not in repr(play(raising))
