"""Cuts the solutions out of a teacher's file, and leaves what the checker needs."""

import ast
import dis
from collections.abc import Sequence
from types import CodeType

from scanedu.exercises.exam.examination import spread_of_solution
from scanedu.exercises.handout.nesting import nested_again
from scanedu.exercises.handout.starters import starter
from scanedu.exercises.kinds.base import Exercise
from scanedu.source import globals_read

MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


def without_solutions(source: str, defined: Sequence[Exercise], chosen: Sequence[Exercise]) -> tuple[str, list[str]]:
    """Each solution shrinks to its docstring. Comments go too, and so does whatever the chosen exercises don't need.

    Returns the source, and the names of the functions that were left out.
    """
    body = [node for statement in ast.parse(source).body for node in _when_imported(statement)]
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    solutions = {task: _hollow_out(functions, task) for task in defined}
    helpers = [node for node in body if node in functions or _makes_a_kernel(node)]  # kept only if they are used
    others = _without_trials([node for node in body if node not in helpers], helpers)
    variables = {name for node in body if not isinstance(node, ast.Import | ast.ImportFrom) for name in _binds(node)}

    doubtful = [node for node in others if isinstance(node, ast.Expr | ast.If | ast.Assert)]
    needed = [node for node in others if node not in doubtful] + [solutions[task] for task in chosen]
    kept = _with_helpers(needed + [nested_again(starter(task)) for task in chosen], helpers)
    for statement in doubtful:
        added = [node for node in _with_helpers([statement], helpers) if node not in kept]
        brings_a_kernel = any("jit" in _words(node) and node not in solutions.values() for node in added)
        if _may_change(statement, variables) and not brings_a_kernel:
            kept += added

    facts = [f"hand_out({task.name!r}, {starter(task)!r}, spread={spread_of_solution(task)})" for task in chosen]
    parts = [ast.unparse(node) for node in body if node in kept]
    parts += ["\n".join(["from scanedu.exercises.definition import hand_out", *facts])]
    return "\n\n".join(parts), [function.name for function in functions if function not in kept]


def _when_imported(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.If) and ast.unparse(statement.test) in MAIN_GUARDS:
        return statement.orelse
    return [statement]


def _hollow_out(functions: list[ast.FunctionDef], task: Exercise) -> ast.FunctionDef:
    name = task.function.__name__
    named = [function for function in functions if function.name == name]
    if not named:
        raise ValueError(f"Define {name} at the top level of its file, so that its solution can be cut out.")
    if len(named) > 1:
        raise ValueError(f"Two of the functions have the same name, {name}.")
    del named[0].body[1:]
    return named[0]


def _uses(statement: ast.stmt) -> set[str]:
    """The globals that it reads. A function's own variables are none."""
    return set(globals_read(_compiled(statement)))


def _binds(statement: ast.stmt) -> set[str]:
    return {step.argval for step in dis.get_instructions(_compiled(statement)) if step.opname == "STORE_NAME"}


def _compiled(statement: ast.stmt) -> CodeType:
    return compile(ast.Module([statement], []), "<cut>", "exec")


def _words(statement: ast.stmt) -> set[str]:
    """With the names of the attributes that it reads."""
    return _uses(statement) | {node.attr for node in ast.walk(statement) if isinstance(node, ast.Attribute)}


def _makes_a_kernel(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and "jit" in _words(statement)


def _with_helpers(statements: Sequence[ast.stmt], helpers: list[ast.stmt]) -> list[ast.stmt]:
    used = {name for statement in statements for name in _uses(statement)}
    more = [helper for helper in helpers if _binds(helper) & used and helper not in statements]
    return _with_helpers([*statements, *more], helpers) if more else list(statements)


def _without_trials(statements: list[ast.stmt], helpers: list[ast.stmt]) -> list[ast.stmt]:
    """A trial calls the checker, perhaps on a second solution, or uses what such a statement has bound."""
    kept: list[ast.stmt] = []
    outcomes: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            kept.append(statement)
            continue
        reached = _with_helpers([statement], helpers)
        calls_check = "check" in {word for node in reached for word in _words(node)}
        is_own_check = any("check" in _binds(node) for node in reached)
        if (calls_check and not is_own_check) or _uses(statement) & outcomes:
            outcomes |= _binds(statement)
        else:
            kept.append(statement)
            outcomes -= _binds(statement)
    return kept


def _may_change(statement: ast.stmt, variables: set[str]) -> bool:
    """Whether it may change one of the file's own variables, or the random numbers that it draws."""
    if isinstance(statement, ast.If):
        return True
    calls = {ast.unparse(node.func) for node in ast.walk(statement) if isinstance(node, ast.Call)} - {"print"}
    return bool(calls and variables & _uses(statement)) or any(call.endswith("seed") for call in calls)
