"""Translates expressions. Any that has an effect is written out at once, so that they happen in Python's order."""

import ast
import builtins
from collections.abc import Callable
from functools import reduce
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda, types

from scanedu.source import visible_to
from scanedu.webgpu import language
from scanedu.webgpu.language import Cuda
from scanedu.webgpu.values import BOOL, INT, TYPES, Array, Unsupported, Value, binary, code, common_type, signed
from scanedu.webgpu.writing import Body


class Expressions:
    """Those of one function. `call_function` writes out a device function, and a call to it."""

    def __init__(self, body: Body, function: FunctionType, call_function: Callable[[FunctionType, list], Any]) -> None:
        self.body, self.function, self.call_function = body, function, call_function
        self.outer = vars(builtins) | visible_to(function)
        self.names: dict[str, Any] = {}  # the function's own

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return self._named(name)
            case ast.Tuple(items):
                return tuple(self.value(item) for item in items)
            case ast.BinOp(left, op, right):
                return binary(type(op), self.value(left), self.value(right))
            case ast.UnaryOp(op, operand):
                return _unary(op, self.value(operand))
            case ast.Compare(left, ops, rights):
                return self._chain(self.value(left), ops, rights)
            case ast.BoolOp(op, operands):
                return self._and_or(op, operands)
            case ast.IfExp(test, yes, no):
                return self._choose(self.value(test), lambda: self.value(yes), lambda: self.value(no))
            case ast.Subscript(owner, index):
                return self._item(self.value(owner), self.value(index))
            case ast.Attribute(owner, name):
                return self._attribute(self.value(owner), name)
            case ast.Call(ast.Attribute(number, "view"), [to], []):
                return self._call(self.value(to), [self.value(number)], node)  # between integers, a cast keeps the bits
            case ast.Call(function, args, []):
                return self._call(self.value(function), [self.value(arg) for arg in args], node)
        raise Unsupported(f"`{ast.unparse(node)}` is not translated")

    def _named(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if name in self.function.__code__.co_varnames or name not in self.outer:
            raise Unsupported(f"`{name}` is used before any line has set it")
        return _known(self.outer[name])

    def _choose(self, test: Any, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        """Only the chosen side is evaluated, which WGSL's `select` does not promise."""
        if not isinstance(test, Value):
            return yes() if test else no()
        self.body.emit(f"if {code(test, BOOL)} {{")
        first = yes()
        end_of_first = len(self.body.lines)
        self.body.emit("} else {")
        second = no()
        result = self.body.variable("either", common_type(first, second))
        self.body.lines.insert(end_of_first, f"{result.code} = {code(first, result.type)};")
        self.body.emit(f"{result.code} = {code(second, result.type)};")
        self.body.emit("}")
        return result

    def _and_or(self, op: ast.boolop, operands: list[ast.expr]) -> Any:
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        if isinstance(op, ast.And):
            return self._choose(first, lambda: self._and_or(op, operands[1:]), lambda: first)
        return self._choose(first, lambda: first, lambda: self._and_or(op, operands[1:]))

    def _chain(self, left: Any, ops: list[ast.cmpop], rights: list[ast.expr]) -> Any:
        """Such as a < b <= c."""
        right = self.value(rights[0])
        holds = binary(type(ops[0]), left, right)
        if len(ops) == 1:
            return holds
        return self._choose(holds, lambda: self._chain(right, ops[1:], rights[1:]), lambda: False)

    def _item(self, owner: Any, index: Any) -> Any:
        if isinstance(owner, Array):
            return self.body.load(owner, index)
        if isinstance(owner, tuple) and isinstance(index, int):
            return owner[index]
        raise Unsupported("only an array can have an index that is worked out in the kernel")

    def _attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Cuda):
            return language.attribute(owner, name, self.body.module.threads)
        if isinstance(owner, Array) and name == "size":
            return reduce(lambda size, length: binary(ast.Mult, size, length), owner.shape)
        if isinstance(owner, Value) or (isinstance(owner, Array) and name not in ("shape", "dtype")):
            raise Unsupported(f"`.{name}` is not translated")
        return _known(getattr(owner, name))

    def _call(self, function: Any, args: list, node: ast.Call) -> Any:
        if isinstance(function, Cuda):
            return language.call(self.body, function, args, (self.function, node.lineno, node.col_offset))
        if function in TYPES:
            return _cast(args[0], function)
        if function in (min, max, abs):
            operands = [signed(arg) for arg in args]
            if function is abs:
                return Value(f"abs({operands[0]})", INT)
            return Value(reduce(lambda a, b: f"{function.__name__}({a}, {b})", operands), INT)
        if hasattr(function, "py_func"):
            return self.call_function(function.py_func, args)
        raise Unsupported(f"a call to `{ast.unparse(node.func)}` is not translated")


def _known(thing: Any) -> Any:
    """Something from outside the kernel. Numba's int32 means what NumPy's does."""
    if isinstance(thing, types.Number | types.Boolean):
        return np.dtype(thing.name).type
    return Cuda() if thing is cuda else thing


def _cast(x: Any, to: type) -> Any:
    if isinstance(x, Value):
        return Value(code(x, TYPES[to]), TYPES[to])
    return np.asarray(x).astype(to)[()]


def _unary(op: ast.unaryop, x: Any) -> Any:
    match op:
        case ast.USub():
            return binary(ast.Sub, 0, x) if isinstance(x, Value) else -x
        case ast.Invert() if common_type(x) != BOOL:
            return binary(ast.Sub, -1, x)
        case ast.Invert() | ast.Not():
            return Value(f"(!{code(x, BOOL)})", BOOL)
    return x
