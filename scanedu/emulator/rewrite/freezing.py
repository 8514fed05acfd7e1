"""Numba compiles a kernel at its first launch, or at once if it has a signature. Its globals become constants then."""

import warnings
from numbers import Number
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from scanedu.source import globals_read

_seen: WeakKeyDictionary[FunctionType, dict] = WeakKeyDictionary()
_at_definition: WeakKeyDictionary[FunctionType, dict[str, Any]] = WeakKeyDictionary()


def fix_globals(function: FunctionType) -> None:
    """For one with a signature. The device functions that it calls are compiled with it."""
    if function not in _at_definition:
        used: dict[str, Any] = {name: function.__globals__.get(name) for name in globals_read(function.__code__)}
        _at_definition[function] = {name: _kept(value) for name, value in used.items() if _is_frozen(value)}
        for value in used.values():
            if hasattr(value, "py_func"):
                fix_globals(value.py_func)


def as_defined(user: FunctionType, name: str, value: Any) -> Any:
    return _at_definition.get(user, {}).get(name, value)


def _is_frozen(value: Any) -> bool:
    return isinstance(value, Number | tuple) or type(value) is np.ndarray or hasattr(value, "py_func")


def _kept(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value


class Frozen:
    """The outside values that one kernel first saw. Arguments of other types get a compilation of their own."""

    def __init__(self, kernel: FunctionType, args: tuple) -> None:
        types = tuple((type(value), getattr(value, "dtype", None), getattr(value, "ndim", 0)) for value in args)
        self.code, self.values = kernel.__code__, _seen.setdefault(kernel, {}).setdefault(types, {})
        self.warned = self.values.setdefault("warned", {})  # where the warnings module notes what it has said

    def __call__(self, user: FunctionType, name: str, value: Any) -> Any:
        if not _is_frozen(value):
            return value
        key = user.__code__, name, id(user.__closure__)
        if key not in self.values:
            self.values[key] = _kept(as_defined(user, name, value))
        first = self.values[key]
        if _differ(first, value):
            message = (
                f"{name} has changed since {self.code.co_name} was compiled, but a kernel keeps what it saw "
                "then. Define the kernel again, or pass a changing value as an argument."
            )
            place = self.code.co_filename, self.code.co_firstlineno
            warnings.warn_explicit(message, RuntimeWarning, *place, registry=self.warned)
        return first


def _differ(first: Any, now: Any) -> bool:
    if hasattr(first, "py_func") or hasattr(now, "py_func") or isinstance(first, tuple):
        return first is not now
    return np.asarray(first).tobytes() != np.asarray(now).tobytes()  # so that a NaN equals itself
