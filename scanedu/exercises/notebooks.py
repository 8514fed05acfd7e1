"""Makes a notebook's answers stand apart, as they do in the page.

A cell that calls `check` runs among fewer names than the notebook has: those that its exercise gives, those of the
reader's other cells, and its own. The chapter's names, and those of other answers, are put aside meanwhile.
"""

import ast
import symtable
import sys
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from scanedu.devices.anywhere import use_gpu_or_emulator
from scanedu.exercises import checker
from scanedu.exercises.cells import given_names
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.errors import in_words
from scanedu.exercises.verdicts import Verdict

REAL_CHECK = "__check__"  # a name for it that no helper of the reader's takes


def start_exercises() -> None:
    """Make the answers in a notebook's later cells get the verdicts that they get in the page, and from ``grade``.

    Each cell that calls ``check`` then sees nothing that was defined before this call, or by another exercise's cell.
    It does see the other cells that come later. With no GPU, plain Numba code runs on the emulator from now on.
    """
    use_gpu_or_emulator()
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        notebook_in(shell).start_afresh()


def checks_in(cell: str) -> dict[str, str]:
    """The exercises that a cell checks, each with the name of its answer."""
    source = _as_python(cell)
    for text in (source, *reversed(source.splitlines())):  # after a syntax error, the check's own line may still parse
        with suppress(SyntaxError, ValueError):
            calls: list[Any] = [node for node in ast.walk(ast.parse(text)) if _is_a_check(node)]
            if calls or text is source:
                return {call.args[0].value: ast.unparse(call.args[-1]) for call in calls}
    return {}


def _is_a_check(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name("check") | ast.Attribute(attr="check"), args=[ast.Constant(str(name)), *_]):
            return name in DEFINED
    return False


def _as_python(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(cell)
    except SyntaxError:
        return cell


def _bound_by(cell: str) -> set[str]:
    try:
        symbols = symtable.symtable(_as_python(cell), "cell", "exec").get_symbols()
    except (SyntaxError, ValueError):
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}


@dataclass
class Running:
    """A cell that has begun."""

    checks: dict[str, str]
    put_aside: dict[str, Any]
    at_first: dict[str, Any]  # the names that it began with
    reached: set[str] = field(default_factory=set)  # the checks that it has come to


class Notebook(ast.NodeTransformer):
    """Hears from IPython before and after each cell, and sees its syntax tree in between."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.asked: Collection[str] = DEFINED  # the exercises whose checks are run
        self.running: list[Running] = []  # a magic may run one cell inside another
        self.start_afresh()
        shell.events.register("pre_run_cell", self.before)
        shell.events.register("post_run_cell", self.after)
        shell.ast_transformers.append(self)

    def start_afresh(self) -> None:
        self.readers: dict[str, Any] = {}  # the names from cells that check nothing
        self.answers: dict[str, dict[str, Any]] = defaultdict(dict)  # and from those of each exercise

    def names(self) -> dict[str, Any]:
        """Without Python's and IPython's own."""
        hidden, everything = self.shell.user_ns_hidden, self.shell.user_ns.items()
        return {name: value for name, value in everything if name not in hidden and not name.startswith("__")}

    def before(self, info: Any) -> None:
        checks = checks_in(info.raw_cell)
        put_aside = self.names() if checks else {}
        for name in put_aside:
            del self.shell.user_ns[name]
        for exercise in checks:
            self.shell.user_ns.update(self.readers | self.answers[exercise] | given_names(find(exercise)))
        self.shell.user_ns[REAL_CHECK] = self.check
        self.running.append(Running(checks, put_aside, self.names()))

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if _is_a_check(call):
            call.func = ast.Name(REAL_CHECK, ast.Load())
        return self.generic_visit(call)

    def check(self, name: str, *args: Any, **options: Any) -> Any:
        for cell in self.running:
            cell.reached.add(name)
        return checker.check(name, *args, **options) if name in self.asked else True

    def after(self, result: Any) -> None:
        cell = self.running.pop() if self.running else Running({}, {}, self.names())  # in which we were started
        now = self.names()
        changed = {name: value for name, value in now.items() if cell.at_first.get(name, cell) is not value}
        try:
            if result and not result.success:
                _check_after_all(cell, changed, result.error_before_exec or result.error_in_exec, self.asked)
        finally:
            bound = _bound_by(result.info.raw_cell) if result else set()  # perhaps to the value that they had
            made = changed | {name: now[name] for name in bound & now.keys()}
            for names in [self.answers[exercise] for exercise in cell.checks] or [self.readers]:
                names.update(made)
            self.shell.user_ns.update(cell.put_aside | made)


def _check_after_all(cell: Running, defined: dict[str, Any], error: BaseException, asked: Collection[str]) -> None:
    """The cell has stopped early. A trial of the reader's own may fail, or need a GPU, and the answer be right."""
    from IPython.display import display

    for exercise, answer in cell.checks.items():
        if exercise in cell.reached or exercise not in asked:
            continue
        if answer in defined:
            display(checker.check(exercise, defined[answer]))
        elif not isinstance(error, KeyboardInterrupt):
            checker.announce(exercise, Verdict("failed", [f"Before `{answer}` is defined, {in_words(error)}"]))


@cache
def notebook_in(shell: Any) -> Notebook:
    return Notebook(shell)
