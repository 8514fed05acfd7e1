"""Python's operators with Numba's meaning. Integers widen to 64 bits and wrap there, and nothing raises.

What is not a plain number, such as a tuple or a traced value, gets Python's own operator.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from scanedu.typed.numeric import (
    BOOL,
    HIGHEST,
    INT64,
    LOWEST,
    UINT64,
    Overload,
    as_int64,
    convert,
    dtype_of,
    type_of,
)
from scanedu.typed.overloads import of_operator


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


def _binary(name: str, on_integers: Callable | None = None) -> Callable:
    pythons = getattr(operator, f"__{name}__")
    exact = on_integers or pythons
    quick = name != "truediv"  # two of Python's ints then need no choice of overload

    @cache
    def rule(first: type, second: type) -> Callable:
        types = {dtype_of(first), dtype_of(second)}
        if None in types:
            return pythons
        overload = of_operator(name, first, second)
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
    **{name: _binary(name) for name in ("add", "sub", "mul", "and", "or", "xor", "truediv")},
    "floordiv": _binary("floordiv", _floor_divide),
    "mod": _binary("mod", _remainder),
    "pow": _binary("pow", _power),
    "lshift": _binary("lshift", _shift_left),
    "rshift": _binary("rshift", _shift_right),
}
COMPARISONS = {name: _binary(name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}
UNARY = {name: _unary(name) for name in ("neg", "pos", "invert")}
OPERATORS = BINARY | COMPARISONS | UNARY
