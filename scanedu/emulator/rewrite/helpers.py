"""What rewritten code calls, under the names in angle brackets that generators.py gives."""

import itertools
from collections.abc import Callable
from functools import wraps
from types import GeneratorType
from typing import Any

from scanedu.emulator.host.arguments import like_tuple
from scanedu.emulator.language.arithmetic import OPERATORS
from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.values import Value, parts, plain
from scanedu.emulator.threads.scheduler import WAITING
from scanedu.typed.numeric import INT64, convert, type_of
from scanedu.typed.types import Number, TupleOf, Type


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


def widened(value: Any, kind: Type) -> Any:
    """In the type that Numba has given it. An optional value may be None."""
    if type(kind) is Number and value is not None:
        number, origin, inputs = parts(value)
        number = int(number) if kind.dtype == INT64 else convert(number, kind.dtype)
        return Value(number, origin, inputs) if type(value) is Value else number
    if type(kind) is TupleOf and value is not None:
        return like_tuple(value, map(widened, value, kind.items))
    return value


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
    "generator": GeneratorType,
    "iterator": iterator,
    "named": named,
    "next": next,
    "type": type,
    "widened": widened,
    "viewable": viewable,
}
HELPERS = {f"<{name}>": helper for name, helper in (OPERATORS | _OTHERS).items()}
DEBUG_HELPERS = {f"<{name}>": _checked(OPERATORS[name]) for name in ("truediv", "floordiv", "mod")}  # for debug=True
