"""The exercises of chapter 1."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.exercises.definition import exercise
from scanedu.exercises.samples import ANY, Sample


@exercise(
    lambda c: (c.inclusive(c.x), c.x),
    lengths=range(1, 9),
    budget={"accesses": 6},
    values=ANY,
    hints=[
        "Each element is its own sum less the sum before it.",
        "Element 0 has no sum before it. What would `sums[-1]` read?",
    ],
)
@cuda.jit
def undo_a_scan(sums: Array, out: Array) -> None:
    """Undo a scan.

    `sums` is the inclusive sum of some array. Fill the gap so that `out` gets that array back. A launch may have more
    threads than elements, which is why the kernel tests `i` first.
    """
    i = cuda.grid(1)
    if i < out.size:
        out[i] = sums[i] - sums[i - 1] if i > 0 else sums[0]  # gap


@exercise(
    lambda c: (c.inclusive(c.x), c.exclusive(c.x)),
    lengths=range(1, 9),
    budget={"accesses": 6},
    hints=[
        "Every result moves one place to the right.",
        "One thread has nothing to its left. It writes the total of nothing.",
    ],
)
def make_exclusive(op: Any, identity: Any) -> Kernel:
    """From inclusive to exclusive.

    Turn an inclusive scan into the exclusive one, for any operator. The kernel stands inside a function that hands it
    `op` and `identity`, so that the checker can try several. Not all of them have an inverse.
    """

    @cuda.jit
    def exclusive(inclusive: Array, out: Array) -> None:
        i = cuda.grid(1)
        # Your code: write out[i], if there is such an element.
        if i < out.size:
            out[i] = inclusive[i - 1] if i > 0 else identity

    return exclusive


def _numbered(c: Sample) -> tuple:
    counts = c.integers(0, c.pick(5, 5, 5, 40, 5, 300))
    counts[c.random.integers(c.n)] += 1  # so that the result is not empty
    return c.prefixes(counts), np.concatenate([np.arange(count) for count in counts])


@exercise(
    _numbered,
    lengths=range(1, 9),
    hints=[
        "There is one worker fewer than `starts` has elements.",
        "Worker `w` owns the places from `starts[w]` up to, but not including, `starts[w + 1]`.",
    ],
)
@cuda.jit
def number_the_findings(starts: Array, out: Array) -> None:
    """Number the findings.

    Each worker numbers its own findings 0, 1, 2, and so on, in its own part of `out`. You get only `starts`, the
    $n + 1$ form of the counts. For the counts 3, 0, 2, 1 that is `[0, 3, 3, 5, 6]`, and the result is
    `[0, 1, 2, 0, 1, 0]`. Use a thread for each worker.
    """
    worker = cuda.grid(1)
    if worker < starts.size - 1:
        start = starts[worker]
        for k in range(starts[worker + 1] - start):
            out[start + k] = k
