"""Translates a function's statements. It is written out afresh for each call, with its arrays built in."""

import ast
from itertools import count
from types import FunctionType
from typing import Any

from scanedu.emulator.events import Site
from scanedu.source import definition_of
from scanedu.webgpu.expressions import Expressions
from scanedu.webgpu.language import BARRIER
from scanedu.webgpu.values import (
    BOOL,
    INT,
    Array,
    Unsupported,
    Value,
    binary,
    code,
    common_type,
    each,
    leaves,
    signed,
    type_of,
)
from scanedu.webgpu.writing import Body, Module


class Function:
    """Making one adds it to the module."""

    def __init__(self, module: Module, function: FunctionType, args: list) -> None:
        definition = definition_of(function.__code__)
        if definition is None:
            raise Unsupported(f"Python did not keep the source of {function.__name__}")
        self.module, self.function, self.body = module, function, Body(module)
        self.expressions = Expressions(self.body, function, self._call)
        self.value = self.expressions.value
        self.name = module.fresh(function.__name__)
        self.parameters = ["thread: i32", "block: i32"]
        self.result: Any = None  # what its first `return` gives
        for parameter, x in zip(definition.args.args, args, strict=True):
            self._assign(ast.Name(parameter.arg), each(self._receive, x))
        self._block(definition.body)
        self._finish()

    def call_with(self, args: list) -> str:
        passed = [x.code for x in leaves(tuple(args)) if isinstance(x, Value)]
        return f"{self.name}({', '.join(['thread', 'block', *passed])})"

    def _receive(self, x: Any) -> Any:
        if not isinstance(x, Value):
            return x
        parameter = Value(self.module.fresh("given"), x.type)
        self.parameters.append(f"{parameter.code}: {x.type}")
        return parameter

    def _finish(self) -> None:
        """A result travels as a struct, since it may be a tuple."""
        returns = ""
        if self.result is not None:
            fields = ", ".join(f"item{k}: {type_of(x)}" for k, x in enumerate(leaves(self.result)))
            self.module.lines.append(f"struct {self.name}_result {{ {fields} }}")
            returns = f" -> {self.name}_result"
        head = f"fn {self.name}({', '.join(self.parameters)}){returns} {{"
        self.module.lines += [head, *self.body.declarations, *self.body.lines, "}"]

    def _call(self, function: FunctionType, args: list) -> Any:
        callee = Function(self.module, function, args)
        if callee.result is None:
            return self.body.emit(f"{callee.call_with(args)};")
        result, numbers = self.body.held(Value(callee.call_with(args), "")), count()
        return each(lambda x: Value(f"{result.code}.item{next(numbers)}", type_of(x)), callee.result)

    def _block(self, statements: list[ast.stmt]) -> None:
        for node in statements:
            try:
                self._statement(node)
            except Unsupported as error:
                error.place = error.place or Site(self.function.__code__, node.lineno)
                raise

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.value(value)
            case ast.Assign([target], value):
                self._assign(target, self._notice(value) or each(self.body.held, self.value(value)))
            case ast.AugAssign(ast.Subscript(owner, where), op, value):
                array, index = self.value(owner), each(self.body.held, self.value(where))
                self.body.store(array, index, binary(type(op), self.body.load(array, index), self.value(value)))
            case ast.AugAssign(target, op, value):
                self._assign(target, self.value(ast.BinOp(target, op, value)))
            case ast.If(test, yes, no):
                self._nested(f"if {code(self.value(test), BOOL)}", yes)
                if no:
                    self._nested("else", no)
            case ast.While(test, statements, []):
                self._while(test, statements)
            case ast.For(target, ast.Call(ast.Name("range"), args), statements, []):
                self._for(target, [signed(self.body.held(self.value(arg))) for arg in args], statements)
            case ast.Return(None) | ast.Break() | ast.Continue():
                self.body.emit(f"{ast.unparse(node)};")
            case ast.Return(ast.expr() as value):
                self._return(self.value(value))
            case ast.Pass():
                pass
            case _:
                raise Unsupported("this kind of statement is not translated")

    def _nested(self, head: str, statements: list[ast.stmt]) -> None:
        self.body.emit(f"{head} {{")
        self._block(statements)
        self.body.emit("}")

    def _while(self, test: ast.expr, statements: list[ast.stmt]) -> None:
        self.body.emit("loop {")
        if (holds := self.value(test)) is not True:
            self.body.emit(f"if !{code(holds, BOOL)} {{ break; }}")
        self._block(statements)
        self.body.emit("}")

    def _for(self, target: ast.expr, args: list[str], statements: list[ast.stmt]) -> None:
        start = args[0] if len(args) > 1 else "i32(0)"
        stop = args[1] if len(args) > 1 else args[0]
        step = args[2] if len(args) > 2 else "i32(1)"
        k = self.module.fresh("k")
        self.body.emit(f"for (var {k} = {start}; select(({k} > {stop}), ({k} < {stop}), {step} > 0); {k} += {step}) {{")
        self._assign(target, Value(k, INT))
        self._block(statements)
        self.body.emit("}")

    def _return(self, result: Any) -> None:
        if result is None:
            return
        if self.result is None:
            self.result = result
        parts = zip(leaves(result), leaves(self.result), strict=True)
        items = ", ".join(_as_type_of(first, x, "its result") for x, first in parts)
        self.body.emit(f"return {self.name}_result({items});")

    def _notice(self, node: ast.expr) -> Value | None:
        """A lone cell of shared memory, read just after a barrier, is the same for all the block.

        WGSL must be told so, or it won't let the value decide whether the block meets another barrier.
        """
        if self.body.lines[-1:] != [BARRIER] or not isinstance(node, ast.Subscript):
            return None
        array = self.value(node.value)
        if isinstance(array, Array) and (array.space, array.shape, array.dtype) == ("shared", (1,), "int32"):
            return self.body.held(Value(f"workgroupUniformLoad(&{array.name}[0])", INT))
        return None

    def _assign(self, target: ast.expr, x: Any) -> None:
        match target:
            case ast.Tuple(targets):
                for one, part in zip(targets, x, strict=True):
                    self._assign(one, part)
            case ast.Subscript(array, index):
                self.body.store(self.value(array), self.value(index), x)
            case ast.Name(name):
                self._set(name, x)
            case _:
                raise Unsupported("this kind of assignment is not translated")

    def _set(self, name: str, x: Any) -> None:
        """A number gets a variable. An array is only given a name."""
        names = self.expressions.names
        if name not in names:
            names[name] = each(lambda y: y if isinstance(y, Array) else self.body.variable(name, type_of(y)), x)
        for place, part in zip(leaves(names[name]), leaves(x), strict=True):
            if isinstance(place, Value):
                self.body.emit(f"{place.code} = {_as_type_of(place, part, f'`{name}`')};")
            elif place != part:
                raise Unsupported(f"`{name}` stands for more than one array, and WGSL can't choose between arrays")


def _as_type_of(first: Any, x: Any, what: str) -> str:
    """Numba would find a type that holds both. Here the first must do."""
    if common_type(first, x) != type_of(first):
        raise Unsupported(f"{what} changes its type")
    return code(x, type_of(first))
