"""Makes what a student sees from an exercise's solution."""

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from scanedu.exercises.handout.layout import Line, header, laid_out
from scanedu.exercises.handout.nesting import unnested
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.host import HostExercise

_GAP, _PART = re.compile(r"\s*#\s*gap\b.*", re.IGNORECASE), re.compile(r"#\s*your code", re.IGNORECASE)
_SLOW = re.compile(r"\s*# slow: (.*)")  # what a student gets in place of the line: right, but too costly


def task_text(task: Exercise) -> tuple[str, str]:
    """The title, and the task in Markdown."""
    title, _, text = (inspect.getdoc(task.function) or "").partition("\n")
    return title.rstrip("."), f"{text.strip()}\n\n*{task.terms()}*"


def solution(task: Exercise) -> str:
    text = _text([_unmarked(line) for line in _lines(task)])
    text = re.sub(r"# Your code: (.)", lambda start: f"# {start[1].upper()}", text)
    return unnested(text) if task.has_kernels_beside_it else text


def starter(task: Exercise) -> str:
    if task.handed_out:
        return task.handed_out["starter"]
    lines = _lines(task)
    if any(_SLOW.search(line.comment) for line in lines):
        return _text(list(map(_slowed, lines)))
    if any(_GAP.search(line.comment) or _starts_a_part(line) for line in lines):
        text = _text(list(_without_parts(_with_gaps(lines))))
        return unnested(text) if task.has_kernels_beside_it else text
    if task.is_jitted:
        return "\n".join([_text(lines[:2]), "    # Your code.", "    ..."])
    outer: Any = _tree(lines).body[0]
    inner = [node for node in outer.body if isinstance(node, ast.FunctionDef)]
    if isinstance(task, HostExercise) or not inner:
        return "\n".join([_text(lines[:1]), "    # Your code.", "    ..."])
    kernel = next((each for each in inner if ast.unparse(outer.body[-1]) == f"return {each.name}"), inner[-1])
    outline = ["@cuda.jit", header(kernel), "    # Your code.", "    ...", "", f"return {kernel.name}"]
    return "\n".join([_text(lines[:1]), *(text and f"    {text}" for text in outline)])


def _text(lines: list[Line]) -> str:
    return "\n".join(str(line).rstrip() for line in lines).rstrip()


def _tree(lines: list[Line]) -> ast.Module:
    return ast.parse("\n".join(line.code for line in lines))


def _unmarked(line: Line) -> Line:
    return replace(line, comment=_SLOW.sub("", _GAP.sub("", line.comment)))


def _slowed(line: Line) -> Line:
    slow = _SLOW.search(line.comment)
    return replace(line, code="    " * (line.depth or 0) + slow[1], comment="") if slow else line


def _starts_a_part(line: Line) -> bool:
    return line.is_comment and bool(_PART.match(line.comment))


def _lines(task: Exercise) -> list[Line]:
    """The solution, without @exercise, the docstring and type annotations."""
    lines = laid_out(task.function)
    outer: Any = _tree(lines).body[0]
    functions = [node for node in ast.walk(outer) if isinstance(node, ast.FunctionDef) and node is not outer]
    for inner in sorted(functions, key=lambda node: -node.lineno):
        starts = (k for k in range(inner.lineno, len(lines)) if lines[k].depth is not None)
        end, first = next(starts, len(lines)), lines[inner.lineno - 1]
        if inner.body[0].lineno > end:  # or else the body is on the header's line, and both stay as they are
            lines[inner.lineno - 1 : end] = [replace(first, code=" " * inner.col_offset + header(inner))]
    docstring, *statements = outer.body
    body = lines[docstring.end_lineno :]
    beside = [ast.unparse(node) for node in statements if node.lineno == docstring.end_lineno]
    if beside:
        body.insert(0, Line("    " + "; ".join(beside), lines[docstring.end_lineno - 1].comment, 1))
    while body and not str(body[0]).strip():
        del body[0]
    decorator = [Line("@cuda.jit", depth=0)] if task.is_jitted else []
    return [*decorator, Line(header(outer), depth=0), *body]


def _with_gaps(lines: list[Line]) -> list[Line]:
    """A marked statement keeps its outline, such as `x = ...` or `if ...:`."""
    statements: list[Any] = [node for node in ast.walk(_tree(lines)) if isinstance(node, ast.stmt)]
    marked = [number for number, line in enumerate(lines, 1) if _GAP.search(line.comment)]
    innermost = {[node for node in statements if node.lineno <= k <= node.end_lineno][-1] for k in marked}
    cut = [_unmarked(line) for line in lines]
    for node in sorted(innermost, key=lambda node: -node.lineno):
        parts = (getattr(node, name, None) for name in ("test", "iter", "value") if not isinstance(node, ast.Expr))
        gap = next(filter(None, parts), node)
        first, last = gap.lineno - 1, gap.end_lineno - 1
        before = cut[first].code.encode()[: gap.col_offset]  # the tree counts columns in bytes
        after = cut[last].code.encode()[gap.end_col_offset :]
        cut[first : last + 1] = [Line((before + b"..." + after).decode(), cut[last].comment, cut[first].depth)]
    return cut


def _goes_on(lines: list[Line]) -> bool:
    """Whether the first code among them belongs to the statement before."""
    code = next((line.code for line in lines if line.code.strip()), "")
    return bool(re.match(r"\s*(else|elif|except|finally)\b", code))


def _without_parts(lines: list[Line]) -> Iterator[Line]:
    """A part runs from its comment, which may have several lines, to the next comment or the end of its block."""
    depth, begun = None, False  # of the part being left out, and whether its code has
    for k, line in enumerate(lines):
        if depth is not None:
            if not begun and line.is_comment:
                yield line
                continue
            if not begun and line.depth is not None:
                begun = True
                yield Line("    " * depth + "...")
            ends_it = line.is_comment and not line.outdented and not _goes_on(lines[k:])
            if line.depth is None or line.depth > depth or (line.depth == depth and not ends_it):
                continue
            if line.code.lstrip().startswith("return "):
                yield Line("")
            depth = None
        yield line
        if _starts_a_part(line):
            depth, begun = line.depth, False
    if depth is not None and not begun:
        yield Line("    " * depth + "...")
