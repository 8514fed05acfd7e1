"""A solution that launches is one function, with its kernels inside it. A student gets them side by side."""

import ast
import textwrap
from types import FunctionType
from typing import Any

from scanedu.source import definition_of, globals_read


def unnested(source: str) -> str:
    """The functions at the start of a function's body come out, and stand before it."""
    function: Any = ast.parse(source).body[0]
    lines, parts, start = source.split("\n"), [], 1
    for node in function.body:
        if not isinstance(node, ast.FunctionDef):
            break
        end = node.end_lineno or 0
        parts.append(textwrap.dedent("\n".join(lines[start:end])).strip("\n"))
        start = end
    rest = "\n".join(lines[start:]).strip("\n")
    return "\n\n\n".join([*parts, f"{lines[0]}\n{rest}"])


def nested_again(source: str) -> ast.FunctionDef:
    """The last function, with those before it inside it."""
    *kernels, function = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    function.body[:0] = kernels
    return function


def kernels_beside(function: FunctionType, names: list[str]) -> list[FunctionType]:
    """Those of its own file that it reaches or that have one of the names, in the file's order."""
    found: list[FunctionType] = []
    wanted = [*names, *globals_read(function.__code__)]
    for name in wanted:
        kernel = getattr(function.__globals__.get(name), "py_func", None)
        if kernel and kernel not in found and kernel.__code__.co_filename == function.__code__.co_filename:
            found.append(kernel)
            wanted += globals_read(kernel.__code__)
    return sorted(
        (each for each in found if definition_of(each.__code__)), key=lambda each: each.__code__.co_firstlineno
    )
