"""The exercises of chapter 10b."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise, refined
from scanedu.exercises.samples import ANY, Sample


def _windows(c: Sample) -> tuple:
    radius = c.pick(2, 1, 0, 3, c.n, 7, 50)
    return c.prefixes(c.x), radius, np.array([c.x[max(i - radius, 0) : i + radius + 1].sum() for i in range(c.n)])


@exercise(
    _windows,
    values=ANY,
    hints=[
        "The window runs from `i - radius` to `i + radius`, inclusive.",
        "`sums` has `out.size + 1` elements. Clip `stop` to the last.",
    ],
)
@cuda.jit
def window_sums(sums: Array, radius: int, out: Array) -> None:
    """A box in one dimension.

    `sums` is the $n + 1$ form of a signal. Give each element the sum of those within `radius` of it, as far as the
    signal reaches.
    """
    i = cuda.grid(1)
    if i < out.size:
        start = max(i - radius, 0)
        stop = min(i + radius + 1, out.size)  # gap
        out[i] = sums[stop] - sums[start]


def _edge(c: Sample) -> tuple:
    band, height = c.pick((2, 3), (1, 2), (3, 1), (5, 4))
    image = c.integers(ANY.start, ANY.stop, (height, c.n + 2 * band - 1))
    response = [image[:, k + band : k + 2 * band].sum() - image[:, k : k + band].sum() for k in range(c.n)]
    return np.pad(image.cumsum(0).cumsum(1), (1, 0)), band, np.array(response)


@refined(any_length=True)
@exercise(
    _edge,
    lengths=range(1, 13),
    budget={"accesses": 9},
    hints=[
        "Both boxes reach the top, where the table holds zeros. So only its last row matters.",
        "The boxes share an edge, so three reads are enough.",
    ],
)
@cuda.jit
def haar_edge(table: Array, band: int, out: Array) -> None:
    """A Haar feature for upright edges.

    `table` has an edge of zeros. Two boxes, each `band` columns wide and as high as the image, stand side by side, the
    left one starting at column `k`. Find the right one's sum less the left one's.
    """
    k, last = cuda.grid(1), table.shape[0] - 1
    # Your code: write out[k], if there is such an element.
    if k < out.size:
        middle = table[last, k + band]
        out[k] = (table[last, k + 2 * band] - middle) - (middle - table[last, k])


def _page(c: Sample) -> tuple:
    radius, width = c.pick((1, 4), (2, 2), (1, c.n // 2), (2, 4), (0, 4), (3, c.n), (9, 1))
    image = c.integers(0, 256, (c.n // width, width))
    ink = np.zeros_like(image)
    for r, k in np.ndindex(image.shape):
        ink[r, k] = image[r, k] < image[max(r - radius, 0) : r + radius + 1, max(k - radius, 0) : k + radius + 1].mean()
    return image, np.pad(image.cumsum(0).cumsum(1), (1, 0)), radius, ink


@refined(any_length=True)
@exercise(
    _page,
    lengths=range(4, 29, 4),
    budget={"accesses": 8},
    hints=[
        "Thread `i` has the pixel in row `i // width` and column `i % width`.",
        "Clip the box to the image, and work out its real area. `pixel * area < total` needs no division.",
    ],
)
@cuda.jit
def find_ink(image: Array, table: Array, radius: int, out: Array) -> None:
    """An adaptive threshold.

    Write 1 for each pixel that is darker than the mean of the square around it, and 0 for the others. `table` has an
    edge of zeros, and there is a thread for each pixel, numbered row after row. `image` and `out` are 2-D.
    """
    i, (height, width) = cuda.grid(1), image.shape
    if i < image.size:
        r, c = i // width, i % width
        top, below = max(r - radius, 0), min(r + radius + 1, height)
        left, beyond = max(c - radius, 0), min(c + radius + 1, width)
        total = table[below, beyond] - table[top, beyond] - table[below, left] + table[top, left]
        out[r, c] = 1 if image[r, c] * (below - top) * (beyond - left) < total else 0
