"""A function's source in one layout, however it was typed: four spaces a level, and each comment apart."""

import ast
import copy
import tokenize
from collections.abc import Callable
from dataclasses import dataclass

from scanedu.source import lines_of


@dataclass
class Line:
    code: str  # with its indentation
    comment: str = ""
    depth: int | None = None  # of a line that starts a statement, or that has only a comment
    outdented: bool = False  # whether it is a comment that was typed to the left of its block

    def __str__(self) -> str:
        return self.code + ("  " if self.comment and self.code.strip() else "") + self.comment

    @property
    def is_comment(self) -> bool:
        return bool(self.comment) and self.depth is not None and not self.code.strip()


def laid_out(function: Callable) -> list[Line]:
    """From its first decorator on."""
    texts = lines_of(function.__code__)
    lines = [Line(text.rstrip("\n")) for text in texts]
    margins: list[str] = []  # the indentation of each block that is open
    start: int | None = None  # the first line of the statement in hand
    previous_end = -1
    comments: list[tuple[Line, str]] = []  # that stand alone, and wait to learn the depth of what follows
    for token in tokenize.generate_tokens(iter(texts).__next__):
        row, column = token.start[0] - 1, token.start[1]
        if token.type == tokenize.NEWLINE:
            start = None
        if not token.string.strip():
            continue
        line, margin = lines[row], texts[row][:column]
        if token.type == tokenize.COMMENT:
            line.code, line.comment = line.code.removesuffix(token.string), token.string.rstrip()
            if start is None:
                comments.append((line, margin))
                continue
            line.code = line.code.rstrip() or line.code
        elif start is None:
            start, before = row, list(margins)
            margins = [*(outer for outer in margins if _width(outer) < _width(margin)), margin]
            _place(comments, before, len(margins) - 1)
            line.depth = len(margins) - 1
        if row > previous_end and line.code.startswith(margins[-1]):  # and so not inside a string
            line.code = "    " * (len(margins) - 1) + line.code.removeprefix(margins[-1])
        previous_end = token.end[0] - 1
    _place(comments, margins, 1)
    return lines


def _width(margin: str) -> int:
    return len(margin.expandtabs())


def _place(comments: list[tuple[Line, str]], margins: list[str], following: int) -> None:
    """A comment belongs to the block that it is lined up with, but never lies further out than the next statement."""
    for line, margin in comments:
        lined_up = sum(_width(outer) <= _width(margin) for outer in margins) - 1
        line.depth = max(lined_up, following)
        line.code = "    " * line.depth
        line.outdented = lined_up < following < len(margins)
    comments.clear()


def header(function: ast.FunctionDef) -> str:
    """Without annotations."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"def {function.name}({ast.unparse(arguments)}):"
