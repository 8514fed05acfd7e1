"""The exercises of chapter 6."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY, Sample


def _square(c: Sample) -> tuple:
    square = c.integers(-(2**31), 2**31, (c.n, c.n))
    return square, square.T


@exercise(
    _square,
    threads=32,
    lengths=[1, 2, 5, 32],
    budget={"accesses": 160, "sectors": 512, "bank_conflicts": 0},
    rule=methods.through_shared_memory,
    hints=[
        "Try `(32, 32)` first, and count the conflicts.",
        "The cells of a column are a row apart. What length of row puts them in 32 different banks?",
    ],
)
@cuda.jit
def padded_transpose(x: Array, out: Array) -> None:
    """Pad a transpose.

    One warp transposes a square of up to 32 × 32. It reads and writes global memory by rows, and turns the square in
    shared memory. Declare its tile, a 2-D shared array of `np.int32`.
    """
    tile = cuda.shared.array((32, 33), np.int32)  # gap
    t, n = cuda.threadIdx.x, x.shape[0]
    for row in range(n if t < n else 0):
        tile[row, t] = x[row, t]
    cuda.syncthreads()
    for row in range(n if t < n else 0):
        out[row, t] = tile[t, row]


@exercise(
    lambda c: (c.x, c.exclusive(c.x)),
    threads=32,
    lengths=range(1, 33),
    budget={"accesses": 4, "span": 6},
    rule=methods.all_of(methods.no_shared_memory, methods.no_scratch),
    hints=[
        "Every lane must call `cuda.shfl_up_sync(0xFFFFFFFF, value, distance)`, but only some use what they get.",
        "After five steps the scan is inclusive. One more shuffle moves it one lane up, and lane 0 takes the identity.",
    ],
)
def make_warp_prefixes(op: Any, identity: Any) -> Kernel:
    """An exclusive scan in registers.

    Scan up to 32 elements, exclusively, with shuffles alone. The mask of all 32 lanes is `0xFFFFFFFF`.
    """

    @cuda.jit
    def warp_prefixes(x: Array, out: Array) -> None:
        lane = cuda.laneid
        value = x[lane] if lane < x.size else identity
        # Your code: leave each lane's prefix in `value`.
        for distance in (1, 2, 4, 8, 16):
            earlier = cuda.shfl_up_sync(0xFFFFFFFF, value, distance)
            if lane >= distance:
                value = op(earlier, value)
        earlier = cuda.shfl_up_sync(0xFFFFFFFF, value, 1)
        value = earlier if lane > 0 else identity
        # Store.
        if lane < out.size:
            out[lane] = value

    return warp_prefixes


def _large_ones(c: Sample) -> tuple:
    x = c.x.copy()
    x[c.random.integers(c.n)] = 9
    return x, x[x > 5]


@exercise(
    _large_ones,
    threads=32,
    lengths=range(1, 33),
    budget={"accesses": 4},
    values=ANY,
    rule=methods.all_of(
        methods.no_shared_memory, methods.without("shfl", "shuffle"), methods.using("ballot", "ballot")
    ),
    hints=[
        "Every lane votes, even one with no element: `cuda.ballot_sync(0xFFFFFFFF, keep)`.",
        "`(1 << lane) - 1` has a bit for each lane to the left. Cast both it and the votes with `np.uint32`.",
    ],
)
@cuda.jit
def pack_by_ballot(x: Array, out: Array) -> None:
    """Pack with a ballot.

    Pack the values above 5, from up to 32 elements, with no shared memory and no shuffle. `out` is just long enough.
    Don't call `count_before`, but do as it does. Its `ALL_LANES` is `0xFFFFFFFF`, and for `uint32` write `np.uint32`.
    """
    lane = cuda.laneid
    value = x[lane] if lane < x.size else 0
    votes = np.uint32(cuda.ballot_sync(0xFFFFFFFF, value > 5))
    if value > 5:
        out[cuda.popc(votes & np.uint32((1 << lane) - 1))] = value


@exercise(
    lambda c: (c.x, c.totals(c.x)),
    threads=64,
    tile=128,
    lengths=[1, 65, 128],
    budget={"accesses": 32, "requests": 5, "shared_requests": 36, "bank_conflicts": 0, "atomics": 0},
    values=range(-(2**23), 2**23),
    hints=[
        "Check it as it is, and open its profile. How far apart are the cells of neighbouring lanes?",
        "A sum may pair its elements in any way. Let thread `t` add the upper half's `t`-th cell to the lower half's.",
    ],
)
@cuda.jit
def spread_the_tree(x: Array, out: Array) -> None:
    """Right, but slow: banks.

    This tree totals up to 128 elements, and its busy threads lie side by side. But their cells share banks. Cure that.
    """
    cells, t = cuda.shared.array(128, np.int32), cuda.threadIdx.x
    for j in range(t, 128, 64):
        cells[j] = x[j] if j < x.size else 0
    for pairs in (64, 32, 16, 8, 4, 2, 1):
        cuda.syncthreads()
        if t < pairs:
            left = t  # slow: left = 128 // pairs * t
            right = t + pairs  # slow: right = left + 64 // pairs
            cells[left] += cells[right]
    if t == 0:
        out[0] = cells[0]
