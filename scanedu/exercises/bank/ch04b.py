"""The exercises of chapter 4b."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise
from scanedu.exercises.samples import ANY, Sample


def _permutation(c: Sample) -> tuple:
    order = c.random.permutation(c.n)
    return order, np.argsort(order)


@exercise(
    _permutation,
    budget={"accesses": 12},
    hints=["Scatter each thread's own position.", "If element `i` goes to slot `j`, the inverse holds `i` at `j`."],
)
@cuda.jit
def invert(order: Array, out: Array) -> None:
    """Invert a permutation.

    Element `i` is to go to slot `order[i]`, and no two collide. Find, for each slot, the element that comes to it.
    """
    i = cuda.grid(1)
    if i < order.size:
        out[order[i]] = i  # gap


def _records(c: Sample) -> tuple:
    count = c.pick(3, 1, 2, 5, 12, 300)
    teams, best = c.random.integers(0, count, c.n), np.zeros(count, np.int64)
    np.maximum.at(best, teams, c.x)
    return c.x, teams, best


@exercise(
    _records,
    zeroed=True,
    values=range(1, ANY.stop),
    hints=[
        "Try comparing and then storing, and read what the checker says.",
        "`cuda.atomic.max(array, index, value)` does both in one act.",
    ],
)
@cuda.jit
def best_scores(scores: Array, teams: Array, out: Array) -> None:
    """Each team's best score.

    Player `i` of team `teams[i]` scored `scores[i]`, which is positive. Find each team's highest score. `out` starts
    as zeros. The atomics for other operators are called just as `cuda.atomic.add` is.
    """
    i = cuda.grid(1)
    # Your code: merge this player's score.
    if i < scores.size:
        cuda.atomic.max(out, teams[i], scores[i])


@exercise(
    lambda c: (c.x, np.bincount(c.x, minlength=10)),
    threads=32,
    zeroed=True,
    budget={"accesses": 16, "atomic_queue": 4},
    values=range(10),
    hints=[
        "There are three phases: clear the block's bins, count into them, and add them to `out`.",
        "Shared memory does not start as zeros. Let threads 0 to 9 clear a bin each, and later merge a bin each.",
        "Both the counting and the merging need atomics, and a barrier follows each of the first two phases.",
    ],
)
@cuda.jit
def count_digits(digits: Array, out: Array) -> None:
    """A private histogram.

    Count how often each digit from 0 to 9 occurs. `out` starts as zeros, and each block may touch each of its bins only
    once.
    """
    private = cuda.shared.array(10, np.int64)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    if t < 10:
        private[t] = 0
    cuda.syncthreads()
    if i < digits.size:
        cuda.atomic.add(private, digits[i], 1)
    cuda.syncthreads()
    if t < 10:
        cuda.atomic.add(out, t, private[t])
