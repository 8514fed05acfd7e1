"""Arithmetic on int64 and uint64. Each operation finds its result's range, and uses 32 bits where that allows.

The low word of a sum, a product or a left shift needs only low words. So if nothing reads the high one, it's pruned.
"""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from scanedu.typed.numeric import INT32, UINT32, UINT64
from scanedu.webgpu.code.statements import INT, Word
from scanedu.webgpu.code.writer import let, refuse_if
from scanedu.webgpu.values.numbers import Number, Range, boolean, constant, from_wide, integer, range_of

WIDTH = 64


def _corners(function: Callable, a: Range, b: Range) -> Range:
    """For a function that only rises or falls with each operand."""
    values = [function(x, y) for x in a for y in b]
    return Range(min(values), max(values))


def _high_by(helper: str, a: Number, b: Number) -> Callable[[], Word]:
    return lambda: let(INT, f"{helper}({{0}}, {{1}})", a.wide(), b.wide(), name="high")


def _moved(result: Number, start: Number, direction: int) -> Number:
    """Notes that it lies that way from the start, unless it may have wrapped."""
    if not direction or result.range == range_of(result.dtype):
        return result
    goes_on = start.trend is not None and start.trend[1] == direction
    return replace(result, trend=start.trend if goes_on else (start.identity, direction))


def _sign(number: Number) -> int:
    """0 if it can't be told."""
    return 1 if number.range.least > 0 else -1 if number.range.most < 0 else 0


def add(a: Number, b: Number) -> Number:
    if a.value is not None:
        a, b = b, a
    if b.value == 0:
        return a
    low, within = let(INT, "{0} + {1}", a.word, b.word), _corners(operator.add, a.range, b.range)
    return _moved(integer(a.dtype, low, within, _high_by("high_of_sum", a, b)), a, _sign(b))


def subtract(a: Number, b: Number) -> Number:
    if b.value == 0:
        return a
    low, within = let(INT, "{0} - {1}", a.word, b.word), _corners(operator.sub, a.range, b.range)
    return _moved(integer(a.dtype, low, within, _high_by("high_of_difference", a, b)), a, -_sign(b))


def multiply(a: Number, b: Number) -> Number:
    if a.value is not None:
        a, b = b, a
    if b.value == 1:
        return a
    low, within = let(INT, "{0} * {1}", a.word, b.word), _corners(operator.mul, a.range, b.range)
    return _moved(integer(a.dtype, low, within, _high_by("high_of_product", a, b)), a, _sign(a) * (b.range.least > 1))


def _bitwise(symbol: str, a: Number, b: Number) -> Number:
    bits = max((~end if end < 0 else end).bit_length() for end in (*a.range, *b.range))
    positive = [each.range.most for each in (a, b) if each.range.least >= 0]
    if symbol == "&" and positive:
        within = Range(0, min(positive))
    else:
        within = Range(0 if len(positive) == 2 else -(2**bits), 2**bits - 1)
    template = f"{{0}} {symbol} {{1}}"
    low = let(INT, template, a.word, b.word)
    return integer(a.dtype, low, within, lambda: let(INT, template, a.high(), b.high(), name="high"))


def _count(b: Number) -> tuple[Word, Range]:
    """Of a shift. One that is not from 0 to 63 counts as 64."""
    if b.range.within(Range(0, WIDTH)):
        return b.word, b.range
    if b.range.fits_a_word:
        return let(INT, "i32(min(u32({0}), 64))", b.word), Range(0, WIDTH)
    return let(INT, "select(64i, i32(min(u32({0}), 64)), {1} == 0)", b.word, b.high()), Range(0, WIDTH)


def shift_left(a: Number, b: Number) -> Number:
    count, counts = _count(b)
    low = let(INT, "{0} << u32({1})" if counts.most < 32 else "shift_left({0}, {1})", a.word, count)

    def high() -> Word:
        return let(INT, "high_of_shift_left({0}, {1})", a.wide(), count, name="high")

    return _moved(integer(a.dtype, low, _corners(operator.lshift, a.range, counts), high), a, _sign(a) * _sign(b))


def shift_right(a: Number, b: Number) -> Number:
    count, counts = _count(b)
    within = _corners(operator.rshift, a.range, counts)
    if a.fits(INT32):
        template = "{0} >> u32({1})" if counts.most < 32 else "shift_right({0}, {1})"
        result = integer(a.dtype, let(INT, template, a.word, count), within)
    elif a.fits(UINT32):
        result = integer(a.dtype, let(INT, "shift_right_unsigned({0}, {1})", a.word, count), within)
    else:
        helper = "wide_shift_right_unsigned" if a.dtype == UINT64 else "wide_shift_right"
        result = from_wide(a.dtype, let("vec2i", f"{helper}({{0}}, {{1}})", a.wide(), count, name="wide"), within)
    return _moved(result, a, -1 if _sign(a) > 0 and _sign(b) > 0 else 0)


def _is_a_power_of_two(number: Number) -> bool:
    return number.value is not None and number.range.least > 0 and number.range.least.bit_count() == 1


def _divided(a: Number, b: Number, within: Range, part: int) -> Number:
    """The quotient is part 0, and the remainder part 1."""
    if a.fits(UINT32) and b.fits(UINT32) and b.range.least > 0:
        return integer(a.dtype, let(INT, f"i32(u32({{0}}) {'/%'[part]} u32({{1}}))", a.word, b.word), within)
    for dtype, helper in [(UINT32, "divide_unsigned"), (INT32, "divide")]:
        if a.fits(dtype) and b.fits(dtype) and within.fits_a_word:
            return integer(a.dtype, let(INT, f"{helper}({{0}}, {{1}})[{part}]", a.word, b.word), within)
    helper = "wide_divide_unsigned" if min(a.range.least, b.range.least) >= 0 else "wide_divide"
    both = let("vec4i", f"{helper}({{0}}, {{1}})", a.wide(), b.wide(), name="wide")
    return from_wide(a.dtype, both, within, ("xy", "zw")[part])


def floor_divide(a: Number, b: Number) -> Number:
    if _is_a_power_of_two(b):
        return shift_right(a, constant(b.range.least.bit_length() - 1))
    largest = max(map(abs, a.range))
    if _sign(b):
        within = _corners(operator.floordiv, a.range, b.range)
    else:
        within = a.range.joined(Range(0, 0)) if b.range.least == 0 else Range(-largest, largest)
    return _moved(_divided(a, b, within, 0), a, -1 if _sign(a) > 0 and b.range.least > 1 else 0)


def remainder(a: Number, b: Number) -> Number:
    if a.range.within(Range(0, b.range.least - 1)):
        return a
    if _is_a_power_of_two(b):
        return _bitwise("&", a, constant(b.range.least - 1, a.dtype))
    return _divided(a, b, Range(min(b.range.least + 1, 0), max(b.range.most - 1, 0)), 1)


def power(a: Number, b: Number) -> Number:
    if b.range.least < 0:
        is_negative = boolean("{0} < 0", b.high())
        refuse_if(is_negative.word, "it raises an integer to a negative power", "Make the base a float.")
    if a.value == 2:
        return shift_left(constant(1, a.dtype), b)
    if b.value is not None and 0 <= b.value <= 4:
        result = constant(1, a.dtype)
        for _ in range(b.value):
            result = multiply(result, a)
        return result
    return from_wide(a.dtype, let("vec2i", "wide_power({0}, {1})", a.wide(), b.wide(), name="wide"), range_of(a.dtype))


OPERATORS: dict[str, Callable[[Number, Number], Number]] = {
    **{"add": add, "sub": subtract, "mul": multiply, "floordiv": floor_divide, "mod": remainder, "pow": power},
    **{"and": partial(_bitwise, "&"), "or": partial(_bitwise, "|"), "xor": partial(_bitwise, "^")},
    **{"lshift": shift_left, "rshift": shift_right},
}


def is_less(a: Number, b: Number) -> Number:
    """By their true values, whatever their types."""
    if a.range.most < b.range.least or a.range.least >= b.range.most:
        return constant(a.range.most < b.range.least)
    both = a.range.joined(b.range)
    if both.within(range_of(INT32)):
        test = boolean("{0} < {1}", a.word, b.word)
    elif both.fits_a_word:
        test = boolean("u32({0}) < u32({1})", a.word, b.word)
    elif UINT64 not in (a.dtype, b.dtype):
        test = boolean("is_below({0}, {1})", a.wide(), b.wide())
    elif b.range.least >= 0:
        is_negative = "{0}.y < 0 || " if a.range.least < 0 else ""
        test = boolean(is_negative + "is_below_unsigned({0}, {1})", a.wide(), b.wide())
    else:
        test = boolean("{1}.y >= 0 && is_below_unsigned({0}, {1})", a.wide(), b.wide())
    (least_a, most_a), (least_b, most_b) = a.range, b.range
    if_true = (a.identity, Range(least_a, most_b - 1)), (b.identity, Range(least_a + 1, most_b))
    if_false = (a.identity, Range(least_b, most_a)), (b.identity, Range(least_b, most_a))
    return replace(test, if_true=if_true, if_false=if_false)


def is_equal(a: Number, b: Number) -> Number:
    if a.range.most < b.range.least or b.range.most < a.range.least:
        return constant(False)
    both = a.range.joined(b.range)
    if both.fits_a_word:
        test = boolean("{0} == {1}", a.word, b.word)
    else:
        has_one_sign = " && {0}.y >= 0" if both.least < 0 and UINT64 in (a.dtype, b.dtype) else ""
        test = boolean("all({0} == {1})" + has_one_sign, a.wide(), b.wide())
    if_false = (a.identity, _without(a.range, b)), (b.identity, _without(b.range, a))
    return replace(test, if_true=((a.identity, b.range), (b.identity, a.range)), if_false=if_false)


def _without(within: Range, other: Number) -> Range:
    """Only an end can be taken off a range."""
    least, most = within
    if other.range == (least, least):
        return Range(least + 1, most)
    return Range(least, most - 1) if other.range == (most, most) else within
