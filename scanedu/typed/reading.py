"""Follows a function's statements, with a type for each variable at each point.

Where paths meet, a variable gets a type that holds both of its own. A loop is read again until no type changes.
"""

import ast
import builtins
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial, reduce
from types import CodeType, FunctionType
from typing import Any

from scanedu.source import closure_of, definition_of
from scanedu.typed import calls
from scanedu.typed.expressions import NO_DICTS, NO_LISTS, Expressions, Place, place_of, without_history
from scanedu.typed.outside import PATHS, may_allocate, of_constant
from scanedu.typed.types import (
    NONE,
    UNKNOWN,
    ArrayOf,
    Clash,
    Known,
    Named,
    Number,
    Refusal,
    TupleOf,
    Type,
    as_number,
    declared,
    number_type,
    unify,
    varying,
)

Variables = dict[str, Type] | None  # None where no path leads
Lookup = Callable[[FunctionType, str, Any], Any]  # from a function, a name and its value now, to what Numba has kept

BEYOND_US = ast.Nonlocal, ast.Try, ast.With, ast.Match, ast.NamedExpr, ast.Delete
MOST_PASSES = 12  # over a loop. Only a tuple that wraps itself would need more


@lru_cache(1024)
def _tree(code: CodeType, _: str) -> tuple[ast.FunctionDef, Counter] | None:
    """With the number of times that each variable is given a value. The file tells equal code objects apart."""
    tree = definition_of(code)
    if tree is None or any(isinstance(node, BEYOND_US) for node in ast.walk(tree)):
        return None
    return tree, Counter(
        [*_given_values(tree), *(node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg))]
    )


class Program:
    """A kernel with arguments of some types, and the device functions that it reaches."""

    def __init__(self, kernel: FunctionType, args: tuple[Type, ...], lookup: Lookup) -> None:
        self.lookup = lookup
        self.globals_seen: dict[tuple[FunctionType, str], Any] = {}
        self._readings: dict[tuple, Reading] = {}
        self.launched = kernel
        self.kernel = self.reading_of(kernel, args)

    def reading_of(self, function: FunctionType, args: tuple[Type, ...]) -> "Reading":
        if (function, args) not in self._readings:
            self._readings[function, args] = Reading(self, function, args)  # first, since it may call itself
            self._readings[function, args].read()
        return self._readings[function, args]

    def readings(self) -> list["Reading"]:
        found = [self.kernel]
        for reading in found:
            found += [each for each in dict.fromkeys(reading.callees.values()) if each not in found]
        return found

    def is_up_to_date(self, lookup: Lookup) -> bool:
        seen = self.globals_seen.items()
        return all(lookup(user, name, user.__globals__.get(name)) is value for (user, name), value in seen)


class Reading(Expressions):
    """Of one function, for arguments of some types. It stops at the first refusal."""

    def __init__(self, program: Program, function: FunctionType, args: tuple[Type, ...]) -> None:
        super().__init__(function.__code__)
        self.program, self.function, self.args = program, function, args
        self.tree: ast.FunctionDef | None = None  # unless it is beyond us
        self.result: Type = UNKNOWN
        self.refusal: Refusal | None = None
        self.callees: dict[Place, Reading] = {}
        self.variables: Variables = None
        self._returns: dict[ast.Return, Type] = {}
        self._sure_returns: dict[ast.Return, Type] = {}
        self._exits: dict[type, list[Variables]] = {}  # of the loop in hand, by break and by continue
        self._is_certain = True  # that each return counts

    def read(self) -> None:
        found = _tree(self.code, self.code.co_filename)
        parameters = self.code.co_varnames[: self.code.co_argcount]
        if not found or len(parameters) != len(self.args) or self.code.co_flags & inspect.CO_VARARGS:
            return
        tree, self._definitions = found
        self.tree = tree
        self._names_read = {each.id for each in ast.walk(tree) if isinstance(each, ast.Name) and _is_read(each)}
        self.variables, self.is_sure = {}, not may_allocate()
        for name, kind in zip(parameters, self.args, strict=True):
            self._bind(name, kind)
        try:
            self._follow(tree.body)
            self.result = self._joined_returns()
        except Refusal as refusal:
            self.refusal = refusal.with_traceback(None)
            self.widened.clear()

    def _joined_returns(self) -> Type:
        kinds = [varying(kind) for kind in self._returns.values()]
        result = reduce(unify, kinds, NONE) if self._is_certain or len(set(kinds)) == 1 else UNKNOWN
        values = [node.value for node in self._returns if node.value]
        for node, kind in self._sure_returns.items():
            if self.function is self.program.launched and isinstance(varying(kind), Number | ArrayOf | TupleOf):
                self.refuse(node, "A kernel can't return a value. Store it in an array, and write a bare `return`.")
        if isinstance(result, Clash):
            why = f"It returns {result.first} on one path, and {result.second} on another. Both must be of one type."
            return self.refuse(values[-1], why)
        if len(set(kinds)) > 1:
            for value in values:
                self.settled(value, result)
        return without_history(result)

    # Names

    def variable(self, node: ast.Name) -> Type:
        name, function = node.id, self.function
        if name in self._definitions or name in self.code.co_varnames + self.code.co_cellvars:
            return (self.variables or {}).get(name, UNKNOWN)
        if name in self.code.co_freevars:
            value = self.program.lookup(function, name, closure_of(function)[name])
        elif name in function.__globals__:
            value = self.program.lookup(function, name, function.__globals__[name])
            self.program.globals_seen[function, name] = value
        elif hasattr(builtins, name):
            value = getattr(builtins, name)
        else:
            self.program.globals_seen[function, name] = None
            if f"cuda.{name}" in PATHS:
                return self.refuse(node, f"Nothing is called `{name}`. Write `cuda.{name}`.")
            return self.refuse(node, f"Nothing is called `{name}`.", is_late=True)
        if type(value) in (list, dict, set):
            return self.refuse(
                node, f"`{name}` is a {type(value).__name__}. {NO_LISTS if type(value) is list else NO_DICTS}"
            )
        return of_constant(value)

    def is_no_literal(self, node: ast.expr, number: Number) -> bool:
        if isinstance(node, ast.Name):  # a device function may be compiled for its arguments' values
            return self.function is self.program.launched and self._definitions[node.id] == 1 and not number.is_fixed
        return isinstance(node, ast.BinOp | ast.Attribute | ast.Call)

    def _bind(self, name: str, kind: Type) -> None:
        """One that is given several values is likely to change in a loop."""
        assert self.variables is not None
        self.variables[name] = varying(kind) if isinstance(kind, Number) and self._definitions[name] > 1 else kind

    def _assign(self, target: ast.expr, kind: Type) -> None:
        match target:
            case ast.Name(name):
                self.types[place_of(target)] = kind
                self._bind(name, kind)
                if (number := as_number(kind)) and number.dtype.kind == "f":
                    self.made_float[name] = target.lineno
            case ast.Starred():
                self.refuse(target, "A kernel can't unpack with *. Give each item a variable.")
            case ast.Tuple(parts) | ast.List(parts):
                for part, item in zip(parts, self._unpacked(target, parts, kind), strict=True):
                    self._assign(part, item)
            case ast.Subscript():
                self._store(target, self.of_Subscript(target), kind)

    def _unpacked(self, node: ast.expr, parts: list[ast.expr], kind: Type) -> list[Type]:
        if isinstance(kind, TupleOf) and len(kind.items) == len(parts):
            return list(kind.items)
        if (isinstance(kind, TupleOf) or as_number(kind)) and not any(isinstance(part, ast.Starred) for part in parts):
            given = kind if isinstance(kind, TupleOf) else "one number"
            self.refuse(node, f"There are {len(parts)} variables on the left, and {given} on the right.")
        return [calls.item_of(self, node, kind) if isinstance(kind, ArrayOf) else UNKNOWN] * len(parts)

    def _store(self, node: ast.Subscript, place: Type, kind: Type) -> None:
        if isinstance(self.types[place_of(node.value)], TupleOf):
            self.refuse(node, "A tuple can't be changed. Use `cuda.local.array(size, dtype)`.")
        if isinstance(place, ArrayOf) and isinstance(kind, ArrayOf) and kind.ndim:
            self.refuse(
                node, "A kernel can't copy a whole array or row at once. Copy one element at a time, in a loop."
            )
        if isinstance(place, Number) and (isinstance(kind, TupleOf) or (isinstance(kind, ArrayOf) and kind.ndim)):
            self.refuse(node, f"`{ast.unparse(node)}` holds one number, and not {kind}.")
        if isinstance(place, Number) and kind == NONE:
            self.refuse(node, "A number is needed here, not None. Does a function lack its `return`?", is_late=True)

    # Calls

    def of_Call(self, node: ast.Call) -> Type:
        callee, args = self.type_of(node.func), list(map(self.type_of, node.args))
        named = {keyword.arg or "": self.type_of(keyword.value) for keyword in node.keywords}
        self.callees.pop(place_of(node), None)
        if "" in named or any(isinstance(arg, ast.Starred) for arg in node.args):
            return UNKNOWN
        match callee:
            case Named(path) if not named or path.endswith((".array", "print")):
                return calls.of_named_call(
                    self, node, callee, args + [named[k] for k in ("shape", "dtype") if k in named]
                )
            case Known(function) if hasattr(function, "monoid"):
                number, width = Number(function.monoid.dtype), function.monoid.width
                return number if width == 1 else TupleOf((number,) * width)
            case Known(function) if hasattr(function, "py_func"):
                return self._device_call(node, function, args, named) if hasattr(function, "targetoptions") else UNKNOWN
            case Known(function):
                return calls.of_constant_call(self, node, function, args)
            case ArrayOf():
                return self.refuse(node, f"`{ast.unparse(node.func)}` is an array. An index takes square brackets.")
            case Number() | TupleOf():
                return self.refuse(node, f"`{ast.unparse(node.func)}` is no function. Leave out the round brackets.")
        return UNKNOWN

    def _device_call(self, node: ast.Call, function: Any, args: list[Type], named: dict[str, Type]) -> Type:
        signature = inspect.signature(function.py_func)
        try:
            given = signature.bind(*args, **named).arguments
        except TypeError as error:
            return self.refuse(
                node, f"These arguments do not fit `{function.py_func.__name__}`: {error}.", is_late=True
            )
        defaults = {name: of_constant(parameter.default) for name, parameter in signature.parameters.items()}
        kinds = [kind if isinstance(kind, Type) else UNKNOWN for kind in (defaults | given).values()]
        returned = None
        if signatures := declared(function):
            parameters, returned = signatures[0]
            if signatures[1:] or len(parameters) != len(kinds):
                return UNKNOWN
            kinds = list(map(_as_declared, kinds, parameters))
        reading = self.program.reading_of(function.py_func, tuple(as_number(kind) or kind for kind in kinds))
        self.callees[place_of(node)] = reading
        if reading.refusal and self.is_sure:
            raise reading.refusal
        if isinstance(reading.result, ArrayOf) and function.targetoptions.get("inline") in (None, False, "never"):
            for each in reading._sure_returns:
                if isinstance(each.value, ast.Subscript):
                    self.refuse(node, "A device function can't return a row or a slice. Return its index instead.")
        return _as_declared(reading.result, returned)

    # Paths

    @contextmanager
    def _unsure(self, is_unsure: bool = True) -> Iterator[None]:
        before, self.is_sure = self.is_sure, self.is_sure and not is_unsure
        yield
        self.is_sure = before

    def branches(self, test: ast.expr, first: Any, second: Any) -> tuple[list, bool]:
        kind = self.type_of(test)
        if isinstance(kind, Known) and (as_number(kind) or kind == NONE):
            return [first() if kind.value else second()], True
        if isinstance(kind, ArrayOf) and kind.ndim:
            self.refuse(
                test, f"`{ast.unparse(test)}` is a whole array, which is neither true nor false. Test one element."
            )
        with self._unsure(not isinstance(kind, Number) or kind.is_fixed):
            return [first(), second()], isinstance(kind, Number)

    def _follow(self, statements: list[ast.stmt]) -> None:
        for k, statement in enumerate(statements):
            if self.variables is None:
                return
            may_be_the_end = self._statement(statement)
            if may_be_the_end:
                with self._unsure():
                    return self._follow(statements[k + 1 :])

    def _statement(self, node: ast.stmt) -> bool:
        """True if Numba may drop all that follows it."""
        match node:
            case ast.Assign([ast.Name(name)], ast.List([_, *_] as items)) if self._is_dropped(name, items):
                pass
            case ast.AugAssign(ast.Name(name)) if self._definitions[name] == 1 and name not in self.code.co_names:
                self.refuse(node, f"`{name}` has no value yet. Give it one first, as in `{name} = 0`.")
            case ast.Global(names) if any(name in self._definitions for name in names):
                self.refuse(node, "A kernel can't change a global variable. Pass it an array of one element.")
            case ast.Assign(targets, value):
                kind = self.type_of(value)
                for target in targets:
                    self._assign(target, kind)
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self.type_of(value))
            case ast.AugAssign(target, op, value):
                self._assign(target, self.operation(node, op, self.type_of(target), self.type_of(value)))
            case ast.Expr(value) | ast.Assert(value, None):
                self.type_of(value)
            case ast.Assert(test, ast.expr() as message):
                self.type_of(test)
                self.type_of(message)
            case ast.If():
                return self._choice(node)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Return(value):
                self._returns[node] = self.type_of(value) if value else NONE
                if self.is_sure:
                    self._sure_returns[node] = self._returns[node]
                self.variables = None
            case ast.Break() | ast.Continue():
                self._exits[type(node)].append(self.variables)
                self.variables = None
            case ast.Raise():
                self.variables = None
            case ast.Import() | ast.ImportFrom():
                self.refuse(node, "A kernel can't import. Move that line to the top of the program.")
        return False

    def _is_dropped(self, name: str, items: list[ast.expr]) -> bool:
        """A list of constants that nothing reads."""
        return name not in self._names_read and all(isinstance(item, ast.Constant) for item in items)

    def _choice(self, node: ast.If) -> bool:
        before = self.variables

        def through(statements: list[ast.stmt]) -> Variables:
            self.variables = dict(before or {})
            self._follow(statements)
            return self.variables

        returns = len(self._returns)
        ends, both_count = self.branches(node.test, lambda: through(node.body), lambda: through(node.orelse))
        self.variables = _joined(ends, unify if both_count else _if_alike)
        self._is_certain &= both_count or len(self._returns) == returns
        test = self.types[place_of(node.test)]
        return len(ends) > 1 and None in ends and (not both_count or getattr(test, "is_fixed", False))

    def _loop(self, node: ast.For | ast.While) -> None:
        item = calls.item_of(self, node, self.iterated(node.iter)) if isinstance(node, ast.For) else UNKNOWN
        outer, entry = self._exits, self.variables
        if _continues(node.body):  # otherwise Python copies a `while`'s test to the loop's end, and the first is apart
            changed = _given_values(node)
            entry = {name: varying(kind) if name in changed else kind for name, kind in (entry or {}).items()}
        with self._unsure():
            head, (end, may_be_skipped) = entry, self._one_pass(node, entry, item)
            for _ in range(MOST_PASSES):
                earlier, head = head, _joined([head, end])
                if head == earlier:
                    break
                end, _ = self._one_pass(node, head, item)
            else:
                head = dict.fromkeys(head or {}, UNKNOWN)
        end, may_end = self._one_pass(node, head, item)
        broken, self._exits = self._exits[ast.Break], outer
        self.variables = _joined([head if may_be_skipped else end]) if may_end else None
        self._follow(node.orelse)
        self.variables = _joined([self.variables, *broken])

    def _one_pass(self, node: ast.For | ast.While, head: Variables, item: Type) -> tuple[Variables, bool]:
        """The variables as the next pass finds them, and whether the loop can end in place of this one."""
        self.variables, self._exits = dict(head or {}), {ast.Break: [], ast.Continue: []}
        if isinstance(node, ast.For):
            self._assign(node.target, item)
            self._follow(node.body)
            ways = ["through", "past"]
        else:
            ways, _ = self.branches(node.test, partial(self._follow, node.body), lambda: "past")
        return _joined([self.variables, *self._exits[ast.Continue]]), "past" in ways


def _is_read(node: ast.Name) -> bool:
    return isinstance(node.ctx, ast.Load)


def _given_values(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _continues(body: list[ast.stmt]) -> bool:
    choices = [node for node in body if isinstance(node, ast.If)]
    return any(isinstance(node, ast.Continue) for node in body) or any(
        _continues(each.body + each.orelse) for each in choices
    )


def _as_declared(kind: Type, declaration: Any) -> Type:
    if isinstance(kind, ArrayOf) and (element := number_type(getattr(declaration, "dtype", None))) is not None:
        return ArrayOf(element, kind.ndim)
    dtype = number_type(declaration)
    return kind if dtype is None else Number(dtype)


def _if_alike(first: Type, second: Type) -> Type:
    return first if first == second else UNKNOWN


def _joined(paths: list[Variables], join: Callable[[Type, Type], Type] = unify) -> Variables:
    reached = [path for path in paths if path is not None]
    if not reached:
        return None
    joined = dict(reached[0])
    for path in reached[1:]:
        for name, kind in path.items():
            joined[name] = join(joined[name], kind) if name in joined else kind
    return joined
