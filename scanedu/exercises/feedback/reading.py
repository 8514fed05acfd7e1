"""What the syntax tree of an answer shows, without running it."""

import ast
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from scanedu.emulator.events import Site
from scanedu.exercises.handout.nesting import kernels_beside, nested_again
from scanedu.source import definition_of, globals_read, nested


class Reading:
    """Of the function that is handed to check. If Python did not keep its source, it has little to say."""

    def __init__(self, function: FunctionType, starter: str, with_kernels: bool = False) -> None:
        self.function, self.code = function, function.__code__
        self.tree = definition_of(self.code)
        self.codes = list(nested(self.code))
        self.starter: Any = nested_again(starter) if starter else None
        if self.tree and with_kernels:
            self._take_in_kernels(self.tree)
        self.nodes = list(ast.walk(self.tree)) if self.tree else []

    def _take_in_kernels(self, tree: ast.FunctionDef) -> None:
        """A host function is read as if its kernels were inside it, as its solution's are."""
        given = [node.name for node in getattr(self.starter, "body", []) if isinstance(node, ast.FunctionDef)]
        codes = [kernel.__code__ for kernel in kernels_beside(self.function, given)]
        tree.body[:0] = filter(None, map(definition_of, codes))
        self.codes += codes
        for node in [*tree.body, *getattr(self.starter, "body", [])]:
            if isinstance(node, ast.FunctionDef):
                node.decorator_list = []

    def site(self, node: Any) -> Site:
        """It is named after the innermost function that it lies in."""
        inner = [each for each in self.nodes if isinstance(each, ast.FunctionDef) and node in ast.walk(each)]
        named = [code for code in self.codes if inner and code.co_name == inner[-1].name]
        return Site(named[-1] if named else self.code, node.lineno)

    def holds(self, site: Site) -> bool:
        return site.code.co_filename == self.code.co_filename

    def is_untouched(self) -> bool:
        """With no starter to compare it with, any `...` must count."""
        if not self.tree:
            return any(... in code.co_consts for code in nested(self.code))
        if not self.starter:
            return bool(self.dots())
        return [*map(ast.unparse, self.tree.body)] == [*map(ast.unparse, self.starter.body)]

    def dots(self) -> list[ast.Constant]:
        found = [node for node in self.nodes if isinstance(node, ast.Constant) and node.value is ...]
        return sorted(found, key=_line)

    def dots_used_as_values(self) -> list[ast.Constant]:
        """On a line of its own, `...` does nothing. Nor is it a mistake as an index."""
        harmless: list[ast.AST] = [node.value for node in self.nodes if isinstance(node, ast.Expr)]
        harmless += [part for node in self.nodes if isinstance(node, ast.Subscript) for part in ast.walk(node.slice)]
        return [node for node in self.dots() if node not in harmless]

    def own_lines(self) -> list[Site]:
        """Those with a statement that the starter lacks."""
        if not self.tree or not self.starter:
            return []
        given = {_outline(node) for node in _statements(self.starter)}
        own = {node.lineno: node for node in _statements(self.tree) if _outline(node) not in given}
        return [self.site(own[line]) for line in sorted(own)]

    def keeps_the_starter(self) -> bool:
        """Whether every line that was given is still there, in its order."""
        if not self.tree or not self.starter:
            return False
        remaining = (_outline(node) for node in sorted(_statements(self.tree), key=_line))
        given = [_outline(node) for node in sorted(_statements(self.starter), key=_line)]
        return all(outline in remaining for outline in given if "..." not in outline)

    def never_called(self) -> list[str]:
        statements = [node for node in self.nodes if isinstance(node, ast.Expr)]
        bare = [node for node in statements if isinstance(node.value, ast.Attribute)]
        return [f"A call needs its brackets: {self.site(node)} does nothing." for node in bare]

    def left_over(self) -> list[str]:
        """Data that the kernel takes from outside. A name in capitals is a constant, and meant."""
        outside = {name for code in self.codes for name in globals_read(code)}
        uses = {node.id: node for node in reversed(self.nodes) if isinstance(node, ast.Name) and node.id in outside}
        return [
            f"`{name}`, at {self.site(node)}, is not an argument of this kernel, so it keeps one value for every input."
            for name, node in sorted(uses.items())
            if isinstance(self.function.__globals__.get(name), int | list | np.number | np.ndarray)
            and not name.isupper()
        ]

    def missing_returns(self) -> list[str]:
        """Helpers that give nothing back, though their result is used."""
        helpers: dict[str, Any] = {node.name: node for node in self.nodes if isinstance(node, ast.FunctionDef)}
        unused = [node.value for node in self.nodes if isinstance(node, ast.Expr)]
        found = {}
        for call in self.nodes:
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call not in unused:
                name = call.func.id
                helper = helpers.get(name) or _definition(self.function.__globals__.get(name))
                if helper and not any(isinstance(node, ast.Return) and node.value for node in ast.walk(helper)):
                    found[name] = f"`{name}` lacks its `return`, so it gives nothing to {self.site(call)}."
        return list(found.values())


def _definition(thing: Any) -> ast.FunctionDef | None:
    return definition_of(thing.py_func.__code__) if hasattr(thing, "py_func") else None


def _statements(function: ast.FunctionDef) -> Iterator[ast.stmt]:
    return (node for node in ast.walk(function) if isinstance(node, ast.stmt) and node is not function)


def _line(node: ast.stmt | ast.expr) -> int:
    return node.lineno


def _outline(statement: ast.stmt) -> str:
    """Its first line, which for an `if` or a loop leaves out the body."""
    return ast.unparse(statement).partition("\n")[0]
