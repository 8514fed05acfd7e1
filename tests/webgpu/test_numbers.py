"""Arithmetic on WebGPU is the emulator's: bit for bit on integers, and to float32's digits on floats."""

import random

import numpy as np
import pytest
from support import DTYPES, kernel_of, sampled

from scanedu import trace
from scanedu.webgpu.target import Unsupported

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
INTEGERS = DTYPES[1:9]
EDGES = [
    0,
    1,
    2,
    3,
    7,
    31,
    32,
    33,
    63,
    64,
    127,
    128,
    255,
    46341,
    2**16,
    2**31 - 1,
    2**31,
    2**32 - 1,
    2**32,
    3**30,
    2**63 - 1,
]
EDGES += [-each for each in EDGES if each] + [-(2**63)]


def results(body, arrays, out):
    """On WebGPU, and on the emulator."""
    kernel = kernel_of(f"i = cuda.grid(1)\na, b = first[i], second[i]\n{body}", "first, second, out")
    found, expected = out.copy(), out.copy()
    kernel[len(out) // 64, 64](*arrays, found)
    trace(kernel, len(out) // 64, 64, *arrays, expected)
    return found, expected


def edge_pairs(first, second, n=256, seed=0):
    a, b = np.random.default_rng(seed).choice(np.array(EDGES), (2, n))
    return a.astype(first), b.astype(second)


def assert_same_integers(expressions, arrays):
    body = "\n".join(f"out[i, {k}] = {expression}" for k, expression in enumerate(expressions))
    found, expected = results(body, arrays, np.zeros((arrays[0].size, len(expressions)), np.int64))
    for i, k in np.argwhere(found != expected)[:1]:
        pytest.fail(f"{expressions[k]} of {arrays[0][i]!r} and {arrays[1][i]!r}: {found[i, k]}, not {expected[i, k]}")


OPERATORS = [f"a {symbol} b" for symbol in ("+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>")]
OPERATORS += ["-a", "~a", "not a", "abs(a)", "a // 7", "a % 7", "a // -8", "a // 8", "a % 8", "a ** 3", "a ** (b & 7)"]
OPERATORS += [
    "a * 100000 // 100000",
    "a << 40",
    "a >> 40",
    "a >> 3",
    "a > 5",
    "a == -1",
    "2 ** (b & 31)",
    "a and b & 1",
]
OPERATORS += [
    *(f"{name}(a)" for name in [*INTEGERS, "bool", "cuda.popc", "cuda.clz", "cuda.ffs"]),
    "cuda.brev(uint32(a))",
]
OF_ONE_SIGN = ["a < b", "a >= b", "a == b", "min(a, b)", "max(a, b)", "a if a & 1 else b", "a or b", "2 < a <= b != 7"]
PAIRS = [(first, second) for first in ["bool", *INTEGERS] for second in INTEGERS]


@pytest.mark.parametrize(("first", "second"), sampled(PAIRS[::-1], every=11))
def test_each_operator_on_each_pair_of_types(device, first, second):
    is_mixed = "uint64" in (first, second) and first[0] != second[0]
    expressions = [each for each in OPERATORS if first != "uint64" or " and " not in each]
    if first == "bool":
        expressions = [*OPERATORS[:8], "-a", "~a", "a & (b > 0)", "a | (b > 0)", "a ^ (b > 0)", "a < (b > 0)"]
    assert_same_integers(expressions + OF_ONE_SIGN * (not is_mixed), edge_pairs(first, second))


def random_program(seed):
    """Integers of every width, through branches and loops. Many are small, so that their ranges decide their words."""
    choose = random.Random(seed).choice

    def value(depth):
        if not depth:
            return choose(
                ["a", "b", "c", "d", "i", "cuda.threadIdx.x", "out.shape[0]", f"int64({choose(EDGES)})", "int32(3)"]
            )
        first, second = value(depth - 1), value(depth - 1)
        return choose(
            [
                *[f"({first} {choose(['+', '-', '*', '//', '%', '&', '|', '^'])} {second})"] * 4,
                f"({first} {choose(['<<', '>>'])} ({second} & {choose([3, 31, 63])}))",
                f"({first} {choose(['&', '%', '//', '*', '-'])} {choose(EDGES[1:20])})",
                f"int64({choose(INTEGERS)}({first}))",
                f"int32({first})",
                f"int64(uint64({first}) {choose(['//', '%', '*', '>>'])} uint64({second}))",
                f"({first} if {test(depth - 1)} else {second})",
                f"{choose(['min', 'max'])}({first}, {second})",
                f"{choose(['-', '~', 'abs'])}({first})",
            ]
        )

    def test(depth):
        one = f"{value(0)} {choose(['<', '<=', '>', '>=', '==', '!='])} {value(depth)}"
        return choose(
            [one, one, f"not {one}", f"{one} {choose(['and', 'or'])} {choose('abcd')} < {choose(EDGES[:20])}"]
        )

    def block(depth, in_a_loop):
        for _ in range(choose([1, 2, 3])):
            kind = choose(["=", "+=", "swap", "if", "else", "for", "while", "jump"] if depth else ["=", "+=", "jump"])
            inside = (
                [f"    {line}" for line in block(depth - 1, in_a_loop or kind in ("for", "while"))] if depth else []
            )
            if kind in ("=", "+="):
                yield f"{choose('abcd')} {kind} {value(choose([1, 2]))}"
            elif kind == "swap":
                yield "a, c, d = c, d, a"
            elif kind == "jump":
                yield f"if {test(0)}: {choose(['break', 'continue', 'break', 'return'] if in_a_loop else ['pass'])}"
            elif kind == "while":
                start, going, step = choose(
                    [("1", "< 9", "*= 2"), ("i % 7", "> 0", "//= 2"), ("b & 3", "!= 0", "-= 1")]
                )
                yield from [f"k{depth} = {start}", f"while k{depth} {going}:", f"    k{depth} {step}", *inside]
            elif kind == "for":
                ends = choose(["3", "i % 4", "a & 7, -1, -3", "c % 3, 5, 2", "2, d % 5, (i & 1) * 2 - 1"])
                yield from [f"for {choose('cd_')} in range({ends}):", *inside]
            else:
                yield from [f"if {test(1)}:", *inside]
                if kind == "else":
                    yield from ["else:", *(f"    {line}" for line in block(depth - 1, in_a_loop))]

    ends = [f"out[i, {k}] = {name}" for k, name in enumerate("abcd")]
    return "\n".join(["c, d = i, 1", *block(2, False), *block(2, False), *ends])


@pytest.mark.parametrize("seed", sampled(range(120), every=10))
def test_random_programs(device, seed):
    types = random.Random(seed).choices([*INTEGERS[:4], "int32"], k=2)
    found, expected = results(random_program(seed), edge_pairs(*types, 64, seed), np.zeros((64, 4), np.int64))
    assert found.tolist() == expected.tolist()


ONE_ARGUMENT = (
    "acos asin atan asinh atanh ceil cos cosh degrees erf exp expm1 fabs floor radians sin sinh tan tanh trunc"
)
ON_FLOATS = [f"math.{name}(a)" for name in ONE_ARGUMENT.split()]
ON_FLOATS += [f"math.{name}(b)" for name in ("acosh", "log", "log2", "log10", "log1p", "sqrt", "sin", "cos", "tanh")]
ON_FLOATS += [f"math.{name}(a, b)" for name in ("atan2", "hypot", "copysign", "fmod")]
ON_FLOATS += [f"a {symbol} b" for symbol in ("+", "-", "*", "/", "//", "%", "<", "==")]
ON_FLOATS += [
    "b ** a",
    "a ** 2",
    "a ** 3",
    "a ** -2",
    "a ** 0",
    "-a",
    "abs(a)",
    "min(a, b)",
    "max(a, 0.25)",
    "round(b)",
]
ON_FLOATS += ["a * 0.1 + i", "int(b)", "int8(a * 100)", "int64(b * float32(2**40)) >> 30", "float32(i * 3**30)"]
ON_FLOATS += ["math.isnan(a)", "math.isinf(math.inf * b)", "min(math.inf, b)", "max(a, math.nan)", "np.sin(a)"]
ON_FLOATS += [
    "cuda.fma(a, b, a)",
    "cuda.cbrt(a)",
    "math.modf(b)[0]",
    "math.ldexp(a, int32(3))",
    "a.view(np.int32) >> 8",
    "math.atan2(a * 0, 0) * 9",
]


def test_floats(device):
    a, b = np.random.default_rng(0).uniform([[-0.99], [1.5]], [[0.99], [99]], (2, 64)).astype(np.float32)
    body = "\n".join(f"out[i, {k}] = {expression}" for k, expression in enumerate(ON_FLOATS))
    found, expected = results(body, (a, b), np.zeros((64, len(ON_FLOATS)), np.float32))
    is_close = np.isclose(found, expected, rtol=2e-3, atol=1e-3)  # WGSL promises little more of sin and its kin
    assert not [ON_FLOATS[k] for k in np.flatnonzero(~is_close.all(axis=0))]
    assert len([remark for remark in device.remarks if "float64" in remark]) == 1


def test_plain_float32_arithmetic_is_exact_and_needs_no_remark(device):
    a, b = np.random.default_rng(0).normal(size=(2, 64)).astype(np.float32)
    found, expected = results("out[i] = a * b if i % 2 else a - b", (a, b), np.zeros(64, np.float32))
    assert found.tolist() == expected.tolist() and not device.remarks


def test_a_division_of_integers_that_becomes_an_integer_again_is_exact(device):
    quotients = ["int(a / b)", "math.ceil(a / b)", "int(math.floor(a / 256.0))", "math.trunc(a / -3)", "int(float(a))"]
    a, b = edge_pairs("int32", "int16")
    assert_same_integers(quotients, (a, b | 1))


@pytest.mark.parametrize(
    "expression", ["int(a * 0.5)", "int((a + 0.5) % 10)", "a + 1 > float(a)", "a % 2.0 == 0", "(a * 2**30 + 1) / 1"]
)
def test_what_needs_the_digits_of_a_float64_is_refused(device, expression):
    large = np.full(64, 2**30 + 3, np.int32)
    with pytest.raises(Unsupported, match=r"line 5 of kernel .* more digits"):
        results(f"out[i] = {expression}", (large, large), np.zeros(64, np.int64))


def test_a_float32_is_compared_with_a_constant_exactly(device):
    a = np.resize(np.float32([0.1, 0.3, 0.7, 0.5, 2**24, np.inf]), 64)
    tests = [f"a {symbol} {bound}" for symbol in ("<", "<=", ">", ">=", "==") for bound in (0.1, 0.7, 2**24 + 1, 1e60)]
    assert_same_integers([*tests, "0.1 < a", "0.7 <= a", "0.3 != a"], (a, a))
    assert not device.remarks


def test_the_root_of_a_square_is_whole(device):
    squares = np.arange(1024, dtype=np.int32) ** 2
    assert_same_integers(["int(a ** 0.5)", "int(math.sqrt(a))", "int(math.sqrt(abs(a - 1)))"], (squares, squares))
