"""The exercises of chapter 13a."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.emulator.events import accesses_in
from scanedu.emulator.traces import Trace
from scanedu.exercises.definition import exercise, refined
from scanedu.exercises.samples import ANY, Sample


@exercise(
    lambda c: (c.x, c.x),
    threads=32,
    tile=128,
    budget={"sectors": 194},
    values=ANY,
    hints=[
        "Try `start + 4 * t + k` first, and see what it costs.",
        "In each pass of the loop, the warp should take 32 neighbouring elements.",
    ],
)
@cuda.jit
def the_limit(x: Array, out: Array) -> None:
    """Write the limit.

    A copy is the mark to beat, so it had better be a good one. Each thread copies four elements of its block's 128.
    Which four?
    """
    t, start = cuda.threadIdx.x, 128 * cuda.blockIdx.x
    for k in range(4):
        i = start + 32 * k + t  # gap
        if i < x.size:
            out[i] = x[i]


def _one_block(run: Trace) -> str:
    for access in accesses_in(run.events, "global"):
        if access.block:
            return f"Only block 0 should work, but block {access.block} uses `{access.array}` at {access.site}."
    return ""


@refined(any_length=True)
@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    lengths=range(1, 41),
    budget={"accesses": 90, "words": 88, "span": 24},
    rule=_one_block,
    hints=[
        "Scan the tile as in chapter 2, and store `op(carry, tile[t])`.",
        "Then every thread takes `tile[7]` into its own `carry`. Mind the barriers on both sides of that read.",
    ],
)
def make_one_launch(op: Any, identity: Any) -> Kernel:
    """One launch for a small array.

    On a small array, launches are the whole cost. So let a single block of 8 threads walk along it, a tile at a time,
    carrying the total, for an inclusive scan. Only block 0 should work.
    """

    @cuda.jit
    def one_launch(x: Array, out: Array) -> None:
        tile = cuda.shared.array(8, np.int64)
        t, carry = cuda.threadIdx.x, identity
        for start in range(0, x.size if cuda.blockIdx.x == 0 else 0, 8):
            # Your code: scan one tile, store it, and update `carry`.
            tile[t] = x[start + t] if start + t < x.size else identity
            for distance in (1, 2, 4):
                cuda.syncthreads()
                earlier = tile[t - distance] if t >= distance else identity
                cuda.syncthreads()
                tile[t] = op(earlier, tile[t])
            cuda.syncthreads()
            if start + t < out.size:
                out[start + t] = op(carry, tile[t])
            carry = op(carry, tile[7])
            cuda.syncthreads()

    return one_launch


def _spoilt(c: Sample) -> tuple:
    errors = c.pick([-1, 1, 2], [-1, 1, 2], [-1, 1, 2, 2**32])  # a narrow type would miss the last
    sums, wrong = c.inclusive(c.x), c.flags(0.4) * c.random.choice(np.array(errors, np.int64), c.n)
    return c.x, sums + wrong, np.sum(np.diff(sums + wrong, prepend=0) != c.x, keepdims=True)


@exercise(
    _spoilt,
    threads=32,
    zeroed=True,
    budget={"accesses": 28, "atomic_queue": 4},
    values=ANY,
    hints=[
        "A scan is right if every difference gives back its element. That is a stencil.",
        "`cuda.syncthreads_count(np.int32(bad))` is a barrier that also counts the threads for which `bad` holds.",
    ],
)
@cuda.jit
def verify(x: Array, sums: Array, out: Array) -> None:
    """Check it where it lies.

    Fetching a large result to check it takes far longer than the scan. Count, in `out[0]`, the places where `sums[i]`
    is not `x[i]` more than the sum before it (or than 0). `out` starts at 0. Each block may update it only once.
    """
    i, bad = cuda.grid(1), False
    if i < x.size:
        bad = sums[i] != x[i] + (sums[i - 1] if i > 0 else 0)
    count = cuda.syncthreads_count(np.int32(bad))
    if cuda.threadIdx.x == 0:
        cuda.atomic.add(out, 0, count)
