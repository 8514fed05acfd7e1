"""Finds the words that may differ between a block's threads, and the branches at which they may part.

WGSL takes a barrier only where it can prove that all the threads are together. So this must doubt whatever it doubts.
"""

from scanedu.webgpu.code.statements import (
    THREAD,
    Access,
    Barrier,
    Effect,
    If,
    Loop,
    Memory,
    Move,
    Statement,
    Word,
    blocks_of,
    walk,
)


class Uniformity:
    def __init__(self, statements: list[Statement], changing: set[Memory], broadcast: set[Access]) -> None:
        """The loads in `broadcast` may be made in a way that WGSL knows to be uniform, at the price of two barriers."""
        self.changing, self.broadcast = changing, set(broadcast)
        self.varying: set[Word | None] = {THREAD}
        self.masked: set[Barrier] = set()  # those that only some threads may really have come to
        self.meeting = {each for each in walk(statements) if _has_a_barrier(each)}
        while True:
            before = len(self.varying), len(self.broadcast)
            self._visit(statements, is_masked=False, have_parted=False)
            if (len(self.varying), len(self.broadcast)) == before:
                break

    def varies(self, statement: Statement) -> bool:
        return not self.varying.isdisjoint(statement.operands)

    def _visit(self, statements: list[Statement], is_masked: bool, have_parted: bool) -> None:
        for statement in statements:
            if isinstance(statement, If | Loop):
                parts = self.varies(statement) or self._parts_anyway(statement, is_masked)
                for block in blocks_of(statement):
                    self._visit(block, is_masked or parts, parts)
            elif isinstance(statement, Barrier):
                if is_masked:
                    self.masked.add(statement)
            elif self._gives_a_varying_word(statement, is_masked, have_parted):
                self.varying.add(statement.result)

    def _parts_anyway(self, statement: If | Loop, is_masked: bool) -> bool:
        """With no barrier inside, each thread skips it or gives up on it by itself."""
        may_give_up = isinstance(statement, Loop) and statement.may_be_endless
        return statement not in self.meeting and (is_masked or may_give_up)

    def _gives_a_varying_word(self, statement: Statement, is_masked: bool, have_parted: bool) -> bool:
        if isinstance(statement, Access):
            if is_masked:
                self.broadcast.discard(statement)
            return self.varies(statement) or (statement.memory in self.changing and statement not in self.broadcast)
        return self.varies(statement) or isinstance(statement, Effect) or (isinstance(statement, Move) and have_parted)


def _has_a_barrier(statement: Statement) -> bool:
    return any(isinstance(each, Barrier) for each in walk([statement]))
