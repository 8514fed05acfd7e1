"""Kernels become generators, and nothing that Python allows in them goes wrong in silence."""

import linecache

import numpy as np
import pytest
from numba import cuda
from support import defined_by, kernel_of, run_python

from scanedu import trace

SWAP = "t = cuda.threadIdx.x\nx[t] = t\n{barrier}\nout[t] = x[3 - t]"


def swapped(barrier, kept=True):
    out = np.zeros(4, int)
    return out, trace(kernel_of(SWAP.format(barrier=barrier), kept=kept), 1, 4, np.zeros(4, int), out)


@pytest.mark.parametrize("kept", [True, False])
@pytest.mark.parametrize(
    "barrier",
    [
        "(lambda: cuda.syncthreads())()",
        "def wait():\n    cuda.syncthreads()\nwait()",
    ],
)
def test_a_barrier_in_an_inner_function_is_kept(barrier, kept):
    out, run = swapped(barrier, kept)
    assert (out.tolist(), run.hazards, run.cost.barriers) == ([3, 2, 1, 0], [], 1)


@pytest.mark.parametrize(
    "barrier",
    [
        "[cuda.syncthreads() for _ in range(1)]",
        "def waits():\n    tuple(map(lambda _: cuda.syncthreads(), (1,)))\nwaits()",
        "tuple(cuda.syncthreads() for _ in range(1))",
        "def wait():\n    cuda.syncthreads()\n{wait() for _ in range(1)}",
        "def waits():\n    yield cuda.syncthreads()\nfor _ in waits():\n    pass",
    ],
)
def test_a_barrier_where_python_cannot_stop_is_refused(barrier):
    with pytest.raises(TypeError, match=r"generator|no dicts or sets"):
        swapped(barrier)


def test_without_source_hazards_and_waits_are_still_found():
    _, run = swapped("pass", kept=False)
    assert [(hazard.kind, hazard.lines) for hazard in run.hazards] == [("race", (4, 6))]
    (hazard,) = trace(kernel_of("while x[0] == 0:\n    pass", kept=False), 1, 2, np.zeros(1), None).hazards
    assert (hazard.kind, hazard.lines) == ("deadlock", (3,))
    (hazard,) = trace(
        kernel_of("out[0] = x[cuda.grid(1) - 1] + x[-1]", kept=False), 1, 1, np.ones(1), np.ones(1)
    ).hazards
    assert hazard.kind == "bounds"


def test_a_program_on_standard_input_may_use_the_packages_device_functions():
    program = """
import numpy as np, scanedu
from numba import cuda
from scanedu.kernels.messages import take_ticket
@cuda.jit
def kernel(counter, out):
    out[take_ticket(counter)] = cuda.syncthreads_count(1)
out = np.zeros(3, int)
print(scanedu.trace(kernel, 3, 2, np.zeros(1, np.uint32), out).hazards, out)
"""
    assert run_python("-", input=program).strip() == "[] [2 2 2]"


def test_source_that_was_edited_after_compiling_is_not_believed():
    kernel, out = kernel_of("out[0] = x[0] + 2"), np.zeros(1)
    name = kernel.py_func.__code__.co_filename
    size, time, lines, _ = linecache.cache[name]
    linecache.cache[name] = size, time, [line.replace("+", "-") for line in lines], name
    trace(kernel, 1, 1, np.ones(1), out)
    assert out[0] == 3


def test_two_lambdas_on_one_line_are_told_apart():
    source = "first, second = cuda.jit(lambda x: x.fill(1)), cuda.jit(lambda x: x.fill(2))\n"
    x = np.zeros(1)
    trace(defined_by(source)["second"], 1, 1, x)
    assert x[0] == 2


def test_with_source_no_greenlet_is_needed():
    program = "import sys; sys.modules['greenlet'] = None; import scanedu; "
    assert run_python("-c", program + "print(scanedu.inclusive_scan([1, 2], device='emulator'))").strip() == "[1 3]"


def test_an_array_takes_its_name_from_the_syntax_tree():
    @cuda.jit
    def kernel(x):
        t, (first, second) = 0, (
            cuda.shared.array(1, np.int32),  # a = b, c
            cuda.local.array(shape=(1,), dtype=np.int32),
        )  # fmt: skip
        first[t], second[t] = x[t], x[t]

    assert {event.array for event in trace(kernel, 1, 1, np.ones(1)).events} == {"x", "first", "second"}
