"""Numbers that remember where they came from. Only a traced launch has them."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.dtypes import is_too_small_to_count
from scanedu.emulator.events import Apply, Event, Memory
from scanedu.emulator.hazards import advice
from scanedu.emulator.language.arithmetic import BINARY, COMPARISONS, UNARY
from scanedu.emulator.threads.scheduler import current
from scanedu.operators import Monoid
from scanedu.typed.numeric import convert

NO_INPUTS: frozenset[Memory] = frozenset()


class Value:
    """A number that was loaded from memory, or computed from one that was."""

    __slots__ = ("inputs", "number", "origin")
    __array_ufunc__ = None  # so that np.int32(1) + value comes to us

    def __init__(self, number: Any, origin: Event | None, inputs: frozenset[Memory]) -> None:
        self.number, self.origin, self.inputs = number, origin, inputs

    def __getattr__(self, name: str) -> Any:
        """Such as real, imag and conjugate."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(plain(self), name)

    def __repr__(self) -> str:
        return str(self.number)


def plain(value: Any) -> Any:
    """The bare number, for a use that the trace cannot follow: a comparison, an index, a library call."""
    if type(value) is not Value:
        return value
    current().grid.launch.deciders |= value.inputs
    check_defined(value.inputs)
    return value.number


def check_defined(inputs: frozenset[Memory], use: Event | None = None) -> None:
    """A value is being put to use. A shuffle may give garbage, which does no harm until then."""
    thread = current()
    if thread.grid.garbage:
        for mark in inputs & thread.grid.garbage.keys():
            thread.note(advice.from_absent_lane(*thread.grid.garbage[mark], use or thread.here()))


def parts(value: Any) -> tuple[Any, Event | None, frozenset[Memory]]:
    """The number, its origin, and the inputs that it derives from."""
    return (value.number, value.origin, value.inputs) if type(value) is Value else (value, None, NO_INPUTS)


class Cast:
    """Stands in for a type such as int32 or x.dtype, which a kernel may call, compare, or use as a dtype."""

    def __init__(self, dtype: np.dtype) -> None:
        self.dtype, self.kind, self.itemsize = dtype, dtype.kind, dtype.itemsize
        self.is_small = is_too_small_to_count(dtype)

    type = property(lambda self: self)

    def __eq__(self, other: Any) -> bool:
        return self.dtype == getattr(other, "dtype", other)

    def __hash__(self) -> int:
        return hash(self.dtype)

    def __call__(self, value: Any) -> Any:
        if self.is_small and isinstance(number := parts(value)[0], int | np.integer) and current().grid.traced:
            current().grid.launch.narrowed.append((current().site(), convert(number, self.dtype)))
        return converted(value, self.dtype)


def converted(value: Any, dtype: np.dtype) -> Any:
    if type(value) is Value:
        return Value(convert(value.number, dtype), value.origin, value.inputs)
    return convert(value, dtype)


def apply(name: str, function: Callable, earlier: Any, later: Any, identity: Any = None) -> Any:
    """One operation, which joins the trace if it works on data. Only a declared operator has an identity."""
    split = _parts_of_tuple if type(identity) is tuple else parts
    (a, a_origin, a_inputs), (b, b_origin, b_inputs) = split(earlier), split(later)
    result, inputs = function(a, b), a_inputs if a_inputs >= b_inputs else a_inputs | b_inputs
    if identity is None and not inputs and not (a_origin and b_origin):
        return result  # bookkeeping, such as an index worked out from a ticket
    event = current().log(Apply, name, (a, b), (a_origin, b_origin), result, identity)
    return (
        tuple(Value(half, event, inputs) for half in result) if type(result) is tuple else Value(result, event, inputs)
    )


def _parts_of_tuple(values: tuple) -> tuple[Any, Event | None, frozenset[Memory]]:
    """A tuple travels as one, so the last origin that it has stands for all."""
    numbers, origins, inputs = zip(*map(parts, values), strict=True)
    return numbers, next(filter(None, reversed(origins)), None), frozenset().union(*inputs)


def emulated_operator(monoid: Monoid, traced: bool) -> Callable:
    """A reader's operator runs compiled, so that it gives what it gives on a GPU."""
    compiled, dtype, cast = monoid.on_scalars or monoid.on_cpu, monoid.dtype, monoid.dtype.type

    def on_numbers(earlier: Any, later: Any) -> Any:
        return cast(compiled(convert(earlier, dtype), convert(later, dtype)))

    def on_tuples(*operands: Any) -> Any:
        return tuple(map(cast, compiled(*[tuple(convert(part, dtype) for part in each) for each in operands])))

    op: Callable = on_numbers if monoid.width == 1 else on_tuples
    return (lambda earlier, later: apply(monoid.name, op, earlier, later, monoid.identity)) if traced else op


def _define_arithmetic(name: str, function: Callable) -> None:
    setattr(Value, f"__{name}__", lambda self, other: apply(name, function, self, other))
    setattr(Value, f"__r{name}__", lambda self, other: apply(name, function, other, self))


def _define_unfollowed(name: str, function: Callable) -> None:
    setattr(Value, f"__{name}__", lambda *values, **options: function(*map(plain, values), **options))


for _name, _function in BINARY.items():
    _define_arithmetic(_name, _function)
for _name, _function in (COMPARISONS | UNARY).items():
    _define_unfollowed(_name, _function)
for _function in (bool, int, float, complex, abs, format, hash, operator.index):
    _define_unfollowed(_function.__name__, _function)
