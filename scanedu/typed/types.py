"""The types that the reading gives, and how two of them become one where paths meet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from scanedu.source import Site
from scanedu.typed.numeric import HIGHEST, UINT64, type_of


class Refusal(TypeError):
    """Numba would not compile this."""

    def __init__(self, site: Site, why: str, is_late: bool = False) -> None:
        super().__init__(f"Numba would not compile {site}. {why}")
        self.site = site
        self.is_late = is_late  # whether running the line says it better, so that the kernel should be run first


class Type:
    """An instance of this very class is one that we can't tell."""


UNKNOWN = Type()


@dataclass(frozen=True)
class Number(Type):
    dtype: np.dtype
    is_fixed: bool = False  # whether it comes from constants alone, so that Numba may know its value
    was: frozenset[np.dtype] = frozenset()  # its other types, on paths that have met since it was last used

    def __str__(self) -> str:
        return str(self.dtype)


@dataclass(frozen=True)
class ArrayOf(Type):
    dtype: np.dtype
    ndim: int

    def __str__(self) -> str:
        return f"a {self.ndim}-D array of {self.dtype}"


@dataclass(frozen=True)
class RecordOf(Type):
    dtype: np.dtype


@dataclass(frozen=True)
class TupleOf(Type):
    items: tuple[Type, ...]
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"a tuple of {len(self.items)}"


@dataclass(frozen=True)
class Series(Type):
    """What only a loop can use, such as a range."""

    item: Type


@dataclass(frozen=True)
class Named(Type):
    """A function or a namespace that we know by its full name, such as "cuda.atomic.add" or "array.sum"."""

    path: str
    owner: Type = UNKNOWN  # of a method


@dataclass(frozen=True, eq=False)
class Known(Type):
    """Any other constant: a number that is written out, a module, a type, a device function."""

    value: Any = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple:
        is_plain = isinstance(self.value, int | float | str | np.generic | np.dtype)
        return type(self.value), repr(self.value) if is_plain else id(self.value)


@dataclass(frozen=True)
class Clash(Type):
    """No type holds both. That matters only if the variable is used."""

    first: Type
    second: Type


NONE: Type = Known(None)


def as_number(kind: Type) -> Number | None:
    if isinstance(kind, Known) and (dtype := type_of(kind.value)) is not None:
        return Number(UINT64 if type(kind.value) is int and kind.value > HIGHEST else dtype, is_fixed=True)
    return kind if isinstance(kind, Number) else None


def varying(kind: Type) -> Type:
    """The same, with nothing known of its value."""
    if isinstance(kind, TupleOf):
        return TupleOf(tuple(map(varying, kind.items)), kind.names)
    return Number(number.dtype, was=number.was) if (number := as_number(kind)) else kind


def element_of(dtype: np.dtype) -> Type:
    if dtype.names:
        return RecordOf(dtype)
    if dtype.subdtype:
        return ArrayOf(dtype.base, dtype.ndim)
    return Number(dtype) if dtype.kind in "biufc" else UNKNOWN


def of_argument(value: Any) -> Type:
    if isinstance(value, tuple):
        return TupleOf(tuple(map(of_argument, value)), getattr(value, "_fields", ()))
    if isinstance(value, np.ndarray):
        return ArrayOf(value.dtype, value.ndim)
    if isinstance(value, np.void):
        return RecordOf(value.dtype)
    if value is None:
        return NONE
    return varying(as_number(Known(value)) or UNKNOWN) if not isinstance(value, Enum) else UNKNOWN


def unify(first: Type, second: Type) -> Type:
    """None fits any type, which Numba then calls optional."""
    if first == second or second == NONE:
        return first
    if first == NONE:
        return second
    one, other = as_number(first), as_number(second)
    if one and other:
        both = np.promote_types(one.dtype, other.dtype)
        return Number(both, was=(one.was | other.was | {one.dtype, other.dtype}) - {both})
    if isinstance(first, TupleOf) and isinstance(second, TupleOf) and len(first.items) == len(second.items):
        items = tuple(map(unify, first.items, second.items))
        return next((item for item in items if isinstance(item, Clash)), TupleOf(items, first.names))
    if UNKNOWN in (first, second):
        return UNKNOWN
    for kind in (first, second):
        if isinstance(kind, Clash):
            return kind
    are_plain = all(isinstance(kind, Number | ArrayOf | TupleOf) for kind in (one or first, other or second))
    return Clash(one or first, other or second) if are_plain else UNKNOWN


Signature = tuple[Sequence[Any], Any]  # Numba's types of the parameters, and that of the result or None


def declared(kernel: Any) -> list[Signature]:
    """Numba compiles no further overloads of a function that came with signatures."""
    if getattr(kernel, "_can_compile", True):
        return []
    return [(signature.args, signature.return_type) for signature in kernel.nopython_signatures]


def number_type(declaration: Any) -> np.dtype | None:
    """Of one of Numba's types. None for an array, a tuple or anything else."""
    name = str(declaration)
    return np.dtype(name) if name in np.sctypeDict and np.dtype(name).kind in "biufc" else None
