"""Finds the stretches of the input that belong together, which a picture draws as bands."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from scanedu.emulator.events import WARP, Access
from scanedu.widgets.scenes.flow import Flow


def groups(flow: Flow) -> list[dict[str, Any]]:
    """Segments if the run has heads. Otherwise tiles, warps or threads, whichever first cuts the input in pieces."""
    loads = {cell.column: cell.place for cell in flow.inputs.values() if cell.place}
    if heads := _heads(flow):
        return _named("segment", heads, flow.width)
    owners: dict[str, Callable[[Access], int]] = {
        "tile": lambda load: load.block,
        "warp": lambda load: load.thread // WARP,
        "thread": lambda load: load.thread,
    }
    for name, owner in owners.items():
        owned = {column: owner(load) for column, load in loads.items()}
        pieces = [(key, next(columns)) for key, columns in groupby(owned, owned.get)]
        if 1 < len(pieces) == len(dict(pieces)) < len(loads):
            return _named(name, [first for _, first in pieces], flow.width)
    return []


def _named(name: str, starts: list[int], width: int) -> list[dict[str, Any]]:
    spans = enumerate(zip(starts, [*starts[1:], width], strict=True))
    return [{"name": f"{name} {k}", "first": first, "last": end - 1} for k, (first, end) in spans]


def _heads(flow: Flow) -> list[int]:
    """Where the segments of a segmented scan begin."""
    marks = [access for access in flow.accesses if access.kind == "load" and access.array == "heads"]
    return sorted({0, *(load.index for load in marks if load.value and load.index < flow.width)}) if marks else []
