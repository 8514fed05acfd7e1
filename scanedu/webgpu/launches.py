"""Splits a launch in two: its form, for which a shader is made, and the words and buffers that the shader is given.

A form knows only how large each number is at most. That is what lets most arithmetic do with 32 bits.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from scanedu.emulator.host.arguments import like_tuple
from scanedu.emulator.language.signatures import fitted
from scanedu.kernels.sizes import pieces
from scanedu.typed.numeric import HIGHEST, UINT64, type_of
from scanedu.typed.types import declared
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values.numbers import Range, range_of

MOST_BLOCKS = 65_535  # in each dimension of WebGPU's grid
SIZES = 2**15, 2**20, 2**25, 2**29, 2**31 - 1  # a number is known to be at most the first of these that holds it

Dim3 = tuple[int, int, int]
Locate = Callable[[np.ndarray], tuple[Hashable, int]]  # gives an array's buffer, and its first element's byte in that


@dataclass(frozen=True)
class Scalar:
    dtype: np.dtype
    range: Range


@dataclass(frozen=True)
class View:
    """An array. Its words are its offset, its shape, and its strides but for a last one of 1."""

    buffer: int  # two arrays may lie in the same one
    dtype: np.dtype
    ndim: int
    has_gaps: bool  # along its last axis


class Form(NamedTuple):
    threads: Dim3
    most_blocks: int  # along x
    is_flat: bool  # whether its grid has only that axis
    dynamic_bytes: int
    arguments: tuple  # of scalars, views, and tuples of those
    classes: tuple[type, ...]  # of those tuples, since named ones are equal whatever their names
    longest: int  # axis of any array
    is_packed: bool  # whether narrow elements share words, as they do on the host


class Launch(NamedTuple):
    form: Form
    grid: Dim3
    buffers: list
    words: list[int]  # the grid's shape, and then the arguments


def at_most(number: int) -> int:
    return next((size for size in SIZES if number <= size), HIGHEST)


def describe(
    kernel: Any,
    blocks: Dim3,
    threads: Dim3,
    args: tuple,
    locate: Locate,
    dynamic_bytes: int = 0,
    is_packed: bool = True,
) -> Launch:
    if signatures := declared(kernel):
        args = tuple(fitted(kernel.py_func.__name__, signatures, args)[0])
    given = _Arguments(locate, words=[*blocks])
    arguments, is_flat = given.kind_of(args), blocks[1:] == (1, 1)
    buffers, words = given.buffers, given.words
    most_blocks, longest = at_most(blocks[0]), at_most(given.longest)
    form = Form(threads, most_blocks, is_flat, dynamic_bytes, arguments, given.classes, longest, is_packed)
    if is_flat:  # a long grid is folded into rows
        rows = pieces(blocks[0], MOST_BLOCKS)
        return Launch(form, (pieces(blocks[0], rows), rows, 1), buffers, words)
    if blocks[0] > MOST_BLOCKS:
        raise Unsupported(f"its grid is more than {MOST_BLOCKS:,} blocks wide", "Use a grid of one dimension.")
    return Launch(form, blocks, buffers, words)


@dataclass
class _Arguments:
    locate: Locate
    words: list[int]
    buffers: list = field(default_factory=list)
    classes: tuple[type, ...] = ()
    longest: int = 0

    def kind_of(self, value: Any) -> Any:
        if isinstance(value, tuple):
            self.classes += (type(value),)
            return like_tuple(value, map(self.kind_of, value))
        if not isinstance(value, np.ndarray):
            return _scalar(value, self.words)
        buffer, start = self.locate(value)
        if buffer not in self.buffers:
            self.buffers.append(buffer)
        self.longest = max((self.longest, *value.shape))
        return _view(value, self.buffers.index(buffer), start, self.words)


def _scalar(value: Any, words: list[int]) -> Scalar:
    dtype = UINT64 if type(value) is int and value > HIGHEST else type_of(value)
    if dtype is None:
        raise TypeError(f"A kernel takes arrays and numbers, and not a {type(value).__name__}. Use np.array.")
    if dtype.kind in "fc":
        words.append(int(np.float32(value.real).view(np.int32)))
        return Scalar(dtype, range_of(dtype))
    whole, limits = int(value), range_of(dtype)
    most = at_most(abs(whole))
    within = Range(max(-most if whole < 0 else min(whole, 1), limits.least), min(most, limits.most))
    within = limits if most == HIGHEST or dtype.kind == "b" else within
    halves = [whole] if within.fits_a_word else [whole, whole >> 32]
    words += [(half + 2**31) % 2**32 - 2**31 for half in halves]
    return Scalar(dtype, within)


def _view(array: np.ndarray, buffer: int, start: int, words: list[int]) -> View:
    size = array.itemsize
    if not array.dtype.isnative or any(step % size for step in (start, *array.strides)):
        raise Unsupported("an array's bytes are swapped or out of line", "Pass a fresh copy of it.")
    strides = [stride // size for stride in array.strides]
    has_gaps = strides[-1:] not in ([1], [])
    words += [start // size, *array.shape, *(strides if has_gaps else strides[:-1])]
    return View(buffer, array.dtype, array.ndim, has_gaps)
