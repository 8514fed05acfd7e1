"""The statements of a shader. They work on words of 32 bits, and their only jump is the end of a loop."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

INT, FLOAT, BOOL, VECTOR = "i32", "f32", "bool", "vec4<i32>"


class Word(NamedTuple):
    text: str
    type: str
    born: int = 0  # counts up as words are made. A literal has 0


THREAD = Word("thread", INT)  # its number in the block
TRUE, FALSE = Word("true", BOOL), Word("false", BOOL)


def literal(number: int) -> Word:
    """Its low 32 bits."""
    signed = (number + 2**31) % 2**32 - 2**31
    return Word(f"{signed}i" if signed >= 0 else f"i32({signed})", INT)


@dataclass(eq=False)
class Memory:
    """A row of words. Arrays of any type are views of one."""

    key: Hashable  # the same in each translation of one kernel
    name: str
    space: str  # "global", "shared" or "local"
    number: int
    words: int = 0  # unless it is global
    is_packed: bool = True  # if not, an element of 8 or 16 bits has a whole word
    dtype: np.dtype | None = None  # that it was declared with


@dataclass(eq=False)
class Statement:
    result: Word | None
    operands: tuple[Word, ...]


@dataclass(eq=False)
class Let(Statement):
    """Arithmetic, with no effect."""

    template: str


class Declare(Statement):
    """A variable. Its operand, if any, is its first value."""


class Move(Statement):
    """Gives a variable its value, at the end of a branch or of a pass."""


@dataclass(eq=False)
class Effect(Statement):
    """Only the threads that have really come here may do it."""

    template: str


@dataclass(eq=False)
class Access(Statement):
    """Its first operand is the index of a word."""

    memory: Memory
    kind: str  # "load", "store", or the name of an atomic
    follows_barrier: bool = False  # of a load: whether all the block reads one cell, which nobody can have changed
    stored: tuple[int, int] | None = None  # the range of what a store puts there, if that is known
    is_vector: bool = False  # whether it moves four words


@dataclass(eq=False)
class Barrier(Statement):
    """With an operand, it also counts the threads for which that is true."""

    together: int = 0  # how many neighbouring threads must all come to it, or else none of them. 0 for no such rule
    fault: int = 0  # for a breach of that rule


@dataclass(eq=False)
class If(Statement):
    """Its operand is the test."""

    yes: list[Statement] = field(default_factory=list)
    no: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class Loop(Statement):
    """Each pass runs the head, ends the loop unless its operand is true, and runs the body."""

    head: list[Statement] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    may_be_endless: bool = False
    fault: int = 0  # for a loop that is left before its end


def blocks_of(statement: Statement) -> tuple[list[Statement], ...]:
    if isinstance(statement, If):
        return statement.yes, statement.no
    return (statement.head, statement.body) if isinstance(statement, Loop) else ()


def walk(statements: list[Statement]) -> Iterator[Statement]:
    """In the order of the text, at every depth."""
    for statement in statements:
        yield statement
        for block in blocks_of(statement):
            yield from walk(block)


def accesses_in(statements: list[Statement]) -> list[Access]:
    return [statement for statement in walk(statements) if isinstance(statement, Access)]
