"""The traffic view: what each launch reads from global memory and writes to it, with the words counted."""

from collections import defaultdict
from typing import Any

from scanedu.emulator.events import Access
from scanedu.emulator.requests import requests
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.flow import Flow
from scanedu.widgets.scenes.frames import array_names, frame


def scene(trace: Trace) -> dict[str, Any]:
    flow = Flow(trace)
    numbers = {cell: number for number, cell in enumerate(flow.cells)}
    names = array_names(trace)
    frames, launches = [frame("Before the first launch", "nothing has moved yet.", words=0, extra=0)], []
    moved = extra = 0  # extra: the words of arrays shorter than the input
    for number, launch in enumerate(trace.launches, 1):
        accesses = [
            access
            for request in requests(launch.events, "global")
            for access in {access.address: access for access in request}.values()
            if flow.made.get(access) in numbers
        ]
        band: dict[str, Any] = {"name": launch.code.co_name, "blocks": _spans(accesses, flow)}
        for kind, verb in (("load", "reads"), ("store", "writes")):
            chosen = [access for access in accesses if access.kind == kind]
            arrays: dict[str, list[int]] = defaultdict(list)
            for access in chosen:
                arrays[names[access.memory]].append(numbers[flow.made[access]])
            rows = sorted(arrays.items(), key=lambda row: len(row[1]))
            band[verb] = [{"array": name, "cells": cells} for name, cells in rows]
            moved += len(chosen)
            extra += sum(access.memory.data.size < len(flow.inputs) for access in chosen)
            parts = " and ".join(f"{counted(len(cells), 'word')} of {name}" for name, cells in arrays.items())
            text = f"{launch.code.co_name}, with {counted(launch.blocks, 'block')}, {verb} {parts or 'nothing'}."
            frames.append(frame(f"Launch {number}", text, [access.call for access in chosen], words=moved, extra=extra))
        launches.append(band)
    summary = f"The bar counts the words that pass to and from global memory, for n = {len(flow.inputs)}."
    return flow.scene() | {"launches": launches, "frames": frames, "summary": summary}


def _spans(accesses: list[Access], flow: Flow) -> list[tuple[int, int, int]]:
    """Each block, with the first and last column that it touches. Short arrays count only if a launch has no other."""
    columns, longest = defaultdict(list), max((access.memory.data.size for access in accesses), default=0)
    for access in accesses:
        if access.memory.data.size >= min(longest, len(flow.inputs)):
            columns[access.block].append(flow.made[access].column)
    return [(block, min(touched), max(touched)) for block, touched in sorted(columns.items())]
