"""The exercises of chapter 4a."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise, refined
from scanedu.exercises.rules.methods import Run
from scanedu.exercises.samples import ANY, Sample


def _rotated(c: Sample) -> tuple:
    by = c.pick(3, 1, 0, c.n, c.n + 2, 5 * c.n + 1, c.n - 1, 100)
    return c.x, by, np.roll(c.x, by)


@exercise(
    _rotated,
    values=ANY,
    hints=[
        "A gather asks where a result comes from. That is `by` places to the left.",
        "`%` brings any index back into the array.",
    ],
)
@cuda.jit
def rotate(x: Array, by: int, out: Array) -> None:
    """Rotate.

    Shift `x` to the right with the `"wrap"` boundary. `by` may be larger than the array. Keep the index from 0 to
    `x.size - 1`: inside a kernel, the checker takes a negative one for a mistake.
    """
    i = cuda.grid(1)
    if i < out.size:
        out[i] = x[(i - by) % x.size]  # gap


def _gathers(run: Run) -> str:
    for store in run.uses_of(-1, "store"):
        if store.index != 8 * store.block + store.thread:
            return f"That is a scatter, at {store.site}. In a gather, thread `i` writes `out[i]`."
    return ""


def _matrix(c: Sample) -> tuple:
    widths = [width for width in range(c.n, 0, -1) if c.n % width == 0]
    width = c.pick(3, *widths)
    return c.x, width, c.x.reshape(-1, width).T.ravel()


@refined(any_length=True)
@exercise(
    _matrix,
    lengths=range(3, 25, 3),
    rule=_gathers,
    values=ANY,
    hints=[
        "The result has `width` rows of `height` elements. Which row and column is `i` in?",
        "Row `r` and column `c` of the result is row `c` and column `r` of `x`.",
    ],
)
@cuda.jit
def transpose_by_gather(x: Array, width: int, out: Array) -> None:
    """Transpose by gathering.

    `x` is a matrix, stored row after row, with `width` elements in a row. Store its transpose in the same way. Which of
    your accesses is coalesced, the read or the write?
    """
    i, height = cuda.grid(1), x.size // width
    # Your code: write out[i], if there is such an element.
    if i < out.size:
        row, column = i // height, i % height
        out[i] = x[column * width + row]


@exercise(
    lambda c: (c.x, np.convolve(np.pad(c.x, 1, "edge"), [1, 2, 1], "valid")),
    values=ANY,
    hints=[
        "Each thread reads three elements and writes one.",
        "`max(i - 1, 0)` and `min(i + 1, x.size - 1)` repeat the ends.",
    ],
)
@cuda.jit
def fused_stencil(x: Array, out: Array) -> None:
    """A fused stencil.

    Write one kernel that gives each element twice itself plus its two neighbours, with the `"edge"` boundary. So
    `[1, 5, 2]` becomes `[8, 13, 11]`.
    """
    i = cuda.grid(1)
    if i < x.size:
        out[i] = x[max(i - 1, 0)] + 2 * x[i] + x[min(i + 1, x.size - 1)]


@exercise(
    lambda c: (c.x, np.diff(c.x, prepend=0)),
    threads=32,
    tile=128,
    lengths=[1, 33, 127, 129, 256],
    budget={"accesses": 12, "sectors": 200},
    values=ANY,
    hints=[
        "Check it as it is, and open its profile. How far apart are neighbouring lanes in one request?",
        "In pass `k`, let the warp take the tile's `k`-th run of 32 elements.",
    ],
)
@cuda.jit
def in_step(x: Array, out: Array) -> None:
    """Right, but slow: sectors.

    Each thread takes four elements, and stores how far each lies above the one before. That would suit a CPU. Change
    which four a thread takes, so that the accesses are coalesced.
    """
    start, t = 128 * cuda.blockIdx.x, cuda.threadIdx.x
    for k in range(4):
        i = start + 32 * k + t  # slow: i = start + 4 * t + k
        if i < x.size:
            out[i] = x[i] - (x[i - 1] if i > 0 else 0)
