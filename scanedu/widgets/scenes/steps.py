"""The record behind a player's step. Its words and its lit line are both made from this, so they can't disagree."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from types import CodeType
from typing import Any

from scanedu.emulator.events import Access, Event, Site
from scanedu.source import functions_at
from scanedu.widgets.scenes.frames import frame
from scanedu.widgets.source import phase


@dataclass(frozen=True)
class Step:
    """One thread's event, which stands for all that happens in the step."""

    event: Event

    @property
    def site(self) -> Site:
        """A helper with no title of its own is told of at the line that calls it."""
        event = self.event
        return next((site for site in (event.site, event.caller) if phase(site)[0]), event.site)

    @property
    def title(self) -> str:
        return phase(self.site)[0]

    @property
    def array(self) -> str:
        """For an access. A function's parameter may have another name than the array that is passed to it."""
        access = self.event
        assert isinstance(access, Access)
        names = _indexed_in(self.site.code).get((self.site.line, access.kind == "store"), set())
        return access.array if len(names) != 1 or access.rule or access.memory.data.dtype.names else min(names)

    def cell_name(self) -> str:
        assert isinstance(self.event, Access)
        return self.event.cell_in(self.array)

    def frame(self, facts: str, untitled: str, also: tuple[Event, ...] = (), **details: Any) -> dict[str, Any]:
        """`also` has other events whose lines are lit."""
        title, sentence = phase(self.site)
        sites = [self.site, *(Step(event).site for event in also)]
        return frame(title or untitled, f"{sentence} {facts}".strip(), sites, **details)


@lru_cache(256)
def _indexed_in(code: CodeType) -> dict[tuple[int, bool], set[str]]:
    """The arrays that each line reads, and those that it writes."""
    found: dict[tuple[int, bool], set[str]] = {}
    for node in chain(*map(ast.walk, functions_at(code))):
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
            found.setdefault((node.lineno, isinstance(node.ctx, ast.Store)), set()).add(node.value.id)
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript):
            found.setdefault((node.lineno, False), set()).add(ast.unparse(node.target.value))
    return found
