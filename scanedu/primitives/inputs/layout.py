"""Where an array's elements lie, on the host or on the GPU: views, copies and overlaps."""

import math
from typing import Any

from numba import cuda

from scanedu.devices.base import Array
from scanedu.devices.gpu import Gpu, address, on_gpu, view
from scanedu.kernels.copy import copy_strided
from scanedu.kernels.sizes import launch_per_element


def is_contiguous(array: Array) -> bool:
    """In C's order. Numba's own flag is true of a stride of 0."""
    steps = [array.dtype.itemsize * math.prod(array.shape[k + 1 :]) for k in range(array.ndim)]
    return all(n < 2 or stride == step for n, stride, step in zip(array.shape, array.strides, steps, strict=True))


def reshaped(array: Array, shape: tuple[int, ...]) -> Array:
    """Of a contiguous array."""
    if array.shape == shape:
        return array
    if on_gpu(array):
        return view(array, shape) if array.size else cuda.api.device_array(shape, array.dtype)
    return array.reshape(shape)


def as_matrices(shape: tuple[int, ...], axis: int) -> tuple[int, int, int]:
    """Any array is a stack of matrices whose columns run along the axis: (matrices, height, width)."""
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


def element(array: Array, i: Any) -> Any:
    """array[i] of a 1-D array, on the host. Numba's own indexing fails on a negative stride."""
    return view(array, (1,), offset=int(i) * array.strides[0]).copy_to_host()[0] if on_gpu(array) else array[i]


def duplicate(array: Array) -> Array:
    """A flat copy, in the same kind of memory."""
    if not on_gpu(array):
        return array.flatten()
    twin = Gpu().empty(array.size, array.dtype)
    copy_on_gpu(array, twin, flatten=True)
    return twin


def copy_on_gpu(array: Array, flat: Array, flatten: bool) -> None:
    """Between a device array of any layout and a flat one."""
    if not array.size:
        return
    (first, low, high), itemsize = _extent(array), array.dtype.itemsize
    span = view(array, ((high - low) // itemsize,), offset=low - first)
    start, steps = (first - low) // itemsize, tuple(stride // itemsize for stride in array.strides)
    launch_per_element(Gpu(), copy_strided, flat.size, span, start, array.shape, steps, flat, flatten)


def would_clobber(x: Array, out: Array) -> bool:
    """Whether a result could land on an element that is still to be read. Working exactly in place is safe."""
    places = {(address(array), array.strides, array.dtype.itemsize) for array in (x, out)}
    return len(places) > 1 and overlap(x, out)


def overlap(a: Array, b: Array) -> bool:
    (_, a_low, a_high), (_, b_low, b_high) = _extent(a), _extent(b)
    return a_low < b_high and b_low < a_high


def _extent(array: Array) -> tuple[int, int, int]:
    """The address of element 0, and the addresses that all the elements lie between."""
    first = low = high = address(array)
    for n, stride in zip(array.shape, array.strides, strict=True):
        if stride < 0:
            low += (n - 1) * stride
        else:
            high += (n - 1) * stride
    return first, low, high + array.dtype.itemsize
