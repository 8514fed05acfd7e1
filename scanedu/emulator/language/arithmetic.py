"""Python's operators with Numba's meaning. Integers widen to 64 bits and wrap there, and nothing raises.

What is not a plain number, such as a tuple or a traced value, gets Python's own operator.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from scanedu.emulator.language.numeric import (
    BOOL,
    COMPLEXES,
    FLOAT16,
    FLOAT64,
    FLOATS,
    HIGHEST,
    INT32,
    INT64,
    LOWEST,
    SIGNED,
    UINT64,
    UNSIGNED,
    Overload,
    alike,
    as_int64,
    choose,
    convert,
    dtype_of,
    type_of,
)

INTEGERS: tuple[Overload, ...] = (
    (INT64, INT64, INT64),
    (INT64, UINT64, INT64),
    (UINT64, INT64, INT64),
    (UINT64, UINT64, UINT64),
)
REALS = INTEGERS + alike(FLOATS, 2)
NUMBERS = REALS + alike(COMPLEXES, 2)
QUOTIENTS = tuple((first, second, FLOAT64) for first, second, _ in INTEGERS) + alike(FLOATS + COMPLEXES, 2)
WHOLE_POWERS = tuple((base, exponent, base) for base in FLOATS for exponent in (INT32, INT64, UINT64))
POWERS = INTEGERS + WHOLE_POWERS + alike(FLOATS + COMPLEXES, 2)
BITWISE = alike([BOOL], 2) + INTEGERS
SHIFTS = tuple(
    (value, amount, INT64 if value.kind == "i" else UINT64) for value in SIGNED + UNSIGNED for amount in (UINT64, INT64)
)
ORDERED = alike([BOOL, *SIGNED, *UNSIGNED, *FLOATS], 2, BOOL)
EQUALITIES = ORDERED + alike(COMPLEXES, 2, BOOL)
IN_HALVES = {"add", "sub", "mul", "truediv"}  # float16 has these of its own


def _floor_divide(a: int, b: int) -> int:
    return a // b if b and (a, b) != (LOWEST, -1) else 0


def _remainder(a: int, b: int) -> int:
    return a % b if b else 0


def _shift_left(a: int, b: int) -> int:
    return a << b if 0 <= b < 64 else 0


def _shift_right(a: int, b: int) -> int:
    return a >> b if 0 <= b < 64 else a >> 64


def _power(a: int, b: int) -> int:
    if b >= 0:
        return pow(a, b, 2**64)
    if abs(a) == 1:
        return a ** (b % 2)
    return 0 if a else LOWEST


def _binary(name: str, overloads: tuple[Overload, ...], on_integers: Callable | None = None) -> Callable:
    pythons = getattr(operator, f"__{name}__")
    exact = on_integers or pythons
    quick = name != "truediv"  # two of Python's ints then need no choice of overload

    @cache
    def rule(first: type, second: type) -> Callable:
        types = {dtype_of(first), dtype_of(second)}
        if None in types:
            return pythons
        if name in IN_HALVES and FLOAT16 in types and types <= {FLOAT16, BOOL, SIGNED[0]}:
            return _in_type(pythons, (FLOAT16, FLOAT16, FLOAT16))
        overload = choose(name, overloads, (first, second), unsafe=overloads not in (BITWISE, SHIFTS))
        if overload[-1] == BOOL and overload[0].kind in "iu":  # the conversion changes neither number
            return lambda a, b: exact(int(a), int(b))
        if overload[-1] == UINT64:
            return lambda a, b: np.uint64(exact(int(a), int(b)) % 2**64)
        if overload[-1] == INT64 and UINT64 in types:
            return lambda a, b: operate(as_int64(int(a)), as_int64(int(b)))
        if overload[-1] == INT64:
            return lambda a, b: operate(int(a), int(b))
        return _in_type(pythons, overload)

    def operate(a: Any, b: Any) -> Any:
        if quick and isinstance(a, int) and isinstance(b, int):
            result = exact(a, b)
            return result if LOWEST <= result <= HIGHEST else as_int64(result)
        return rule(type(a), type(b))(a, b)  # type: ignore[arg-type]

    return operate


def _in_type(function: Callable, overload: Overload) -> Callable:
    """A comparison converts to its parameters' type, and anything else to its result's."""
    if overload[-1] == BOOL:
        return lambda a, b: bool(function(convert(a, overload[0]), convert(b, overload[0])))
    return lambda a, b: function(convert(a, overload[-1]), convert(b, overload[-1]))


def _unary(name: str) -> Callable:
    """It works in the number's own type, and only then widens: -uint8(1) is 255."""
    pythons = getattr(operator, name)

    def operate(a: Any) -> Any:
        dtype = type_of(a)
        if dtype is None or dtype.kind in "fc":
            return pythons(a)
        if dtype == BOOL:
            return not a if name == "invert" else pythons(int(a))
        result = convert(pythons(int(a)), dtype)
        return int(result) if dtype.kind == "i" else np.uint64(result)

    return operate


BINARY = {
    **{name: _binary(name, NUMBERS) for name in ("add", "sub", "mul")},
    **{name: _binary(name, BITWISE) for name in ("and", "or", "xor")},
    "truediv": _binary("truediv", QUOTIENTS),
    "floordiv": _binary("floordiv", REALS, _floor_divide),
    "mod": _binary("mod", REALS, _remainder),
    "pow": _binary("pow", POWERS, _power),
    "lshift": _binary("lshift", SHIFTS, _shift_left),
    "rshift": _binary("rshift", SHIFTS, _shift_right),
}
COMPARISONS = {
    **{name: _binary(name, ORDERED) for name in ("lt", "le", "gt", "ge")},
    **{name: _binary(name, EQUALITIES) for name in ("eq", "ne")},
}
UNARY = {name: _unary(name) for name in ("neg", "pos", "invert")}
OPERATORS = BINARY | COMPARISONS | UNARY
