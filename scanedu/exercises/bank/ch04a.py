"""The exercises of chapter 4a."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.emulator.events import accesses_in
from scanedu.emulator.traces import Trace
from scanedu.exercises.definition import exercise


@exercise(
    lambda c: (c.x, 3, np.roll(c.x, 3)),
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


def _gathers(run: Trace) -> str:
    stores = accesses_in(run.events, kind="store")
    in_order = all(store.index == 8 * store.block + store.thread for store in stores)
    return "" if in_order else "That is a scatter. In a gather, thread `i` writes `out[i]`."


@exercise(
    lambda c: (c.x, 3, c.x.reshape(-1, 3).T.ravel()),
    lengths=range(3, 25, 3),
    rule=_gathers,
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
