"""The exercises of chapter 10a."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise, refined
from scanedu.exercises.samples import ANY, Sample


def _boxes(c: Sample) -> tuple:
    image = c.integers(ANY.start, ANY.stop, c.pick((4, 5), (5, 2), (1, 1), (3, 9)))
    (top, below), (left, beyond) = (np.sort(c.random.integers(0, side + 1, (2, c.n)), axis=0) for side in image.shape)
    boxes = np.stack([top, left, below, beyond], axis=1)
    sums = [image[top:below, left:beyond].sum() for top, left, below, beyond in boxes]
    return np.pad(image.cumsum(0).cumsum(1), (1, 0)), boxes, np.array(sums)


@refined(any_length=True)
@exercise(
    _boxes,
    lengths=range(4, 13),
    hints=[
        "`table[r, c]` is the sum of `image[:r, :c]`.",
        "Whole, minus above, minus left, plus what was taken away twice.",
    ],
)
@cuda.jit
def four_reads(table: Array, boxes: Array, out: Array) -> None:
    """Four reads.

    `table` is an integral image with an edge of zeros. Find the sum of `image[top:below, left:beyond]`.
    """
    k = cuda.grid(1)
    if k < out.size:
        top, left, below, beyond = boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3]
        out[k] = table[below, beyond] - table[top, beyond] - table[below, left] + table[top, left]  # gap


def _sums(c: Sample) -> tuple:
    image = c.integers(ANY.start, ANY.stop, (c.n, c.n))
    return image, image.cumsum(axis=0)


@exercise(
    _sums,
    threads=16,
    lengths=[1, 2, 3, 16],
    budget={"accesses": 48, "sectors": 192},
    hints=[
        "Give neighbouring threads neighbouring columns.",
        "Keep the running total in a variable, and loop over the rows.",
    ],
)
@cuda.jit
def column_pass(image: Array, out: Array) -> None:
    """The coalesced pass.

    Scan every column of a square image, inclusively, with coalesced accesses.
    """
    t, side = cuda.threadIdx.x, image.shape[0]
    # Your code: one thread's share of the work.
    if t < side:
        running = 0
        for row in range(side):
            running += image[row, t]
            out[row, t] = running


def _edged(c: Sample) -> tuple:
    image = c.integers(ANY.start, ANY.stop, (c.n, c.pick(c.n // 2 + 1, 7, 1, c.n)))
    return image, np.pad(image.cumsum(0).cumsum(1), (1, 0))


@exercise(
    _edged,
    lengths=range(1, 8),
    budget={"accesses": 48},
    hints=[
        "First give a thread to each row of `out`, and then to each column. The zeros must be written too.",
        "A column's thread reads what all the rows' threads wrote. Within a block, a barrier orders global memory too.",
    ],
)
@cuda.jit
def whole_table(image: Array, out: Array) -> None:
    """Both passes in one launch.

    Make the integral image of up to 7 × 7 pixels, with its edge of zeros. `out` has one more row and one more column
    than `image`.
    """
    t, (rows, columns) = cuda.threadIdx.x, out.shape
    if t < rows:
        out[t, 0] = running = 0
        for c in range(1, columns):
            running += image[t - 1, c - 1] if t > 0 else 0
            out[t, c] = running
    cuda.syncthreads()
    if t < columns:
        for r in range(1, rows):
            out[r, t] += out[r - 1, t]


def _tall_or_wide(c: Sample) -> tuple:
    image = c.integers(ANY.start, ANY.stop, c.pick((c.n, 3), (2, c.n), (c.n, 9)))
    return image, image.cumsum(axis=0).cumsum(axis=1)


@refined(any_length=True)
@exercise(
    _tall_or_wide,
    launches=2,
    lengths=range(1, 19),
    budget={"accesses": 64},
    hints=["The two launches need different grids: one covers the height, and the other the width."],
)
def table_of(image: np.ndarray) -> np.ndarray:
    """A whole table.

    Return the integral image, by a pass along the rows and a pass down the columns. The image may be tall or wide.
    """

    @cuda.jit
    def along_rows(table: Array) -> None:
        row = cuda.grid(1)
        if row < table.shape[0]:
            for column in range(1, table.shape[1]):
                table[row, column] += table[row, column - 1]

    @cuda.jit
    def down_columns(table: Array) -> None:
        # Your code: the same, with a thread for each column.
        column = cuda.grid(1)
        if column < table.shape[1]:
            for row in range(1, table.shape[0]):
                table[row, column] += table[row - 1, column]

    # Your code: both passes.
    height, width = image.shape
    table = cuda.to_device(image)
    along_rows[(height + 7) // 8, 8](table)
    down_columns[(width + 7) // 8, 8](table)
    return table.copy_to_host()
