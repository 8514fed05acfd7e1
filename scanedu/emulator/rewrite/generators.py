"""Turns a kernel's Python function into a generator that computes as compiled code does, on the same source lines.

| written         | runs as                                                                   |
| `f(x)`          | `yield from f(x)`, if the call gives a generator, as a barrier does       |
| `a + b`         | `<add>(a, b)`, and so for every operator                                  |
| `a if c else b` | cast to a type that holds both, as is a variable that has had two         |
| a loop          | the same, but each pass begins by asking whether the thread must give way |
| a stretch       | the same, but it first says that the thread has come, if a profile counts |

The helpers' names are in angle brackets, so that no kernel can have them. helpers.py and binding.py supply them.
"""

import ast
import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType
from typing import Any

from scanedu.emulator.rewrite.loops import describe, mark_stretches
from scanedu.source import compiled, definition_of, nested
from scanedu.typed.expressions import Place, folded, place_of
from scanedu.typed.numeric import HIGHEST, INT32, INT64, FromEnd, constant
from scanedu.typed.overloads import OPERATOR_NAMES
from scanedu.typed.types import Number, Type

Widened = frozenset[tuple[Place, Type]]  # the expressions that need a cast, from the typed reading
INT32_OR_INT64 = Number(INT64, was=frozenset([INT32]))  # which an operator or an index treats alike


def rewritten(code: CodeType, widened: Widened) -> tuple[CodeType, dict[str, Any]] | None:
    """The new code and the constants that it needs among its globals. None if Python did not keep the source."""
    return _rewritten(code, widened, code.co_filename)  # two code objects can be equal, and yet be from different files


@lru_cache(1024)
def _rewritten(code: CodeType, widened: Widened, _: str) -> tuple[CodeType, dict[str, Any]] | None:
    definition = definition_of(code)
    if definition is None:
        return None
    variables = {name for part in nested(code) for name in part.co_varnames + part.co_cellvars}
    rewriter = _Rewriter(code.co_name, variables, dict(widened))
    mark_stretches(definition)
    rewriter.visit(definition)
    definition.decorator_list = []
    return compiled(definition, code), rewriter.constants


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _helper(name: str, *arguments: ast.expr, at: ast.AST) -> ast.Call:
    return ast.copy_location(ast.Call(_name(f"<{name}>"), list(arguments), []), at)


def _keep(name: str, value: ast.expr) -> ast.NamedExpr:
    return ast.NamedExpr(ast.Name(name, ast.Store()), value)


def _yields(node: ast.AST) -> bool:
    """Whether a function is a generator as it is written."""
    children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.FunctionDef | ast.Lambda)]
    return any(isinstance(child, ast.Yield | ast.YieldFrom) or _yields(child) for child in children)


class _Arithmetic(ast.NodeTransformer):
    """Operators become calls, and integers get the types that Numba gives them."""

    may_pause = True  # Python allows no yield in a comprehension

    def __init__(self, widened: dict[Place, Type]) -> None:
        self.constants: dict[str, Any] = {}
        self.widened = widened

    def visit(self, node: ast.AST) -> Any:
        is_read = isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store)
        kind = self.widened.pop(place_of(node), None) if is_read and self.widened else None
        return self.cast(super().visit(node), kind, node)

    def cast(self, value: Any, kind: Type | None, at: ast.AST) -> Any:
        return _helper("widened", value, self.constant(kind, at), at=at) if kind else value

    def constant(self, value: Any, at: ast.AST) -> ast.Name:
        name = f"<constant {len(self.constants)}>"
        self.constants[name] = value
        return ast.copy_location(_name(name), at)

    def operand(self, node: ast.expr) -> ast.expr:
        """Arithmetic does not care whether a number is a literal, and is quicker on a plain one."""
        if self.widened.get(place_of(node)) == INT32_OR_INT64:
            del self.widened[place_of(node)]
        value = folded(node)
        return node if type(value) is int and abs(value) <= HIGHEST else self.visit(node)

    def visit_Constant(self, node: ast.expr) -> ast.expr:
        value = folded(node)
        return self.constant(constant(value), node) if type(value) is int else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if folded(node) is not None:
            return self.visit_Constant(node)
        if type(node.op) not in OPERATOR_NAMES:
            return self.generic_visit(node)
        return _helper(OPERATOR_NAMES[type(node.op)], self.operand(node.left), self.operand(node.right), at=node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if folded(node) is not None:
            return self.visit_Constant(node)
        if type(node.op) not in OPERATOR_NAMES:
            return self.generic_visit(node)
        return _helper(OPERATOR_NAMES[type(node.op)], self.visit(node.operand), at=node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if any(type(op) not in OPERATOR_NAMES for op in node.ops) or (len(node.ops) > 1 and not self.may_pause):
            return self.generic_visit(node)
        left, tests = self.operand(node.left), []
        for op, right in zip(node.ops, node.comparators, strict=True):
            kept = self.operand(right) if right is node.comparators[-1] else _keep("<middle>", self.operand(right))
            tests.append(_helper(OPERATOR_NAMES[type(op)], left, kept, at=node))
            left = _name("<middle>")
        return ast.copy_location(ast.BoolOp(ast.And(), list(tests)), node) if tests[1:] else tests[0]

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr == "view":  # which Python's own numbers lack
            node.value = _helper("viewable", node.value, at=node.value)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern must keep its constants."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node


class _Rewriter(_Arithmetic):
    def __init__(self, owner: str, variables: set[str], widened: dict[Place, Type]) -> None:
        super().__init__(widened)
        self.owner, self.variables = owner, variables

    @contextmanager
    def pausing(self, allowed: bool) -> Iterator[None]:
        before, self.may_pause = self.may_pause, allowed
        yield
        self.may_pause = before

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if own_generator := _yields(node):
            node.decorator_list.append(_name("<iterator>"))
        with self.pausing(not own_generator):
            node.body = self.generic_visit(ast.Module(node.body, [])).body  # type: ignore[attr-defined]
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = self.visit(node.body)
        return node

    def visit_ListComp(self, node: ast.AST) -> ast.AST:
        with self.pausing(False):
            return self.generic_visit(node)

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ClassDef = visit_ListComp

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Attribute(ast.Attribute(attr="atomic"), name), [array, index, *operands]) if operands:
                place = self.visit(index) if name == "compare_and_swap" else self.index(index)
                node.func = self.visit(node.func)
                node.args = [self.visit(array), place, *map(self.visit, operands)]
            case _:
                self.generic_visit(node)
        if not self.may_pause:
            return _helper("at once", node, at=node)
        is_generator = ast.Compare(_helper("type", _keep("<got>", node), at=node), [ast.Is()], [_name("<generator>")])
        return ast.copy_location(ast.IfExp(is_generator, ast.YieldFrom(_name("<got>")), _name("<got>")), node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        node.value = self.visit(node.value)
        node.slice = self.index(node.slice)
        return node

    def index(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Tuple):
            node.elts = [self.index(part) for part in node.elts]
            return node
        value = folded(node)
        return self.constant(FromEnd(value), node) if type(value) is int and value < 0 else self.operand(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        node.value = self.named(node.targets[0], node.value)
        node.targets = [self.visit(target) for target in node.targets]
        return node

    def named(self, target: ast.expr, value: ast.expr) -> ast.expr:
        """A new shared or local array takes the name of its variable."""
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            value.elts = [self.named(*pair) for pair in zip(target.elts, value.elts, strict=True)]
            return value
        declares = any(getattr(part, "attr", "") == "array" for part in ast.walk(value))
        if declares and isinstance(target, ast.Name):
            return _helper("named", self.visit(value), ast.Constant(target.id), at=value)
        return self.visit(value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node)) if node.value else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """`x[i] += v` works out x and i once, and then is `x[i] = x[i] + v`."""
        if type(node.op) not in OPERATOR_NAMES:
            return self.generic_visit(node)
        target = self.visit(node.target)
        old = copy.copy(target)
        old.ctx = ast.Load()
        for part in ("value", "slice"):
            if hasattr(target, part):
                setattr(old, part, _keep(f"<{part}>", getattr(target, part)))
                setattr(target, part, _name(f"<{part}>"))
        if (kind := self.widened.get(place_of(node.target))) != INT32_OR_INT64:
            old = self.cast(old, kind, node.target)
        new = _helper(OPERATOR_NAMES[type(node.op)], old, self.operand(node.value), at=node)
        return ast.copy_location(ast.Assign([target], new), node)

    def visit_For(self, node: ast.For | ast.While) -> Any:
        head = node.iter if isinstance(node, ast.For) else node.test
        loop = self.constant(describe(node, self.owner, self.variables), head)
        self.generic_visit(node)
        passes = f"<passes {len(self.constants)} {node.lineno}>"
        begin = ast.copy_location(ast.Call(ast.Attribute(_name(passes), "begin", ast.Load()), [], []), head)
        give_way = ast.Expr(ast.Yield()) if self.may_pause else ast.Pass()
        node.body.insert(0, ast.copy_location(ast.If(begin, [give_way], []), head))
        statements: list[ast.stmt] = [node]
        if isinstance(node, ast.While):
            laps = f"<laps {len(self.constants)} {node.lineno}>"
            node.body.insert(0, ast.copy_location(ast.Expr(_helper("next", _name(laps), at=head)), head))
            statements.insert(0, ast.copy_location(ast.Expr(_keep(laps, _helper("watch", loop, at=head))), head))
        entering = ast.withitem(_helper("enter", loop, at=head), ast.Name(passes, ast.Store()))
        return ast.copy_location(ast.With([entering], statements), head)

    visit_While = visit_For

    def visit_Pass(self, node: ast.Pass) -> ast.stmt:
        if not hasattr(node, "lines"):
            return node
        come = ast.Expr(_helper("come to", self.constant(tuple(dict.fromkeys(node.lines)), node), at=node))
        return ast.copy_location(ast.If(_name("<counts lines>"), [come], []), node)
