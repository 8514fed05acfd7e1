"""The type of each expression."""

import ast
import operator
from abc import abstractmethod
from importlib.util import find_spec
from itertools import pairwise
from types import CodeType, ModuleType
from typing import Any

import numba.cuda
import numpy as np

from scanedu.source import Site
from scanedu.typed.numeric import BOOL, FLOAT64, INT32, INT64, UINT64
from scanedu.typed.outside import AXES, COORDINATES, PATHS, numba_can_call, of_constant
from scanedu.typed.overloads import OPERATOR_NAMES, of_operator
from scanedu.typed.types import (
    NONE,
    UNKNOWN,
    ArrayOf,
    Clash,
    Known,
    Named,
    Number,
    RecordOf,
    Refusal,
    Series,
    TupleOf,
    Type,
    as_number,
    element_of,
    unify,
    varying,
)

Place = tuple[int, int, int | None, int | None]  # of a node in its file

NO_LISTS = "A kernel has no lists. Use a tuple or a NumPy array, or `cuda.local.array(size, dtype)` if it must change."
NO_DICTS = "A kernel has no dicts or sets. Use a tuple, or an array that the host has filled."
NO_GENERATORS = "A kernel has no generators or comprehensions. Write a `for` loop."
ONE_AT_A_TIME = "That would need a new array, which a kernel can't make. Loop over the elements, one at a time."
FLOAT_INDEX = "Divide with //, or use int(): in a kernel, math.ceil and math.floor give floats."
MIXED_SIGNS = "A variable that is unsigned on one path and signed on another becomes a float64. Use np.int64()."
ON_A_FLOAT: dict[type, str] = {
    ast.BitXor: "For a power, write **.",
    ast.BitAnd: "To join two tests, write `and`.",
    ast.BitOr: "To join two tests, write `or`.",
}
SLICE, ARRAY_METHODS = Named("slice"), {"sum", "max", "min", "copy", "astype", "cumsum", "view", "ravel"}


def place_of(node: Any) -> Place:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


class Expressions:
    """A method for each kind of node. One with no method has an unknown type."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.types: dict[Place, Type] = {}
        self.widened: dict[Place, Type] = {}  # where a value may come in a narrower type than Numba has given it
        self.made_float: dict[str, int] = {}  # for a variable, the last line that gave it a float
        self.is_sure = True  # that Numba compiles the line in hand, with these types

    @abstractmethod
    def variable(self, node: ast.Name) -> Type: ...

    @abstractmethod
    def is_no_literal(self, node: ast.expr, number: Number) -> bool:
        """Whether Numba surely does not know its value."""

    @abstractmethod
    def branches(self, test: ast.expr, first: Any, second: Any) -> tuple[list, bool]:
        """Calls the one or two functions that Numba compiles. Gives their results, and whether both surely count."""

    def refuse(self, node: Any, why: str, is_late: bool = False) -> Type:
        if self.is_sure:
            raise Refusal(Site(self.code, node.lineno), why, is_late)
        return UNKNOWN

    def type_of(self, node: ast.expr) -> Type:
        method = getattr(self, f"of_{type(node).__name__}", None)
        kind = self.settled(node, method(node)) if method else UNKNOWN
        self.types[place_of(node)] = kind
        return kind

    def settled(self, node: ast.expr, kind: Type) -> Type:
        """A value that may have come by several paths is cast here, to the one type that they all have."""
        if isinstance(kind, Clash):
            what = f"`{ast.unparse(node)}` is {kind.first} on one path, and {kind.second} on another"
            return self.refuse(node, f"{what}. It must have one type, so use two variables.")
        exact = without_history(kind)
        self.widened.pop(place_of(node), None)
        if exact != kind:
            self.widened[place_of(node)] = kind
        return exact

    def of_Constant(self, node: ast.Constant) -> Type:
        return Known(node.value)

    def of_Name(self, node: ast.Name) -> Type:
        return self.variable(node)

    def of_Tuple(self, node: ast.Tuple | ast.List) -> Type:
        if any(isinstance(item, ast.Starred) for item in node.elts):
            return UNKNOWN
        return TupleOf(tuple(map(self.type_of, node.elts)))

    def of_List(self, node: ast.List) -> Type:
        return self.refuse(node, NO_LISTS)

    def of_Dict(self, node: ast.expr) -> Type:
        return self.refuse(node, NO_DICTS)

    def of_ListComp(self, node: ast.expr) -> Type:
        return self.refuse(node, NO_GENERATORS)

    of_Set = of_SetComp = of_DictComp = of_Dict
    of_GeneratorExp = of_Yield = of_YieldFrom = of_ListComp

    def of_JoinedStr(self, node: ast.JoinedStr) -> Type:
        if any(isinstance(part, ast.FormattedValue) and as_number(self.type_of(part.value)) for part in node.values):
            self.refuse(node, 'A kernel can\'t format a number. Pass it to print by itself: print("t =", t).')
        return UNKNOWN

    def of_Slice(self, node: ast.Slice) -> Type:
        for part in filter(None, (node.lower, node.upper, node.step)):
            self.type_of(part)
        return SLICE

    def iterated(self, node: ast.expr) -> Type:
        """After `in`, Python itself makes a tuple of a list."""
        return self.of_Tuple(node) if isinstance(node, ast.List) else self.type_of(node)

    def of_IfExp(self, node: ast.IfExp) -> Type:
        kinds, both_count = self.branches(node.test, lambda: self.type_of(node.body), lambda: self.type_of(node.orelse))
        return unify(kinds[0], kinds[-1]) if both_count or kinds[0] == kinds[-1] else UNKNOWN

    def of_BoolOp(self, node: ast.BoolOp) -> Type:
        first, *others = node.values

        def rest() -> Type:
            return self.of_BoolOp(ast.BoolOp(node.op, others)) if others[1:] else self.type_of(others[0])

        paths = [rest, lambda: self.types[place_of(first)]]
        kinds, both_count = self.branches(first, *(paths if isinstance(node.op, ast.And) else reversed(paths)))
        kind = unify(kinds[0], kinds[-1]) if both_count or kinds[0] == kinds[-1] else UNKNOWN
        could_be_known = any(isinstance(each, Known) or getattr(each, "is_fixed", False) for each in kinds)
        if isinstance(kind, Number) and could_be_known:  # as a test, each part of it is a branch of its own
            return Number(kind.dtype, is_fixed=True, was=kind.was)
        return UNKNOWN if isinstance(kind, Clash) else kind

    def of_UnaryOp(self, node: ast.UnaryOp) -> Type:
        kind = self.type_of(node.operand)
        if not (number := as_number(kind)):
            return Known(True) if kind == NONE and isinstance(node.op, ast.Not) else UNKNOWN
        if isinstance(node.op, ast.Not):
            return Known(not kind.value) if isinstance(kind, Known) else Number(BOOL, number.is_fixed)
        if number.dtype.kind in "fc":
            return self._on_a_float(node, node.op) if isinstance(node.op, ast.Invert) else number
        if isinstance(node.operand, ast.Constant):
            return Known(getattr(operator, OPERATOR_NAMES[type(node.op)])(node.operand.value))
        if number.dtype == BOOL and isinstance(node.op, ast.Invert):
            return number
        return Number(UINT64 if number.dtype.kind == "u" else INT64, number.is_fixed)

    def _on_a_float(self, node: ast.AST, op: ast.AST) -> Type:
        cure = ON_A_FLOAT.get(type(op), "Use int(), or //.")
        return self.refuse(node, f"Shifts and bitwise operators need integers, and here is a float. {cure}")

    def of_BinOp(self, node: ast.BinOp) -> Type:
        left, right = self.type_of(node.left), self.type_of(node.right)
        if (value := folded(node)) is not None:
            return Known(value)
        return self.operation(node, node.op, left, right)

    def operation(self, node: ast.AST, op: ast.AST, left: Type, right: Type) -> Type:
        name, first, second = OPERATOR_NAMES.get(type(op)), as_number(left), as_number(right)
        if first and second and name:
            try:
                dtype = of_operator(name, first.dtype.type, second.dtype.type)[-1]
            except TypeError:
                return self._on_a_float(node, op) if "f" in (first.dtype.kind, second.dtype.kind) else UNKNOWN
            return Number(dtype, first.is_fixed and second.is_fixed)
        for kind in (left, right):
            if isinstance(kind, ArrayOf) and kind.ndim and name:
                return self.refuse(node, f"It computes with a whole array or row. {ONE_AT_A_TIME}")
            if isinstance(kind, TupleOf) and (first or second) and name not in (None, "eq", "ne"):
                return self.refuse(node, f"One side is {kind}, and the other a number. Take one item, as in shape[0].")
            if isinstance(kind, Named) and kind.path in AXES:
                return self.refuse(node, f"`{kind.path}` is no number. Write `{kind.path}.x`.")
        return UNKNOWN

    def of_Compare(self, node: ast.Compare) -> Type:
        kinds = [self.type_of(node.left), *map(self.iterated, node.comparators)]
        left, right = kinds[:2]
        if len(kinds) == 2 and isinstance(node.ops[0], ast.Is | ast.IsNot):
            return UNKNOWN  # Numba may drop either branch
        name = OPERATOR_NAMES.get(type(node.ops[0]))
        if len(kinds) == 2 and name and isinstance(left, Known) and isinstance(right, Known):
            is_plain = as_number(left) and as_number(right)
            return Known(bool(getattr(operator, name)(left.value, right.value))) if is_plain else UNKNOWN
        results = [self.operation(node, op, *pair) for op, pair in zip(node.ops, pairwise(kinds), strict=True)]
        if all(isinstance(result, Number) for result in results):
            return Number(BOOL, any(getattr(result, "is_fixed", False) for result in results))
        return UNKNOWN

    def of_Attribute(self, node: ast.Attribute) -> Type:
        owner, name = self.type_of(node.value), node.attr
        match owner:
            case Named(path):
                return self._member(node, path)
            case Known(ModuleType() as module):
                return self._from_module(node, module)
            case Known(np.dtype()) if name == "type":
                return Known(owner.value.type)
            case RecordOf(dtype) if name in (dtype.names or ()):
                return element_of(dtype[name])
            case ArrayOf(dtype) if not dtype.names:
                return self._of_array(node, owner)
            case TupleOf(items, names) if name in names:
                return items[names.index(name)]
            case Number() if name in ("size", "shape", "dtype", "astype", "bit_length"):
                return self.refuse(node, f"`{ast.unparse(node.value)}` is one number, and has no `{name}`.")
            case Known(value) if _is_the_readers_own(value):
                return self.refuse(
                    node, "A kernel can't look inside your own objects. Pass it the number or the array."
                )
        return UNKNOWN

    def _member(self, node: ast.Attribute, owner: str) -> Type:
        path = f"{owner}.{node.attr}"
        if path in COORDINATES:
            return Number(INT32)
        if owner == "cuda.atomic" and not hasattr(numba.cuda.atomic, node.attr):
            return self.refuse(node, f"Numba has no `{path}`.", is_late=True)
        if path in PATHS or owner == "cuda.atomic":
            return Named(path)
        return self._from_module(node, numba.cuda) if owner == "cuda" else UNKNOWN

    def _from_module(self, node: ast.Attribute, module: ModuleType) -> Type:
        if not hasattr(module, node.attr):
            if hasattr(module, "__path__") and find_spec(f"{module.__name__}.{node.attr}"):
                return UNKNOWN  # the compiler may import it, as it does cuda.fp16
            return self.refuse(node, f"`{module.__name__}` has no `{node.attr}`.", is_late=True)
        return of_constant(getattr(module, node.attr))

    def _of_array(self, node: ast.Attribute, array: ArrayOf) -> Type:
        lengths = TupleOf((Number(INT64),) * array.ndim)
        known: dict[str, Type] = {"size": Number(INT64), "shape": lengths, "strides": lengths, "T": array}
        known |= {"ndim": Known(array.ndim), "dtype": Known(array.dtype)}
        if node.attr in ARRAY_METHODS:
            return Named(f"array.{node.attr}", array)
        if not hasattr(np.ndarray, node.attr):
            return self.refuse(node, f"An array has no attribute {node.attr!r}.", is_late=True)
        return known.get(node.attr, UNKNOWN)

    def of_Subscript(self, node: ast.Subscript) -> Type:
        owner, index = self.type_of(node.value), self.type_of(node.slice)
        match owner:
            case ArrayOf():
                return self._indexed(node, owner, index.items if isinstance(index, TupleOf) else (index,))
            case TupleOf(items) if isinstance(index, Known) and type(index.value) is int:
                if -len(items) <= index.value < len(items):
                    return items[index.value]
                return self.refuse(node, f"`{ast.unparse(node.value)}` is {owner}, so it has no item {index.value}.")
            case TupleOf() if isinstance(index, Number):
                return UNKNOWN if index.is_fixed else self.any_item(node, owner)
            case Number():
                return self.refuse(node, f"`{ast.unparse(node.value)}` is one number, so it can't be indexed.")
            case Series():
                return self.refuse(node, "A range can't be indexed. Give it a step: range(n - 1, -1, -1) counts down.")
        return UNKNOWN

    def any_item(self, node: ast.AST, items: TupleOf) -> Type:
        kinds = list(dict.fromkeys(map(varying, items.items)))
        if kinds[1:] and all(isinstance(kind, Number) for kind in kinds):
            mixed = " and ".join(map(str, kinds))
            return self.refuse(node, f"This tuple mixes {mixed}, so its items have no one type. Cast them all to one.")
        return kinds[0] if len(kinds) == 1 else UNKNOWN

    def _cure_for_a_float(self, index: ast.expr) -> str:
        for kind in self.widened.values():
            if isinstance(kind, Number) and kind.dtype == FLOAT64 and UINT64 in kind.was:
                return MIXED_SIGNS
        for node in ast.walk(index):
            if isinstance(node, ast.Name) and node.id in self.made_float:
                return f"`{node.id}` becomes one at line {self.made_float[node.id]}. {FLOAT_INDEX}"
        return FLOAT_INDEX

    def _indexed(self, node: ast.Subscript, array: ArrayOf, indices: tuple[Type, ...]) -> Type:
        numbers = [number for index in indices if (number := as_number(index))]
        for number in numbers:
            if number.dtype.kind not in "iu":
                cure = self._cure_for_a_float(node.slice) if number.dtype.kind == "f" else "Use int()."
                self.refuse(node, f"An index must be an integer, but here it can be a {number}. {cure}")
        if any(isinstance(index, ArrayOf) and index.ndim for index in indices):
            return self.refuse(node, f"Its index is a whole array. {ONE_AT_A_TIME}")
        if len(numbers) + indices.count(SLICE) < len(indices):
            return UNKNOWN
        if len(indices) > array.ndim:
            return self.refuse(node, f"It has too many indices: `{ast.unparse(node.value)}` is {array}.")
        return ArrayOf(array.dtype, array.ndim - len(numbers)) if len(numbers) < array.ndim else element_of(array.dtype)


def folded(node: ast.AST) -> Any:
    """The value of arithmetic on written numbers. Python works that out itself, before Numba sees it."""
    parts = ast.walk(node)
    if not all(isinstance(part, ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop) for part in parts):
        return None
    try:
        return eval(compile(ast.Expression(node), "", "eval"))  # type: ignore[arg-type]
    except (ArithmeticError, TypeError, ValueError):
        return None


def without_history(kind: Type) -> Type:
    if isinstance(kind, TupleOf):
        return TupleOf(tuple(map(without_history, kind.items)), kind.names)
    return Number(kind.dtype, kind.is_fixed) if isinstance(kind, Number) and kind.was else kind


def _is_the_readers_own(thing: Any) -> bool:
    """An ordinary class of the program's own, or an instance of one."""
    kind = thing if isinstance(thing, type) else type(thing)
    is_ordinary = kind.__mro__[1:] == (object,) and "__dict__" in vars(kind) and "__weakref__" in vars(kind)
    return is_ordinary and not kind.__module__.startswith(("numba", "numpy")) and not numba_can_call(thing)
