"""What an expression of a kernel becomes, and the arithmetic on it.

An expression is a Value, known only when the kernel runs; an Array; a tuple; or a Python object, known already.
WGSL's integers have 32 bits, where Numba widens to 64. So the two agree as long as every number fits an int32.
"""

import ast
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scanedu.emulator.events import Site

INT, UINT, BOOL = "i32", "u32", "bool"
TYPES: dict[Any, str] = {int: INT, np.int32: INT, np.int64: INT, np.uint32: UINT, bool: BOOL, np.bool_: BOOL}
RANGES = {INT: range(-(2**31), 2**31), UINT: range(2**32)}

# For each of Python's operators: the function, for numbers that are known already, and the WGSL.
ARITHMETIC: dict[type, tuple[Any, str]] = {
    ast.Add: (operator.add, "({} + {})"),
    ast.Sub: (operator.sub, "({} - {})"),
    ast.Mult: (operator.mul, "({} * {})"),
    ast.FloorDiv: (operator.floordiv, "floor_divide({}, {})"),
    ast.Mod: (operator.mod, "floor_remainder({}, {})"),
    ast.LShift: (operator.lshift, "shift_left({}, {})"),
    ast.RShift: (operator.rshift, "shift_right({}, {})"),
    ast.BitAnd: (operator.and_, "({} & {})"),
    ast.BitOr: (operator.or_, "({} | {})"),
    ast.BitXor: (operator.xor, "({} ^ {})"),
}
COMPARISONS: dict[type, tuple[Any, str]] = {
    ast.Lt: (operator.lt, "({} < {})"),
    ast.LtE: (operator.le, "({} <= {})"),
    ast.Gt: (operator.gt, "({} > {})"),
    ast.GtE: (operator.ge, "({} >= {})"),
    ast.Eq: (operator.eq, "({} == {})"),
    ast.NotEq: (operator.ne, "({} != {})"),
}

# WGSL divides towards zero, and shifts by the count's last five bits. Python does neither.
HELPERS = """\
fn floor_divide(a: i32, b: i32) -> i32 { return a / b - i32(a % b != 0 && (a ^ b) < 0); }
fn floor_remainder(a: i32, b: i32) -> i32 { return a - b * floor_divide(a, b); }
fn shift_left(a: i32, b: i32) -> i32 { return select(a << u32(b), 0, b > 31); }
fn shift_right(a: i32, b: i32) -> i32 { return a >> u32(min(b, 31)); }"""


class Unsupported(ValueError):
    """There is no faithful translation."""

    place: Site | None = None  # the line of the kernel, once it is known

    def __str__(self) -> str:
        return f"{self.args[0]}, at {self.place}" if self.place else self.args[0]


@dataclass(frozen=True)
class Value:
    code: str
    type: str


@dataclass(frozen=True)
class Array:
    """It is a variable of the whole shader, since WGSL can't pass one to a function."""

    name: str
    space: str  # "global", "shared" or "local"
    dtype: np.dtype
    shape: tuple
    offset: Any = 0

    @property
    def type(self) -> str:
        """A buffer can't hold bools, so each takes a whole word."""
        return UINT if self.dtype == np.uint32 else INT


def check_elements(dtype: Any) -> np.dtype:
    dtype = np.dtype(dtype)
    if dtype.itemsize == 8:
        raise Unsupported(f"it has an array of {dtype}, and WGSL's numbers have 32 bits")
    if dtype not in (np.int32, np.uint32, bool):
        raise Unsupported(f"it has an array of {dtype}, and only 32-bit integers and bools are translated")
    return dtype


def type_of(x: Any) -> str:
    if isinstance(x, Value):
        return x.type
    if type(x) not in TYPES:
        raise Unsupported(f"it has a value of type {type(x).__name__}, and only integers and bools are translated")
    return TYPES[type(x)]


def code(x: Any, to: str = "") -> str:
    """x in WGSL, converted to a type if one is given."""
    own = type_of(x)
    to = to or own
    if isinstance(x, Value):
        return x.code if own == to else f"{to}({x.code})"
    if to == BOOL:
        return "true" if x else "false"
    if int(x) not in RANGES[to]:
        raise Unsupported(f"the number {x} does not fit WGSL's {to}")
    return f"{to}({int(x)})"


def common_type(*values: Any) -> str:
    """For a place that may hold any of them."""
    types = {type_of(x) for x in values}
    if len(types) > 1 and UINT in types:
        raise Unsupported("it mixes uint32 with other numbers, which takes 64 bits")
    return types.pop() if len(types) == 1 else INT


def signed(x: Any) -> str:
    """An operand. Numba would work on a uint32 in 64 bits, so the kernel must cast it first."""
    if type_of(x) == UINT:
        raise Unsupported("it does arithmetic on a uint32, which takes 64 bits")
    return code(x, INT)


def binary(kind: type, a: Any, b: Any) -> Any:
    """The kind is a class from `ast`."""
    operators = ARITHMETIC | COMPARISONS
    if kind not in operators:
        raise Unsupported(f"the operator {kind.__name__} is not translated")
    function, template = operators[kind]
    result = Value(template.format(signed(a), signed(b)), BOOL if kind in COMPARISONS else INT)
    if kind in (ast.BitAnd, ast.BitOr, ast.BitXor) and type_of(a) == type_of(b) == BOOL:
        return Value(code(result, BOOL), BOOL)
    return result if isinstance(a, Value) or isinstance(b, Value) else function(int(a), int(b))


def leaves(x: Any) -> list:
    """A tuple's items, however deeply they are nested."""
    return [leaf for item in x for leaf in leaves(item)] if isinstance(x, tuple) else [x]


def each(function: Any, x: Any) -> Any:
    """The same tuple, with a function applied to its leaves."""
    return tuple(each(function, item) for item in x) if isinstance(x, tuple) else function(x)
