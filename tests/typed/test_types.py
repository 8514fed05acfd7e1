"""Each variable has the type that Numba gives it, and so a kernel's results are Numba's."""

import random

import numba
import numpy as np
import pytest
from inferred import compare, read
from numba import cuda, njit
from support import DTYPES, GPU, defined_by, kernel_of, pretend_a_card, sampled

from scanedu import record, trace
from scanedu.emulator.launching import launch
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.exam.examination import solution_kernel
from scanedu.exercises.kinds.kernel import KernelExercise
from scanedu.exercises.samples import Trial

pytestmark = pytest.mark.filterwarnings("ignore")
BIG = 2**53 + 1  # which a float64 rounds down
SHORT = 281_475_060_609_096  # a bit for each power of two whose log2 CUDA leaves just below a whole number
HELPERS = """
@cuda.jit(device=True)
def or_a_half(a):
    if a < 0:
        return 0.5
    return a
@cuda.jit(device=True)
def or_zero(a):
    return a if a > 0 else 0
"""


@pytest.mark.parametrize("way", ["emulated", "traced", GPU])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("t = 0\nif x[0] < 0: t = 0.5\nt += x[1]\nout[0] = t % 10", 2),
        ("t = x[1]\nfor k in range(x[0] - 1): t = t / 2\nout[0] = t % 10", 2),
        ("t = x[1]\nwhile t < 0: t = 0.5\nout[0] = t % 10", 2),
        ("t = 0.5\nt = x[1]\nout[0] = t % 10", 3),
        ("t = x[1]\nif x.ndim == 2: t = 0.5\nout[0] = t % 10", 3),
        ("pair = (x[1], 1)\nif x[0] < 0: pair = (0.5, 1)\nout[0] = pair[0] % 10", 2),
        ("out[0] = (x[1] or x[0] / 2) % 10", 2),
        ("out[0] = or_a_half(x[1]) % 10", 2),
        ("out[0] = (x[1] if x[0] else or_a_half(x[0])) % 10", 2),
        ("out[0] = or_zero(x[1]) % 10 + 10 * (or_zero(uint64(x[1])) % 10)", 23),
        ("t = cuda.blockDim.x\nif x[0] < 0: t = x[0]\nout[0] = cuda.clz(t)", 63),
        ("out[0] = x[x.size / 2 :][0] % 10", 3),
        ("out[0] = isinstance(x[0], int) + 2 * isinstance(x[0], float) + 4 * isinstance(x[0], np.int64)", 5),
        ("out[0] = isinstance(int32(x[0]), int) + 2 * isinstance(float32(x[0]), float)", 0),
        ("out[0] = type(x[0])(2.5)", 2),
        ("for k in range(52): out[0] += (int(math.log2(x[0] << k)) != k) << k", SHORT),
    ],
)
def test_where_paths_meet_one_type_holds_both(way, body, expected):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    kernel = defined_by(f"{HELPERS}\n@cuda.jit\ndef kernel(x, out):\n{lines}")["kernel"]
    x, out = np.array([1, BIG]), np.zeros(1)
    if way == "gpu":
        kernel[1, 1](x, out)
    else:
        (launch if way == "emulated" else trace)(kernel, 1, 1, x, out)
    assert out[0] == expected


def compiled_for_cuda(function, args):
    return cuda.compiler.compile_cuda(function, None, tuple(map(numba.typeof, args)), cc=(7, 5))


def random_program(seed):
    """Three variables, given values of many types on many paths."""
    choose = random.Random(seed).choice

    def value(depth=2):
        if not depth:
            return choose(
                ["a", "b", "c", "a", "b", "c", f"{choose(DTYPES[1:])}(x[{choose([0, 1, 2])}])", "3", "0.5", "x[3]"]
            )
        first, second = value(depth - 1), value(depth - 1)
        forms = [
            f"({first} {choose('+-*')} {second})",
            f"({first} if {test()} else {second})",
            f"min({first}, {second})",
        ]
        return choose([*forms, first, first])

    def test():
        return f"x[{choose([0, 1, 2])}] {choose('<>')} {choose([2, 4, 6])}"

    def block(depth, in_a_loop):
        for _ in range(choose([1, 2, 3])):
            kind = choose(["=", "=", "+=", "if", "else", "for", "while", "jump"] if depth else ["=", "+="])
            if kind in ("=", "+="):
                yield f"{choose('abc')} {kind} {value(choose([0, 1, 2]))}"
            elif kind == "jump":
                yield f"if {test()}: {choose(['break', 'continue']) if in_a_loop else 'pass'}"
            elif kind == "while":
                yield from [
                    f"k{depth} = {choose(['0', '2', 'x[1] % 3'])}",
                    f"while k{depth} > 0:",
                    f"    k{depth} -= 1",
                ]
                yield from (f"    {line}" for line in block(depth - 1, True))
            else:
                yield "for _ in range(x[0] % 3):" if kind == "for" else f"if {test()}:"
                yield from (f"    {line}" for line in block(depth - 1, in_a_loop or kind == "for"))
                if kind == "else":
                    yield from ["else:", *(f"    {line}" for line in block(depth - 1, in_a_loop))]

    start = [f"{name} = {choose(DTYPES[1:])}(x[{k}])" for k, name in enumerate("abc")]
    end = [f"last_{name} = {name}\nout[{k}] = last_{name} % 1000" for k, name in enumerate("abc")]
    return "\n".join([*start, *block(2, False), *block(2, False), *end])


@pytest.mark.parametrize("seed", sampled(range(48), every=8))
def test_random_programs(seed, monkeypatch):
    """The types are CUDA's. The values are those of the same source compiled for the CPU."""
    pretend_a_card(monkeypatch)
    kernel, args = kernel_of(random_program(seed)), (np.zeros(4, np.int64), np.zeros(3))
    known, unknown = compare(read(kernel.py_func, args).kernel, compiled_for_cuda(kernel.py_func, args))
    assert known >= 3 and not unknown
    on_the_cpu = njit(kernel.py_func)
    for x in np.random.default_rng(seed).integers(1, 8, (8, 4)):
        found, expected = np.zeros((2, 3))
        launch(kernel, 1, 1, x, found)
        on_the_cpu(x, expected)
        assert found.tolist() == expected.tolist()


KERNELS = [task for task in DEFINED.values() if isinstance(task, KernelExercise)]


@pytest.mark.parametrize("name", sampled([task.name for task in KERNELS], every=12))
def test_each_solution(name, monkeypatch):
    pretend_a_card(monkeypatch)
    function, args = solution_kernel(DEFINED[name]).py_func, DEFINED[name].arguments(Trial(DEFINED[name].lengths[-1]))
    known, unknown = compare(read(function, args).kernel, compiled_for_cuda(function, args))
    assert known and not unknown


def test_a_signature_narrows_a_launchs_number():
    with record():
        kernel = cuda.jit("void(int64[:], uint8)")(kernel_of("out[0] = k", "out, k").py_func)
        out = np.zeros(1, np.int64)
        kernel[1, 1](out, 257)
    assert out[0] == 1
