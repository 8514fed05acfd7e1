"""Arithmetic gives what compiled code gives. The reference is Numba: compiled for the CPU, and for a GPU if any."""

import itertools
import random

import numba
import numpy as np
import pytest
from numba import cuda, njit
from support import DTYPES, GPU, kernel_of

from scanedu import trace
from scanedu.emulator.launching import launch
from scanedu.typed import numeric

pytestmark = pytest.mark.filterwarnings("ignore:.*(occupancy|Host array)")
WAYS = ["emulated", "traced", "without source"]


def run(way, body, x, out):
    kernel = kernel_of(body, kept=way != "without source")
    if way == "gpu":
        kernel[1, 1](x, out)
    else:
        (launch if way == "emulated" else trace)(kernel, 1, 1, x, out)
    return out


@pytest.mark.parametrize("way", [*WAYS, GPU])
@pytest.mark.parametrize(
    ("expression", "x", "expected"),
    [
        ("(x[0] + x[1] + x[2]) // 3", np.uint8([200, 180, 160]), 180),
        ("(x[0] > 0) + (x[1] > 0)", [5, 7], 2),
        ("(cuda.blockDim.x << 63) >> 63", [0], -1),
        ("math.sqrt(x[0])", [-1.0], np.nan),
        ("math.cosh(1000.0)", [0], np.inf),
        ("math.log(x[0])", [0.0], -np.inf),
        ("math.pow(x[0], 0.5)", [-1.0], np.nan),
        ("x[0] // x[1] + x[0] % x[1]", [10, 0], 0),
        ("1 / x[0]", [0], np.inf),
        ("x[0] == 0.1", np.float32([0.1]), 0),
        ("x[0] * 3", np.float32([0.1]), float(np.float32(0.1)) * 3),
        ("x[0] - 1", np.uint32([0]), -1),
        ("x[0] - x[1]", np.uint8([0, 1]), 2.0**64),
        ("x[0] & 0xFFFFFFFF", np.int32([-1]), 2**32 - 1),
        ("-x[0]", np.uint8([1]), 255),
        ("max(x[0], x[1])", [np.nan, 1], 1),
        ("cuda.clz(cuda.blockDim.x) + cuda.clz(x.size)", [0], 31 + 63),
        ("cuda.fma(x[0], x[0], -1.0)", [1 + 2**-30], 2**-29 + 2**-60),
        ("(x[0] * x[0]).view(np.float64)", [2**31], 2.0),
    ],
)
def test_known_values(way, expression, x, expected):
    np.testing.assert_equal(run(way, f"out[0] = {expression}", np.array(x), np.zeros(1))[0], expected)


@pytest.mark.parametrize("way", ["emulated", "traced", GPU])
def test_a_conditional_has_one_type_for_both_its_values(way):
    body = "out[0] = (x[0] if x.size else 0) - x[1]"
    assert run(way, body, np.uint8([1, 2]), np.zeros(1))[0] == -1
    assert run(way, body, np.uint64([2**60 + 1, 2**60]), np.ones(1))[0] == 0  # by way of float64


def test_conversions_are_rated_as_numba_rates_them():
    rules = numba.core.typeconv.rules.default_type_manager
    ratings = {"exact": numeric.EXACT, "promote": numeric.PROMOTION, "safe": numeric.SAFE, "unsafe": numeric.UNSAFE}
    for source, target in itertools.product(map(np.dtype, [*DTYPES, "complex64", "complex128"]), repeat=2):
        theirs = rules.check_compatible(numba.from_dtype(source), numba.from_dtype(target))
        assert numeric.conversion(source, target) == (theirs and ratings[theirs.name]), (source, target)


def expression(rng, leaves, depth):
    """Returns the text, and whether it may be a float. Nothing in it is undefined, or can be fused or reordered."""
    if not depth:
        return rng.choice(leaves)
    (a, a_float), (b, b_float) = (expression(rng, leaves, rng.randrange(depth)) for _ in range(2))
    floats = a_float or b_float
    (c, c_float), (d, d_float) = rng.choice(leaves), rng.choice(leaves)
    forms = [(f"{a} {op} {b}", floats) for op in "+-"]
    forms += [(f"{a} {op} {b}", False) for op in rng.sample(["<", "<=", "==", "!=", ">", ">="], 2)]
    forms += [(f"{c} * {d}", c_float or d_float), (f"({c} % 50) ** 3", c_float)]  # larger products could overflow
    forms += [(f"{a} / {b}", True), (f"-{a}", a_float), (f"abs({a} - {b})", floats), (f"float32({a})", True)]
    forms += [(f"{a} if {c} > 1 else {b}", True), (f"max({c} + 0, {d} * {d})", True)]
    if not floats:
        forms += [(f"({a} {op} {b})", False) for op in ("//", "%", "&", "|", "^")]
        forms += [(f"({a} {op} ({b} & 31))", False) for op in ("<<", ">>")]
        forms += [(f"(~{a})", False), (f"{rng.choice(DTYPES[1:9])}({a})", False)]
    text, is_float = rng.choice(forms)
    return f"({text})", is_float


def values(dtype, rng, count):
    """Signed 64-bit overflow is undefined in compiled code, so the values are mostly small. Floats are exact."""
    if dtype in ("float32", "float64"):
        return np.array([rng.randrange(-64, 64) / 4 for _ in range(count)], dtype)
    narrow = [127, 128, 200, 255, -128] + [2**31 - 1, -(2**15)] * (np.dtype(dtype).itemsize <= 2)
    return np.array([rng.choice([0, 1, -1, 2, 3, -7, 100, *narrow]) for _ in range(count)]).astype(dtype)


def compare_on(first, second, reference):
    rng = random.Random(f"{first} {second}")
    leaves = [("a[i]", first[0] == "f"), ("b[i]", second[0] == "f")] * 3 + [("3", False), ("0.5", True), ("i", False)]
    drawn = [expression(rng, leaves, 3) for _ in range(40)]
    texts = [(text, is_float) for text, is_float in drawn if "[i]" in text]
    lines = [f"    floats[i, {k}] = {text}" for k, (text, _) in enumerate(texts)]
    lines += [f"    whole[i, {k}] = {text}" for k, (text, is_float) in enumerate(texts) if not is_float]
    kernel = kernel_of("\n".join(["for i in range(a.size):", *lines]), "a, b, floats, whole")
    a, b = values(first, rng, 16), values(second, rng, 16)

    def results(call):
        outputs = np.zeros((a.size, len(texts))), np.zeros((a.size, len(texts)), np.int64)
        call(a, b, *outputs)
        return outputs

    expected = results(kernel[1, 1] if reference == "gpu" else njit(kernel.py_func, error_model="numpy"))
    for way in (launch, trace):
        floats, whole = results(lambda *args, way=way: way(kernel, 1, 1, *args))
        same = np.isclose(floats, expected[0], rtol=1e-6, atol=0, equal_nan=True) & (whole == expected[1])
        for i, k in np.argwhere(~same):
            found, wanted = (floats[i, k], whole[i, k]), (expected[0][i, k], expected[1][i, k])
            pytest.fail(f"{texts[k][0]} on {a[i]!r}, {b[i]!r} and i = {i} gives {found}, not {wanted}")


PAIRS = list(itertools.combinations_with_replacement(DTYPES, 2))  # the expressions take them in both orders


@pytest.mark.parametrize("reference", ["cpu", GPU])
@pytest.mark.parametrize(
    ("first", "second"),
    [pytest.param(*pair, marks=[pytest.mark.sweep] * bool(k % 13)) for k, pair in enumerate(PAIRS)],
)
def test_random_expressions_on_every_pair_of_types(first, second, reference):
    compare_on(first, second, reference)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_math_agrees_with_the_compiler_at_the_edges(dtype):
    unary = "acos acosh asin asinh atan atanh ceil cos cosh erf erfc exp expm1 fabs floor gamma lgamma log log10 log1p"
    calls = [f"math.{name}(x[i])" for name in f"{unary} log2 sin sinh sqrt tan tanh trunc isnan".split()]
    calls += [f"math.{name}(x[i], x[j])" for name in ("atan2", "copysign", "fmod", "hypot", "pow")]
    calls += ["round(x[i] / 2)", "float(x[i]) / 3", "min(x[i], x[j])", "x[i] ** x[j]", "x[i] // x[j]", "x[i] % x[j]"]
    lines = [f"        out[i, j, {k}] = {call}" for k, call in enumerate(calls)]
    kernel = kernel_of("\n".join(["for i in range(x.size):", "    for j in range(x.size):", *lines]))
    x = np.array([0, 1, -1, 0.5, -2.5, 3, 7]).astype(dtype)
    found, expected = np.zeros((2, x.size, x.size, len(calls)))
    kernel[1, 1](x, expected)
    launch(kernel, 1, 1, x, found)
    for k, call in enumerate(calls):
        np.testing.assert_allclose(found[..., k], expected[..., k], rtol=1e-5, err_msg=call)


REFUSED = {
    "n = x.size\ncuda.local.array(n, int64)[0] = 1": "must be a constant",
    "cuda.shared.array((2, cuda.blockDim.x), int64)[0, 0] = 1": "must be a constant",
    "out[0] = x[math.ceil(x.size / 2)]": "math.ceil and math.floor give floats",
    "out[0] = x[x[0] > 0]": "must be an integer",
    "out[0] = x[0, 0]": "too many indices",
    "out[0] = x[0] / 2 & 1": r"no and for \(float64, int64\)|need integers",
    "cuda.atomic.cas(out, 0, 0, 1)": "needs 32- or 64-bit integers",
    "cuda.atomic.inc(x, 0, 1)": "unsigned integers",
    "out[0] = x[0] * 1j": "complex number can't become",
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("body", REFUSED)
def test_what_the_compiler_refuses_is_refused(way, body):
    with pytest.raises(TypeError, match=REFUSED[body]):
        run(way, body, np.ones(4, np.int64), np.zeros(1))


def test_arithmetic_on_a_constant_is_no_constant():
    with pytest.raises(TypeError, match=r"even N \+ 1"):
        run("traced", "n = 4\ncuda.shared.array(n + 1, int64)[0] = 1", np.ones(1), np.ones(1))


@pytest.mark.gpu
@pytest.mark.parametrize("body", [*REFUSED, "n = 4\ncuda.shared.array(n + 1, int64)[0] = 1"])
def test_the_compiler_does_refuse_those(body):
    with pytest.raises(Exception, match="No implementation of function"):
        kernel_of(body)[1, 1](cuda.to_device(np.ones(4, np.int64)), cuda.device_array(1))


@pytest.mark.parametrize("way", [*WAYS, GPU])
def test_a_constant_may_pass_through_a_variable(way):
    body = "n = 2 * 2\nshape = (n, 2)\nmine = cuda.local.array(shape, int64)\nout[0] = mine.size"
    assert run(way, body, np.ones(1), np.zeros(1))[0] == 8
