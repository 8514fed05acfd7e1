"""The functions of `math`, `cmath` and NumPy, as a GPU has them: they keep float32 narrow, and give NaN or inf."""

import cmath
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.built_ins import REDUCTIONS, overloaded, pure
from scanedu.emulator.language.numeric import (
    BOOL,
    COMPLEXES,
    FLOAT16,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    UINT64,
    Overload,
    alike,
    type_of,
)
from scanedu.emulator.language.values import plain

_ON_INTEGERS = [INT64, UINT64]
_UNARY = alike(_ON_INTEGERS, 1, FLOAT64) + alike(FLOATS, 1)
_BINARY = alike(FLOATS, 2)
_WITH_EXPONENT = tuple((dtype, INT32, dtype) for dtype in FLOATS)
_OF_COMPLEX = tuple(zip(COMPLEXES, FLOATS, strict=True))

_MATH: dict[str, tuple[Overload, ...]] = {
    "acos acosh asin asinh atan atanh cosh degrees erf erfc expm1 gamma lgamma log1p radians sinh tan": _UNARY,
    "ceil cos exp exp2 fabs floor log log2 log10 sin sqrt tanh trunc": _UNARY + alike([FLOAT16], 1),
    "atan2 hypot": alike(_ON_INTEGERS, 2, FLOAT64) + _BINARY,
    "copysign fmod nextafter remainder": _BINARY,
    "pow": _BINARY + _WITH_EXPONENT,
    "ldexp": _WITH_EXPONENT,
    "isfinite isinf isnan": alike(_ON_INTEGERS + FLOATS, 1, BOOL),
    "modf": alike(FLOATS[::-1], 1),
}
_CMATH: dict[str, tuple[Overload, ...]] = {
    "acos acosh asin asinh atan atanh cos cosh exp log10 sin sinh sqrt tan tanh": alike(COMPLEXES, 1),
    "log": alike(COMPLEXES, 1) + alike(COMPLEXES, 2),
    "isfinite isinf isnan": alike(COMPLEXES, 1, BOOL),
    "phase polar": _OF_COMPLEX,
    "rect": tuple((real, real, whole) for whole, real in _OF_COMPLEX),
}

# What a GPU gives where Python raises. NumPy has most of them, under the same name.
_INSTEAD: dict[str, Callable] = {
    "gamma": lambda x: math.nan if x < 0 else math.copysign(math.inf, x),
    "lgamma": lambda _: math.inf,
    "remainder": lambda *_: math.nan,
    "phase": np.angle,
    "polar": lambda z: (abs(z), np.angle(z)),
    "rect": lambda r, phi: complex(r * np.cos(phi), r * np.sin(phi)),
    "log": lambda z, *base: np.log(z) / np.log(*base) if base else np.log(z),
}
_IN_OWN_TYPE = {"ceil", "floor", "trunc", "nextafter"}  # Python's give an int, or a float64's neighbour


def _never_raising(module: Any, name: str) -> Callable:
    def function(*numbers: Any) -> Any:
        try:
            return getattr(module, name)(*(number.item() for number in numbers))
        except (ValueError, ArithmeticError):
            return (_INSTEAD.get(name) or getattr(np, name))(*numbers)

    return getattr(np, name) if name in _IN_OWN_TYPE else function


@pure
def _frexp(value: Any) -> tuple:
    return np.frexp(_float_of(value))


_float_of = overloaded("math.frexp", lambda number: number, alike(FLOATS, 1))

FUNCTIONS: dict[Any, Callable] = {math.frexp: _frexp}  # by the function that each stands in for
for _module, _table in [(math, _MATH), (cmath, _CMATH)]:
    for _names, _overloads in _table.items():
        for _name in _names.split():
            _ours = overloaded(f"{_module.__name__}.{_name}", _never_raising(_module, _name), _overloads)
            FUNCTIONS[getattr(_module, _name)] = _ours
for _name in REDUCTIONS:
    FUNCTIONS[getattr(np, _name)] = lambda array, name=_name: getattr(array, name)()
FUNCTIONS[np.round] = pure(lambda value, places=0: np.round(plain(value), places))


def ufunc(function: np.ufunc) -> Callable:
    """It takes numbers, or arrays if the last argument is one for the results: a kernel can allocate nothing."""

    def on_numbers(*values: Any) -> Any:
        numbers = [plain(value) for value in values]
        return function(*(np.asarray(number, type_of(number))[()] for number in numbers))

    def call(*values: Any) -> Any:
        if not any(isinstance(value, Array) for value in values):
            return on_numbers(*values)
        *inputs, out = values
        if len(inputs) != function.nin or not isinstance(out, Array):
            raise TypeError(f"In a kernel, np.{function.__name__} of an array needs one for the results, given last.")
        spread = [x.seen_as(np.broadcast_to(x.data, out.shape)) if isinstance(x, Array) else x for x in inputs]
        for index in np.ndindex(out.shape):
            out[index] = on_numbers(*(x[index] if isinstance(x, Array) else x for x in spread))
        return out

    return call
