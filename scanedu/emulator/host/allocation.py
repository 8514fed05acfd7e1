"""Fresh memory: what it holds, and which of its bytes have been written since."""

import weakref
from typing import Any

import numpy as np

from scanedu.emulator.events import POISON

_written: dict[int, bytearray] = {}  # for global memory, by the id of the array that owns it


def unwritten(shape: Any, dtype: Any, order: Any = "C") -> np.ndarray:
    data = np.empty(shape, dtype, order)
    data.ravel("K").view(np.uint8).fill(1 if data.dtype == bool else POISON)
    return data


def allocate(shape: Any, dtype: Any, order: Any = "C") -> np.ndarray:
    """Fresh global memory."""
    data = unwritten(shape, dtype, order)
    _written[id(data)] = bytearray(data.nbytes)
    weakref.finalize(data, _written.pop, id(data))
    return data


def owner_of(array: np.ndarray) -> np.ndarray:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def written_bytes(owner: np.ndarray) -> bytearray | None:
    """None for an array that was never fresh."""
    return _written.get(id(owner))


def mark_written(array: np.ndarray, index: Any) -> None:
    """The host has stored to array[index]."""
    owner = owner_of(array)
    written = written_bytes(owner)
    if written is not None and array.size:
        start = array.ctypes.data - owner.ctypes.data
        marks = np.ndarray(array.shape, array.dtype, written, start, array.strides)
        marks[index] = np.frombuffer(b"\1" * array.itemsize, array.dtype)[0]


def never_written(array: np.ndarray) -> np.ndarray:
    """The flat indices of its fresh cells. A write that we did not see has left no poison."""
    owner = owner_of(array)
    written = written_bytes(owner)
    if written is None or not array.size or array.dtype.kind not in "iuf":
        return np.empty(0, int)
    marks = np.ndarray(array.shape, np.uint8, written, array.ctypes.data - owner.ctypes.data, array.strides)
    return np.flatnonzero((marks == 0) & (array == unwritten((), array.dtype)))
