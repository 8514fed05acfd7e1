"""Finding things in arrays: where an index points, where a value belongs, and the first entry that is out of range."""

from typing import Any

import numpy as np
from numba import cuda
from numpy import int32, int64, uint32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.sizes import launch_per_element

NOWHERE = 2**31 - 1


@cuda.jit(device=True)
def slot(index: Any, size: int) -> Any:
    """A negative index counts from the end."""
    return int64(index) + size if index < 0 else int64(index)


@cuda.jit(device=True)
def last_not_above(rising: Array, count: int, value: Any) -> Any:
    """Binary search: the last of the first `count` entries that is at most the value. Entry 0 must be."""
    low, high = int32(0), int32(count - 1)  # the casts spare a GPU all arithmetic in 64 bits
    while low < high:
        middle = int32(uint32(low + high + 1) // 2)
        if rising[middle] <= value:
            low = middle
        else:
            high = int32(middle - 1)
    return low


@cuda.jit
def find_outside(values: Array, lowest: int, highest: int, first: Array) -> None:
    """Check: of the threads that find a bad entry, the one with the lowest position is remembered."""
    i = cuda.grid(1)
    if i < values.size and not lowest <= values[i] <= highest:
        cuda.atomic.min(first, 0, i)


def first_reported(device: Device, kernel: Kernel, n: int, *args: Any) -> int | None:
    """Run a check that takes the lowest bad position as its last argument. Waits for the device."""
    first = device.upload(np.full(1, NOWHERE, np.int32))
    launch_per_element(device, kernel, n, *args, first)
    position = int(device.download(first)[0])
    return None if position == NOWHERE else position


def first_outside(device: Device, values: Array, lowest: int, highest: int) -> int | None:
    return first_reported(device, find_outside, values.size, values, lowest, highest)
