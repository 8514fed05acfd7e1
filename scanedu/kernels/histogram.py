"""Histogram: a merge scatter of ones, where each element's value says which slot."""

from functools import cache
from typing import Any

import numpy as np
from numba import cuda
from numpy import float64, int32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.lookup import last_not_above
from scanedu.kernels.sizes import THREADS, launch_per_element, pieces
from scanedu.operators import monoid

PRIVATE_BINS = 4096  # 16 KB of shared memory
ITEMS, MOST_BLOCKS = 16, 1024  # a block's own counts pay off only if it counts many elements
OUTSIDE = -1


@cache
def make_bin_of(dtype: np.dtype) -> Kernel:
    """Elements and edges are compared in that type."""
    cast = dtype.type

    @cuda.jit(device=True)
    def bin_of(element: Any, edges: Array, bins_per_unit: float) -> Any:
        """A bin includes its left edge, and the last one its right edge too."""
        value, bins = cast(element), edges.size - 1
        if not edges[0] <= value <= edges[bins]:
            return OUTSIDE
        guess = (float64(value) - float64(edges[0])) * bins_per_unit
        if guess < bins and edges[int(guess)] <= value < edges[int(guess) + 1]:
            return int32(guess)
        return last_not_above(edges, bins, value)  # rounding misled the guess, or the bins are uneven

    return bin_of


@cache
def make_kernels(dtype: np.dtype, private_bins: int = PRIVATE_BINS) -> tuple[Kernel, Kernel]:
    bin_of = make_bin_of(dtype)

    @cuda.jit
    def count_globally(x: Array, edges: Array, bins_per_unit: float, counts: Array) -> None:
        """Count: each thread adds 1 to its element's bin."""
        i = cuda.grid(1)
        if i < x.size:
            b = bin_of(x[i], edges, bins_per_unit)
            if b != OUTSIDE:
                cuda.atomic.add(counts, b, 1)

    @cuda.jit
    def count_privately(x: Array, edges: Array, bins_per_unit: float, counts: Array) -> None:
        private = cuda.shared.array(private_bins, int32)
        for b in range(cuda.threadIdx.x, private_bins, cuda.blockDim.x):
            private[b] = 0
        cuda.syncthreads()
        # Count: in the block's own copy of the bins, as far as that reaches.
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            b = bin_of(x[i], edges, bins_per_unit)
            if b >= private_bins:
                cuda.atomic.add(counts, b, 1)
            elif b != OUTSIDE:
                cuda.atomic.add(private, b, 1)
        cuda.syncthreads()
        # Merge: one global atomic for each bin that the block has used.
        for b in range(cuda.threadIdx.x, private_bins, cuda.blockDim.x):
            if private[b] > 0:
                cuda.atomic.add(counts, b, private[b])

    return count_globally, count_privately


def histogram(device: Device, x: Array, counts: Array, edges: np.ndarray, privatised: bool = True) -> None:
    """The edges are a host array, in the type to compare in."""
    with np.errstate(all="ignore"):
        bins_per_unit = float(counts.size / (float64(edges[-1]) - float64(edges[0])))
    on_device = device.upload(edges, into=device.scratch("edges", edges.size, edges.dtype))
    count(device, x, on_device, counts, bins_per_unit, privatised)


def count(device: Device, x: Array, edges: Array, counts: Array, bins_per_unit: float, privatised: bool) -> None:
    """The same with the edges on the device, so that nothing waits for a transfer."""
    args = x, edges, bins_per_unit, counts
    count_globally, count_privately = make_kernels(edges.dtype, THREADS if counts.size <= THREADS else PRIVATE_BINS)
    device.clear(counts)
    if not privatised:
        launch_per_element(device, count_globally, x.size, *args)
    elif x.size:
        device.launch(count_privately, min(pieces(x.size, THREADS * ITEMS), MOST_BLOCKS), THREADS, *args)


@cache
def make_extremes(dtype: np.dtype) -> Kernel:
    lower, higher = monoid("min", dtype).op, monoid("max", dtype).op

    @cuda.jit
    def find_extremes(x: Array, found: Array) -> None:
        low = high = x[0]
        for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
            low, high = lower(low, x[i]), higher(high, x[i])
        found[2 * cuda.grid(1)], found[2 * cuda.grid(1) + 1] = low, high

    return find_extremes


def extremes(device: Device, x: Array) -> np.ndarray:
    """A short host array with the same lowest and highest element as x, which must not be empty."""
    blocks = min(pieces(x.size, THREADS * ITEMS), MOST_BLOCKS // 8)
    found = device.empty(2 * blocks * THREADS, x.dtype)
    device.launch(make_extremes(x.dtype), blocks, THREADS, x, found)
    return device.download(found)
