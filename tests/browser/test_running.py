"""The Python half of the page, on CPython."""

import json
import os
import re
import sys

import numpy as np
import pytest
from edit_and_run.examples import EXAMPLES, program_for
from edit_and_run.programs import calls_of, program
from support import ROOT, run_python

from scanedu.browser.judging import judge
from scanedu.browser.playing import play
from scanedu.exercises.definition import find
from scanedu.exercises.handout.starters import solution
from scanedu.kernels import blelloch, pack
from scanedu.operators import monoid
from scanedu.sequential.scan import inclusive_loop
from scanedu.uses.recurrences import compose
from scanedu.widgets.source import show_source

RIGHT = solution(find("rotate"))


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("out.size:", "out.size", 4, "Python can't read line 4 (`if i < out.size`): expected ':'."),
        ("        out[i]", "    out[i]", 5, "Line up the lines of a block"),
        ("i < out.size", "i < out.size && i >= 0", 4, "Python writes `and` for `&&`."),
        ("i - by", "i − by", 5, "often comes with pasted text"),
        (
            "cuda.grid(1)",
            "threadIdx.x",
            3,
            "Nothing is called `threadIdx`. Write `cuda.threadIdx`.",
        ),
        ("x[(i", "xs[(i", 5, "nothing is called `xs`"),
        ("out.size:", "out.size + k:\n        k = 1", 4, "`k` is used before it has a value"),
        ("@cuda.jit", "@cuda.jitt", 1, "At line 1 (`@cuda.jitt`), it raises AttributeError"),
        ("def rotate", "def mine", None, "a function called `rotate`"),
    ],
)
def test_a_slip_of_the_pen(old, new, line, words):
    verdict = judge("rotate", RIGHT.replace(old, new))
    assert verdict.status == "failed" and words in verdict.sentences[0]
    assert list(verdict.lines) == ([line] if line else [])


@pytest.mark.filterwarnings("error")
def test_a_program_that_times_itself_gets_a_note_and_no_warning():
    verdict = play((ROOT / "book" / "programs" / "first_kernel.py").read_text(encoding="utf-8"))
    assert verdict and "press Run on this GPU" in verdict.sentences[-1]


def test_a_program_that_ends_badly_says_so():
    assert "ended itself with: 3" in play("import sys\nsys.exit(3)").sentences[0]
    assert play("import sys\nsys.exit(0)") and sys.argv != ["program.py"]
    assert "A page has NumPy" in play("import no_such_thing").sentences[1]


@pytest.mark.parametrize("k", [pytest.param(k, marks=[pytest.mark.sweep] * bool(k % 5)) for k in range(len(EXAMPLES))])
def test_a_program_does_what_the_packages_launches_did(k, capsys):
    calls = calls_of(EXAMPLES[k])
    source = program(calls)
    verdict = play(source + "\n" + re.sub(r"(?m)^(?!print).*\n|\)$", "", source).replace("()", "().tolist())"))
    assert bool(verdict) == (not any(call.has_hazards for call in calls)), verdict
    printed = capsys.readouterr().out
    for expected in re.findall(r"# unedited: (.*(?:\n# .*)*)", source):
        assert expected.replace("\n#", "") in printed


@pytest.mark.sweep
def test_edit_and_run_is_offered_for_kernels_and_their_parts_alone():
    up_sweep, _ = blelloch.make_sweeps(monoid("add", np.int64))
    assert "def up_sweep(tree):" in program_for(show_source(up_sweep).keys)
    assert program_for(show_source(inclusive_loop).keys) == ""
    assert program_for(show_source(compose).keys) == ""  # a kernel of another chapter has it, as `op`


@pytest.mark.sweep
def test_edit_and_run_has_every_kernel_of_its_listing(capsys):
    kernels = pack.unpack_elements, pack.split_elements, pack.expand_elements
    source = program_for(show_source(*kernels).keys)
    assert all(f"\n{kernel.py_func.__name__}[" in source for kernel in kernels)
    assert play(source) and "[3 3 7 7 7 0]" in capsys.readouterr().out


USES_NUMBA = """
import math
import numpy as np
from numba import cuda, float32, int64, njit, void
from numba.cuda import random as r, syncthreads

@njit
def twice(a):
    return 2 * a

@cuda.jit("float32(float32)", device=True)
def root(a):
    return math.sqrt(a)

@cuda.jit(void(float32[:, ::1], int64))
def fill(out, by):
    tile = cuda.shared.array(4, float32)
    row, column = cuda.grid(2)
    tile[2 * row + column] = root(twice(row + by))
    syncthreads()
    cuda.atomic.add(out, (row, column), tile[3 - 2 * row - column])

@cuda.jit
def draw(states, out):
    i = cuda.grid(1)
    out[i, 0] = r.xoroshiro128p_uniform_float32(states, i)
    out[i, 1] = r.xoroshiro128p_uniform_float64(states, i)
    out[i, 2] = r.xoroshiro128p_normal_float32(states, i)
    out[i, 3] = r.xoroshiro128p_normal_float64(states, i)

square, drawn = cuda.to_device(np.zeros((2, 2), np.float32)), np.zeros((3, 4))
fill[1, (2, 2), cuda.stream()](square, 1.9)
draw[1, 3](r.create_xoroshiro128p_states(3, seed=7, subsequence_start=1), drawn)
print(square.copy_to_host().tolist(), drawn.round(5).tolist())
print(cuda.reduce(lambda a, b: a + b)(np.arange(9.0), init=1))
fill[1, 1](np.zeros(2), 1)
"""
PLAY = "import sys; from scanedu.browser.requests import reply_to; print(reply_to(sys.argv[1]))"


def test_the_stand_in_for_numba_agrees_with_numba():
    """With -S, Python skips the hook by which numba-cuda takes the name numba.cuda."""
    pytest.importorskip("numba_cuda")
    request = json.dumps({"source": USES_NUMBA, "seed": 0})
    path = os.pathsep.join([str(ROOT / "web" / "python"), str(ROOT), *sys.path])
    ours = run_python("-S", "-c", PLAY, request, env=os.environ | {"PYTHONPATH": path}).splitlines()
    real = run_python("-c", PLAY, request).splitlines()
    assert ours[:2] == real[:2] and ours[1] == "37.0"
    first_sentences = [json.loads(replies[2])["body"][2] for replies in (ours, real)]
    assert first_sentences[0] == first_sentences[1] and "No matching definition" in str(first_sentences[0])
