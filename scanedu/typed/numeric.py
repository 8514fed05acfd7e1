"""Numba's types for numbers: the type that a value has, casts, and the choice among a function's overloads.

Python's `int`, `float` and `bool` stand for int64, float64 and boolean. Any other type is a NumPy scalar.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

Overload = tuple[np.dtype, ...]  # the types of the parameters, and then that of the result

BOOL, INT32, INT64, UINT32, UINT64 = map(np.dtype, ["bool", "int32", "int64", "uint32", "uint64"])
FLOAT16, FLOAT32, FLOAT64 = map(np.dtype, ["float16", "float32", "float64"])
SIGNED = [np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)]
UNSIGNED = [np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)]
FLOATS: list[np.dtype] = [FLOAT32, FLOAT64]
COMPLEXES = [np.dtype(f"complex{bits}") for bits in (64, 128)]
LOWEST, HIGHEST = -(2**63), 2**63 - 1

EXACT, PROMOTION, SAFE, UNSAFE = range(4)  # kinds of conversion, from best to worst


class Int32(int):
    """An int32 that is as quick as an int, for threadIdx.x and its kin."""


class Literal(int):
    """An integer that is known when the kernel is compiled, as the shape of a shared array must be."""


class FromEnd(int):
    """A negative index that is written out, as in x[-1], and so is meant."""


def constant(number: int) -> Any:
    """A Python integer in a kernel's source, or among its globals."""
    if not LOWEST <= number < 2**64:
        raise TypeError(f"{number} does not fit in 64 bits, so a kernel can't use it.")
    return Literal(number) if number <= HIGHEST else np.uint64(number)


@cache
def dtype_of(kind: type) -> np.dtype | None:
    """The type of a class's values. None if they are not numbers."""
    if issubclass(kind, np.generic):
        return np.dtype(np.dtype(kind).name) if np.dtype(kind).kind in "biufc" else None
    pythons: dict[type, np.dtype] = {bool: BOOL, Int32: INT32, int: INT64, float: FLOAT64, complex: COMPLEXES[1]}
    return next((dtype for base, dtype in pythons.items() if issubclass(kind, base)), None)


def type_of(value: object) -> np.dtype | None:
    return dtype_of(type(value))  # type: ignore[arg-type]


def as_int64(number: int) -> int:
    return (number - LOWEST) % 2**64 + LOWEST


def convert(number: Any, dtype: np.dtype) -> Any:
    """Cast as compiled code does: an integer that does not fit wraps, where NumPy would raise."""
    kind = type(number)
    return number if kind is dtype.type else _cast(kind, dtype)(number)  # type: ignore[arg-type]


@cache
def _cast(kind: type, dtype: np.dtype) -> Callable:
    own, make = dtype_of(kind), dtype.type
    if own is not None and own.kind in "biu" and dtype.kind in "iu":
        lowest, count = int(np.iinfo(dtype).min), 2 ** (8 * dtype.itemsize)
        return lambda number: make((int(number) - lowest) % count + lowest)
    return partial(_cast_by_numpy, own, dtype)


def _cast_by_numpy(own: np.dtype | None, dtype: np.dtype, number: Any) -> Any:
    if dtype.kind in "biufc":
        if own is None and not isinstance(number, np.datetime64 | np.timedelta64):
            cure = " Does a function lack its `return`?" if number is None else ""
            raise TypeError(f"A number is needed here, not {number!r}.{cure}")
        if own is not None and own.kind == "c" and dtype.kind not in "bc":
            raise TypeError(f"A complex number can't become a {dtype}. Take its .real or its abs().")
    return np.asarray(number).astype(dtype)[()]


def conversion(source: np.dtype, target: np.dtype) -> int | None:
    """How Numba rates it. None if it can't be done."""
    if source == target:
        return EXACT
    if source.kind == "c" and target.kind != "c":
        return None
    if not np.can_cast(source, target):
        return UNSAFE
    if source.kind == "u" and target.kind in "fc":  # Numba goes by way of the next signed type
        wider = np.dtype(f"i{min(2 * source.itemsize, 8)}")
        return SAFE if np.can_cast(wider, target) else UNSAFE
    return PROMOTION if source.kind == target.kind else SAFE


def rating(given: Sequence[np.dtype], wanted: Sequence[np.dtype]) -> tuple[int, ...] | None:
    """Lower is better: first the fewest unsafe conversions, then the fewest safe ones, then the fewest promotions."""
    conversions = [conversion(*pair) for pair in zip(given, wanted, strict=True)]
    return None if None in conversions else tuple(map(conversions.count, (UNSAFE, SAFE, PROMOTION)))


@cache
def choose(name: str, overloads: tuple[Overload, ...], kinds: tuple[type, ...], unsafe: bool = True) -> Overload:
    """The best overload for arguments of these classes. Of equally good ones, Numba takes the first."""
    given = [dtype for kind in kinds if (dtype := dtype_of(kind)) is not None]
    rated = {}
    for overload in overloads:
        if len(given) == len(kinds) == len(overload) - 1:
            rate = rating(given, overload[:-1])
            if rate is not None and (unsafe or not rate[0]):
                rated[overload] = rate
    if not rated:
        names = [kind.__name__ if dtype_of(kind) is None else str(dtype_of(kind)) for kind in kinds]
        raise TypeError(f"Numba has no {name} for ({', '.join(names)}).")
    return min(rated, key=rated.__getitem__)


def alike(dtypes: Iterable[np.dtype], parameters: int, result: np.dtype | None = None) -> tuple[Overload, ...]:
    """An overload for each type, in which all the parameters have it. So has the result, unless that is given."""
    return tuple((*[dtype] * parameters, dtype if result is None else result) for dtype in dtypes)
