"""Copies of several shapes. WebGPU has no clock around a driver's copy, so there the limit is the best of these."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.copy import copy
from scanedu.kernels.intrinsics import copy_vector
from scanedu.kernels.sizes import THREADS, pieces

COPY = "device copy"


@cache
def make_vector_copy(items: int) -> Kernel:
    @cuda.jit
    def copy_vectors(x: Array, out: Array) -> None:
        held = cuda.local.array(items, np.int32, alignment=16)
        first = cuda.blockIdx.x * THREADS * items + 4 * cuda.threadIdx.x
        for k in range(0, items, 4):
            if first + k * THREADS < x.size:
                copy_vector(held, k, x, first + k * THREADS)
        for k in range(0, items, 4):
            if first + k * THREADS < x.size:
                copy_vector(out, first + k * THREADS, held, k)

    return copy_vectors


def by_vectors(device: Device, x: np.ndarray, out: np.ndarray, items: int) -> None:
    whole = x.size - x.size % (16 // x.itemsize)
    words = x[:whole].view(np.int32)
    if whole:
        blocks = pieces(words.size, THREADS * items)
        device.launch(make_vector_copy(items), blocks, THREADS, words, out[:whole].view(np.int32))
    copy(device, x[whole:], out[whole:])


COPIES: dict[str, Callable] = {
    COPY: copy,
    "a copy of a vector a thread": partial(by_vectors, items=4),
    "a copy of four vectors a thread": partial(by_vectors, items=16),
}
