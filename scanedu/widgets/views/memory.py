"""The memory view, for any kernel: its arrays, and which threads read and write each cell between barriers."""

from collections import defaultdict
from itertools import groupby
from typing import Any

import numpy as np

from scanedu.emulator.events import POISON, Access, Event, Hazard, Memory, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import MOST_ELEMENTS, array_names, as_text, frame

MOST_BLOCKS, MOST_TURNS, ROW = 4, 60, 16
SUMMARY = "Memory at the end of the run. Step through it to see which threads read and write each cell."

Cell = tuple[Memory, int]


def scene(trace: Trace) -> dict[str, Any]:
    """Of a large run, it shows the blocks, turns and cells around the first hazard."""
    marked = [access for hazard in trace.hazards for access in accesses_in(hazard.events[::-1])]
    accesses = [access for access in accesses_in(trace.events) if access.memory.space != "local" or access in marked]
    blocks = _blocks(accesses, trace.hazards)
    turns = _turns(trace, {access for access in accesses if access.block in blocks})
    places = {hazard.events[-1]: _turn_of(hazard.events[-1], turns, trace) for hazard in trace.hazards}
    middle = next(iter(places.values()), 0)
    first = max(0, min(middle - MOST_TURNS // 2, len(turns) - MOST_TURNS))
    turns = turns[first : first + MOST_TURNS]

    shown = [access for turn in turns for access in turn]
    at_hazard = turns[middle - first] if places and turns else []
    in_sight = [access for access in marked if access.block in blocks]
    centres = {access.memory: access for access in [*shown, *at_hazard, *in_sight[::-1]]}
    names, arrays = array_names(trace), []
    numbers: dict[Cell, int] = {}
    for memory, access in centres.items():
        rows, labels, part = _window(access)
        cells = [[numbers.setdefault((memory, index), len(numbers)) for index in row] for row in rows]
        name = names.get(memory) or f"{access.array}, {memory.space} in block {access.block}"
        arrays.append({"name": name + part, "rows": cells, **labels})

    histories: dict[Cell, list[Access]] = defaultdict(list)
    for access in accesses:
        histories[access.memory, access.index].append(access)
    slots = [{"value": _at_first(cell, histories[cell]), "events": histories[cell]} for cell in numbers]
    frames = _frames(turns, accesses, numbers)
    for event, turn in places.items():
        if 0 <= turn - first < len(turns):
            frames[1 + turn - first]["events"].append(event)
    return {"arrays": arrays, "slots": slots, "frames": frames, "summary": SUMMARY}


def _blocks(accesses: list[Access], hazards: list[Hazard]) -> set[int]:
    """All of a few. Of many, those of the first hazard, or else the last that did anything."""
    active = list(dict.fromkeys(access.block for access in reversed(accesses)))
    if len(active) <= MOST_BLOCKS:
        return set(active)
    involved = [event.block for event in hazards[0].events if event.block in active] if hazards else []
    return set(involved[:2] or active[:1])


def _turn_of(event: Event, turns: list[list[Access]], trace: Trace) -> int:
    """The turn that has the event, or else the last before it in its launch, by its own block if there is one."""
    for k, turn in enumerate(turns):
        if event in turn:
            return k
    number = next((n for n, each in enumerate(trace.launches) if any(event in h.events for h in each.hazards)), -1)
    own = set(trace.launches[number].events)
    before = [k for k, turn in enumerate(turns) if turn[0] in own and turn[0].tick <= event.tick]
    same_block = [k for k in before if turns[k][0].block == event.block]
    return max(same_block or before or [len(turns) - 1])


def _turns(trace: Trace, chosen: set[Access]) -> list[list[Access]]:
    """A turn is what one block does between barriers, or until another block runs. A wait is shown once."""
    turns, waits = [], set()
    for launch in trace.launches:
        kept = []
        for event in launch.events:
            if isinstance(event, Access) and event in chosen:
                wait = event.block, event.thread, event.site, event.address, event.origin
                if event.kind != "poll" or wait not in waits:
                    kept.append(event)
                waits.add(wait)
        turns += [list(turn) for _, turn in groupby(kept, lambda access: (access.block, access.step))]
    return turns


def _window(centre: Access) -> tuple[list[list[int]], dict[str, list], str]:
    """The flat indices to draw, row by row; the labels of rows and columns; and a note if that is not all."""
    data = centre.memory.data
    size = data.nbytes // centre.value.itemsize
    if len(centre.position) == 2 and data.flags.c_contiguous:
        width = min(data.shape[1], ROW if data.shape[0] <= 4 else 8)
        spans = zip(centre.position, (MOST_ELEMENTS // width, width), data.shape, strict=True)
        down, across = (list(range(at - at % span, min(at - at % span + span, end))) for at, span, end in spans)
        rows = [[row * data.shape[1] + column for column in across] for row in down]
    else:
        start = centre.index - centre.index % MOST_ELEMENTS
        down, across = list(range(start, min(start + MOST_ELEMENTS, size), ROW)), list(range(min(ROW, size)))
        rows = [list(range(row, min(row + ROW, size))) for row in down]
    drawn = sum(map(len, rows))
    note = f" ({drawn} of {size:,} cells)" if drawn < size else ""
    return rows, {"down": down, "across": across}, note


def _at_first(cell: Cell, history: list[Access]) -> str:
    """Blank for a cell that held nothing yet, or whose first contents the trace did not see."""
    memory, index = cell
    if history:
        return "" if history[0].kind != "load" or history[0].unwritten else as_text(history[0].value)
    held = memory.data.ravel("K")[index : index + 1]
    return as_text(held[0]) if memory.space == "global" and np.any(held.view(np.uint8) != POISON) else ""


def _frames(turns: list[list[Access]], accesses: list[Access], numbers: dict[Cell, int]) -> list[dict[str, Any]]:
    frames = [
        frame("The start", "under a cell, w names the threads that write it, and r those that read it. A ? is garbage.")
    ]
    rest = iter(accesses)
    for turn in turns:
        changes = {}
        for access in rest:  # those of the turns that are left out, too
            if access.kind != "load" and (access.memory, access.index) in numbers:
                changes[numbers[access.memory, access.index]] = (
                    "?" if set(access.value.tobytes()) == {POISON} else as_text(access.value)
                )
            if access is turn[-1]:
                break
        users: dict[int, dict[str, set]] = defaultdict(lambda: {"w": set(), "r": set()})
        for access in turn:
            if (number := numbers.get((access.memory, access.index))) is not None:
                users[number]["r" if access.kind in ("load", "poll") else "w"].add(access.thread)
        reads = sum(access.kind in ("load", "poll") for access in turn)
        threads = counted(len({access.thread for access in turn}), "thread")
        frames.append(
            frame(
                f"Block {turn[0].block}, round {turn[0].step + 1}",
                f"{threads}, {counted(reads, 'read')} and {counted(len(turn) - reads, 'write')}.",
                [access.site for access in turn],
                events=list(turn),
                changes=changes,
                users={number: {how: sorted(who) for how, who in uses.items()} for number, uses in users.items()},
            )
        )
    return frames
