"""Translates a function's statements.

A shader has no jumps. So a statement gives an outcome: the variables on each way out of it, and which way was taken.
What comes after a `return`, a `break` or a `continue` then runs in a branch of its own.
"""

import ast
import inspect
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Any

from scanedu.source import Site
from scanedu.typed import types
from scanedu.typed.expressions import place_of
from scanedu.typed.outside import of_constant
from scanedu.typed.reading import Reading
from scanedu.webgpu.code.statements import TRUE
from scanedu.webgpu.code.writer import refuse_if, writer
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.translate import intrinsics
from scanedu.webgpu.translate.expressions import ON_THE_EMULATOR, Expressions, as_read, from_outside, truth
from scanedu.webgpu.translate.series import Series, fill, item_of, known, series_of
from scanedu.webgpu.values import paths
from scanedu.webgpu.values.arithmetic import binary
from scanedu.webgpu.values.arrays import Array, indexed
from scanedu.webgpu.values.casts import negation
from scanedu.webgpu.values.numbers import Number, constant

MOST_UNROLLED = 64  # passes
JUMPS = ast.For, ast.While, ast.Break, ast.Continue, ast.Return
RAISES = "a thread raised an exception there", "The emulator can say which thread, and why."


class Way(IntEnum):
    ON = 0
    BREAK = 1
    CONTINUE = 2
    RETURN = 3


Outcome = dict[Any, Any]  # "taken" is the number of a Way. Each Way that is possible has its variables, or its result


def _by(way: Way, carried: Any) -> Outcome:
    return {"taken": constant(way), way: carried}


def _took(outcome: Outcome, way: Way) -> Number:
    is_open = way in outcome and len(outcome) > 2
    return binary("eq", outcome["taken"], constant(way)) if is_open else constant(way in outcome)


def _without(outcome: Outcome, way: Way) -> Outcome:
    others = {key: carried for key, carried in outcome.items() if key not in (way, "taken")}
    return _by(*others.popitem()) if len(others) == 1 else {"taken": outcome["taken"], **others}


def _then(outcome: Outcome, way: Way, follow: Callable[[Any], Outcome]) -> Outcome:
    """Threads that took that way go on as the function says."""
    return paths.choose(_took(outcome, way), lambda: follow(outcome[way]), partial(_without, outcome, way))


def type_in_hand(value: Any) -> types.Type:
    match value:
        case Number():
            return types.Number(value.dtype)
        case Array():
            return types.ArrayOf(value.dtype, value.ndim) if value.ndim else types.RecordOf(value.dtype)
        case tuple():
            return types.TupleOf(tuple(map(type_in_hand, value)), getattr(value, "_fields", ()))
    return value if isinstance(value, types.Named) else of_constant(value)


class Function(Expressions):
    def __init__(self, reading: Reading, callers: tuple[Reading, ...] = ()) -> None:
        super().__init__(reading)
        self.callers = (*callers, reading)

    def call(self, args: list) -> Any:
        reading, caller = self.reading, writer().site
        if reading.refusal:
            raise reading.refusal
        if reading.tree is None:
            why = f"the source of {reading.function.__name__} can't be read"
            raise Unsupported(why, "Put it in a file, under @cuda.jit, with no `try`, `del`, `:=` or `*args`.")
        self.variables = dict(zip(reading.code.co_varnames, map(as_read, args, reading.args), strict=False))
        outcome = self._block(reading.tree.body, self.variables)
        writer().site = caller
        writer().has_optionals |= Way.ON in outcome and outcome.get(Way.RETURN) is not None
        return outcome.get(Way.RETURN)

    def call_device_function(self, node: ast.Call, function: Any, args: list, named: dict[str, Any]) -> Any:
        is_intrinsic = not hasattr(function, "targetoptions")
        if is_intrinsic and (translation := intrinsics.translation_of(function.py_func)):
            return translation(*args, **named)
        signature = inspect.signature(function.py_func)
        given = signature.bind(*args, **named).arguments
        parameters = signature.parameters.items()
        args = [given[name] if name in given else from_outside(each.default, name) for name, each in parameters]
        reading = self.reading.callees.get(place_of(node))
        if reading is None or types.UNKNOWN in reading.args:
            if types.declared(function):
                raise Unsupported("it can't be told which signature this call takes", "Give the function one, or none.")
            reading = self.reading.program.reading_of(function.py_func, tuple(map(type_in_hand, args)))
        if any(caller.function is reading.function for caller in self.callers):
            raise Unsupported("a function calls itself, which WGSL forbids", "Write it as a loop.")
        if is_intrinsic and reading.refusal:
            raise Unsupported(f"`{function.py_func.__name__}` is an intrinsic, which is written for NVIDIA's compiler")
        return Function(reading, self.callers).call(args)

    def _block(self, statements: list[ast.stmt], variables: dict) -> Outcome:
        outcome = _by(Way.ON, variables)
        for k, statement in enumerate(statements):
            if len(outcome) > 2 or Way.ON not in outcome:
                return _then(outcome, Way.ON, partial(self._block, statements[k:]))
            self.variables = dict(outcome[Way.ON])
            writer().site = Site(self.reading.code, statement.lineno)
            outcome = self._statement(statement) or _by(Way.ON, self.variables)
        return outcome

    def _statement(self, node: ast.stmt) -> Outcome | None:
        """None if it only goes on."""
        match node:
            case ast.Assign(targets, value):
                found = self.value(value)
                for target in targets:
                    self._assign(target, found)
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self.value(value))
            case ast.AugAssign(ast.Name() as target, op, value):
                old = as_read(self.named(target), self.reading.widened.get(place_of(target)))
                self._assign(target, self.operation(op, old, self.value(value)))
            case ast.AugAssign(ast.Subscript() | ast.Attribute() as target, op, value):
                cell = self._place(target)
                fill(cell, self.operation(op, item_of(cell, ()), self.value(value)))
            case ast.Expr(value):
                self.value(value)
            case ast.If(test, yes, no):
                return self.choose(truth(self.value(test)), partial(self._branch, yes), partial(self._branch, no))
            case ast.While(orelse=[]):
                return self._while(node)
            case ast.For(orelse=[]):
                return self._for(node, series_of(self.value(node.iter)))
            case ast.Return(value):
                return _by(Way.RETURN, value and self.value(value))
            case ast.Break() | ast.Continue():
                return _by(Way.BREAK if isinstance(node, ast.Break) else Way.CONTINUE, self.variables)
            case ast.Assert(test):
                refuse_if(negation(truth(self.value(test))).word, *RAISES)
            case ast.Raise():
                refuse_if(TRUE, *RAISES)
            case ast.Pass() | ast.Global() | ast.AnnAssign():
                pass
            case _:
                raise Unsupported("this kind of statement is not translated", ON_THE_EMULATOR)
        return None

    def _branch(self, statements: list[ast.stmt]) -> Outcome:
        return self._block(statements, self.variables)

    def _place(self, target: ast.Subscript | ast.Attribute) -> Array:
        array = self.value(target.value)
        if not isinstance(array, Array):
            raise Unsupported("only an array can be changed")
        return indexed(array, self.value(target.slice) if isinstance(target, ast.Subscript) else target.attr)

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name) if not isinstance(value, Series | slice):
                self.variables[name] = value
            case ast.Tuple(parts) | ast.List(parts):
                items = [item_of(value, constant(k)) for k in range(len(parts))]
                for part, item in zip(parts, items, strict=True):
                    self._assign(part, item)
            case ast.Subscript() | ast.Attribute():
                fill(self._place(target), value)
            case _:
                raise Unsupported("this kind of assignment is not translated", ON_THE_EMULATOR)

    def _while(self, node: ast.While) -> Outcome:
        outcome = self._loop(node, lambda: truth(self.value(node.test)), lambda: self._pass(node))
        never_fails = isinstance(node.test, ast.Constant) and node.test.value and len(outcome) > 2
        return _resumed(_without(outcome, Way.ON) if never_fails else outcome, Way.BREAK)

    def _for(self, node: ast.For, series: Series) -> Outcome:
        """The counter is a variable whose name is the loop itself."""
        if self._is_worth_unrolling(node, series):
            for k in range(known(series.count())):
                self._assign(node.target, series.item_number(constant(k)))
                self.variables = dict(self._block(node.body, self.variables)[Way.ON])
            return _by(Way.ON, self.variables)

        def one_pass() -> Outcome:
            counter = self.variables[node]
            self._assign(node.target, series.item(counter))
            outcome = self._pass(node)
            if Way.ON in outcome:
                outcome[Way.ON] = outcome[Way.ON] | {node: binary("add", counter, series.step)}
            return outcome

        self.variables[node] = series.start
        known_of_it = {"guess": {Way.ON: {node: series.counters()}}, "ends": not series.is_far_too_long()}
        outcome = self._loop(node, lambda: series.goes_on(self.variables[node]), one_pass, **known_of_it)
        return _resumed(outcome, Way.BREAK)

    def _is_worth_unrolling(self, node: ast.For, series: Series) -> bool:
        """A local array stays in registers only if each index is a constant, and a driver may not unroll a loop."""
        inside = [each for statement in node.body for each in ast.walk(statement)]
        values = [self.variables.get(each.id) for each in inside if isinstance(each, ast.Name)]
        spaces = {memory.space for value in values if isinstance(value, Array) for memory in value.memories}
        if "local" not in spaces or any(isinstance(each, JUMPS) for each in inside):
            return False
        is_fixed = None not in (series.start.value, series.stop.value) and series.step.value
        return bool(is_fixed) and known(series.count()) <= MOST_UNROLLED

    def _pass(self, node: ast.For | ast.While) -> Outcome:
        return _resumed(self._block(node.body, self.variables), Way.CONTINUE)

    def _loop(
        self, node: ast.stmt, holds: Callable[[], Number], one_pass: Callable[[], Outcome], **facts: Any
    ) -> Outcome:
        def test(state: Outcome) -> Number:
            self.variables, writer().site = state[Way.ON], Site(self.reading.code, node.lineno)
            return self.both(_took(state, Way.ON), holds)

        def step(state: Outcome, held: Number) -> Outcome:
            self.variables = paths.narrowed(state[Way.ON], held.if_true)
            return one_pass()

        outcome, held = paths.repeat(_by(Way.ON, self.variables), test, step, **facts)
        return outcome | {Way.ON: paths.narrowed(outcome[Way.ON], held.if_false)}


def _resumed(outcome: Outcome, way: Way) -> Outcome:
    """The threads that left by that way join those that go on."""
    return _then(outcome, way, partial(_by, Way.ON)) if way in outcome else outcome
