"""Finds the step and the cells of a scene at which each hazard shows."""

from typing import Any

from scanedu.emulator.events import Access, Event, Hazard

NAMES = {
    "race": "A race",
    "bounds": "A bad index",
    "barrier": "A barrier that not all reach",
    "uninitialised": "A read of garbage",
    "deadlock": "A hang",
}


def marks(panel: dict[str, Any], hazards: list[Hazard]) -> list[dict[str, Any]]:
    """A view lists the `events` behind its frames and cells for this purpose alone, so they are taken out here."""
    frames = [frame.pop("events", ()) for frame in panel["frames"]]
    cells = [set(cell.pop("events")) for cell in panel.get("cells") or panel.get("slots") or []]
    return [
        {
            "text": str(hazard),
            "brief": _brief(hazard),
            "frame": _frame_of(hazard, frames),
            "cells": [k for k, events in enumerate(cells) if events.intersection(hazard.events)],
            "lines": list(hazard.sites),
        }
        for hazard in hazards
    ]


def _brief(hazard: Hazard) -> str:
    """For a player that stands under the whole sentence."""
    last = hazard.events[-1]
    where = f" on `{last.cell}`" if isinstance(last, Access) else ""
    return f"{NAMES[hazard.kind]}{where}" if hazard.kind in NAMES else str(hazard)


def _frame_of(hazard: Hazard, frames: list) -> int:
    """The frame with its last event, or else with that block's round. What ends a launch shows at the end."""
    last = hazard.events[-1]
    exact = [k for k, events in enumerate(frames) if last in events]
    if exact or type(last) is Event:  # a bare event is only a place
        return [*exact, len(frames) - 1][0]
    near = [k for k, events in enumerate(frames) if (last.block, last.step) in {(e.block, e.step) for e in events}]
    return [*near, len(frames) - 1][0]
