"""Drops the statements that nothing needs. That is how an integer loses its high word when only its low one is used."""

from scanedu.webgpu.code.statements import Access, Barrier, Effect, Loop, Statement, Word, blocks_of


def prune(statements: list[Statement]) -> None:
    needed: set[Statement] = set()
    used: set[Word | None] = set()
    while True:
        before = len(needed)
        _mark(statements, needed, used)
        if len(needed) == before:
            return _keep(statements, needed)


def _mark(statements: list[Statement], needed: set[Statement], used: set[Word | None]) -> bool:
    """Whether any of them is needed."""
    found = False
    for statement in reversed(statements):
        inside = [_mark(block, needed, used) for block in reversed(blocks_of(statement))]
        if any(inside) or statement.result in used or _has_an_effect(statement):
            needed.add(statement)
            used.update(statement.operands)
            found = True
    return found


def _has_an_effect(statement: Statement) -> bool:
    if isinstance(statement, Access):
        return statement.kind != "load"
    if isinstance(statement, Effect):
        return statement.result is None
    return isinstance(statement, Barrier) or (isinstance(statement, Loop) and statement.may_be_endless)


def _keep(statements: list[Statement], needed: set[Statement]) -> None:
    statements[:] = [statement for statement in statements if statement in needed]
    for statement in statements:
        for block in blocks_of(statement):
            _keep(block, needed)
