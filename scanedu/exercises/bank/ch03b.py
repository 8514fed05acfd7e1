"""The exercises of chapter 3b."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.exercises.definition import exercise
from scanedu.exercises.samples import ANY


@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    threads=16,
    lengths=range(1, 17),
    budget={"accesses": 24, "operations": 32, "span": 4},
    hints=[
        "The left half's total is in its last cell, just before the right half begins.",
        "`t // half * half` is the first cell of the half that `t` lies in.",
    ],
)
def make_halves(op: Any, identity: Any) -> Kernel:
    """Sklansky, with a thread for each cell.

    Here every cell has a thread, and only those in a right half work. Which cell holds the left half's total?
    """

    @cuda.jit
    def halves(x: Array, out: Array) -> None:
        tile = cuda.shared.array(16, np.int64)
        t = cuda.threadIdx.x
        tile[t] = x[t] if t < x.size else identity
        for half in (1, 2, 4, 8):
            cuda.syncthreads()
            if t // half % 2 == 1:
                source = t // half * half - 1  # gap
                tile[t] = op(tile[source], tile[t])
        if t < out.size:
            out[t] = tile[t]

    return halves


@exercise(
    lambda c: (c.x, c.totals(c.x, 2)),
    threads=4,
    tile=8,
    hints=["Thread `j` takes `x[2 * j]` and `x[2 * j + 1]`.", "If the length is odd, the last element has no partner."],
)
def make_pair_totals(op: Any, identity: Any) -> Kernel:
    """A level in global memory.

    Write one level of an up-sweep for any length, with only the threads that work. It stores its nodes side by side in
    a new array, so that no sector is half used: `out` gets the totals of neighbouring pairs. An odd element at the end
    is a pair by itself.
    """

    @cuda.jit
    def pair_totals(x: Array, out: Array) -> None:
        j = cuda.grid(1)
        # Your code: write out[j], if there is such an element.
        if j < out.size:
            partner = x[2 * j + 1] if 2 * j + 1 < x.size else identity
            out[j] = op(x[2 * j], partner)

    return pair_totals


@exercise(
    lambda c: (c.x, c.prefixes(c.totals(c.x, 2))[1:], c.inclusive(c.x)),
    budget={"operations": 13},
    hints=[
        "`pairs[j]` covers `x[0]` to `x[2 * j + 1]`. So the results at odd indices are ready.",
        "A result at an even index is the one before it, and then one more element. Mind index 0.",
    ],
)
def make_fill_in(op: Any, identity: Any) -> Kernel:
    """And the level back down.

    Suppose that we have scanned the last exercise's totals, inclusively, into `pairs`. Write the kernel that gives the
    inclusive scan of `x`, with a thread for each element. Called recursively, the two kernels are Brent-Kung's network.
    """

    @cuda.jit
    def fill_in(x: Array, pairs: Array, out: Array) -> None:
        i = cuda.grid(1)
        if i >= x.size:
            return
        if i % 2 == 1:
            out[i] = pairs[i // 2]
        else:
            out[i] = op(pairs[i // 2 - 1], x[i]) if i > 0 else x[0]

    return fill_in


@exercise(
    lambda c: (c.x, c.totals(c.x)),
    threads=128,
    lengths=[1, 65, 128],
    budget={"accesses": 32, "requests": 5, "shared_requests": 40, "atomics": 0},
    values=ANY,
    hints=[
        "Check it as it is, open its profile, and click the line that adds. Which lanes are at work?",
        "Let thread `t` take the level's `t`-th node, as the better tree in global memory does.",
    ],
)
@cuda.jit
def busy_warps(x: Array, out: Array) -> None:
    """Right, but slow: idle lanes.

    This up-sweep totals up to 128 elements. It is right, but most of each warp has nothing to do. Cure that.
    """
    tree, t = cuda.shared.array(128, np.int64), cuda.threadIdx.x
    tree[t] = x[t] if t < x.size else 0
    for interval in (2, 4, 8, 16, 32, 64, 128):
        cuda.syncthreads()
        right = interval * t + interval - 1  # slow: right = t if (t + 1) % interval == 0 else 128
        if right < 128:
            tree[right] += tree[right - interval // 2]
    cuda.syncthreads()
    if t == 0:
        out[0] = tree[127]
