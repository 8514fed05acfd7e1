"""A request is the lanes of a warp at one instruction, on one path of calls, in the same pass of each loop."""

from textwrap import indent

import numpy as np
import pytest
from support import defined_by

from scanedu import trace

HELPERS = """
@cuda.jit(device=True)
def load(x, i):
    return x[i]
@cuda.jit(device=True)
def either(x, i):
    return load(x, i) if i % 2 else load(x, i)
@cuda.jit(device=True)
def deeper(x, i):
    return either(x, i)
@cuda.jit(device=True)
def leaving(x, i):
    for k in range(4):
        if k == i % 4:
            return x[i]
"""
CASES = {  # requests, sectors and words, for one warp and int32
    "s = 0\nfor k in range(32):\n    if k >= t:\n        s += x[k]\nout[t] = s": (33, 36, 64),
    "for k in range(32):\n    if k == t:\n        out[t] = x[t]": (64, 64, 64),
    "if t % 2:\n    s = load(x, t)\nelse:\n    s = load(x, t)\nout[t] = s": (3, 12, 64),
    "out[t] = deeper(x, t)": (3, 12, 64),
    "out[t] = leaving(x, t)": (5, 20, 64),
    "s = 0\nfor j in range(2):\n    for k in range(t % 2 + j):\n        s += x[32 * j + t]\nout[t] = s": (4, 16, 96),
    "k = 0\nwhile x[k] < t:\n    k += 1\nout[t] = k": (33, 36, 64),
    "for k in range(t % 4):\n    pass\nout[t] = x[t]": (2, 8, 64),
    "out[t] = x[t : t + 2].sum()": (3, 13, 96),
}


def kernel_with(body):
    return defined_by(f"{HELPERS}@cuda.jit\ndef kernel(x, out):\n    t = cuda.threadIdx.x\n{indent(body, '    ')}")[
        "kernel"
    ]


@pytest.mark.parametrize("body", CASES)
def test_global_memory(body):
    run = trace(kernel_with(body), 1, 32, np.arange(64, dtype=np.int32), np.zeros(32, np.int32))
    assert (run.cost.requests, run.cost.sectors, run.cost.words) == CASES[body]
    for name in ("requests", "sectors"):
        assert sum(getattr(line, name) for line in run.profile.lines) == getattr(run.cost, name)


def test_lanes_in_different_passes_do_not_conflict():
    body = (
        "tile = cuda.shared.array(1024, int32)\nfor k in range(32):\n    if k == t or k == 0:\n        tile[32 * t] = 1"
    )
    assert trace(kernel_with(body), 1, 32, np.zeros(1), np.zeros(1)).cost.bank_conflicts == 31


@pytest.mark.parametrize(("dtype", "fewest"), [(np.int32, 4), (np.int64, 8), (np.complex128, 16)])
def test_the_fewest_sectors_are_nsights(dtype, fewest):
    run = trace(kernel_with("out[32 * t] = 1"), 1, 32, np.zeros(1), np.zeros(1024, dtype))
    assert [(line.sectors, line.fewest_sectors) for line in run.profile.lines if line.requests] == [(32, fewest)]


@pytest.mark.parametrize(("width", "wavefronts"), [(32, 32), (33, 1)])
def test_so_are_the_wavefronts_of_a_column(width, wavefronts):
    run = trace(kernel_with(f"cuda.shared.array((32, {width}), int32)[t, 0] = 1"), 1, 32, np.zeros(1), np.zeros(1))
    assert sum(line.wavefronts for line in run.profile.lines) == wavefronts
