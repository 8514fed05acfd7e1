"""Makes a notebook's answers stand apart, as they do in the page.

A cell that calls `check` runs among fewer names than the notebook has: those that its exercise gives, those of the
reader's other cells, and its own. The chapter's names, and those of other answers, are put aside meanwhile.
"""

import ast
import symtable
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from scanedu.devices.anywhere import use_gpu_or_emulator
from scanedu.exercises import checker
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.feedback.exceptions import in_words
from scanedu.exercises.handout.cells import given_names
from scanedu.exercises.text import Text
from scanedu.exercises.verdicts import Verdict

REAL_CHECK = "__check__"  # a name for it that no helper of the reader's takes


def start_exercises() -> None:
    """Make the answers in a notebook's later cells get the verdicts that they get in the page, and from ``grade``.

    Each cell that calls ``check`` then sees nothing that was defined before this call, or by another exercise's cell.
    It does see the other cells that come later. With no GPU, plain Numba code runs on the emulator from now on.
    """
    use_gpu_or_emulator()
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        notebook_in(shell).history.clear()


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
class Cell:
    """One run of one."""

    id: str | None = None  # if the notebook has told us
    checks: dict[str, str] = field(default_factory=dict)
    put_aside: dict[str, Any] = field(default_factory=dict)
    at_first: dict[str, Any] = field(default_factory=dict)  # the names that it began with
    reached: set[str] = field(default_factory=set)  # the checks that it has come to
    made: dict[str, Any] = field(default_factory=dict)  # the names that it has bound, until they are bound again

    def is_seen_by(self, other: "Cell") -> bool:
        return not self.checks or not self.checks.keys().isdisjoint(other.checks)


class Notebook(ast.NodeTransformer):
    """Hears from IPython before and after each cell, and sees its syntax tree in between."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.asked: Collection[str] = DEFINED  # the exercises whose checks are run
        self.running: list[Cell] = []  # a magic may run one cell inside another
        self.history: list[Cell] = []  # since start_exercises
        shell.events.register("pre_run_cell", self.before)
        shell.events.register("post_run_cell", self.after)
        shell.ast_transformers.append(self)

    def names(self) -> dict[str, Any]:
        """Without Python's and IPython's own."""
        hidden, everything = self.shell.user_ns_hidden, self.shell.user_ns.items()
        return {name: value for name, value in everything if name not in hidden and not name.startswith("__")}

    def before(self, info: Any) -> None:
        cell = Cell(getattr(info, "cell_id", None), checks_in(info.raw_cell))
        if cell.id:  # what the reader has since deleted from it must not live on
            self.history = [earlier for earlier in self.history if earlier.id != cell.id]
        if cell.checks:
            self._put_the_others_aside(cell)
        cell.at_first = self.names()
        self.shell.user_ns[REAL_CHECK] = self.check
        self.running.append(cell)

    def _put_the_others_aside(self, cell: Cell) -> None:
        names, cell.put_aside = self.shell.user_ns, self.names()
        for name in cell.put_aside:
            del names[name]
        for exercise in cell.checks:
            names.update(given_names(find(exercise)))
        for earlier in self.history:
            if earlier.is_seen_by(cell):
                names.update(earlier.made)

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if _is_a_check(call):
            call.func = ast.Name(REAL_CHECK, ast.Load())
        return self.generic_visit(call)

    def check(self, name: str, *args: Any, **options: Any) -> Any:
        for cell in self.running:
            cell.reached.add(name)
        return checker.check(name, *args, **options) if name in self.asked else True

    def after(self, result: Any) -> None:
        cell = self.running.pop() if self.running else Cell(at_first=self.names())  # in which we were started
        source = result.info.raw_cell if result else ""
        try:
            if result and not result.success:
                self._check_after_all(cell, source, result.error_before_exec or result.error_in_exec)
        finally:
            self._remember(cell, source)
            self.shell.user_ns.update(cell.put_aside | cell.made)
            cell.at_first, cell.put_aside = {}, {}  # which would keep old arrays alive

    def _check_after_all(self, cell: Cell, source: str, error: BaseException) -> None:
        """The cell has stopped early. A trial of the reader's own may fail, or need a GPU, and the answer be right."""
        from IPython.display import display

        for exercise in [name for name in cell.checks if name in self.asked and name not in cell.reached]:
            names, answer = self.shell.user_ns, cell.checks[exercise]
            Text(_as_python(source)).run_definitions(names)
            if names.get(answer) is not cell.at_first.get(answer):
                display(checker.check(exercise, names[answer]))
            elif not isinstance(error, KeyboardInterrupt):
                checker.announce(exercise, Verdict("failed", [f"Before `{answer}` is defined, {in_words(error)}"]))

    def _remember(self, cell: Cell, source: str) -> None:
        now, bound = self.names(), _bound_by(source)  # a name may have been bound to the value that it had
        cell.made = {name: now[name] for name in now if name in bound or cell.at_first.get(name, cell) is not now[name]}
        deleted = cell.at_first.keys() - now.keys()
        for earlier in self.history:
            if not cell.checks or earlier.checks.keys() == cell.checks.keys():
                earlier.made = {name: old for name, old in earlier.made.items() if name not in {*deleted, *cell.made}}
        self.history = [each for each in [*self.history, cell] if each.made]


@cache
def notebook_in(shell: Any) -> Notebook:
    return Notebook(shell)
