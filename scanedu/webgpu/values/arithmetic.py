"""Python's operators, with the types that Numba gives them. What is known already is worked out by the emulator."""

from dataclasses import replace
from typing import Any

import numpy as np

from scanedu.emulator.language.arithmetic import OPERATORS
from scanedu.typed.numeric import BOOL, FLOAT32, FLOAT64, INT64, UINT64
from scanedu.typed.overloads import of_operator
from scanedu.webgpu.code.writer import let, refuse_if, writer
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values import floats, integers
from scanedu.webgpu.values.casts import EXACT_IN_FLOAT64, cast, exact_ratio, negation
from scanedu.webgpu.values.numbers import ZERO, Number, Range, boolean, constant, words_for

ONE_NUMBER = "Work on one number at a time."
ON_BOOLS = {"and": "{0} && {1}", "or": "{0} || {1}", "xor": "{0} != {1}"}
MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq"}
DIVISIONS = "truediv", "floordiv", "mod"
COMPARISONS = {*floats.COMPARISONS, "ne"}


def number(thing: Any) -> Number:
    if not isinstance(thing, Number):
        raise Unsupported("it does with another kind of thing what is translated only for numbers", ONE_NUMBER)
    return thing


def binary(name: str, a: Number, b: Number) -> Number:
    try:
        first, _, result = of_operator(name, a.dtype.type, b.dtype.type)
    except TypeError as error:
        raise Unsupported(str(error).rstrip(".")) from None
    if name in DIVISIONS and writer().checks_division:
        refuse_if(negation(cast(b, BOOL)).word, "a thread divided by zero", "The emulator can say which.")
    if a.value is not None and b.value is not None:
        return constant(OPERATORS[name](a.value, b.value), result)
    if name in COMPARISONS:
        return _compare(name, a, b, first)
    if result == BOOL:
        return _of_bools(name, a, b)
    if result.kind == "f":
        return _of_floats(name, cast(a, result), cast(b, result))
    return integers.OPERATORS[name](cast(a, result), cast(b, INT64 if name.endswith("shift") else result))


def _of_bools(name: str, a: Number, b: Number) -> Number:
    result = boolean(ON_BOOLS[name], a.word, b.word)
    if name == "and":
        return replace(result, if_true=a.if_true + b.if_true)
    return replace(result, if_false=a.if_false + b.if_false) if name == "or" else result


def _of_floats(name: str, a: Number, b: Number) -> Number:
    if name == "pow" and b.value == 2:
        return floats.computed(a.dtype, floats.OPERATORS["mul"], a, a)
    if name == "pow" and b.value == 0.5:
        return floats.computed(a.dtype, floats.FUNCTIONS["math.sqrt"], a)
    result = floats.computed(a.dtype, floats.OPERATORS[name], a, b)
    above, below = _integer_in(a), _integer_in(b)
    return replace(result, ratio=(above, below)) if name == "truediv" and above and below else result


def _integer_in(operand: Number) -> Number | None:
    ratio = operand.ratio or exact_ratio(operand)
    return ratio[0] if ratio and ratio[1].value == 1 else None


def _compare(name: str, a: Number, b: Number, dtype: np.dtype) -> Number:
    if name == "ne":
        return negation(_compare("eq", a, b, dtype))
    if a.dtype == FLOAT32 and b.value is not None:
        return _against_a_constant(name, a, b.value)
    if b.dtype == FLOAT32 and a.value is not None:
        return _against_a_constant(MIRRORED[name], b, a.value)
    if dtype.kind == "f" and (a.is_float or b.is_float):
        return floats.compare(name, cast(a, dtype), cast(b, dtype))
    if dtype.kind == "f" and not (a.range.within(EXACT_IN_FLOAT64) or b.range.within(EXACT_IN_FLOAT64)):
        raise Unsupported("Numba compares an int64 with a uint64 as float64s", "Cast both to one type.")
    a, b = (cast(each, INT64) if each.dtype == BOOL else each for each in (a, b))
    if name == "eq":
        return integers.is_equal(a, b)
    is_less = integers.is_less(a, b) if name in ("lt", "ge") else integers.is_less(b, a)
    return is_less if name in ("lt", "gt") else negation(is_less)


def _against_a_constant(name: str, a: Number, bound: Any) -> Number:
    """Of a float32. The constant is rounded in the direction that changes no answer."""
    near, bound = np.float32(bound), np.float64(bound)
    if near != bound and name == "eq":
        return constant(False)
    if near > bound and name in ("gt", "le"):
        near = np.nextafter(near, np.float32(-np.inf))
    elif near < bound and name in ("lt", "ge"):
        near = np.nextafter(near, np.float32(np.inf))
    return floats.compare(name, a, constant(near))


def unary(name: str, a: Number) -> Number:
    """It works in the number's own type, and only then widens."""
    if a.value is not None:
        return constant(OPERATORS[name](a.value))
    if a.is_float:
        return floats.floating(a.dtype, let(a.word.type, "-{0}", a.word), a.doubt) if name == "neg" else a
    if a.dtype == BOOL and name == "invert":
        return negation(a)
    own = INT64 if a.dtype == BOOL else a.dtype
    start = {"neg": ZERO, "invert": constant(-1)}.get(name)
    result = integers.subtract(start, cast(a, INT64)) if start else a
    return cast(cast(result, own), UINT64 if own.kind == "u" else INT64)


def select(test: Number, yes: Number, no: Number) -> Number:
    """Of two numbers that have both been worked out."""
    dtype = np.promote_types(yes.dtype, no.dtype)
    yes, no = cast(yes, dtype), cast(no, dtype)
    if test.value is not None:
        return yes if test.value else no
    within = yes.range.joined(no.range)
    parts = zip(words_for(dtype, within), words_of(no, within), words_of(yes, within), strict=True)
    words = [let(kind, "select({0}, {1}, {2})", *pair, test.word, name=name) for (kind, name), *pair in parts]
    return Number(dtype, tuple(words), within)


def words_of(value: Number, within: Range) -> tuple:
    """As many as a number of that range has."""
    if value.dtype == FLOAT64:
        return value.words
    return (value.word,) if value.is_float or within.fits_a_word else (value.word, value.high())


def extreme(name: str, a: Number, b: Number) -> Number:
    """By "min" or "max"."""
    dtype = np.promote_types(a.dtype, b.dtype)
    a, b = cast(a, dtype), cast(b, dtype)
    if dtype.kind == "f":
        return floats.computed(dtype, f"float_{name}({{0}}, {{1}})", a, b)
    pick = min if name == "min" else max
    chosen = select(binary("lt" if name == "min" else "gt", b, a), b, a)
    return replace(chosen, range=Range(pick(a.range.least, b.range.least), pick(a.range.most, b.range.most)))
