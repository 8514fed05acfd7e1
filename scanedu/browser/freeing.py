"""Python frees a chain of objects by recursion, and a browser's stack is too short for the chains of a trace.

So here, an object that is being freed hands on its links, and the outermost one frees those in a loop.
"""

from typing import Any

from scanedu.emulator.events import Access, Apply
from scanedu.emulator.hazards.ordering import Clock

_links: list = []  # it is empty unless some object is being freed


def _free(thing: Any) -> None:
    if _links:
        _links.append(thing.let_go())
        return
    _links.extend([None, thing.let_go()])
    while len(_links) > 1:
        _links.pop()
    _links.clear()


def free_in_a_loop() -> None:
    for kind in (Access, Apply, Clock):
        kind.__del__ = _free  # type: ignore[union-attr]
