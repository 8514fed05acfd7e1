"""Has a launch's kernel read for its types, once for each set of arguments' types."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Any

from scanedu.emulator.language.arrays import Array, Record
from scanedu.emulator.language.values import parts
from scanedu.emulator.rewrite.generators import Widened
from scanedu.typed.reading import Lookup, Program
from scanedu.typed.types import NONE, UNKNOWN, ArrayOf, Number, RecordOf, TupleOf, Type, of_argument, varying

Versions = dict[tuple[Type, ...], Widened]  # of a function, by the types of its arguments


@dataclass
class Typed:
    program: Program
    versions: dict[FunctionType, Versions]


def type_in_hand(value: Any) -> Type:
    """Of something that a running kernel holds."""
    if isinstance(value, tuple):
        return TupleOf(tuple(map(type_in_hand, value)), getattr(value, "_fields", ()))
    if isinstance(value, Record):
        return of_argument(value.array.data[()])
    return of_argument(value.data if isinstance(value, Array) else parts(value)[0])


@lru_cache(512)
def _kept_for(kernel: FunctionType, types: tuple[Type, ...]) -> list[Typed]:
    return []


def typed(kernel: FunctionType, args: list, lookup: Lookup) -> Typed:
    types = tuple(map(type_in_hand, args))
    kept = _kept_for(kernel, types)
    if not kept or not kept[0].program.is_up_to_date(lookup):
        program = Program(kernel, types, lookup)
        versions: dict[FunctionType, Versions] = defaultdict(dict)
        for reading in program.readings():
            versions[reading.function][tuple(map(_as_held, reading.args))] = frozenset(reading.widened.items())
        kept[:] = [Typed(program, dict(versions))]
    return kept[0]


def _as_held(kind: Type) -> Type:
    """As type_in_hand would give it."""
    if isinstance(kind, TupleOf):
        return TupleOf(tuple(map(_as_held, kind.items)), kind.names)
    is_plain = isinstance(varying(kind), Number | ArrayOf | RecordOf) or kind == NONE
    return varying(kind) if is_plain else UNKNOWN
