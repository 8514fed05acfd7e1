"""A number of any of Numba's types, held in words of 32 bits, with what can be shown of its value."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from scanedu.typed.numeric import BOOL, FLOAT64, HIGHEST, INT32, INT64, UINT32, UINT64, convert, type_of
from scanedu.webgpu.code import statements
from scanedu.webgpu.code.statements import FALSE, FLOAT, INT, TRUE, Word, literal
from scanedu.webgpu.code.writer import let
from scanedu.webgpu.target import Unsupported


class Range(NamedTuple):
    least: int
    most: int

    def within(self, other: "Range") -> bool:
        return other.least <= self.least and self.most <= other.most

    def joined(self, other: "Range") -> "Range":
        return Range(min(self.least, other.least), max(self.most, other.most))

    @property
    def fits_a_word(self) -> bool:
        return self.within(range_of(INT32)) or self.within(range_of(UINT32))


@cache
def range_of(dtype: np.dtype) -> Range:
    """A float's range is not followed."""
    return Range(int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)) if dtype.kind in "iu" else Range(0, 1)


Facts = tuple[tuple[Hashable, Range], ...]  # ranges, by the identities of integers


@dataclass(frozen=True)
class Number:
    """An integer has a low word, and a high one unless its range fits the first. A bool or a float32 has one word.

    A float64 is computed in float32. Its second word says whether an integer has lost digits on the way into it.
    """

    dtype: np.dtype
    words: tuple[Word, ...]
    range: Range = Range(0, 1)  # noqa: RUF009
    exact: Any = None  # the value of a float, if that is known
    identity: Hashable = field(default_factory=object)  # numbers that share it have the same value
    trend: tuple[Hashable, int] | None = None  # another integer, which this one is above (1) or below (-1)
    if_true: Facts = ()  # of a bool
    if_false: Facts = ()
    ratio: tuple["Number", "Number"] | None = None  # the two integers whose quotient a float64 is

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def value(self) -> Any:
        """None unless it is known already."""
        if self.is_float:
            return self.exact
        return self.dtype.type(self.range.least) if self.range.least == self.range.most else None

    @property
    def word(self) -> Word:
        """The first."""
        if self.is_float or self.range.least != self.range.most:
            return self.words[0]
        return (FALSE, TRUE)[self.range.least] if self.dtype == BOOL else literal(self.range.least)

    @property
    def doubt(self) -> Word:
        return self.words[1] if self.dtype == FLOAT64 else FALSE

    def fits(self, dtype: np.dtype) -> bool:
        return self.range.within(range_of(dtype))

    def high(self) -> Word:
        if self.range.least >> 32 == self.range.most >> 32:
            return literal(self.range.least >> 32)
        return let(INT, "{0} >> 31", self.word, name="high") if self.fits(INT32) else self.words[1]

    def wide(self) -> Word:
        """Both words, as the helpers take them."""
        return let("vec2i", "vec2({0}, {1})", self.word, self.high(), name="wide")


def check_type(dtype: np.dtype) -> np.dtype:
    if dtype.kind not in "biuf" or dtype == np.float16:
        raise Unsupported(f"it has numbers of type {dtype}", "Use float32, or an integer type.")
    return dtype


def constant(value: Any, dtype: np.dtype | None = None) -> Number:
    if dtype is None:
        dtype = UINT64 if type(value) is int and value > HIGHEST else type_of(value)
    assert dtype is not None
    if check_type(dtype).kind == "f":
        exact = convert(value, dtype)
        words = (_float_literal(exact), FALSE) if dtype == FLOAT64 else (_float_literal(exact),)
        return Number(dtype, words, exact=exact, identity=repr(exact))
    whole = int(convert(value, dtype))
    word = (FALSE, TRUE)[whole] if dtype == BOOL else literal(whole)
    return Number(dtype, (word,), Range(whole, whole), identity=whole)


def _float_literal(value: Any) -> Word:
    narrow = np.float32(value)
    if np.isfinite(narrow):
        return Word(f"f32({float(narrow)!r})", FLOAT)
    return Word(f"float_of_bits({literal(int(narrow.view(np.int32))).text})", FLOAT)


def boolean(template: str, *operands: Word) -> Number:
    return Number(BOOL, (let(statements.BOOL, template, *operands),))


def integer(dtype: np.dtype, low: Word, within: Range, high: Callable[[], Word] | None = None) -> Number:
    """A result that may not fit its type wraps, and can then be anything. The high word is made only if it's needed."""
    if not within.within(range_of(dtype)):
        within = range_of(dtype)
    if within.least == within.most:
        return constant(within.least, dtype)
    return Number(dtype, (low,) if within.fits_a_word or high is None else (low, high()), within)


def from_wide(dtype: np.dtype, pair: Word, within: Range, parts: str = "xy") -> Number:
    low = let(INT, f"{{0}}.{parts[0]}", pair)
    return integer(dtype, low, within, lambda: let(INT, f"{{0}}.{parts[1]}", pair, name="high"))


def words_for(dtype: np.dtype, within: Range) -> list[tuple[str, str]]:
    """The type and the name of each."""
    if dtype.kind == "f":
        return [(FLOAT, "v"), (statements.BOOL, "doubt")] if dtype == FLOAT64 else [(FLOAT, "v")]
    if dtype == BOOL:
        return [(statements.BOOL, "v")]
    return [(INT, "v")] if within.fits_a_word else [(INT, "v"), (INT, "high")]


ZERO, ONE = constant(0, INT64), constant(1, INT64)
