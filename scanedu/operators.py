"""What a scan combines with: operators, their identities, and the types they work in."""

import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from numba import cuda, njit, typeof

from scanedu.dtypes import held_as, limits, supported_dtype
from scanedu.phrases import first_complaint


@dataclass(frozen=True)
class Operator:
    """An associative way to combine two values, for use as a scan's ``op``.

    Args:
        function: A plain Python function of two numbers, always called as ``function(earlier, later)``. Numba
            compiles it, so it may use arithmetic, comparisons, ``if`` and ``math``. Each result is cast to the
            scan's type. It must be associative, which nothing checks.
        identity: The number that changes nothing, on either side of ``function``. For an operator on pairs, which
            takes two tuples and returns one, it is a tuple of two numbers.
        commutative: Whether the two operands may be swapped. A merge scatter needs that; no scan does.

    Example:
        >>> latest = Operator(lambda earlier, later: later if later != 0 else earlier, identity=0)
        >>> inclusive_scan([7, 0, 0, 4, 0], latest)
        array([7, 7, 7, 4, 4])
    """

    function: Callable[[Any, Any], Any]
    identity: Any
    _: KW_ONLY
    commutative: bool = False

    def __post_init__(self) -> None:
        function = getattr(self.function, "py_func", self.function)
        if not callable(function):
            raise TypeError(f"An Operator needs a function of two arguments, not {function!r}.")
        if inspect.isfunction(function):
            try:
                inspect.signature(function).bind("earlier", "later")
            except TypeError:
                raise TypeError(f"{function.__name__} must take two arguments, (earlier, later).") from None
        halves = self.identity if isinstance(self.identity, tuple) and len(self.identity) == 2 else [self.identity]
        if not all(isinstance(half, Real | np.bool_) for half in halves):
            raise TypeError(f"An Operator's identity must be a number, or a tuple of two, not {self.identity!r}.")


@dataclass(frozen=True, eq=False)
class Monoid:
    """An operator and its identity, fixed to one type. Kernels are built from one of these."""

    name: str
    op: Any  # a device function
    on_cpu: Any  # the same function, compiled for the CPU
    identity: Any
    dtype: np.dtype
    on_scalars: Callable | None = None  # for a named operator, which gives the same on NumPy's scalars, uncompiled

    @property
    def width(self) -> int:
        """How many numbers make one value: 2 for an operator on pairs, and 3 for one that is lifted."""
        return _width_of(self.identity)

    @property
    def is_float_sum(self) -> bool:
        """Its identity is -0.0, since 0.0 + -0.0 is 0.0. But the sum of no elements is given out as 0.0."""
        return self.name == "add" and self.on_scalars is not None and self.dtype.kind == "f"

    def start(self, initial: Any) -> Any:
        """What a scan starts from."""
        return self.identity if initial is None else initial

    def held(self, value: Any, what: str) -> Any:
        """The value as one of this monoid's, or an error if it can't be."""
        return _held(self.dtype, self.width, value, what)


def _width_of(value: Any) -> int:
    return len(value) if isinstance(value, tuple) else 1


# Each name's function, and its identity for a given dtype. Only NaN differs from itself: max and min pass it on.
_NAMED: dict[str, tuple[Callable, Callable]] = {
    "add": (lambda a, b: a + b, lambda _: -0.0),
    "mul": (lambda a, b: a * b, lambda _: 1),
    "max": (lambda a, b: a if (a > b) | (a != a) else b, lambda dtype: limits(dtype)[0]),
    "min": (lambda a, b: a if (a < b) | (a != a) else b, lambda dtype: limits(dtype)[1]),
    "and": (lambda a, b: a & b, lambda dtype: ~dtype.type(0)),
    "or": (lambda a, b: a | b, lambda _: 0),
    "xor": (lambda a, b: a ^ b, lambda _: 0),
}
_LOGICAL = {np.logical_and: "and", np.logical_or: "or", np.logical_xor: "xor"}
_BITWISE = {np.bitwise_and: "and", np.bitwise_or: "or", np.bitwise_xor: "xor"}
_UFUNCS: dict[Any, str] = {np.add: "add", np.multiply: "mul", np.maximum: "max", np.minimum: "min"}
_UFUNCS.update([*_BITWISE.items(), *_LOGICAL.items()])


def _known(op: object) -> str | Operator:
    if isinstance(op, Operator) or (isinstance(op, str) and op in _NAMED):
        return op
    if isinstance(op, np.ufunc) and op in _UFUNCS:
        return _UFUNCS[op]
    error = ValueError if isinstance(op, str) else TypeError
    raise error(
        f"op must be one of {', '.join(map(repr, _NAMED))} or the matching NumPy ufunc, not {op!r}. "
        "For a function of your own, pass Operator(function, identity)."
    )


def result_dtype(op: object, dtype: np.dtype) -> np.dtype:
    """The type that NumPy would accumulate such elements in."""
    if isinstance(op, np.ufunc) and op in _LOGICAL:
        return np.dtype(bool)
    if _known(op) in ("add", "mul") and dtype.kind != "f":
        return np.dtype(np.uint64 if dtype.kind == "u" else np.int64)
    return dtype


def _held(dtype: np.dtype, width: int, value: Any, what: str) -> Any:
    if width == 1:
        return held_as(dtype, value, what)
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"{what} must be a pair of numbers, not {value!r}.")
    return tuple(held_as(dtype, half, what) for half in value)


def is_on_pairs(op: object) -> bool:
    return isinstance(op, Operator) and isinstance(op.identity, tuple)


def monoid(op: object = "add", dtype: Any = np.int64) -> Monoid:
    """Prepare an operator (a name, a ufunc or an Operator) for elements of one type."""
    return _monoid(_known(op), supported_dtype(dtype, "dtype"))


@cache
def _monoid(op: str | Operator, dtype: np.dtype) -> Monoid:
    if isinstance(op, Operator):
        function = getattr(op.function, "py_func", op.function)
        name, identity = getattr(function, "__name__", "op").replace("<lambda>", "op"), op.identity
    elif dtype.kind == "f" and op in _BITWISE.values():
        raise TypeError(f"{op!r} works on integers and bools, not on {dtype}.")
    else:
        name, function, identity = op, _NAMED[op][0], _NAMED[op][1](dtype)

    width = 2 if is_on_pairs(op) else 1
    identity = _held(dtype, width, identity, f"The identity of {name}")
    found = assemble(name, function, function, identity, dtype, named=isinstance(op, str))
    if isinstance(op, Operator):
        value_type = typeof(found.identity)
        try:
            found.on_cpu.compile(value_type(value_type, value_type))
        except Exception as error:  # Numba's errors share no base class
            raise TypeError(
                f"Numba cannot compile the operator {name} for {dtype} values. It must return "
                f"{'a pair' if width == 2 else 'one number'}, and use only arithmetic, comparisons, if and the math "
                f"module. Numba says: {first_complaint(error)}"
            ) from None
    return found


def assemble(
    name: str, for_gpu: Callable, for_cpu: Callable, identity: Any, dtype: np.dtype, named: bool = False
) -> Monoid:
    width = _width_of(identity)
    op = _cast_around(for_gpu, dtype.type, width, cuda.jit(device=True))
    # As on a GPU, 1 / 0 does not raise. Inlining would lose that, but ours don't divide, and compile far faster so.
    jit = njit(error_model="numpy", inline="always" if named else "never")
    on_cpu = _cast_around(for_cpu, dtype.type, width, jit)
    # This attribute is how the emulator tells it from other device functions.
    op.monoid = Monoid(name, op, on_cpu, identity, dtype, for_cpu if named else None)
    return op.monoid


def _cast_around(function: Callable, own_type: Callable, width: int, jit: Callable) -> Any:
    def cast_both(pair: Any) -> Any:
        first, second = pair
        return own_type(first), own_type(second)

    def cast_all_three(triple: Any) -> Any:
        first, second, third = triple
        return own_type(first), own_type(second), own_type(third)

    inner = jit(function) if inspect.isfunction(function) else function  # Numba knows built-ins such as max
    cast = own_type if width == 1 else jit(cast_both if width == 2 else cast_all_three)

    def op(earlier: Any, later: Any) -> Any:
        return cast(inner(cast(earlier), cast(later)))  # Numba would widen int32 + int32 to int64

    return jit(op)
