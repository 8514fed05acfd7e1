"""What Numba refuses is refused, with its line and a cure, and what it compiles is not. Numba itself is asked."""

from textwrap import indent

import numba
import numpy as np
import pytest
from numba import cuda
from support import defined_by, pretend_a_card, sampled

from scanedu import record, trace

OUTSIDE = """
import random, time
from numba import njit
from numba.extending import register_jitable
LIST, DICT, SAME, MIXED, TABLE, OFF, N, NONE = [1, 2], {1: 2}, (1, 2), (1, 2.5), np.arange(4), False, 4, None
class Settings:
    size = 3
settings = Settings()
def plain(a):
    return a + 1
@register_jitable
def registered(a):
    return a + 1
@njit
def for_the_cpu(a):
    return a + 1
@cuda.jit(device=True)
def perhaps(a):
    if a >= 0:
        return a
@cuda.jit(device=True)
def one_or_two(a):
    if a > 0:
        return a
    return a, a
@cuda.jit(device=True)
def with_a_list(a):
    return [a, a][0]
@cuda.jit(device=True)
def first(array):
    if array.ndim == 1:
        return array[0]
    return array[0, 0]
@cuda.jit(device=True)
def scaled(a, by=None):
    return a if by is None else a * by
@cuda.jit(device=True)
def row(array, k):
    return array[k]
@cuda.jit(device=True, inline="always")
def inlined_row(array, k):
    return array[k]
@cuda.jit(device=True)
def same(array):
    return array
@cuda.jit(device=True)
def counting(n):
    yield n
"""
REFUSED = {
    "a = [1, t]": "no lists",
    "o[0] = LIST[0]": "`LIST` is a list",
    "o[0] = with_a_list(t)": "of with_a_list",
    "a = {1: 2}": "no dicts",
    "o[0] = DICT[1]": "no dicts",
    "a = list(range(3))": "no lists",
    "o[0] = sum(k for k in range(3))": "no generators",
    "o[0] = sum([k for k in range(3)])": "no generators",
    "for k in counting(1): o[0] = k": "no generators",
    "o[0] = plain(t)": "@cuda.jit(device=True)",
    "o[0] = settings.size": "your own objects",
    "f[0] = random.random()": "numba.cuda.random",
    "for k in reversed(range(3)): o[k] = 1": "range(n - 1, -1, -1)",
    "for k in range(3)[::-1]: o[k] = 1": "range(n - 1, -1, -1)",
    "for k in x.size: o[0] = k": "range(...)",
    "for k in (t, t + 8): o[0] = k": "int32 and int64",
    "o[0] = MIXED[t]": "int64 and float64",
    "f[0] = np.sqrt(f[0])": "math.sqrt",
    "f[0] = np.abs(f[0])": "abs(x)",
    "a = np.zeros(3)": "cuda.local.array",
    "o[0] = x.max()": "max(x)",
    "o[0] = np.max(x)": "max(x)",
    "o[0] = any(x)": "`for` loop",
    "o[0] = x.copy()[0]": "new array",
    "o[:] = x": "one element at a time",
    "m[0] = m[1]": "one element at a time",
    "m[0] += m[1]": "one at a time",
    "o[0] = (x + 1)[0]": "new array",
    "o[0] = m[0]": "holds one number",
    "if x: o[0] = 1": "Test one element",
    "d = 4\nwhile d > 1:\n    o[d] = 1\n    d /= 2": "Divide with //",
    "o[0] = x[t > 0]": "must be an integer",
    "o[0] = x[0, 0]": "too many indices",
    "o[0] = t << f[0]": "need integers",
    "o[0] = t[0]": "one number",
    "o[0] = x.size()": "round brackets",
    "o[0] = x.length": "no attribute",
    "a, b = cuda.grid(1)": "2 variables",
    "a = x\nif t: a = f\no[0] = a[0]": "two variables",
    "o[0] = one_or_two(t)": "of one type",
    "o[0] = cuda.threadIdx + 1": "cuda.threadIdx.x",
    "o[0] = cuda.syncthreads_or(t > 0)": "np.int32",
    "o[0] = cuda.shfl_sync(-1, uint32(t), 0)": "Cast it",
    "a = cuda.shared.array(N + 1, int32)": "must be a constant",
    'print(f"{t}")': "by itself",
    "o[0] = missing": "`missing`",
    "o[0] = threadIdx.x": "`cuda.threadIdx`",
    "return 0": "bare `return`",
    "cuda.syncthreads(8)": "cuda.syncthreads()",
    "cuda.synchronize()": "for the host",
    "o[0] = cuda.grid()": "cuda.grid(dimensions)",
    "o[0] = cuda.shfl_up_sync(t, 1)": "(mask, value, lanes)",
    "f[0] = math.log(f[0], 2)": "math.log(x)",
    **{f"o[0] = math.{name}(t)": "on the host" for name in ("factorial", "isqrt")},
    **{f"o[0] = math.{name}(t, 2)": "on the host" for name in ("gcd", "lcm", "isclose", "comb", "perm")},
    "o[0] = t.bit_length()": "one number",
    "o[0] = f[0].astype(np.int32)": "one number",
    "f[0] = time.time()": "cuda.event()",
    "f[0] = np.dot(f, f)": "`for` loop",
    "global N\nN = 5": "one element",
    'assert t < 9, f"{t}"': "by itself",
    "a, b = 0, uint64(4)\nwhile a < b:\n    k = (a + b) // 2\n    if x[k]: a = k + 1\n    else: b = k": "unsigned",
    "print(x)": "only numbers",
    "print(t, end='')": "no options",
    "a, *b = SAME": "unpack with *",
    "o[0] = row(m, 1)[0]": "row or a slice",
    "if t < o.shape: o[0] = 1": "shape[0]",
    "o[0] = x.shape[1]": "no item 1",
    "a = (1, 2)\na[0] = t": "can't be changed",
    "o[0] = x(t)": "square brackets",
    "o[0] = x[o][0]": "whole array",
    "total += t": "`total = 0`",
    "f[0] = f[1] ^ 2": "write **",
    "if f[0] > 0.0 & t < 4: o[0] = 1": "`and`",
    "d = 4\nfor k in range(2):\n    o[d] = 1\n    d /= 2": "`d` becomes one at line",
    "j = 0\nif x[0]: j = uint32(t) + uint32(t)\no[j] = 1": "unsigned on one path",
    "a = cuda.shared.array(t, int32)": "must be a constant",
    "a = cuda.local.array(len(x), int32)": "must be a constant",
    "a = cuda.shared.array(4)": "needs a type",
    "a = cuda.shared.array(4, float)": "np.float64",
    "cuda.atomic.add(o[0], 1)": "(array, index, value)",
    "cuda.atomic.add(o[0], 0, 1)": "apart",
    "cuda.atomic.add(m, 0, 1)": "tuple of 2",
    "cuda.atomic.add(cuda.shared.array(4, uint8), 0, 1)": "32- or 64-bit",
}
COMPILED = [
    "o[0] = x.sum() + np.sum(x) + sum(x) + max(x) + x.argmax()",
    "o[:] = 0\no[:2] = (1, 2)\nm[0] = 1",
    "for k in [1, 2]: o[0] += k in [1, 3]",
    "for k, v in enumerate(zip(x, f)): o[k] = v[0] + v[1]",
    "for k in range(x.size / 2): o[0] = k",
    "o[0] = SAME[t] + MIXED[1] + TABLE[t] + m[0][1]",
    "f[0] = np.sin(f[0]) + np.maximum(f[0], f[1]) + np.log(f[1]) + np.iinfo(np.int32).max",
    "o[0] = for_the_cpu(t) + registered(t) + perhaps(t) + first(x) + first(m) + scaled(t) + scaled(t, by=2)",
    "if OFF: a = [missing]",
    "if N > 5: o[0] = x[0, 0]",
    "if OFF and t: o[0] = x[0, 0]",
    "if not OFF: return\no[0] = x[0, 0]",
    "if NONE is None: return\no[0] = x[0, 0]",
    "while OFF: o[0] = x[0, 0]",
    "k = 0\nif k: o[0] = x[0, 0]",
    "o[0] = x[0, 0] if x.ndim == 2 else 1",
    "d = 4\nwhile d > 4:\n    o[d / 2] = 1\n    d -= 1",
    "a = x\nif t: a = 1",
    "a = None\nif t == 0: a = 1\no[0] = a",
    "d = 0.5\nd = 1\no[d] = 1",
    "d = False\nfor k in range(2):\n    if k: o[d + 0] = 1\n    d = k",
    "plus = lambda a: a + 1\no[0] = plus(1)",
    "k = 4\na = cuda.shared.array((k, 2 * 3), x.dtype)",
    "o[0] = cuda.syncthreads_count(t + 1) + x.dtype.type(1)",
    "a = [1, 2]\no[0] = 1",
    "if OFF: return 1",
    "k = N\nj = k\na = cuda.local.array(j, int32)",
    "o[0] = same(x)[0] + inlined_row(m, 1)[0]",
    "f[0] = cuda.fp16.hadd(np.float16(1), np.float16(2))",
    "cuda.atomic.add(m, (0, x.size / 4), 1)",
]
BEHIND_A_TEST = "if t > 99:\n{}"  # so that no thread runs it


def kernel_with(body):
    return defined_by(
        f"{OUTSIDE}\n@cuda.jit\ndef kernel(x, f, m, o):\n    t = cuda.threadIdx.x\n{indent(body, '    ')}"
    )["kernel"]


def arguments():
    return np.arange(4), np.ones(4, np.float32), np.ones((2, 2), np.int64), np.zeros(4, np.int64)


@pytest.mark.parametrize("body", REFUSED)
def test_it_is_refused_on_a_line_that_never_runs(body):
    with pytest.raises(TypeError, match=r"Numba would not compile line \d+ of") as refusal:
        trace(kernel_with(BEHIND_A_TEST.format(indent(body, "    "))), 1, 1, *arguments())
    assert REFUSED[body] in str(refusal.value)


@pytest.mark.parametrize("body", COMPILED)
def test_it_runs(body):
    assert not trace(kernel_with(body), 1, 1, *arguments()).hazards


@pytest.mark.parametrize("body", sampled([*REFUSED, *COMPILED], every=8))
def test_numba_agrees(body, monkeypatch):
    pretend_a_card(monkeypatch)
    try:
        cuda.compile_ptx(kernel_with(body).py_func, tuple(map(numba.typeof, arguments())), cc=(7, 5))
    except Exception as error:
        assert body in REFUSED, error
    else:
        assert body in COMPILED


LAUNCHES = {"Only a contiguous": np.arange(8)[::2], "can't take None": None}


@pytest.mark.parametrize("words", LAUNCHES)
def test_an_argument_that_a_launch_cannot_send_is_refused(words):
    with record(), pytest.raises((TypeError, ValueError), match=words):
        kernel_with("pass")[1, 1](LAUNCHES[words], *arguments()[1:])


@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("words", LAUNCHES)
def test_a_real_launch_refuses_it_too(words):
    with pytest.raises((NotImplementedError, ValueError)):
        kernel_with("pass")[1, 1](LAUNCHES[words], *arguments()[1:])
