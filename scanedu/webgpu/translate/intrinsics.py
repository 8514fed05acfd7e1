"""Two intrinsics of chapter 13b have words of their own in WGSL. Any other is translated from its Python twin."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.webgpu.code.statements import VECTOR, Access, Effect, Memory, Word
from scanedu.webgpu.code.writer import emit, fault_number, fresh
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.translate import atomics
from scanedu.webgpu.values.arrays import Array, indexed
from scanedu.webgpu.values.cells import word_index

MISALIGNED = "a vector does not start at a multiple of 16 bytes", "Use an index that is a multiple of 4."


def translation_of(twin: Callable) -> Callable | None:
    """A standalone program brings its own intrinsics, so they are known by their twins' names."""
    if twin.__name__ == "copy_vector":
        _check_width(twin)
        return _copy_vector
    return atomics.load_word if twin.__name__ == "load_word" else None


def _check_width(twin: Callable) -> None:
    target = np.zeros(64, np.int32)
    twin(target, 4, np.arange(64, dtype=np.int32), 8)
    if target[target != 0].tolist() != [8, 9, 10, 11] or not target[4:8].all():
        raise Unsupported("its `copy_vector` does not copy four elements", "Give it another name.")


def _copy_vector(target: Any, i: Any, source: Any, j: Any) -> None:
    if target.dtype != source.dtype or target.dtype.itemsize not in (4, 8):
        raise Unsupported("a vector is copied only between arrays of one type, with 32 or 64 bits")
    vector = fresh(VECTOR)
    memory, index = _place(source, j)
    emit(Access(vector, (index,), memory, "load", is_vector=True))
    memory, index = _place(target, i)
    emit(Access(None, (index, vector), memory, "store", is_vector=True))


def _place(array: Array, index: Any) -> tuple[Memory, Word]:
    """Of the vector's first word."""
    if array.ndim != 1 or array.layout.strides[0].value != 1 or len(array.memories) != 1:
        raise Unsupported("a vector must lie in one array, of one axis and with no gaps")
    (memory,) = array.memories
    at = indexed(array, index).layout.offset.value
    if at is not None and memory.words and (at + 16 // array.dtype.itemsize) * array.dtype.itemsize > 4 * memory.words:
        raise Unsupported("its vector runs past the end of the array", "Give the array a multiple of 4 elements.")
    first = word_index(indexed(array, index), memory)
    if memory.space != "local":
        emit(Effect(None, (first,), f"note_if_stray({{0}}, {fault_number(*MISALIGNED)})"))
    return memory, first
