"""The types that kernels work in, and the numbers that each can hold."""

import math
from numbers import Real
from typing import Any

import numpy as np

_NATIVE = {dtype: dtype for dtype in map(np.dtype, ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"])}


def supported_dtype(dtype: Any, what: str) -> np.dtype:
    """The dtype in this machine's byte order, or a TypeError if kernels cannot work in it."""
    if isinstance(dtype, np.dtype) and dtype in _NATIVE:
        return _NATIVE[dtype]
    try:
        found = np.dtype(dtype)
    except (TypeError, ValueError):
        raise TypeError(f"{what} must name a NumPy type, such as 'int32', not {dtype!r}.") from None
    if found.newbyteorder("=") not in _NATIVE:
        raise TypeError(f"{what} must be bool, an integer type of up to 64 bits, float32 or float64, not {found}.")
    return _NATIVE[found.newbyteorder("=")]


def limits(dtype: np.dtype) -> tuple[Any, Any]:
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (False, True) if dtype.kind == "b" else (-math.inf, math.inf)


def largest_whole(dtype: np.dtype) -> int:
    """The type holds every whole number up to this one."""
    return 2 ** (np.finfo(dtype).nmant + 1) if dtype.kind == "f" else int(limits(dtype)[1])


def is_too_small_to_count(dtype: np.dtype) -> bool:
    """Whether it is a type of numbers that can't hold every length of an array."""
    return dtype.kind in "iuf" and largest_whole(dtype) < 2**31 - 1


def held_as(dtype: np.dtype, value: Any, what: str) -> Any:
    """The value as a scalar of that type. A float type may round it; any other change is an error."""
    number: Any = value.item() if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 else value
    if not issubclass(type(number), Real):
        raise TypeError(f"{what} must be one number, not {value!r}.")
    if dtype.kind == "f":
        fits = not float(np.finfo(dtype).max) < abs(number) < math.inf
    else:
        lowest, highest = limits(dtype)
        fits = lowest <= number <= highest and number == math.floor(number)
    if not fits:
        raise ValueError(f"{what} is {number}, which {dtype} cannot hold. Change it, or work in another type.")
    return dtype.type(number)
