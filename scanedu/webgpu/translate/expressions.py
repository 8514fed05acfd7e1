"""Translates expressions. Each is written out as it is met, so their effects come in Python's order."""

import ast
import builtins
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numba.cuda
import numpy as np

from scanedu.emulator.host.arguments import like_tuple
from scanedu.source import closure_of
from scanedu.typed import types
from scanedu.typed.expressions import place_of
from scanedu.typed.numeric import BOOL, INT64, type_of
from scanedu.typed.outside import dtype_named_by, of_constant
from scanedu.typed.overloads import OPERATOR_NAMES
from scanedu.typed.reading import Reading
from scanedu.typed.types import Known, Named
from scanedu.webgpu.code.writer import writer
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.translate import built_ins, language
from scanedu.webgpu.translate.series import item_of
from scanedu.webgpu.values import casts, paths
from scanedu.webgpu.values.arithmetic import binary, number, unary
from scanedu.webgpu.values.arrays import Array, viewed
from scanedu.webgpu.values.casts import cast, negation
from scanedu.webgpu.values.numbers import Facts, Number, constant

FUNCTIONS = built_ins.FUNCTIONS | language.FUNCTIONS
ON_THE_EMULATOR = "Write it with plainer Python, or run it on the emulator."


def from_outside(thing: Any, name: str) -> Any:
    """A global, or a member of a module."""
    if isinstance(thing, tuple):
        return like_tuple(thing, [from_outside(item, name) for item in thing])
    if isinstance(thing, np.ndarray):
        return language.constant_array(thing, name)
    if type_of(thing) is not None:
        return constant(thing)
    return kind if isinstance(kind := of_constant(thing), Named) else thing


def as_read(value: Any, kind: types.Type | None) -> Any:
    """In the type that Numba gives it."""
    if isinstance(value, tuple) and isinstance(kind, types.TupleOf):
        return like_tuple(value, map(as_read, value, kind.items))
    return cast(value, kind.dtype) if isinstance(value, Number) and isinstance(kind, types.Number) else value


def truth(value: Any) -> Number:
    return constant(False) if value is None else cast(number(value), BOOL)


class Expressions(ABC):
    """Those of one call of one function."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.variables: dict[Any, Any] = {}  # on the path in hand

    @abstractmethod
    def call_device_function(self, node: ast.Call, function: Any, args: list, named: dict[str, Any]) -> Any: ...

    def value(self, node: ast.expr) -> Any:
        kind = self.reading.types.get(place_of(node))
        if isinstance(node, ast.BinOp | ast.UnaryOp) and isinstance(kind, Known):
            return constant(kind.value)
        return as_read(self._value(node), kind)

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return from_outside(value, "")
            case ast.Name():
                return self.named(node)
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(self.value, items))
            case ast.Slice(lower, upper, step):
                return slice(*(end and self.value(end) for end in (lower, upper, step)))
            case ast.BinOp(left, op, right) if type(op) in OPERATOR_NAMES:
                return self.operation(op, self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return negation(truth(self.value(operand)))
            case ast.UnaryOp(op, operand):
                return unary(OPERATOR_NAMES[type(op)], number(self.value(operand)))
            case ast.Compare(left, ops, rights):
                return self._chain(self.value(left), ops, rights)
            case ast.BoolOp(op, operands):
                return self._and_or(op, operands)
            case ast.IfExp(test, yes, no):
                return self.choose(truth(self.value(test)), partial(self.value, yes), partial(self.value, no))
            case ast.Subscript(owner, index):
                return item_of(self.value(owner), self.value(index))
            case ast.Attribute(owner, name):
                return self._attribute(self.value(owner), name)
            case ast.Call():
                return self._call(node)
        raise Unsupported(f"`{ast.unparse(node)}` is not translated", ON_THE_EMULATOR)

    def named(self, node: ast.Name) -> Any:
        name, function = node.id, self.reading.function
        if self.variables.get(name) is paths.MIXED:
            raise Unsupported(f"`{name}` is not the same kind of thing on every path", "Use two variables.")
        if name in self.variables:
            return self.variables[name]
        if name in function.__code__.co_varnames:  # Numba leaves its value open
            return constant(0)
        outer = closure_of(function) if name in function.__code__.co_freevars else function.__globals__
        if name in outer:
            return from_outside(self.reading.program.lookup(function, name, outer[name]), name)
        if not hasattr(builtins, name):
            raise Unsupported(f"nothing is called `{name}`")
        return from_outside(getattr(builtins, name), name)

    def choose(self, test: Number, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        """In each branch, the variables have the ranges that the test leaves them."""
        before = self.variables

        def branch(facts: Facts, follow: Callable[[], Any]) -> Any:
            self.variables = paths.narrowed(before, facts)
            return follow()

        result = paths.choose(test, partial(branch, test.if_true, yes), partial(branch, test.if_false, no))
        self.variables = before
        return result

    def both(self, first: Number, second: Callable[[], Any], instead: Number | None = None) -> Any:
        """`first and second()`, with what follows if it is true."""
        facts = [first.if_true]

        def rest() -> Any:
            found = second()
            facts.append(found.if_true if isinstance(found, Number) else ())
            return found

        result = self.choose(first, rest, lambda: instead or constant(False))
        if first.value is None and isinstance(result, Number) and result.dtype == BOOL:
            return replace(result, if_true=sum(facts, ()), if_false=())
        return result

    def _and_or(self, op: ast.boolop, operands: list[ast.expr]) -> Any:
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        rest = partial(self._and_or, op, operands[1:])
        if isinstance(op, ast.And):
            return self.both(truth(first), rest, None if truth(first) is first else first)
        result = self.choose(truth(first), lambda: constant(True) if truth(first) is first else first, rest)
        if truth(first).value is None and isinstance(result, Number):
            return replace(result, if_true=(), if_false=first.if_false)
        return result

    def _chain(self, left: Any, ops: list[ast.cmpop], rights: list[ast.expr]) -> Any:
        """Such as a < b <= c."""
        right = self.value(rights[0])
        holds = self._comparison(ops[0], left, right)
        return self.both(holds, partial(self._chain, right, ops[1:], rights[1:])) if ops[1:] else holds

    def _comparison(self, op: ast.cmpop, left: Any, right: Any) -> Number:
        if isinstance(op, ast.IsNot | ast.NotIn):
            return negation(self._comparison(ast.Is() if isinstance(op, ast.IsNot) else ast.In(), left, right))
        if isinstance(op, ast.Is) and (left is None or right is None):
            if left is not right and (writer().has_optionals or paths.MIXED in (left, right)):
                raise Unsupported("it tests a value that may or may not be None", "Use a number such as -1 for none.")
            return constant(left is right)
        if isinstance(op, ast.In) and isinstance(right, tuple):
            return reduce(partial(binary, "or"), [binary("eq", number(left), number(item)) for item in right])
        first, second = (dtype_named_by(Known(each)) for each in (left, right))
        if first is not None and second is not None and isinstance(op, ast.Eq | ast.NotEq):
            return constant((first == second) == isinstance(op, ast.Eq))
        if type(op) not in OPERATOR_NAMES:
            raise Unsupported("this kind of comparison is not translated", "Compare two numbers.")
        return self.operation(op, left, right)

    def operation(self, op: ast.AST, left: Any, right: Any) -> Any:
        if isinstance(op, ast.Add) and isinstance(left, tuple) and isinstance(right, tuple):
            return left + right
        return binary(OPERATOR_NAMES[type(op)], number(left), number(right))

    def _attribute(self, owner: Any, name: str) -> Any:
        match owner:
            case Named(path):
                member = getattr(numba.cuda, name, None) if path == "cuda" and name[-1].isdigit() else None
                return language.coordinate(f"{path}.{name}") or member or Named(f"{path}.{name}")
            case Array():
                return _of_array(owner, name)
            case tuple() if hasattr(owner, name):
                return getattr(owner, name)
            case Number() | tuple():
                raise Unsupported(f"`.{name}` is not translated", ON_THE_EMULATOR)
        return from_outside(getattr(owner, name), name)

    def _call(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("view", "sum"):
            owner = self.value(node.func.value)
            if isinstance(owner, Array | Number):
                return _method(owner, node.func.attr, *map(self.value, node.args))
        function, args = self.value(node.func), list(map(self.value, node.args))
        named = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        if hasattr(function, "py_func"):
            return self.call_device_function(node, function, args, named)
        if isinstance(function, np.ufunc):
            function = Named(built_ins.path_of_ufunc(function))
        translate: Callable
        match function:
            case Named("cuda.shared.array" | "cuda.local.array" as path):
                place = self.reading.function, self.reading.args, place_of(node)
                translate = partial(language.new_array, path.split(".")[1], place)
            case Named(path) if path in FUNCTIONS:
                translate = FUNCTIONS[path]
            case np.iinfo | np.finfo:
                return function(dtype_named_by(Known(args[0])))
            case _ if (dtype := dtype_named_by(Known(function))) is not None:
                translate = partial(_cast_to, dtype)
            case _:
                raise Unsupported(f"`{ast.unparse(node.func)}` is not translated", ON_THE_EMULATOR)
        try:
            inspect.signature(translate).bind(*args, **named)
        except TypeError:
            raise Unsupported(f"`{ast.unparse(node.func)}` is not translated with these arguments") from None
        return translate(*args, **named)


def _cast_to(dtype: np.dtype, value: Any) -> Number:
    return cast(number(value), dtype)


def _of_array(array: Array, name: str) -> Any:
    layout = array.layout
    match name:
        case _ if name in (array.dtype.names or ()):
            pass
        case "size":
            return cast(array.size(), INT64)
        case "shape":
            return layout.shape
        case "ndim":
            return constant(array.ndim)
        case "itemsize":
            return constant(array.dtype.itemsize)
        case "dtype":
            return array.dtype
        case "T":
            return array.laid_out(shape=layout.shape[::-1], strides=layout.strides[::-1])
    return item_of(array, name)


def _method(owner: Array | Number, name: str, *args: Any) -> Any:
    if name == "sum" and isinstance(owner, Array) and not args:
        return FUNCTIONS["array.sum"](owner)
    if name == "view" and len(args) == 1 and (dtype := dtype_named_by(Known(args[0]))) is not None:
        return viewed(owner, dtype) if isinstance(owner, Array) else casts.view(owner, dtype)
    raise Unsupported(f"this use of `.{name}` is not translated", ON_THE_EMULATOR)
