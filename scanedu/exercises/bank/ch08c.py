"""The exercises of chapter 8c."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.exercises.definition import exercise, refined
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY, Sample


def _halves(c: Sample) -> tuple:
    low_flags = c.integers(0, 3)
    high_flags = np.where(c.flags(0.3), (low_flags + c.random.integers(1, 3, c.n)) % 3, low_flags)
    low, high = low_flags << 16 | c.x & 0xFFFF, high_flags << 16 | c.x >> 16
    return low, high, np.where((low_flags == high_flags) & (low_flags > 0), c.x, -1)


@exercise(
    _halves,
    values=range(2**32),
    hints=[
        "`word >> 16` is a word's flag, and `word & 0xFFFF` is its half of the value.",
        "The two flags must be equal, and not 0. The value is `high_half << 16 | low_half`.",
    ],
)
@cuda.jit
def two_words(low: Array, high: Array, out: Array) -> None:
    """A message in two words.

    Each tile has published a 32-bit value in two words. `low[i]` has the value's low 16 bits, and `high[i]` its high
    16. Above those, each word has a flag: 0 for nothing, 1 for a total and 2 for a prefix. Give the value if the
    message is whole, and -1 if there is none or it is half written.
    """
    i = cuda.grid(1)
    if i < out.size:
        # Your code: set `out[i]`.
        flag = low[i] >> 16
        if flag != 0 and flag == high[i] >> 16:
            out[i] = (high[i] & 0xFFFF) << 16 | low[i] & 0xFFFF
        else:
            out[i] = -1


def _some_late(c: Sample) -> tuple:
    flags = c.random.choice([0, 0, 1, 1, 2], c.n)
    published = np.where(flags == 2, c.prefixes(c.x)[1:], c.x)
    return flags, np.where(flags == 0, 99, published), np.where(flags == 0, c.x, 99), c.exclusive(c.x)


def _reads_only_late_ones(run: methods.Run) -> str:
    for load in run.uses_of(2, "load"):
        if run.arguments[0][load.index] != 0:
            return f"At {load.call}, it reads `{load.cell}`, but that tile is not late. Look at its flag first."
    return ""


@exercise(
    _some_late,
    lengths=range(1, 9),
    rule=_reads_only_late_ones,
    hints=["There are three cases. Two of them go on to the next tile, and in all three the new value goes in front."],
)
def make_fall_back(op: Any, identity: Any) -> Kernel:
    """Fall back.

    Time has stopped, as in 8b, and a tile is one element. A flag of 1 or 2 means that the tile's `messages` entry is
    its total or its inclusive prefix. A flag of 0 means that the tile is late, so take its element from `x`. Only a
    late tile's element may be read: the others have been overwritten.
    """

    @cuda.jit
    def fall_back(flags: Array, messages: Array, x: Array, out: Array) -> None:
        tile, before = cuda.grid(1), identity
        if tile < out.size:
            # Your code: gather the tile's prefix in `before`.
            for earlier in range(tile - 1, -1, -1):
                flag = flags[earlier]
                before = op(x[earlier] if flag == 0 else messages[earlier], before)
                if flag == 2:
                    break
            # Store it.
            out[tile] = before

    return fall_back


def _uses_messages(run: methods.Run) -> str:
    """A block may read an earlier element only when it has just found that tile late."""
    late = {(poll.block, poll.index) for poll in run.uses_of(1, "poll") if not poll.value}
    for load in run.uses_of(0, "load"):
        if load.index != load.block and (load.block, load.index) not in late:
            return f"Block {load.block} reads `{load.cell}`, at {load.call}, without having found that tile late."
    return ""


@refined(any_length=True, long_rule=methods.stops_at_a_prefix)
@exercise(
    lambda c: (c.x, np.zeros(c.n, np.int64), c.exclusive(c.x)),
    threads=1,
    lengths=range(1, 13),
    budget={"accesses": 32},
    rule=methods.all_of(methods.no_waiting, _uses_messages, methods.words_in(1)),
    values=range(1, ANY.stop),
    hints=[
        "Read `status[earlier]` once, with `cuda.atomic.add(status, earlier, 0)`. If it is 0, add `x[earlier]`.",
        "Otherwise add `word // 4`, and stop if `word % 4` is 2. At the end, publish your own inclusive prefix.",
    ],
)
@cuda.jit
def never_wait(x: Array, status: Array, out: Array) -> None:
    """Never wait.

    Write an exclusive sum of positive numbers with no ticket and no waiting. Block `b` has one thread and takes
    element `b`, and the blocks start in any order. As in 8b, a message is the word `4 * value + flag`, written and read
    by atomics, and `status` starts as zeros. Look at each earlier tile once, and read its element only if it is late.
    """
    tile, before = cuda.blockIdx.x, 0
    for earlier in range(tile - 1, -1, -1):
        word = cuda.atomic.add(status, earlier, 0)
        before += x[earlier] if word == 0 else word // 4
        if word % 4 == 2:
            break
    cuda.atomic.exch(status, tile, 4 * (before + x[tile]) + 2)
    out[tile] = before
