"""Sums and means of boxes, with a thread for each result. Images and tables are (height, width, channels)."""

from numba import cuda
from numpy import float64, int32, int64

from scanedu.devices.base import Array
from scanedu.sequential import images

box_total, window = cuda.jit(device=True)(images.box_total), cuda.jit(device=True)(images.window)


@cuda.jit
def box_sums(table: Array, tops: Array, lefts: Array, bottoms: Array, rights: Array, out: Array) -> None:
    i, channels = cuda.grid(1), table.shape[2]
    if i < out.size:
        q = i // channels
        out[i] = box_total(table, tops[q], lefts[q], bottoms[q], rights[q], i % channels)


@cuda.jit
def box_means(table: Array, radii: Array, out: Array) -> None:
    """There is a radius for each pixel, or one for all."""
    i, (height, width, channels) = cuda.grid(1), table.shape
    if i < out.size:
        pixel = i // channels
        radius = radii[pixel if radii.size > 1 else 0]
        top, left, bottom, right = window(pixel // width, pixel % width, radius, height, width)
        area = (bottom - top + 1) * (right - left + 1)
        out[i] = float64(box_total(table, top, left, bottom, right, i % channels)) / area


@cuda.jit
def direct_means(image: Array, radii: Array, out: Array) -> None:
    """With no table, for a grey image of small integers and one radius."""
    i, (height, width) = cuda.grid(1), image.shape
    if i < out.size:
        top, left, bottom, right = window(i // width, i % width, radii[0], height, width)
        total = int32(0)
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                total = int32(total + image[row, column])
        out[i] = total / ((bottom - top + 1) * (right - left + 1))


@cuda.jit
def take_units(rest: Array, unit: float, counts: Array) -> None:
    """Split: count the whole units in each value, and leave the rest. The unit is a power of two, so nothing rounds."""
    i = cuda.grid(1)
    if i < rest.size:
        count = int64(rest[i] / unit)
        counts[i] = count
        rest[i] -= count * unit


@cuda.jit
def add_units(counts: Array, unit: float, out: Array) -> None:
    """Join: each result gains that many units."""
    i = cuda.grid(1)
    if i < out.size:
        out[i] += counts[i] * unit


@cuda.jit
def find_inverted(nears: Array, fars: Array, first: Array) -> None:
    """Check: the first box whose far corner comes before its near one."""
    q = cuda.grid(1)
    if q < nears.size and fars[q] < nears[q]:
        cuda.atomic.min(first, 0, q)
