"""Collects the statements of the shader that is being translated."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

from scanedu.source import Site
from scanedu.webgpu.code.statements import FALSE, Effect, Let, Memory, Statement, Word
from scanedu.webgpu.target import Target, Unsupported

FAULTS, CONSTANTS = -1, -2  # stand among a launch's buffers for the word that takes a fault, and the constant arrays


class Fault(NamedTuple):
    """A refusal that only a run can bring to light."""

    code: CodeType
    line: int
    why: str
    cure: str

    def refusal(self) -> Unsupported:
        return Unsupported(self.why, self.cure, Site(self.code, self.line))


@dataclass
class Writer:
    target: Target
    site: Site  # the line in hand
    threads: int  # in a block
    dynamic_bytes: int  # of shared memory, which the launch gives
    cell_ranges: dict[Hashable, tuple[int, int]]  # what each shared array of one integer is taken to hold
    coordinates: dict[str, Any] = field(default_factory=dict)  # such as "cuda.blockIdx.x"
    statements: list[Statement] = field(default_factory=list)  # of the block in hand
    all_emitted: list[Statement] = field(default_factory=list)  # those of unfinished or discarded blocks too
    memories: dict[Hashable, Memory] = field(default_factory=dict)
    faults: dict[Fault, int] = field(default_factory=dict)
    remarks: dict[str, None] = field(default_factory=dict)
    constants: bytearray = field(default_factory=bytearray)  # the arrays that it takes from outside itself
    checks_division: bool = False  # as debug=True does
    has_optionals: bool = False  # whether some function has given a value on one path, and None on another
    words_made: int = 0


current: ContextVar[Writer] = ContextVar("writer")
writer = current.get


def emit(statement: Statement) -> None:
    writer().statements.append(statement)
    writer().all_emitted.append(statement)


def fresh(kind: str, name: str = "v") -> Word:
    own = writer()
    own.words_made += 1
    return Word(f"{name}{own.words_made}", kind, own.words_made)


def let(kind: str, template: str, *operands: Word, name: str = "v") -> Word:
    """The template has {0} for its first operand, and so on."""
    result = fresh(kind, name)
    emit(Let(result, operands, template))
    return result


@contextmanager
def writing_to(block: list[Statement]) -> Iterator[None]:
    own = writer()
    outer, own.statements = own.statements, block
    try:
        yield
    finally:
        own.statements = outer


def memory_for(key: Hashable, name: str, space: str, **details: Any) -> Memory:
    """The same key gives the same one."""
    memories = writer().memories
    if key not in memories:
        memories[key] = Memory(key, name, space, len(memories), **details)
    return memories[key]


def fault_number(why: str, cure: str) -> int:
    """At the line in hand. The first is 1."""
    own = writer()
    return own.faults.setdefault(Fault(own.site.code, own.site.line, why, cure), len(own.faults) + 1)


def refuse_if(test: Word, why: str, cure: str) -> None:
    """When the kernel runs."""
    if test != FALSE:
        emit(Effect(None, (test,), f"fault_if({{0}}, {fault_number(why, cure)})"))


def remark(sentence: str) -> None:
    writer().remarks[sentence] = None
