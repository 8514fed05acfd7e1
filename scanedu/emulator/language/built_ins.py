"""Python's built-in functions with Numba's meaning, and the way in which any function gets its overloads."""

import builtins
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import numpy as np

from scanedu.emulator.language.arithmetic import BINARY
from scanedu.emulator.language.values import Cast, apply, parts, plain
from scanedu.typed.expressions import NO_GENERATORS
from scanedu.typed.numeric import (
    BOOL,
    COMPLEXES,
    FLOAT32,
    FLOATS,
    INT32,
    INT64,
    Int32,
    Literal,
    Overload,
    choose,
    convert,
    type_of,
)
from scanedu.typed.overloads import FUNCTIONS


def overloaded(name: str, function: Callable, overloads: tuple[Overload, ...] = ()) -> Callable:
    """The arguments are cast to the types of the best overload, and so is the result."""
    overloads = overloads or FUNCTIONS[name]

    def call(*values: Any) -> Any:
        numbers = [plain(value) for value in values]
        *parameters, returned = choose(name, overloads, tuple(map(type, numbers)))
        result = function(*map(convert, numbers, parameters))
        return tuple(convert(part, returned) for part in result) if type(result) is tuple else convert(result, returned)

    return call


def _extreme(name: str, on_floats: Callable) -> Callable:
    """max or min, seen as one operation instead of a comparison and a branch. On a GPU, they pass over a NaN."""
    pythons = getattr(builtins, name)

    def of_two(a: Any, b: Any) -> Any:
        first, second = type_of(a), type_of(b)
        if first is None or second is None or (isinstance(a, int) and isinstance(b, int)):
            return pythons(a, b)
        both = np.promote_types(first, second)
        pick = on_floats if first.kind == second.kind == "f" else pythons
        return pick(convert(a, both), convert(b, both))

    def extreme(*values: Any) -> Any:
        if len(values) == 2 and isinstance(values[0], int) and isinstance(values[1], int):  # most are of indices
            best = pythons(values)
        else:
            best = reduce(partial(apply, name, of_two), values if len(values) > 1 else values[0])
        is_int64 = isinstance(best, int) and not isinstance(best, (bool, Int32))
        return int(best) if is_int64 else best  # no longer a literal

    return extreme


def _range(*values: Any) -> Any:
    if type(values[-1]) in (int, Literal) and all(isinstance(value, int) for value in values):
        return range(*values)
    numbers = [plain(value) for value in values]
    *parameters, counter = choose("range", FUNCTIONS["range"], tuple(map(type, numbers)))
    counted = range(*map(convert, numbers, parameters))
    return counted if counter == INT64 else map(Int32 if counter == INT32 else np.uint64, counted)


def _int(value: Any) -> Any:
    """An integer keeps its type."""
    return value if isinstance(parts(value)[0], np.integer | Int32) else Cast(INT64)(value)


def _float(value: Any) -> Any:
    """A float keeps its type."""
    if isinstance(value, str):
        return float(value)
    return value if isinstance(parts(value)[0], np.floating) else Cast(FLOATS[1])(value)


def _complex(*values: Any) -> Any:
    numbers = [plain(value) for value in values]
    narrow = all(type_of(number) is FLOAT32 for number in numbers)
    return convert(complex(*numbers), COMPLEXES[0 if narrow else 1])


def _rounded(number: Any, places: Any = None) -> Any:
    return np.rint(number) if places is None else round(float(number), int(places))


def _sum(values: Iterable, start: Any = 0) -> Any:
    return reduce(BINARY["add"], values, start)


def _type(value: Any) -> Any:
    dtype = type_of(parts(value)[0])
    return type(value) if dtype is None else Cast(dtype)


def _isinstance(value: Any, kinds: Any) -> bool:
    """To Numba, `int` is int64 and `float` is float64."""
    if isinstance(kinds, tuple):
        return any(_isinstance(value, kind) for kind in kinds)
    pythons: dict[Any, np.dtype] = {_int: INT64, _float: FLOATS[1], _complex: COMPLEXES[1], bool: BOOL}
    if isinstance(kinds, Cast) or kinds in pythons:
        return _type(value) == (kinds if isinstance(kinds, Cast) else Cast(pythons[kinds]))
    return isinstance(value, kinds)


def _lacking(*_: Any) -> None:
    """Python's own map and filter would pass over a barrier."""
    raise TypeError(NO_GENERATORS)


BUILTINS: dict[str, Callable] = {
    "abs": overloaded("abs", abs),
    "complex": _complex,
    "divmod": lambda a, b: (BINARY["floordiv"](a, b), BINARY["mod"](a, b)),
    "filter": _lacking,
    "float": _float,
    "int": _int,
    "isinstance": _isinstance,
    "map": _lacking,
    "max": _extreme("max", np.fmax),
    "min": _extreme("min", np.fmin),
    "pow": lambda a, b: BINARY["pow"](a, b),
    "range": _range,
    "round": overloaded("round", _rounded),
    "sum": _sum,
    "type": _type,
}


def _total(elements: list, name: str, start: int) -> Any:
    """Of an array: floats keep their type, and integers widen."""
    return reduce(BINARY[name], elements) if elements else start


REDUCTIONS: dict[str, Callable[[list], Any]] = {
    "sum": partial(_total, name="add", start=0),
    "prod": partial(_total, name="mul", start=1),
    "mean": lambda elements: BINARY["truediv"](_total(elements, "add", 0), len(elements)),
    "max": BUILTINS["max"],
    "min": BUILTINS["min"],
    "argmax": lambda elements: int(np.argmax([*map(plain, elements)])),
    "argmin": lambda elements: int(np.argmin([*map(plain, elements)])),
    "all": all,
    "any": any,
}
