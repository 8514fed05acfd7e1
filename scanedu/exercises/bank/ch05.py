"""The exercises of chapter 5."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY, Sample


def _flags(c: Sample) -> np.ndarray:
    """At least one is set, so that the result is not empty."""
    flags = c.flags()
    flags[c.random.integers(c.n)] = 1
    return flags


def _positions(c: Sample) -> tuple:
    flags = _flags(c)
    return flags, c.exclusive(flags), np.flatnonzero(flags)


@exercise(
    _positions,
    budget={"accesses": 12},
    hints=[
        "Several elements can share an offset. Which of them may write?",
        "There are also threads with no element at all.",
    ],
)
@cuda.jit
def positions(flags: Array, offsets: Array, out: Array) -> None:
    """Where are they?

    Pack the *positions* of the flagged elements, as `np.flatnonzero` does. `offsets` is the exclusive scan of `flags`.
    Which threads should write?
    """
    i = cuda.grid(1)
    if i < flags.size and flags[i]:  # gap
        out[offsets[i]] = i


def _unique(c: Sample) -> tuple:
    x = np.sort(c.x)
    return x, c.exclusive(np.append(True, x[1:] != x[:-1])), np.unique(x)


@exercise(
    _unique,
    values=ANY,
    budget={"accesses": 12},
    hints=[
        "Keep an element if it differs from the one before it.",
        "Element 0 is always kept, and has no neighbour to read.",
    ],
)
@cuda.jit
def unique(x: Array, offsets: Array, out: Array) -> None:
    """Drop the repeats.

    `x` is sorted. We have flagged the first of each group of equal values, scanned the flags into `offsets`, and thrown
    the flags away. Work each flag out again, and finish the pack.
    """
    i = cuda.grid(1)
    # Your code: store x[i] if it is the first of its group.
    if i < x.size and (i == 0 or x[i] != x[i - 1]):
        out[offsets[i]] = x[i]


def _odd_ones(c: Sample) -> tuple:
    x = c.x | _flags(c)
    return x, x[x % 2 == 1]


@exercise(
    _odd_ones,
    threads=64,
    lengths=range(1, 65),
    budget={"accesses": 60, "words": 256},
    values=ANY,
    rule=methods.through_shared_memory,
    hints=[
        "Put the flags in shared memory, with 0 for a thread that has no element, and scan them as in chapter 2.",
        "That scan is inclusive. For a flagged element, the exclusive result is one less.",
    ],
)
@cuda.jit
def fused_pack(x: Array, out: Array) -> None:
    """Flag, scan and scatter in one kernel.

    Pack the odd values of up to 64 elements, with the flags and offsets in shared memory. `out` is just long enough.
    """
    counts = cuda.shared.array(64, np.int64)
    t = cuda.threadIdx.x
    value = x[t] if t < x.size else 0
    counts[t] = value % 2
    for distance in (1, 2, 4, 8, 16, 32):
        cuda.syncthreads()
        earlier = counts[t - distance] if t >= distance else 0
        cuda.syncthreads()
        counts[t] += earlier
    if value % 2 == 1:
        out[counts[t] - 1] = value


def _positive_ones(c: Sample) -> tuple:
    x = c.x - c.pick(5, 5, 0, 0, 0, 0)  # so that some plain digits are dropped
    return x, x[x > 0]


@exercise(
    _positive_ones,
    launches=7,
    values=ANY,
    budget={"accesses": 32},
    hints=[
        "After the scan, `counts[i]` is the number of kept elements up to and including `x[i]`.",
        "The host can read one element, as in `counts[x.size - 1]`. Copy the output back, and cut it to that length.",
    ],
)
def keep_positive(x: np.ndarray) -> np.ndarray:
    """A whole pack.

    Return the positive elements of `x`, in order. Flag them, scan the flags with a launch of `level` for each step, and
    scatter. That scan is inclusive, so mind the offsets. The scan also gives the result's length.
    """

    @cuda.jit
    def flag(x: Array, flags: Array) -> None:
        i = cuda.grid(1)
        if i < x.size:
            flags[i] = x[i] > 0

    @cuda.jit
    def level(old: Array, new: Array, distance: int) -> None:
        i = cuda.grid(1)
        if i < old.size:
            new[i] = old[i - distance] + old[i] if i >= distance else old[i]

    @cuda.jit
    def scatter_kept(x: Array, counts: Array, out: Array) -> None:
        i = cuda.grid(1)
        # Your code: write a kept element to its place.
        if i < x.size and x[i] > 0:
            out[counts[i] - 1] = x[i]

    # Your code: the three steps, and the result.
    elements = cuda.to_device(x)
    counts, spare = cuda.device_array_like(x), cuda.device_array_like(x)
    blocks = (x.size + 7) // 8
    flag[blocks, 8](elements, counts)
    distance = 1
    while distance < x.size:
        level[blocks, 8](counts, spare, distance)
        counts, spare = spare, counts
        distance *= 2
    scatter_kept[blocks, 8](elements, counts, spare)
    return spare.copy_to_host()[: counts[x.size - 1]]
