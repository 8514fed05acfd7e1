"""An array as a kernel sees it, and its rows, slices, fields and views. None of those touches memory."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scanedu.typed.numeric import FLOAT64, INT32, INT64
from scanedu.webgpu.code.statements import INT, Memory
from scanedu.webgpu.code.writer import let
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values.arithmetic import binary, extreme, number, select
from scanedu.webgpu.values.casts import cast
from scanedu.webgpu.values.numbers import ONE, ZERO, Number, check_type, constant, integer, range_of

NO_FLOAT64 = (
    "Cast it with .astype(np.float32), or make it with dtype=np.float32, and change any signature to match. That keeps "
    "7 digits, so give whole numbers an integer type."
)


class Layout(NamedTuple):
    """In elements."""

    memory: Number  # the number of the one that it lies in
    offset: Number
    shape: tuple[Number, ...]
    strides: tuple[Number, ...]


@dataclass(frozen=True)
class Array:
    """With no axes, it is one element."""

    dtype: np.dtype
    memories: frozenset[Memory]  # that it may lie in, as paths have met
    layout: Layout

    @property
    def ndim(self) -> int:
        return len(self.layout.shape)

    def size(self) -> Number:
        size = ONE
        for length in self.layout.shape:
            size = binary("mul", size, length)
        return replace(size, range=size.range._replace(most=min(size.range.most, range_of(INT32).most)))

    def laid_out(self, **changes: Any) -> "Array":
        return replace(self, layout=self.layout._replace(**changes))


def check_elements(dtype: np.dtype, name: str) -> np.dtype:
    if dtype == FLOAT64:
        raise Unsupported(f"{name} holds float64, which WebGPU lacks", NO_FLOAT64)
    return dtype if dtype.names else check_type(dtype)


def whole_of(memory: Memory, dtype: np.dtype, shape: tuple[int, ...]) -> Array:
    strides = [int(np.prod(shape[k + 1 :])) for k in range(len(shape))]
    layout = Layout(constant(memory.number), ZERO, tuple(map(constant, shape)), tuple(map(constant, strides)))
    return Array(dtype, frozenset([memory]), layout)


def advanced(offset: Number, steps: Number, stride: Number) -> Number:
    """offset + steps * stride. Any place within an array fits 32 bits, so the high words are left out."""
    if steps.value == 0:
        return offset
    if None not in (offset.value, steps.value, stride.value):
        return constant(int(offset.value) + int(steps.value) * int(stride.value))
    step = steps.word if stride.value == 1 else let(INT, "{0} * {1}", steps.word, stride.word)
    return integer(INT64, step if offset.value == 0 else let(INT, "{0} + {1}", offset.word, step), range_of(INT32))


def indexed(array: Array, index: Any) -> Array:
    if isinstance(index, str):
        return field_of(array, index)
    indices = index if isinstance(index, tuple) else (index,)
    if len(indices) > array.ndim:
        raise Unsupported("it has too many indices")
    _, offset, lengths, steps = array.layout
    shape, strides = [], []
    for each, length, stride in zip(indices, lengths, steps, strict=False):
        if isinstance(each, slice):
            start, count, step = _sliced(each, length)
            shape.append(count)
            strides.append(advanced(ZERO, step, stride))
        else:
            start = _from_the_front(cast(number(each), INT64) if number(each).is_float else each, length)
        offset = advanced(offset, start, stride)
    rest = len(indices)
    return array.laid_out(offset=offset, shape=(*shape, *lengths[rest:]), strides=(*strides, *steps[rest:]))


def _from_the_front(index: Number, length: Number) -> Number:
    """A negative index counts from the end."""
    index = index if index.dtype.kind == "u" else cast(index, INT64)
    if index.range.least >= 0:
        return index
    if index.range.most < 0:
        return binary("add", index, length)
    return integer(INT64, let(INT, "select({0}, {0} + {1}, {0} < 0)", index.word, length.word), range_of(INT32))


def _sliced(part: slice, length: Number) -> tuple[Number, Number, Number]:
    """Its first index, its length and its step, by Python's rules."""
    step = ONE if part.step is None else cast(number(part.step), INT64)
    if step.range.least < 0 <= step.range.most:
        raise Unsupported("the step of its slice may be of either sign", "Write the step as a number.")
    is_backward = step.range.most < 0
    first, last = (constant(-1), binary("sub", length, ONE)) if is_backward else (ZERO, length)

    def clipped(end: Any, default: Number) -> Number:
        if end is None:
            return default
        end = cast(number(end), INT64)
        end = select(binary("lt", end, ZERO), binary("add", end, length), end)
        return extreme("max", extreme("min", end, last), first)

    start = clipped(part.start, last if is_backward else first)
    stop = clipped(part.stop, first if is_backward else last)
    return start, count_of(start, stop, step), step


def count_of(start: Number, stop: Number, step: Number) -> Number:
    """len(range(start, stop, step))"""
    if step.value == 1:
        return extreme("max", binary("sub", stop, start), ZERO)
    return extreme("max", binary("sub", ZERO, binary("floordiv", binary("sub", start, stop), step)), ZERO)


def field_of(array: Array, name: str) -> Array:
    if name not in (array.dtype.names or ()):
        raise Unsupported(f"`.{name}` of an array is not translated")
    dtype, start = array.dtype[name], array.dtype.fields[name][1]  # type: ignore[index]
    check_elements(dtype, f"the field {name}")
    if start % dtype.itemsize or array.dtype.itemsize % dtype.itemsize:
        raise Unsupported(f"the field {name} is not aligned", "Make the dtype with align=True.")
    scale, layout = constant(array.dtype.itemsize // dtype.itemsize), array.layout
    offset = advanced(constant(start // dtype.itemsize), layout.offset, scale)
    strides = tuple(advanced(ZERO, stride, scale) for stride in layout.strides)
    return replace(array.laid_out(offset=offset, strides=strides), dtype=dtype)


def viewed(array: Array, dtype: np.dtype) -> Array:
    old, new = array.dtype.itemsize, check_elements(dtype, "its view").itemsize
    has_spare_bits = min(old, new) < 4 and not all(memory.is_packed for memory in array.memories)
    if dtype != array.dtype and (has_spare_bits or (old != new and array.ndim != 1)):
        raise Unsupported(f"it views this array of {array.dtype} as {dtype}", "Declare the array with that type.")
    if old == new:
        return replace(array, dtype=dtype)

    def rescaled(count: Number) -> Number:
        return binary("floordiv", binary("mul", count, constant(old)), constant(new))

    (length,) = array.layout.shape
    return replace(array.laid_out(offset=rescaled(array.layout.offset), shape=(rescaled(length),)), dtype=dtype)
