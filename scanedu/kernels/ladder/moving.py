"""How a block brings its tile to its threads' items, and back, by way of shared memory.

The thread's number is unsigned, so that Numba adds no code for negative indices.
"""

from numba import cuda
from numpy import uint32

from scanedu.devices.base import Array, Kernel
from scanedu.kernels.intrinsics import copy_vector
from scanedu.operators import Monoid


def by_words(monoid: Monoid, THREADS: int, ITEMS: int) -> tuple[Kernel, Kernel]:
    identity = monoid.identity

    @cuda.jit(device=True)
    def load(x: Array, start: int, cells: Array, items: Array) -> None:
        """Load: striped from global memory, and then blocked from shared memory."""
        t = uint32(cuda.threadIdx.x)
        for k in range(ITEMS):
            j = k * THREADS + t
            items[k] = x[start + j] if start + j < x.size else identity
        for k in range(ITEMS):
            cells[k * THREADS + t] = items[k]
        cuda.syncthreads()
        for k in range(ITEMS):
            items[k] = cells[t * ITEMS + k]

    @cuda.jit(device=True)
    def store(items: Array, cells: Array, out: Array, start: int) -> None:
        """Store: the results leave the way the elements came."""
        t = uint32(cuda.threadIdx.x)
        for k in range(ITEMS):
            cells[t * ITEMS + k] = items[k]
        cuda.syncthreads()
        for k in range(ITEMS):
            j = k * THREADS + t
            if start + j < out.size:
                out[start + j] = cells[j]

    return load, store


def by_vectors(monoid: Monoid, THREADS: int, ITEMS: int) -> tuple[Kernel, Kernel]:
    """For arrays whose length is a multiple of 4."""
    identity = monoid.identity

    @cuda.jit(device=True)
    def load(x: Array, start: int, cells: Array, items: Array) -> None:
        """Load: striped from global memory, and then blocked from shared memory."""
        t = uint32(cuda.threadIdx.x)
        for k in range(ITEMS):
            items[k] = identity
        for k in range(0, ITEMS, 4):
            j = k * THREADS + 4 * t
            if start + j < x.size:
                copy_vector(items, k, x, start + j)
        for k in range(0, ITEMS, 4):
            copy_vector(cells, k * THREADS + 4 * t, items, k)
        cuda.syncthreads()
        for k in range(0, ITEMS, 4):
            copy_vector(items, k, cells, t * ITEMS + k)

    @cuda.jit(device=True)
    def store(items: Array, cells: Array, out: Array, start: int) -> None:
        """Store: the results leave the way the elements came."""
        t = uint32(cuda.threadIdx.x)
        for k in range(0, ITEMS, 4):
            copy_vector(cells, t * ITEMS + k, items, k)
        cuda.syncthreads()
        for k in range(0, ITEMS, 4):
            j = k * THREADS + 4 * t
            if start + j < out.size:
                copy_vector(out, start + j, cells, j)

    return load, store
