"""What rewritten code calls, under the names in angle brackets that generators.py gives."""

import itertools
from collections.abc import Callable
from functools import cache, wraps
from types import GeneratorType
from typing import Any

import numpy as np

from scanedu.emulator.language.arithmetic import OPERATORS
from scanedu.emulator.language.arrays import Array, Record
from scanedu.emulator.language.numeric import dtype_of, type_of
from scanedu.emulator.language.values import Cast, parts, plain
from scanedu.emulator.threads.scheduler import WAITING


def at_once(result: Any) -> Any:
    """A call's result, in a place where the thread can't stop."""
    if type(result) is not GeneratorType:
        return result
    try:
        while next(result) is not WAITING:
            pass
    except StopIteration as end:
        return end.value
    raise TypeError("A barrier or a warp instruction can't stand in a comprehension or a generator. Write a for loop.")


def iterator(function: Callable) -> Callable:
    """A kernel's own generator must not be taken for one of ours."""
    return wraps(function)(lambda *args, **options: itertools.chain(function(*args, **options)))


def unified(chosen: Any, other: Any) -> Any:
    """The chosen number, in the type that Numba gives to a value that may be either."""
    cast = _widening(type(parts(chosen)[0]), type(other))  # type: ignore[arg-type]
    return cast(chosen) if cast else chosen


@cache
def _widening(kind: type, other_kind: type) -> Cast | None:
    own, others = dtype_of(kind), dtype_of(other_kind)
    if own is None or others is None or np.promote_types(own, others) == own:
        return None
    return Cast(np.promote_types(own, others))


def either(chosen: Any, probe: Callable) -> Any:
    try:
        other = probe()
    except Exception:  # the type of the other branch can't be told without running it
        return chosen
    return unified(chosen, other)


def sample(thing: Any, key: Any) -> Any:
    """Something of the type of thing[key], or of the attribute that a string names."""
    if isinstance(thing, Record):
        return sample(thing.array, key)
    if isinstance(thing, Array) and isinstance(key, str) and key in (thing.data.dtype.names or ()):
        return thing.data.dtype[key].type(1)
    if isinstance(thing, Array) and not isinstance(key, str):
        return _ones(thing.data.ndim, thing.data.dtype)[(0,) * len(key) if isinstance(key, tuple) else 0]
    return parts(getattr(thing, key) if isinstance(key, str) else thing[key])[0]


@cache
def _ones(ndim: int, dtype: np.dtype) -> np.ndarray:
    return np.ones((1,) * ndim, dtype)


def pure(function: Any) -> Callable:
    if not isinstance(function, Cast) and not getattr(function, "is_pure", False):
        raise TypeError("Calling it might change something.")
    return function


def viewable(thing: Any) -> Any:
    number = plain(thing)
    dtype = type_of(number)
    return thing if dtype is None else dtype.type(number)


def named(thing: Any, name: str) -> Any:
    if isinstance(thing, Array) and thing.name == thing.memory.space:
        thing.name = name
    return thing


def _checked(divide: Callable) -> Callable:
    def checked(a: Any, b: Any) -> Any:
        if parts(b)[0] == 0:
            raise ZeroDivisionError("division by zero")
        return divide(a, b)

    return checked


_OTHERS: dict[str, Any] = {
    "at once": at_once,
    "bare": lambda value: parts(value)[0],
    "either": either,
    "generator": GeneratorType,
    "iterator": iterator,
    "named": named,
    "next": next,
    "pure": pure,
    "sample": sample,
    "type": type,
    "unified": unified,
    "viewable": viewable,
}
HELPERS = {f"<{name}>": helper for name, helper in (OPERATORS | _OTHERS).items()}
DEBUG_HELPERS = {f"<{name}>": _checked(OPERATORS[name]) for name in ("truediv", "floordiv", "mod")}  # for debug=True
