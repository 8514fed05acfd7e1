"""Numba compiles a kernel at its first launch, and the globals that it reads become constants then."""

import warnings
from numbers import Number
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

_seen: WeakKeyDictionary[FunctionType, dict] = WeakKeyDictionary()


class Frozen:
    """The outside values that one kernel first saw. Arguments of other types get a compilation of their own."""

    def __init__(self, kernel: FunctionType, args: tuple) -> None:
        types = tuple((type(value), getattr(value, "dtype", None), getattr(value, "ndim", 0)) for value in args)
        self.code, self.values = kernel.__code__, _seen.setdefault(kernel, {}).setdefault(types, {})
        self.warned = self.values.setdefault("warned", {})  # where the warnings module notes what it has said

    def __call__(self, user: FunctionType, name: str, value: Any) -> Any:
        if not (isinstance(value, Number) or type(value) is np.ndarray or hasattr(value, "py_func")):
            return value
        key = user.__code__, name, id(user.__closure__)
        if key not in self.values:
            self.values[key] = value.copy() if isinstance(value, np.ndarray) else value
        first = self.values[key]
        if _differ(first, value):
            message = (
                f"{name} has changed since {self.code.co_name} was first launched, but a kernel keeps what it saw "
                "then. Define the kernel again, or pass a changing value as an argument."
            )
            place = self.code.co_filename, self.code.co_firstlineno
            warnings.warn_explicit(message, RuntimeWarning, *place, registry=self.warned)
        return first


def _differ(first: Any, now: Any) -> bool:
    if hasattr(first, "py_func") or hasattr(now, "py_func"):
        return first is not now
    return np.asarray(first).tobytes() != np.asarray(now).tobytes()  # so that a NaN equals itself
