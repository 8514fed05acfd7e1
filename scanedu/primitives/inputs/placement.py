"""Gets arrays to the device that does the work, and results back to where the caller wants them.

Kernels see only 1-D arrays. One of more dimensions reaches them flattened, row after row.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Memory
from scanedu.devices.gpu import Gpu, on_gpu
from scanedu.primitives.inputs.layout import copy_on_gpu, duplicate, is_contiguous, overlap, reshaped, would_clobber


def bring(device: Memory, x: Array) -> Array:
    """x on the device, flat. A device array on a GPU is used where it lies, if it is 1-D or contiguous."""
    if on_gpu(x):
        if x.ndim == 1 and device.holds(x):
            return x
        x = reshaped(x, (x.size,)) if is_contiguous(x) and min(x.strides) > 0 else duplicate(x)
        if device.holds(x):
            return x
        x = Gpu().download(x)
    return device.upload(np.require(x, x.dtype.newbyteorder("="), ["C", "ALIGNED", "ENSUREARRAY"]).reshape(-1))


def parts_of(x: Array) -> tuple[Array, ...]:
    """A scan's input or output is an array, or for pairs a tuple of two."""
    return x if isinstance(x, tuple) else (x,)


def each_part(function: Callable[[Array], Array], x: Array) -> Array:
    return tuple(map(function, x)) if isinstance(x, tuple) else function(x)


def oriented(device: Memory, x: Array, out: Array, flip: bool, rows_move: bool = False) -> tuple[Array, Array]:
    """A scan's arrays, flipped if asked, with a copy of any input that an output would spoil.

    Rows move when totals come between them, and then not even working in place is safe.
    """
    if flip:
        x, out = each_part(device.flipped, x), each_part(device.flipped, out)
    spoils = overlap if rows_move else would_clobber

    def safe(part: Array) -> Array:
        return duplicate(part) if any(spoils(part, target) for target in parts_of(out)) else part

    return each_part(safe, x), out


def _is_usable(device: Memory, out: Array) -> bool:
    return out is not None and device.holds(out) and (out.ndim == 1 or is_contiguous(out))


def room_for(device: Memory, out: Array, shape: tuple[int, ...], dtype: Any) -> Array:
    """A flat array on the device for the results: out itself, if that will do."""
    return reshaped(out, (out.size,)) if _is_usable(device, out) else device.empty(math.prod(shape), dtype)


def finish(device: Memory, result: Array, out: Array, shape: tuple[int, ...], *inputs: Array) -> Array:
    """What room_for gave, now filled, as the caller should get it."""
    if out is None:
        return reshaped(give(device, result, *inputs), shape)
    if _is_usable(device, out):
        return out
    if on_gpu(out):
        copy_on_gpu(out, give(device, result, out), flatten=False)
    else:
        out[...] = device.download(result).reshape(shape)
    return out


def give(device: Memory, result: Array, *inputs: Array) -> Array:
    """A contiguous result, as a device array if any of the inputs is one, and as a NumPy array if not."""
    if not any(map(on_gpu, inputs)):
        return device.download(result)
    return result if on_gpu(result) else Gpu().upload(result)
