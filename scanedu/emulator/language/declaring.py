"""cuda.shared.array and cuda.local.array."""

import math
from typing import Any

import numpy as np

from scanedu.emulator.events import Memory
from scanedu.emulator.host.allocation import unwritten
from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.built_ins import BUILTINS
from scanedu.emulator.threads.scheduler import current
from scanedu.typed.calls import CONSTANT_SHAPE
from scanedu.typed.numeric import Literal

SHARED_BYTES = 48 * 1024  # for a block
LOCAL_BYTES = 512 * 1024  # for a thread


def shared_array(shape: Any, dtype: Any, alignment: int | None = None) -> Array:
    """As in compiled code, each place in the source that asks for shared memory has one array a block."""
    thread, shape, dtype = current(), _constant_shape(shape), _sized_type(dtype)
    arrays = thread.block.shared
    if shape == (0,):
        return _dynamic_array(dtype)
    key = thread.site(), shape, dtype
    if key not in arrays:
        static = [array.nbytes for place, array in arrays.items() if place != "dynamic"]
        size, launch = thread.grid.shared_bytes + sum(static) + math.prod(shape) * dtype.itemsize, thread.grid.launch
        check_shared_bytes(size)
        launch.shared_bytes = max(launch.shared_bytes, size)
        arrays[key] = _fresh("shared", shape, dtype)
    return arrays[key]


def _dynamic_array(dtype: np.dtype) -> Array:
    """All such arrays are views of the bytes that the launch gives."""
    thread = current()
    if "dynamic" not in thread.block.shared:
        thread.block.shared["dynamic"] = _fresh("shared", (thread.grid.shared_bytes,), np.dtype(np.uint8))
    whole = thread.block.shared["dynamic"]
    whole.memory.dynamic = True
    return whole.seen_as(whole.data[: whole.size - whole.size % dtype.itemsize].view(dtype))


def local_array(shape: Any, dtype: Any, alignment: int | None = None) -> Array:
    shape, dtype = _constant_shape(shape), _sized_type(dtype)
    if (size := math.prod(shape) * dtype.itemsize) > LOCAL_BYTES:
        raise ValueError(
            f"A thread may have {LOCAL_BYTES:,} bytes of local memory, but this array needs {size:,}. "
            "Pass a device array to work in."
        )
    return _fresh("local", shape, dtype)


def check_shared_bytes(size: int) -> None:
    if size > SHARED_BYTES:
        raise ValueError(
            f"A block may have {SHARED_BYTES:,} bytes of shared memory, but this one asks for {size:,}. "
            "Use a smaller tile."
        )


def _fresh(space: str, shape: tuple[int, ...], dtype: np.dtype) -> Array:
    data = unwritten(shape, dtype)
    return Array(data, space, Memory(space, data, written=bytearray(data.nbytes)), current().grid)


def _constant_shape(shape: Any) -> tuple[int, ...]:
    lengths = shape if isinstance(shape, tuple) else (shape,)
    if not all(type(length) is Literal for length in lengths):
        raise TypeError(CONSTANT_SHAPE)
    return tuple(map(int, lengths))


def _sized_type(dtype: Any) -> np.dtype:
    for name in ("int", "float"):
        if dtype is BUILTINS[name]:
            raise TypeError(f"Numba needs a type with a size here, such as np.{name}64.")
    return np.dtype(getattr(dtype, "dtype", dtype))
