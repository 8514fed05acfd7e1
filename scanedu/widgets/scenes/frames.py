"""What all the views share: a player's steps, its names and numbers, and its limit."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from scanedu.emulator.events import Memory, Site, accesses_in
from scanedu.emulator.traces import Trace

MOST_ELEMENTS = 64
TOO_LARGE = (
    "A player draws at most 64 elements, but this run {}. Trace a shorter input with a teaching algorithm, "
    "such as algorithm='blelloch', or see a part of it with view='memory'."
)


class TooLarge(ValueError):
    """The run is more than a view can draw."""


def frame(title: str, text: str, sites: Iterable[Site] = (), **details: Any) -> dict[str, Any]:
    """The sites are the source lines to light. `told`, a list of strings and numbers, goes on after the text."""
    return {"title": title, "text": text, "lines": list(sites), **details}


def number(value: Any) -> dict[str, str]:
    """A part of a frame's `told` that the page writes out, with a label if the number has one."""
    return {"value": as_text(value)}


def as_text(value: Any) -> str:
    """A number as the page reads it."""
    return {"True": "1", "False": "0"}.get(str(value), str(value))


def array_names(trace: Trace) -> dict[Memory, str]:
    """Each global array goes by its given name or the first that a kernel used, numbered if another has it too."""
    names: dict[Memory, str] = {}
    uses: Counter = Counter()
    for event in accesses_in(trace.events, "global"):
        if event.memory not in names:
            name = event.memory.name or event.array
            uses[name] += 1
            names[event.memory] = f"{name} {uses[name]}" if uses[name] > 1 else name
    return names
