"""What Python has kept of a function: its lines, its syntax tree, and the values that it takes from outside."""

import ast
import copy
import dis
import inspect
import linecache
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

_TELLING = {"BINARY_OP", "COMPARE_OP", "LOAD_CONST", "LOAD_SMALL_INT"}


@dataclass(frozen=True, eq=False, slots=True)
class Site:
    """One expression of a kernel or device function."""

    code: CodeType
    line: int

    @property
    def whole_line(self) -> tuple[int, int]:
        """The same for all the expressions of one line."""
        return id(self.code), self.line

    @property
    def text(self) -> str:
        return line_of(self.code, self.line).partition("  #")[0].strip()

    def __str__(self) -> str:
        place = f"line {self.line}" if self.code.co_name == "<module>" else f"line {self.line} of {self.code.co_name}"
        return f"{place} (`{self.text}`)" if self.text else place


def line_of(code: CodeType, number: int) -> str:
    """Of the code's file, without its indentation. It is empty if Python has not kept the text."""
    return linecache.getline(code.co_filename, number).strip()


def lines_of(code: CodeType) -> list[str]:
    """From its first decorator on, each with its line ending."""
    return inspect.getblock(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :])


def closure_of(function: FunctionType) -> dict[str, Any]:
    """What it takes from the functions around it."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def visible_to(function: FunctionType) -> dict[str, Any]:
    """That, and the names of its module."""
    return function.__globals__ | closure_of(function)


def functions_at(code: CodeType) -> list[ast.FunctionDef | ast.Lambda]:
    """Those that start on its first line. The trees are shared, so they must not be changed."""
    return _functions_in("".join(linecache.getlines(code.co_filename))).get(code.co_firstlineno, [])


def definition_of(code: CodeType) -> ast.FunctionDef | None:
    """A copy of the tree, with no decorators, defaults or annotations. A lambda comes as a `def`."""
    for node in functions_at(code):
        definition = _bare(copy.deepcopy(node), code.co_firstlineno)
        if definition.name == code.co_name and _fingerprint(compiled(definition, code)) == _fingerprint(code):
            return definition
    return None  # there is no text, or it has been edited since


def compiled(definition: ast.FunctionDef, like: CodeType) -> CodeType:
    """The definition's code, with the same file and the same free variables as `like`."""
    shell = ast.parse(f"def shell({', '.join(like.co_freevars)}): pass")
    own_name = [] if definition.name in like.co_freevars else [ast.Global([definition.name])]
    shell.body[0].body = [*own_name, definition]  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):  # Python has warned of this source already
        _, _, code, *_ = nested(compile(ast.fix_missing_locations(shell), like.co_filename, "exec"))
    return code


def nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(4096)
def globals_read(code: CodeType) -> frozenset[str]:
    """By it, or by a function inside it. `co_names` would also have the x of threadIdx.x."""
    steps = [step for part in nested(code) for step in dis.get_instructions(part)]
    return frozenset(step.argval for step in steps if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"))


@lru_cache(256)
def _functions_in(text: str) -> dict[int, list[ast.FunctionDef | ast.Lambda]]:
    """By their first lines, which may be a decorator's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return {}
    functions: dict[int, list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            functions.setdefault(first, []).append(node)
    return functions


def _bare(node: ast.FunctionDef | ast.Lambda, first_line: int) -> ast.FunctionDef:
    (definition,) = ast.parse("def function(): pass").body
    assert isinstance(definition, ast.FunctionDef)
    ast.copy_location(definition, node)
    definition.lineno, definition.args = first_line, node.args
    if isinstance(node, ast.Lambda):
        definition.name, definition.body = "<lambda>", [ast.copy_location(ast.Return(node.body), node.body)]
    else:
        definition.name, definition.body = node.name, node.body
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return definition


def _fingerprint(code: CodeType) -> tuple:
    """Not the whole bytecode, which also depends on what the rest of the file imports."""
    steps = [step for step in dis.get_instructions(code) if step.opname in _TELLING]
    facts = {(_place(step), repr(step.argval)) for step in steps if not isinstance(step.argval, CodeType | None)}
    return code.co_names, code.co_varnames, code.co_freevars, facts


def _place(step: dis.Instruction) -> dis.Positions | None:
    """From Python 3.13, a call's keywords are a tuple, whose place depends on what the file imports."""
    return None if isinstance(step.argval, tuple) else step.positions
