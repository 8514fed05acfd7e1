"""Runs a reader's text as Python, and words what goes wrong with it."""

import ast
import linecache
from contextlib import suppress
from itertools import count
from typing import Any

from scanedu.exercises.feedback.exceptions import blame
from scanedu.exercises.verdicts import Verdict

ONLY_THESE = "A page has NumPy, Python's own library, scanedu, and the part of Numba that kernels use."
_numbers = count(1)


class Text:
    """Each gets a file name of its own, under which Python keeps its lines for the emulator."""

    def __init__(self, source: str) -> None:
        self.source, self.file = source, f"/page/text-{next(_numbers)}.py"
        self.lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[self.file] = len(source), None, self.lines, self.file

    def run(self, names: dict[str, Any]) -> None:
        exec(compile(self.source, self.file, "exec"), names)

    def run_definitions(self, names: dict[str, Any]) -> None:
        """For a text that has stopped early: each of its imports, functions and constants that can be made."""
        try:
            statements = ast.parse(self.source).body
        except (SyntaxError, ValueError):
            return
        for statement in filter(_is_a_definition, statements):
            with suppress(Exception):  # whatever the reader's code raises
                exec(compile(ast.Module([statement], []), self.file, "exec"), names)

    def blame(self, error: BaseException) -> Verdict:
        """For an exception that running it has raised."""
        if isinstance(error, SyntaxError) and error.filename in (self.file, None):
            return self._blame_syntax(error)
        sentence, lines = blame(error, self.file, outside="Outside your own lines")
        return Verdict("failed", [sentence, ONLY_THESE] if isinstance(error, ImportError) else [sentence], lines=lines)

    def _blame_syntax(self, error: SyntaxError) -> Verdict:
        line = min(error.lineno or 1, len(self.lines))
        complaint = str(error.msg).rstrip(".")
        complaint += "" if complaint.endswith("?") else "."
        sentence = f"Python can't read {self._quoted(line)}: {complaint} {_cure(error, self.lines[line - 1])}"
        return Verdict("failed", [sentence.strip()], lines=[line])

    def _quoted(self, line: int) -> str:
        text = self.lines[line - 1].strip()
        return f"line {line} (`{text}`)" if text else f"line {line}"


def _is_a_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _cure(error: SyntaxError, text: str) -> str:
    if text.lstrip().startswith(("%", "!", ">>>")):
        return "Only a notebook takes such a line. Delete it."
    if isinstance(error, IndentationError):
        return "Line up the lines of a block, with four spaces more than the line that opens it."
    if "invalid character" in error.msg or "non-printable" in error.msg:
        return "Such a character often comes with pasted text. Type it again."
    for foreign, own in [("&&", "and"), ("||", "or"), ("++", "+= 1"), ("else if", "elif")]:
        if foreign in text:
            return f"Python writes `{own}` for `{foreign}`."
    return "Look at that line's brackets and colons, and at the line before." if error.msg == "invalid syntax" else ""
