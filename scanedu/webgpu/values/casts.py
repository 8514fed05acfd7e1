"""Changes a number's type, keeping either its value or its bits."""

from dataclasses import replace

import numpy as np

from scanedu.typed.numeric import BOOL, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64
from scanedu.webgpu.code.statements import FALSE, FLOAT, INT, Word
from scanedu.webgpu.code.writer import let, refuse_if
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values import floats, integers
from scanedu.webgpu.values.numbers import (
    ONE,
    ZERO,
    Number,
    Range,
    boolean,
    check_type,
    constant,
    from_wide,
    integer,
    range_of,
)

EXACT_IN_FLOAT32, EXACT_IN_FLOAT64 = Range(-floats.WHOLE, floats.WHOLE), Range(-(2**53), 2**53)


def cast(number: Number, dtype: np.dtype) -> Number:
    if number.dtype == dtype:
        return number
    check_type(dtype)
    if dtype == FLOAT64 and not number.is_float:
        return _to_float64(cast(number, UINT64 if number.dtype == UINT64 else INT64))
    if number.value is not None:
        return constant(number.value, dtype)
    if dtype == BOOL:
        return boolean("{0} != 0", number.word) if number.is_float else negation(integers.is_equal(number, ZERO))
    if number.dtype == BOOL:
        return cast(integer(INT64, let(INT, "i32({0})", number.word), number.range), dtype)
    if dtype.kind == "f":
        return floats.floating(dtype, number.word if number.is_float else _float_of(number))
    return _wrapped(_whole_part(number, dtype) if number.is_float else number, dtype)


def negation(test: Number) -> Number:
    if test.value is not None:
        return constant(not test.value)
    return replace(boolean("!{0}", test.word), if_true=test.if_false, if_false=test.if_true)


def _wrapped(number: Number, dtype: np.dtype) -> Number:
    if number.fits(dtype):
        return replace(number, dtype=dtype)
    if dtype.itemsize < 4:
        return integer(dtype, narrowed(number.word, dtype), range_of(dtype))
    return integer(dtype, number.word, range_of(dtype), number.high)


def narrowed(word: Word, dtype: np.dtype) -> Word:
    """Its last 8 or 16 bits, as a whole word."""
    spare = 32 - 8 * dtype.itemsize
    template = f"({{0}} << {spare}) >> {spare}" if dtype.kind == "i" else f"{{0}} & {2 ** (8 * dtype.itemsize) - 1}"
    return let(INT, template, word)


def _float_of(number: Number) -> Word:
    if number.range.fits_a_word:
        return let(FLOAT, "f32({0})" if number.fits(INT32) else "f32(u32({0}))", number.word)
    return let(FLOAT, "float_of_unsigned({0})" if number.dtype == UINT64 else "float_of_wide({0})", number.wide())


def _to_float64(whole: Number) -> Number:
    """It remembers the integer, so that a cast back, or a division and then a cast, loses nothing."""
    if whole.value is not None:
        return replace(constant(whole.value, FLOAT64), ratio=(whole, ONE))
    word = _float_of(whole)
    doubt = FALSE if whole.range.within(EXACT_IN_FLOAT32) else floats.is_large(word)
    return replace(floats.floating(FLOAT64, word, doubt), ratio=(whole, ONE))


def exact_ratio(number: Number) -> tuple[Number, Number] | None:
    """As two int64s, if it is a float64 that has them. One too large for a float64's digits is refused."""
    if number.ratio is None:
        is_whole = number.dtype == FLOAT64 and number.value is not None and float(number.value).is_integer()
        return (constant(number.value, INT64), ONE) if is_whole and abs(number.value) <= 2**53 else None
    for part in number.ratio:
        refuse_if(integers.is_less(part, constant(EXACT_IN_FLOAT64.least)).word, *floats.TOO_MANY_DIGITS)
        refuse_if(integers.is_less(constant(EXACT_IN_FLOAT64.most), part).word, *floats.TOO_MANY_DIGITS)
    return cast(number.ratio[0], INT64), cast(number.ratio[1], INT64)


def rounded_ratio(above: Number, below: Number, how: str) -> Number:
    """By "floor", "ceil" or "trunc"."""
    refuse_if(negation(cast(below, BOOL)).word, "it rounds the result of a division by zero", "Test the divisor first.")
    down = integers.floor_divide(above, below)
    if below.value == 1 or how == "floor" or (how == "trunc" and down.range.least >= 0):
        return down
    goes_up = cast(integers.remainder(above, below), BOOL)
    if how == "trunc":
        goes_up = boolean("{0} && {1}", goes_up.word, integers.is_less(down, ZERO).word)
    return integers.add(down, cast(goes_up, INT64))


def _whole_part(number: Number, dtype: np.dtype) -> Number:
    if ratio := exact_ratio(number):
        return rounded_ratio(*ratio, "trunc")
    if number.dtype == FLOAT64:
        floats.check_digits(number)
    if number.dtype == FLOAT64 or range_of(dtype).within(range_of(INT32)):
        return integer(INT64, let(INT, "i32({0})", number.word), range_of(INT32))
    return from_wide(INT64, let("vec2i", "wide_of_float({0})", number.word, name="wide"), range_of(INT64))


def bits_of(number: Number) -> list[Word]:
    """As memory would hold it."""
    if number.dtype == FLOAT64:
        raise Unsupported("it needs the bits of a float64", "Cast it with np.float32 first.")
    if number.dtype == FLOAT32:
        return [let(INT, "bitcast<i32>({0})", number.word)]
    if number.dtype == BOOL:
        return [cast(number, UINT32).word]
    return [number.word, number.high()] if number.dtype.itemsize == 8 else [number.word]


def from_bits(words: list[Word], dtype: np.dtype) -> Number:
    """A narrow number must fill its word already."""
    if dtype == FLOAT64:
        raise Unsupported("it makes a float64 from bits", "Use float32 and int32.")
    if check_type(dtype) == FLOAT32:
        return Number(dtype, (let(FLOAT, "bitcast<f32>({0})", words[0]),))
    return boolean("{0} != 0", words[0]) if dtype == BOOL else Number(dtype, tuple(words), range_of(dtype))


def view(number: Number, dtype: np.dtype) -> Number:
    if number.dtype.itemsize != dtype.itemsize:
        raise Unsupported(f"it views a {number.dtype} as a {dtype}", "Both must have the same size.")
    if number.value is not None:
        return constant(number.value.view(dtype))
    if number.is_float or dtype.kind == "f":
        return from_bits(bits_of(number), dtype)
    return cast(number, dtype)
