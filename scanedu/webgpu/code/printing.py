"""Writes statements as WGSL.

Where the threads may part, and a barrier lies ahead, they all walk both ways together. Each carries a mask, which says
whether it has really come this way, and only then has its walk any effect.
"""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from importlib.resources import files

from scanedu.webgpu.code.fences import ordering_global_memory
from scanedu.webgpu.code.memories import Memories
from scanedu.webgpu.code.statements import (
    Access,
    Barrier,
    Declare,
    Effect,
    If,
    Let,
    Loop,
    Move,
    Statement,
    accesses_in,
    walk,
)
from scanedu.webgpu.code.uniformity import Uniformity

EVERYONE = "true"  # the mask where the threads are together
FEW_BARRIERS = 3  # which cost no more than asking whether anybody needs them


class Printer:
    """Making one fills `lines` with the body of the entry point."""

    def __init__(self, statements: list[Statement], threads: int) -> None:
        self.threads = threads
        self.memories = Memories(accesses_in(statements))
        self.fences = ordering_global_memory(statements)
        self.uniformity = self._uniformity_of(statements)
        self.lines: list[str] = []
        self.depth, self.deepest, self.names_made = 1, 1, 0

        watched = [each for each in walk(statements) if each in self.uniformity.masked]
        self.histories = {each: self._name("history") for each in watched if isinstance(each, Barrier) and each.fault}
        for memory in self.memories.in_space("local"):
            self._line(f"var {memory.name}: array<i32, {memory.words}>;")
        for history in self.histories.values():
            self._line(f"var {history} = 0;")
        self._block(statements, EVERYONE)
        if any(access.is_vector for access in self.memories.accesses):
            self._line("fault_if(stray != 0, stray);")
        for barrier, history in self.histories.items():
            compare = "differs_in_block" if barrier.together >= threads else "differs_in_warp"
            self._line(f"fault_if({compare}({history}), {barrier.fault});")

    def _uniformity_of(self, statements: list[Statement]) -> Uniformity:
        """A broadcast is slow, so it is tried only if some barrier would be masked without it."""
        memories = self.memories
        changing = {each for each in memories.used if each in memories.written or each.space in ("shared", "local")}
        plain = Uniformity(statements, changing, broadcast=set())
        notices = {each for each in memories.accesses if each.follows_barrier and each.memory not in memories.atomic}
        better = Uniformity(statements, changing, notices) if plain.masked and notices else plain
        return better if better.masked < plain.masked else plain

    def _name(self, name: str) -> str:
        self.names_made += 1
        return f"{name}{self.names_made}"

    def _line(self, text: str) -> None:
        self.lines.append("    " * self.depth + text)

    @contextmanager
    def _braces(self, head: str) -> Iterator[None]:
        self._line(f"{head} {{")
        self.depth += 1
        self.deepest = max(self.deepest, self.depth)
        yield
        self.depth -= 1
        self._line("}")

    def _only(self, mask: str) -> AbstractContextManager:
        return nullcontext() if mask == EVERYONE else self._braces(f"if {mask}")

    def _block(self, statements: list[Statement], mask: str, mask_of_moves: str = EVERYONE) -> None:
        """Moves are masked only in a block at whose own test the threads have parted."""
        for statement in statements:
            result, operands = statement.result, [word.text for word in statement.operands]
            match statement:
                case Let(template=template) if result:
                    self._line(f"let {result.text} = {template.format(*operands)};")
                case Declare() if result:
                    first = f" = {operands[0]}" if operands else ""
                    self._line(f"var {result.text}: {result.type}{first};")
                case Move() if result:
                    with self._only(mask_of_moves):
                        self._line(f"{result.text} = {operands[0]};")
                case Access(kind=kind):
                    text = self.memories.text_of(statement, statement in self.uniformity.broadcast)
                    self._effect(statement, text, EVERYONE if kind == "load" else mask)
                case Effect(template=template):
                    self._effect(statement, template.format(*operands), mask)
                case Barrier():
                    self._barrier(statement, mask)
                case If() | Loop() if mask != EVERYONE and statement not in self.uniformity.meeting:
                    with self._only(mask):
                        self._block([statement], EVERYONE)
                case If():
                    self._if(statement, operands[0], mask)
                case Loop():
                    self._loop(statement, operands[0], mask)

    def _effect(self, statement: Statement, text: str, mask: str) -> None:
        result = statement.result
        if result and mask == EVERYONE:
            return self._line(f"let {result.text} = {text};")
        if result:
            self._line(f"var {result.text}: {result.type};")
        with self._only(mask):
            self._line(f"{result.text} = {text};" if result else f"{text};")

    def _barrier(self, barrier: Barrier, mask: str) -> None:
        if history := self.histories.get(barrier):
            self._line(f"{history} = 31 * {history} + i32({mask});")
        if barrier in self.fences:
            self._line("storageBarrier();")
        if barrier.result:
            self._line(f"let {barrier.result.text} = count_in_block({_both(mask, barrier.operands[0].text)});")
        else:
            self._line("workgroupBarrier();")

    def _parts_before_a_barrier(self, statement: If | Loop) -> bool:
        return statement in self.uniformity.meeting and self.uniformity.varies(statement)

    def _if(self, choice: If, test: str, mask: str) -> None:
        if self._parts_before_a_barrier(choice):
            self._masked_branch(choice.yes, _both(mask, test))
            self._masked_branch(choice.no, _both(mask, f"!{test}"))
            return
        with self._braces(f"if {test}"):
            self._block(choice.yes, mask)
        if choice.no:
            with self._braces("else"):
                self._block(choice.no, mask)

    def _masked_branch(self, statements: list[Statement], test: str) -> None:
        meetings = [each for each in walk(statements) if each in self.uniformity.meeting]
        mask = self._name("mask")
        self._line(f"let {mask} = {test};")
        is_long = any(isinstance(each, Loop) for each in meetings) or len(meetings) > FEW_BARRIERS
        with self._only(f"count_in_block({mask}) > 0" if is_long else EVERYONE):
            self._block(statements, mask, mask)

    def _loop(self, loop: Loop, test: str, mask: str) -> None:
        going, ended, passes = map(self._name, ("going", "ended", "passes"))
        is_masked = self._parts_before_a_barrier(loop)
        if is_masked:
            self._line(f"var {going} = {mask};")
        if loop.fault:
            self._line(f"var {ended} = false;")
        if loop.may_be_endless:
            self._line(f"var {passes} = 0;")
        with self._braces("loop"):
            self._block(loop.head, going if is_masked else mask)
            if is_masked:
                self._line(f"{going} = {going} && {test};")
            with self._braces(f"if count_in_block({going}) == 0" if is_masked else f"if !{test}"):
                if loop.fault:
                    self._line(f"{ended} = true;")
                self._line("break;")
            if loop.may_be_endless:
                gives_up = "count_in_block(gives_up()) > 0" if loop in self.uniformity.meeting else "gives_up()"
                self._line(f"{passes} += 1;")
                self._line(f"if {passes} % PASSES_A_LOOK == 0 && {gives_up} {{ break; }}")
            self._block(loop.body, *((going, going) if is_masked else (mask, EVERYONE)))
        if loop.fault:
            self._line(f"fault_if({_both(mask, f'!{ended}')}, {loop.fault});")


def _both(mask: str, test: str) -> str:
    return test if mask == EVERYONE else f"{mask} && {test}"


@cache
def _helpers() -> dict[str, str]:
    """Each is a paragraph, with its comments left out."""
    text = files(__package__).joinpath("helpers.wgsl").read_text(encoding="utf-8")
    paragraphs = re.sub(r"(?m)^ *//.*\n", "", text).strip().split("\n\n")
    return {re.findall(r"(?:fn|const|var<\w+>) (\w+)", paragraph)[0]: paragraph.strip() for paragraph in paragraphs}


def helpers_for(text: str) -> dict[str, str]:
    """Those that the text names, and those that they name."""
    names = [name for name in dict.fromkeys(re.findall(r"\w+", text)) if name in _helpers()]
    for name in names:
        names += [
            each for each in dict.fromkeys(re.findall(r"\w+", _helpers()[name])) if each in _helpers().keys() - names
        ]
    return {name: _helpers()[name] for name in names}
