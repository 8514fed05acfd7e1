"""The phases view: tiles as bands and launches as rows. What a block does inside is folded into one arrow."""

from typing import Any

from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.flow import Cell, Flow
from scanedu.widgets.scenes.frames import frame
from scanedu.widgets.source import phase_of
from scanedu.widgets.views import network

BETWEEN = "one block scans the tiles' totals, which turns each into the total of the tiles before it."


def scene(trace: Trace) -> dict[str, Any]:
    flow = Flow(trace)
    picture = network.laid_out(flow, trace)
    tiles = picture["groups"]
    if len(trace.launches) < 2 or not tiles:
        raise ValueError("The phases view needs several tiles and several launches, as a three-phase scan has.")
    numbers = {cell: number for number, cell in enumerate(flow.cells)}
    frames = [frame("The input", f"it is cut into {counted(len(tiles), 'tile')}, and each will get a block.")]
    launches = []
    for number, launch in enumerate(trace.launches):
        stored = [cell for cell in flow.cells if cell.launch == number and cell.event and _is_global(cell)]
        latest = {(cell.place.memory, cell.place.address): cell for cell in stored if cell.place}
        finals = sorted(latest.values(), key=lambda cell: cell.column)
        writes = [
            {
                "cell": numbers[cell],
                "short": _is_short(cell, flow),
                "from": [numbers[source] for source in _global_sources(cell)],
            }
            for cell in finals
        ]
        is_between = all(_is_short(source, flow) for cell in finals for source in _global_sources(cell))
        title, sentence = ("Scan the totals", BETWEEN) if is_between else phase_of(launch.code)
        title = title or launch.code.co_name
        traffic = counted(launch.blocks, "block") if is_between else _traffic(finals, flow)
        launches.append({"title": title, "traffic": traffic, "between": is_between, "writes": writes})
        lit = dict.fromkeys(cell.event.call for cell in finals if cell.event)
        frames.append(frame(f"{number + 1}. {title}", sentence, lit))
    return picture | {
        "launches": launches,
        "insides": [_inside(tile, flow) for tile in tiles],
        "frames": frames,
        "summary": "Each tile keeps its colour and its place. Only the totals and the prefixes pass between tiles.",
    }


def _is_global(cell: Cell) -> bool:
    return bool(cell.place and cell.place.memory.space == "global")


def _is_short(cell: Cell, flow: Flow) -> bool:
    return bool(cell.place and cell.place.memory.data.size < len(flow.inputs))


def _global_sources(cell: Cell) -> list[Cell]:
    """The cells of global memory that it was made from."""
    found: dict[Cell, None] = {}
    waiting = list(cell.sources)
    for source in waiting:
        if _is_global(source):
            found[source] = None
        else:
            waiting += [each for each in source.sources if each not in waiting]
    return list(found)


def _traffic(written: list[Cell], flow: Flow) -> str:
    writes_all = any(not _is_short(cell, flow) for cell in written)
    return "reads n, writes n" if writes_all else "reads n"


def _inside(tile: dict[str, Any], flow: Flow) -> dict[str, Any]:
    """The cells of the launch that does most work on the tile. The page draws them as a network."""
    own = [(number, cell) for number, cell in enumerate(flow.cells) if tile["first"] <= cell.column <= tile["last"]]
    worked = [cell.launch for _, cell in own if cell.kind == "apply"]
    launch = max(sorted(set(worked)), key=worked.count, default=0)
    return {"launch": launch, "cells": [number for number, cell in own if cell.launch in (-1, launch)]}
