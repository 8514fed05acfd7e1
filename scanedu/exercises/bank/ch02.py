"""The exercises of chapter 2."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY


@exercise(
    lambda c: (c.x, c.x[::-1]),
    lengths=range(1, 9),
    budget={"accesses": 8},
    values=ANY,
    rule=methods.through_shared_memory,
    hints=["A thread reads a cell that another thread writes.", "What makes every thread wait until all have written?"],
)
@cuda.jit
def reverse_a_tile(x: Array, out: Array) -> None:
    """Reverse a tile.

    This kernel reverses a tile by way of shared memory, and lacks one line. First put `pass` there, to see what the
    checker makes of a race. Then mend it.
    """
    tile = cuda.shared.array(8, np.int64)
    t = cuda.threadIdx.x
    if t < x.size:
        tile[t] = x[t]
    cuda.syncthreads()  # gap
    if t < x.size:
        out[t] = tile[x.size - 1 - t]


@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    threads=16,
    lengths=range(1, 17),
    budget={"accesses": 32, "span": 5, "barriers": 5},
    rule=methods.through_shared_memory,
    hints=[
        "Read only from `tiles[old]`, and write only to `tiles[1 - old]`.",
        "A cell that is already finished must still be copied across.",
        "End each step with `old = 1 - old`. One barrier a step keeps the steps apart.",
    ],
)
def make_two_buffers(op: Any, identity: Any) -> Kernel:
    """One barrier a step.

    Write Hillis-Steele with the other cure for its race: two arrays that take turns. They are the two rows of `tiles`.
    """

    @cuda.jit
    def two_buffers(x: Array, out: Array) -> None:
        tiles = cuda.shared.array((2, 16), np.int64)
        t, old = cuda.threadIdx.x, 0
        tiles[old, t] = x[t] if t < x.size else identity
        for distance in (1, 2, 4, 8):
            # Your code: one step, which leaves its results in tiles[old].
            cuda.syncthreads()
            value = tiles[old, t]
            if t >= distance:
                value = op(tiles[old, t - distance], value)
            old = 1 - old
            tiles[old, t] = value
        if t < out.size:
            out[t] = tiles[old, t]

    return two_buffers


@exercise(
    lambda c: (c.x, np.concatenate([c.totals(c.x[i:]) for i in range(c.n)])),
    threads=16,
    lengths=range(1, 17),
    budget={"accesses": 32, "span": 5},
    hints=[
        "Start from the chapter's kernel, with `cuda.shared.array(16, np.int64)` as its tile.",
        "Each cell takes in the cell `distance` to its right, if the tile reaches that far.",
        "The thread's own value now covers the earlier elements, so it is the first operand.",
    ],
)
def make_suffixes(op: Any, identity: Any) -> Kernel:
    """Totals to the right.

    Write a whole kernel, for up to 16 elements, in which `out[i]` combines `x[i]` and everything after it, in their
    own order: `[a, b, c]` gives `[a ⊕ b ⊕ c, b ⊕ c, c]`. This is Haskell's `scanr1`. A shared array's size must be a
    constant, and a kernel can't use NumPy's array functions.
    """

    @cuda.jit
    def suffixes(x: Array, out: Array) -> None:
        tile = cuda.shared.array(16, np.int64)
        t = cuda.threadIdx.x
        tile[t] = x[t] if t < x.size else identity
        for distance in (1, 2, 4, 8):
            cuda.syncthreads()
            later = tile[t + distance] if t + distance < 16 else identity
            cuda.syncthreads()
            tile[t] = op(tile[t], later)
        if t < out.size:
            out[t] = tile[t]

    return suffixes


@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    launches=5,
    values=ANY,
    hints=[
        "Send `x` with `cuda.to_device`, and make a second buffer with `cuda.device_array_like`.",
        "Launch with the distances 1, 2, 4 and so on, and swap the buffers after each. Then copy the newer one back.",
    ],
)
def long_scan(x: np.ndarray) -> np.ndarray:
    """Launch it yourself.

    Write the whole of Hillis-Steele's inclusive sum, for any length. `level` is one step, from one buffer to another.
    `long_scan` runs on the host: it takes a NumPy array, and returns one.
    """

    @cuda.jit
    def level(old: Array, new: Array, distance: int) -> None:
        i = cuda.grid(1)
        if i < old.size:
            new[i] = old[i - distance] + old[i] if i >= distance else old[i]  # gap

    # Your code: send `x`, launch each step, and copy the result back.
    old, new = cuda.to_device(x), cuda.device_array_like(x)
    blocks = (x.size + 7) // 8
    distance = 1
    while distance < x.size:
        level[blocks, 8](old, new, distance)
        old, new = new, old
        distance *= 2
    return old.copy_to_host()
