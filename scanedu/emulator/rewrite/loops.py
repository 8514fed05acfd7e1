"""What the syntax tree says about a loop: its lines, and for a `while`, what its end depends on.

It also finds the stretches between branches, whose lines a thread runs together.
"""

import ast
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from scanedu.emulator.events import Loop

_PURE = {"len", "min", "max", "abs", "int", "range"}
_FIXED = {"size", "shape", "ndim"}  # the attributes of a variable that can't be fields of a record
_JUMPS = ast.Break | ast.Continue | ast.Return


def describe(loop: ast.For | ast.While, owner: str, variables: Collection[str]) -> Loop:
    lines = range(loop.lineno, (loop.end_lineno or loop.lineno) + 1)
    if isinstance(loop, ast.For):
        return Loop(owner, lines, tuple(sorted(_assigned(loop.target))))
    nodes = _deciding(loop)
    deciders = tuple(sorted({node.id for node in nodes if isinstance(node, ast.Name)}))
    if any(_is_open_to_others(node, variables) for node in nodes):
        return Loop(owner, lines, deciders, is_while=True)
    gap = None
    if isinstance(loop.test, ast.Compare):
        gap = f"abs(float({ast.unparse(loop.test.left)}) - float({ast.unparse(loop.test.comparators[0])}))"
    return Loop(owner, lines, deciders, False, gap, is_while=True)


def _deciding(loop: ast.While) -> list[ast.AST]:
    """All that goes into whether the loop goes on."""
    nodes, others = list(ast.walk(loop.test)), list(_guarded(loop.body, []))
    while True:
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        found = [(part, tests) for part, tests in others if isinstance(part, _JUMPS) or names & _assigned(part)]
        if not found:
            return nodes
        others = [other for other in others if other not in found]
        nodes += [node for part, tests in found for tree in (part, *tests) for node in ast.walk(tree)]


def _is_open_to_others(node: ast.AST, variables: Collection[str]) -> bool:
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) not in _PURE
    if isinstance(node, ast.Attribute):
        return ast.unparse(node.value) in variables and node.attr not in _FIXED
    return isinstance(node, ast.Subscript)


def _guarded(body: Sequence[ast.AST], tests: list[ast.expr]) -> Iterator[tuple[ast.AST, list[ast.expr]]]:
    """Each simple statement, with the tests that it stands under."""
    for part in body:
        if isinstance(part, ast.If | ast.While):
            yield from _guarded(part.body + part.orelse, [*tests, part.test])
        elif isinstance(part, ast.For):
            yield from _guarded([part.target, *part.body, *part.orelse], [*tests, part.iter])
        else:
            yield part, tests


def _assigned(part: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(part) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def mark_stretches(tree: ast.AST) -> None:
    """Puts a `pass` before each run of statements that has no branch inside it. It carries their `lines`."""
    for node in list(ast.walk(tree)):
        for name in ("body", "orelse"):
            if isinstance(node, ast.stmt) and (block := getattr(node, name, None)):
                has_docstring = isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None
                block[has_docstring:] = _marked(block[has_docstring:])


def _marked(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    mark: Any = None
    for statement in block:
        if mark is None:
            mark = ast.copy_location(ast.Pass(), statement)
            mark.lines = []
            yield mark
        mark.lines.append(statement.lineno)
        if hasattr(statement, "body"):
            mark = None
        yield statement
