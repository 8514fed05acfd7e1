"""The functions of `math`, `cmath` and NumPy, as a GPU has them: they keep float32 narrow, and give NaN or inf."""

import cmath
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.built_ins import REDUCTIONS, overloaded
from scanedu.emulator.language.values import plain
from scanedu.typed import overloads
from scanedu.typed.numeric import (
    FLOATS,
    alike,
    type_of,
)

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
LOG2_OF_E = Fraction("1.442695040888963407359924681001892137")
_IN_OWN_TYPE = {"ceil", "floor", "trunc", "nextafter"}  # Python's give an int, or a float64's neighbour


def _never_raising(module: Any, name: str) -> Callable:
    def function(*numbers: Any) -> Any:
        try:
            return getattr(module, name)(*(number.item() for number in numbers))
        except (ValueError, ArithmeticError):
            return (_INSTEAD.get(name) or getattr(np, name))(*numbers)

    return getattr(np, name) if name in _IN_OWN_TYPE else function


def _log2(number: Any) -> Any:
    """CUDA's goes by way of the natural logarithm. So log2(8) falls just short of 3, and int() makes that 2."""
    if number.itemsize < 8 or not 0 < number < math.inf:
        return np.log2(number)
    return float(Fraction(math.log(number)) * LOG2_OF_E)


def _frexp(value: Any) -> tuple:
    return np.frexp(_float_of(value))


_float_of = overloaded("math.frexp", lambda number: number, alike(FLOATS, 1))

FUNCTIONS: dict[Any, Callable] = {math.frexp: _frexp}  # by the function that each stands in for
for _module in (math, cmath):
    for _name, _real in vars(_module).items():
        if (_path := f"{_module.__name__}.{_name}") in overloads.FUNCTIONS:
            FUNCTIONS[_real] = overloaded(_path, _never_raising(_module, _name))
FUNCTIONS[math.log2] = overloaded("math.log2", _log2)
for _name in REDUCTIONS:
    FUNCTIONS[getattr(np, _name)] = lambda array, name=_name: getattr(array, name)()
FUNCTIONS[np.round] = lambda value, places=0: np.round(plain(value), places)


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
