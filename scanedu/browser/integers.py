"""In a page, NumPy's default integer has 32 bits. This gives a reader's code the 64 that it has on any other machine.

Methods of arrays and ufuncs can't be reached from Python. Where they choose the default integer, it still has 32 bits.
"""

import builtins
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

IS_NARROW = np.dtype(int).itemsize < 8
# They choose the default integer if they are given only Python's.
MAKERS = ["array", "asarray", "ascontiguousarray", "arange", "full", "zeros", "ones", "empty", "repeat", "tile"]
MAKERS += ["concatenate", "append", "stack", "where"]
INDEXERS = ["argsort", "argwhere", "bincount", "digitize", "flatnonzero", "lexsort", "searchsorted"]  # these always do
ADDERS = ("sum", "cumsum", "prod", "cumprod")  # they widen narrower integers to it


class _StandIn(type):
    """A class that passes for the one that it derives from."""

    def __instancecheck__(cls, thing: Any) -> bool:
        return isinstance(thing, cls.__bases__[0])

    def __subclasscheck__(cls, kind: type) -> bool:
        return issubclass(kind, cls.__bases__[0])

    def __repr__(cls) -> str:
        return repr(cls.__bases__[0])


class _Int(int, metaclass=_StandIn):
    """To NumPy, a class with a `dtype` stands for that type."""

    dtype = np.dtype(np.int64)

    def __new__(cls, *args: Any, **options: Any) -> Any:
        return int(*args, **options)


class _Type(type, metaclass=_StandIn):
    """So that `type(3) is int` stays true."""

    def __new__(cls, *args: Any, **options: Any) -> Any:
        found = type(*args, **options)
        return _Int if found is int else found


def _build_class(body: Callable, name: str, *bases: Any, **options: Any) -> type:
    """A reader's class derives from the real thing."""
    real = [base.__bases__[0] if isinstance(base, _StandIn) else base for base in bases]
    return builtins.__build_class__(body, name, *real, **options)


_Int.__name__, _Type.__name__ = "int", "type"
_STAND_INS = {"int": _Int, "type": _Type, "__build_class__": _build_class}
BUILTINS = vars(builtins) | (_STAND_INS if IS_NARROW else {})  # for a reader's code


def _names_a_type(thing: Any) -> bool:
    if isinstance(thing, list | tuple):
        return any(map(_names_a_type, thing))
    if isinstance(thing, np.ndarray | np.generic):
        return thing.dtype.kind != "b"
    return isinstance(thing, np.dtype | type | str) or hasattr(thing, "dtype")


def _making_wide(make: Callable) -> Callable:
    @wraps(make)
    def made(*args: Any, **options: Any) -> Any:
        args = tuple(np.int64 if isinstance(each, str) and each == "int" else each for each in args)
        if isinstance(options.get("dtype"), str) and options["dtype"] == "int":
            options["dtype"] = np.int64
        array = make(*args, **options)
        is_default = getattr(array, "dtype", None) == np.int32 and not _names_a_type([*args, *options.values()])
        return array.astype(np.int64) if is_default else array

    return made


def _indexing_wide(find: Callable) -> Callable:
    @wraps(find)
    def found(*args: Any, **options: Any) -> Any:
        places = find(*args, **options)
        return places.astype(np.int64) if places.dtype == np.int32 else places

    return found


def _adding_wide(add: Callable) -> Callable:
    @wraps(add)
    def added(a: Any, axis: Any = None, dtype: Any = None, *args: Any, **options: Any) -> Any:
        wide = {"b": np.int64, "i": np.int64, "u": np.uint64}.get(np.asarray(a).dtype.kind)
        return add(a, axis, wide if dtype is None else dtype, *args, **options)

    return added


def _taking_wide_indices(reduceat: Callable) -> Callable:
    """NumPy's other functions take indices of 64 bits as they are."""
    return lambda array, indices, *args, **options: reduceat(array, np.asarray(indices, np.intp), *args, **options)


def widen_numpy() -> None:
    """Called once, after the package has been imported."""
    if IS_NARROW:
        vars(np).update({name: _making_wide(getattr(np, name)) for name in MAKERS})
        vars(np).update({name: _indexing_wide(getattr(np, name)) for name in INDEXERS})
        vars(np).update({name: _adding_wide(getattr(np, name)) for name in ADDERS})
        vars(np.random).update(randint=_making_wide(np.random.randint))
        vars(np).update(int_=np.int64, uint=np.uint64)
        for ufunc in {thing for thing in vars(np).values() if isinstance(thing, np.ufunc)}:
            vars(ufunc)["reduceat"] = _taking_wide_indices(ufunc.reduceat)
