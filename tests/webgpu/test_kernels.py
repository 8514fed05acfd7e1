"""Memory, barriers, atomics and warps on WebGPU, against the emulator. What can't be kept is refused with its line."""

from collections import namedtuple
from dataclasses import replace
from textwrap import dedent, indent

import numpy as np
import pytest
from numba import cuda
from support import defined_by, sampled

from scanedu import trace
from scanedu.webgpu.probe import has_warps
from scanedu.webgpu.target import Unsupported, Warps

OUTSIDE = """
from collections import namedtuple
TABLE, BYTES = np.array([[3, 1, 4], [1, 5, 9]]), np.uint8([200, 1, 2, 3, 4])
PAIR = namedtuple("Pair", "left right")(2, 7)
ALL = 0xFFFFFFFF
@cuda.jit(device=True)
def find(array, value, missing=-1):
    for k, each in enumerate(array):
        for j in range(2):
            if each + j == value:
                return k, j
    return missing, 0
@cuda.jit("int8(int16)", device=True)
def narrow(a):
    return a // 3
@cuda.jit(device=True)
def from_the_other_end(value):
    cells = cuda.shared.array(64, int32)
    cuda.syncthreads()
    cells[cuda.threadIdx.x] = value
    cuda.syncthreads()
    return cells[63 - cuda.threadIdx.x]
@cuda.jit(device=True)
def first_above(array, value):
    for k in range(array.size):
        if array[k] > value:
            return k
def wrapping(inner):
    @cuda.jit(device=True)
    def wrapped(value):
        own = cuda.local.array(1, int64)
        own[0] = value
        return inner(value + 1) + 10 * own[0]
    return wrapped
twice_wrapped = wrapping(wrapping(narrow))
LONG = np.arange(5000, dtype=np.int16) ** 2
@cuda.jit(device=True)
def down(n):
    return 0 if n <= 0 else down(n - 1)
"""
X = np.random.default_rng(0).integers(-99, 100, 128).astype(np.int32)


def kernel_with(body, parameters="x, out"):
    first = "i, t = cuda.grid(1), cuda.threadIdx.x\n"
    return defined_by(f"{OUTSIDE}@cuda.jit\ndef kernel({parameters}):\n{indent(first + dedent(body).strip(), '    ')}")[
        "kernel"
    ]


def assert_as_on_the_emulator(body, x=X, out=None, blocks=2, threads=64, shared_bytes=0):
    kernel, out = kernel_with(body), np.zeros(128, np.int32) if out is None else out
    found, expected = out.copy(), out.copy()
    kernel[blocks, threads, 0, shared_bytes](x, found)
    run = trace(kernel, blocks, threads, x, expected, shared_bytes=shared_bytes)
    assert {hazard.kind for hazard in run.hazards} <= {"bounds"}  # which a computed negative index is
    assert found.tolist() == expected.tolist() != out.tolist()


LANGUAGE = [
    "out[i] = x[i - 1] + x[-2] + len(x)",
    "out[i] = x[i // 2 : -3 : 2][-1] + x[::-1][i] + x[5 : i : -2].size",
    "out[i] = x[i - 200 : i + 3].sum() + max(x[i:]) + sum(x[:3])",
    "out[i] = TABLE[i % 2, i % 3] + TABLE.T[2][i % 2] + cuda.const.array_like(BYTES)[i % 5] + PAIR.right + PAIR[i % 2]",
    "k, j = find(x, x[i] + 1)\nout[i] = 2 * k + j + find(value=500, array=x[:4], missing=i)[0] + narrow(x[i] * 999)",
    "for k, (a, b) in enumerate(zip(x[i:], range(9, 0, -4)), 1):\n    out[i] += k * a * b + (a in (1, 2, 3))",
    "own = cuda.local.array((2, 3), int8)\nown[:] = 200\nown[i % 2] = (1, 2, x[i])\nout[i] = own[1, 2] + own.sum()",
    "out[i] = x.view(np.uint8)[i] + x.view(np.int16)[i] + (x.view(np.int64)[t] >> 36) + (x.view(np.uint32)[i] >> 31)",
    "out.view(np.uint8)[i] = x[i]\nout.view(np.int16)[128 + i] = x[i]",
    "if x.dtype == np.int32 and x.ndim == 1:\n    out[i] = x.dtype.type(2**31 + i) + np.iinfo(x.dtype).max",
    "out[i] = twice_wrapped(x[i]) + LONG[39 * i] + BYTES[t % 5] + first_above(x, -100) + x.view(np.bool_)[:0].sum()",
    "own = cuda.local.array(4, int32)\nown[:] = t\nif t == 3 and x[i] > 999:\n    own[t + 1] = own[7]\nout[i] = own[3]",
    "if x[0] > -999:\n    cuda.shared.array(1, int64)[0] = 2**40\nb = cuda.shared.array(1, int8)\nout[i] = t",
    "if x[i] < 0:\n    return\nassert x[i] < 100\nout[i] = 1",
    """
    a, b = cuda.shared.array(64, int64), cuda.shared.array(shape=64, dtype=int64)
    a[t], d = x[i] << 30, 1
    while d < 64:
        cuda.syncthreads()
        b[t] = a[t] + (a[t - d] if t >= d else 0)
        a, b = b, a
        d *= 2
    out[i] = a[t] >> 30
    """,
    """
    whole = cuda.shared.array(0, float32)
    floats, small = whole[:64], whole[64:].view(np.int8)
    floats[t], small[t] = x[i] / 4, x[i]
    cuda.syncthreads()
    out[i] = floats[63 - t] * 4 + small[t // 2] + whole.size
    """,
    "out[i] = x[i]\ncuda.syncthreads()\nother = out[i ^ 63]\ncuda.syncthreads()\nout[i] = other",
    "v = int32(x[i] > 90)\nout[i] = cuda.syncthreads_count(v) + 9 * cuda.syncthreads_or(v)",
    "out[i] = cuda.syncthreads_and(i - 70) + 2",
]
BARRIERS_THAT_WGSL_DOUBTS = [
    "if i >= x.size:\n    return\nout[i] = from_the_other_end(x[i])",
    "if i >= 64:\n    return\nout[i] = from_the_other_end(x[i])",
    "v = x[i]\nfor k in range(i // 64 + 2):\n    v = from_the_other_end(v) + k\nout[i] = v",
    "if i < 64:\n    out[i] = from_the_other_end(x[i])\nelse:\n    out[i] = -from_the_other_end(from_the_other_end(t))",
    "v = x[i]\nwhile cuda.syncthreads_or(int32(v < 0)):\n    v += 20\nout[i] = v",
    """
    again = cuda.shared.array(1, int32)
    v = x[i]
    while True:
        if t == 0:
            again[0] = v < 300
        cuda.syncthreads()
        if not again[0]:
            break
        v = from_the_other_end(v) + 50
        if v % 2:
            continue
        v += 1
    out[i] = v
    """,
]
WARPS = [
    "out[i] = cuda.shfl_up_sync(ALL, x[i], 3) + cuda.shfl_down_sync(ALL, x[i], t % 5) + cuda.laneid",
    "out[i] = (cuda.shfl_xor_sync(ALL, x[i] << 40, 5) >> 40) + cuda.shfl_sync(ALL, x[i] / 4, 7) * 4",
    "out[i] = cuda.ballot_sync(ALL, x[i] > 0) & cuda.lanemask_lt()",
    "out[i] = cuda.any_sync(ALL, x[i] > 95) + 2 * cuda.all_sync(ALL, x[i] < 95) + 4 * cuda.eq_sync(ALL, i > 40)",
    "v = x[i]\nif t >= 32:\n    for d in (1, 2, 4):\n        v += cuda.shfl_up_sync(ALL, v, d)\nout[i] = v",
    "if t % 32 < 16:\n    out[i] = cuda.shfl_xor_sync(0xFFFF, x[i], 1) + cuda.ballot_sync(0xFFFF, x[i] > 0)",
    "v = x[i]\nwhile cuda.any_sync(ALL, v < 0):\n    v += 7\nout[i] = v",
    "s = cuda.shared.array(64, int32)\nif t < 32:\n    s[t] = x[i]\n    cuda.syncwarp()\n    out[i] = s[31 - t]",
]


@pytest.mark.parametrize("body", LANGUAGE + BARRIERS_THAT_WGSL_DOUBTS + WARPS, ids=lambda body: body.strip()[:40])
def test_it_does_what_it_does_on_the_emulator(device, body):
    assert_as_on_the_emulator(body, shared_bytes=512)


def test_warps_in_shared_memory_are_labelled(device):
    device.target = replace(device.target, warps=Warps.SHARED_MEMORY)
    assert_as_on_the_emulator(WARPS[0])
    assert any("says nothing about real ones" in remark for remark in device.remarks)


def test_real_subgroups_at_the_adapters_own_width(device):
    lanes = next((lanes for lanes in (4, 8, 16, 32) if has_warps(device.adapter, lanes)), None)
    if lanes is None:
        pytest.skip("needs an adapter with subgroups")
    assert not has_warps(device.adapter, 2 * lanes)
    device.target = replace(device.target, warps=Warps.SUBGROUPS, lanes=lanes, directive=device.adapter.facts.subgroups)
    body = """
    v, d = x[i] << 33, 1
    while d < cuda.warpsize:
        earlier = cuda.shfl_up_sync(ALL, v, d)
        if cuda.laneid >= d:
            v += earlier
        d *= 2
    out[0, i], out[1, i] = v >> 33, cuda.ballot_sync(ALL, x[i] > 0)
    if i // cuda.warpsize % 2:
        out[2, i] = cuda.shfl_xor_sync(ALL, x[i] / 2, 1) * 2 + 1000 * cuda.all_sync(ALL, x[i] > -90)
    """
    out, rows = np.zeros((3, 128), np.int32), X.reshape(-1, lanes)
    kernel_with(body)[2, 64](X, out)
    votes = ((rows > 0) << np.arange(lanes)).sum(axis=1).astype(np.int32)
    swapped = rows[:, np.arange(lanes) ^ 1] + 1000 * (rows > -90).all(axis=1, keepdims=True)
    swapped[::2] = 0
    assert out.tolist() == [
        rows.cumsum(axis=1).ravel().tolist(),
        votes.repeat(lanes).tolist(),
        swapped.ravel().tolist(),
    ]
    assert not any("shared memory" in remark for remark in device.remarks)
    with pytest.raises(Unsupported, match="did not come to this line"):
        kernel_with("if t % 2:\n    out[i] = cuda.shfl_sync(ALL, x[i], 1)")[2, 64](X, out[0])


ATOMICS = [(name, dtype) for name in ("add", "sub", "max", "min") for dtype in ("int32", "uint32", "float32")]
ATOMICS += [(name, "int32") for name in ("and_", "or_", "xor")]


@pytest.mark.parametrize(("name", "dtype"), sampled(ATOMICS, every=2))
def test_crowded_atomics_on_shared_and_global_memory(device, name, dtype):
    body = f"""
    cells = cuda.shared.array((2, 2), out.dtype)
    if t < 4:
        cells[t // 2, t % 2] = 50
    cuda.syncthreads()
    cuda.atomic.{name}(cells, (t % 2, t // 32), x[i])
    cuda.syncthreads()
    if t < 12:
        cuda.atomic.{name}(out, t % 4, cells[t // 2 % 2, t % 2])
    """
    assert_as_on_the_emulator(body, X.astype(dtype), np.array([1, 77, -3, 55]).astype(dtype))


@pytest.mark.parametrize("call", ["inc(out, i, 40)", "dec(out, i, 40)", "exch(out, i, 9)", "cas(out, i, x[i] | 1, 5)"])
def test_an_atomic_gives_what_was_there(device, call):
    assert_as_on_the_emulator(
        f"old = cuda.atomic.{call}\nout[i] += 1000 * old", X.astype(np.uint32), X.astype(np.uint32)
    )


def test_tickets_leave_their_counter_at_zero(device):
    kernel = kernel_with("out[cuda.atomic.inc(x, 0, cuda.gridDim.x - 1)] += 1")
    counter, out = np.zeros(1, np.uint32), np.zeros(300, np.int32)
    kernel[300, 1](counter, out)
    assert counter[0] == 0 and (out == 1).all()
    with pytest.raises(Unsupported, match="Start it at 0"):
        kernel[300, 1](counter + 500, np.zeros(900, np.int32))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "uint64"])
def test_neighbours_write_elements_of_any_width(device, dtype):
    assert_as_on_the_emulator("if i < 125 and i % 7:\n    out[i] = x[i] % 3 * x[i]", X, np.ones(125, dtype))


def test_three_dimensions(device):
    body = """
    a, b, c = cuda.grid(3)
    out[a, b, c] = x[c, b][a] + cuda.blockIdx.z + 10 * cuda.threadIdx.y + cuda.gridsize(2)[1] + x.shape[2]
    """
    x = np.arange(360, dtype=np.int16).reshape(10, 6, 6)
    assert_as_on_the_emulator(body, x, np.zeros((6, 6, 10), np.int32, order="F"), blocks=(2, 3, 2), threads=(3, 2, 5))


def test_records(device):
    x = np.zeros(128, np.dtype([("size", "u1"), ("wide", "i8"), ("half", "f4")], align=True))
    x["size"], x["wide"], x["half"] = X, X.astype(np.int64) << 33, X / 2
    assert_as_on_the_emulator("out[i].wide = x[i]['wide'] + x[i].size\nout[i].half += x[i].half", x, np.zeros_like(x))


def test_a_grid_too_long_for_one_dimension(device):
    out = np.zeros(70_001, np.int32)
    kernel_with("out[i] += cuda.blockIdx.x + cuda.gridDim.x")[out.size, 1](X, out)
    assert out.tolist() == list(range(out.size, 2 * out.size))


def test_a_block_as_large_as_the_adapter_allows_and_no_larger(device):
    most, out = device.target.most_threads, np.zeros(1, np.int32)
    kernel = kernel_with("out[0] = cuda.syncthreads_count(1)")
    kernel[1, most](X, out)
    assert out[0] == most == cuda.get_current_device().MAX_THREADS_PER_BLOCK
    device.target = replace(device.target, most_threads=most // 2)
    with pytest.raises(Unsupported, match=f"{most:,} threads in a block.* smaller blocks"):
        kernel[1, most](X, out)


REFUSED = {
    "cuda.threadfence()": "Chapter 8c",
    "cuda.atomic.add(x.view(np.int64), 0, 1)": "Make the array int32",
    "a = cuda.shared.array(4, float64)": "np.float32",
    "out[i] = first_above(x, t) is None": "-1 for none",
    "cuda.local.array(70_000, int32)[t] = 1": "a device array",
    "cuda.syncwarp() if t < 16 else cuda.syncwarp()": "did not come to this line",
    "out[i] = cuda.shfl_sync(3, t, 0) if t == 0 else cuda.shfl_sync(3, t, 1) if t == 1 else 0": "did not come",
    "for k in range(2**63 - 4, 2**63 - 1, 5): out[i] += 1": "Count from 0",
    "for k in range(abs(x[i]) << 50): out[i] += 1": "far too long",
    "print(i)": "on the emulator",
    "out[i] = down(x[i])": "calls itself",
    "out[i] = math.gamma(x[i])": "on the host",
    "out[i] = cuda.match_any_sync(ALL, t)": "`cuda.match_any_sync` is not translated",
    "out[i] = (x[i] * 1j).real": "complex128",
    "assert x[i] < 90": "raised an exception",
    "if t < 9: cuda.syncthreads()": "not every thread",
    "for k in range(t % 2 + 1): cuda.syncthreads()": "not every thread",
    "for k in range(2): k == t % 2 and cuda.syncthreads_or(1)": "not every thread",
    "if t < 9: out[i] = cuda.shfl_sync(ALL, t, 0)": "did not come to this line",
    "while x[i] != 1000: pass": "never ends",
    "while i >= 0: i //= 2": "never ends",
    "while cuda.atomic.add(out, 0, 0) == 0: pass": "never ends",
    "for k in range(10**15): out[i] += 1": "never ends",
}


@pytest.mark.parametrize("line", REFUSED)
def test_it_is_refused_with_its_line_and_a_cure(device, line):
    with pytest.raises(Unsupported) as refusal:
        kernel_with(line)[2, 64](X, np.zeros(128, np.int32))
    assert REFUSED[line] in str(refusal.value)
    assert line in str(refusal.value) or "of down" in str(refusal.value)
    assert_as_on_the_emulator("out[i] = x[i] % 5")  # and the device goes on


def test_an_endless_loop_with_a_barrier_ends_on_a_large_grid(device):
    with pytest.raises(Unsupported, match=r"`while d >= 0:`.*never ends"):
        kernel_with("d = 64\nwhile d >= 0:\n    cuda.syncthreads()\n    d //= 2")[500, 4](X, X.copy())


def test_a_long_loop_is_right_or_refused(device):
    out = np.zeros(1, np.int32)
    try:
        kernel_with("for k in range(x[0]):\n    out[0] += 1")[1, 1](np.int32([100_000]), out)
    except Unsupported as refusal:
        assert device.target.cuts_loops and "65,535 passes" in str(refusal)
    else:
        assert out[0] == 100_000


def test_so_is_a_division_after_one(device):
    out = np.zeros(2, np.int64)
    kernel = kernel_with("for k in range(x[0]):\n    out[0] = 3 * out[0] + 1\nout[1] = x[1] // x[2]")
    try:
        kernel[1, 1](np.int64([65_530, 10**18 + 7, 1003]), out)
    except Unsupported:
        assert device.target.cuts_loops
    else:
        assert out[1] == (10**18 + 7) // 1003


def test_what_needs_more_than_the_adapter_has(device):
    with pytest.raises(Unsupported, match=r"bytes of shared memory.*smaller tile"):
        kernel_with("cuda.shared.array(2**16, int32)[t] = 1")[1, 1](X, X.copy())
    with pytest.raises(Unsupported, match=r"`x` holds float64.*astype\(np.float32\)"):
        kernel_with("pass")[1, 1](X / 2, X.copy())
    with pytest.raises(Unsupported, match="each of `x` and `out` holds float64"):
        kernel_with("pass")[1, 1](X / 2, X / 2)
    names = [f"a{k}" for k in range(device.target.most_buffers + 1)]
    with pytest.raises(Unsupported, match="buffers"):
        kernel_with("\n".join(f"{name}[0] = 1" for name in names), ", ".join(names))[1, 1](*(X.copy() for _ in names))


def test_what_numba_would_not_compile_is_refused_in_the_same_words(device):
    with pytest.raises(TypeError, match=r"Numba would not compile.*no lists"):
        kernel_with("if i < 0:\n    out[i] = [t][0]")[1, 1](X, X.copy())


def test_a_chain_of_tests_too_long_for_a_browser(device):
    with pytest.raises(Unsupported, match="levels of branches"):
        kernel_with("\n".join(f"if x[i] == {k}:\n    return" for k in range(70)) + "\nout[i] = 1")[1, 1](X, X.copy())


def test_named_tuples_that_differ_only_in_their_names(device):
    kernel, out = kernel_with("out[0] = x.high - x.low"), np.zeros(1, np.int32)
    for fields, expected in [("low high", 4), ("high low", -4)]:
        kernel[1, 1](namedtuple("Ends", fields)(1, 5), out)
        assert out[0] == expected
