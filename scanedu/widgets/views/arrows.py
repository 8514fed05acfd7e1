"""The arrows view: for each launch, the arrays that it reads and writes, and an arrow for each value that moves."""

from dataclasses import replace
from typing import Any

from scanedu.emulator.events import Access, Event, Memory, Sync, accesses_in
from scanedu.emulator.traces import Launch, Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import MOST_ELEMENTS, TOO_LARGE, TooLarge, array_names, as_text, frame, number
from scanedu.widgets.scenes.steps import Step

SUMMARY = "Each arrow is one thread's write."

Contents = dict[Memory, dict[int, str]]  # what each cell is known to hold


def scene(trace: Trace) -> dict[str, Any]:
    frames = [frame("Before the first write", "each arrow will be one thread's work.")]
    bands = []
    contents: Contents = {}
    writing = [launch for launch in trace.launches if any(map(_writes, launch.events))]  # not the checks that passed
    names = array_names(replace(trace, launches=writing))
    for launch in writing:
        accesses = accesses_in(launch.events, "global")
        loads, writes = ([a for a in accesses if (a.kind == "load") == reading] for reading in (True, False))
        if loads and writes:
            for access in accesses:
                if access.memory.data.size > MOST_ELEMENTS + 1:
                    raise TooLarge(TOO_LARGE.format(f"uses {access.memory.data.size:,} in {access.array}"))
            bands.append(_band(launch, loads, writes, contents, names, frames))
        for write in writes:  # a launch that reads nothing is not drawn, but sets the scene
            contents.setdefault(write.memory, {})[write.index] = as_text(write.value)
    if not bands:
        raise ValueError("No launch in this trace both reads and writes global memory, so there are no arrows to draw.")
    columns = max(len(row["values"]) for band in bands for row in band["rows"])
    return {"bands": bands, "frames": frames, "columns": columns, "summary": SUMMARY}


def _writes(event: Event) -> bool:
    return isinstance(event, Access) and event.kind != "load"


def _band(
    launch: Launch, loads: list[Access], writes: list[Access], contents: Contents, names: dict, frames: list[dict]
) -> dict[str, Any]:
    cooperates = any(isinstance(event, Sync) for event in launch.events)  # so no one thread makes a result
    sources = dict.fromkeys(writes) if cooperates else _sources(loads, writes)

    # An array that is read at the place written, such as a gather's indices, goes below the array written.
    targets, moved = {write.memory: None for write in writes}, {s.memory: None for s in sources.values() if s}
    written = {(write.block, write.thread): write.index for write in writes}
    others = {load.memory: None for load in loads if load.memory not in targets and load.memory not in moved}
    elsewhere = {load.memory for load in loads if written.get((load.block, load.thread)) != load.index}
    below = [memory for memory in others if memory not in elsewhere and moved]
    above = [memory for memory in others if memory not in below] + [memory for memory in moved if memory not in targets]
    order = [*above, *targets, *below]

    rows = []
    for memory in order:
        known = contents.get(memory, {}) | {a.index: as_text(a.value) for a in reversed(loads) if a.memory is memory}
        changed = {write.index for write in writes if write.memory is memory}
        unread = ["" if i in changed else as_text(value) for i, value in enumerate(memory.data.flat)]
        rows.append({"name": names[memory], "values": [known.get(i, text) for i, text in enumerate(unread)]})

    arrows, start = [], len(frames)
    latest: dict[tuple[Memory, int], Access] = {}
    for write, source in sources.items():
        if not cooperates:
            told = _told(write, source, latest.get((write.memory, write.index)), names)
            frames.append(Step(write).frame("", launch.code.co_name, told=told, events=[write]))
        latest[write.memory, write.index] = write
        arrows.append(
            {
                "from": source and (order.index(source.memory), source.index),
                "to": (order.index(write.memory), write.index),
                "value": as_text(write.value),
                "kind": write.kind,
                "frame": start if cooperates else len(frames) - 1,
            }
        )
    if cooperates:
        text = f"{counted(launch.blocks * launch.threads, 'thread')} work together to write {names[writes[-1].memory]}."
        frames.append(frame(launch.code.co_name, text, [writes[-1].call]))
    return {"name": launch.code.co_name, "rows": rows, "gap": len(above), "arrows": arrows, "frame": start}


def _sources(loads: list[Access], writes: list[Access]) -> dict[Access, Access | None]:
    """The load that gave each value. If the threads make up their values, the first that each looked at."""
    by_event: dict[Event | None, Access] = {load: load for load in loads}
    copied = {write: by_event.get(write.origin if write.kind == "store" else write.operand) for write in writes}
    first_loads = {(load.block, load.thread): load for load in reversed(loads)}
    return copied if any(copied.values()) else {write: first_loads.get((write.block, write.thread)) for write in writes}


def _told(write: Access, source: Access | None, earlier: Access | None, names: dict[Memory, str]) -> list:
    who, target, value = f"Thread {write.thread}", _cell(write, names), number(write.value)
    if write.kind == "poll":
        return [f"{who} leaves {target} at ", value, "."]
    if write.kind == "atomic":
        return [f"{who} takes {target} to ", value, "."]
    copied = f" from {_cell(source, names)}" if source and source is write.origin else ""
    over = [", over the ", number(earlier.value), f" of thread {earlier.thread}"] if earlier else []
    return [f"{who} writes ", value, f"{copied} to {target}", *over, "."]


def _cell(access: Access, names: dict[Memory, str]) -> str:
    """As the lit line has it, and then as the picture does if that differs."""
    step, drawn = Step(access), names[access.memory]
    return f"`{step.cell_name()}`" if step.array == drawn else f"`{step.cell_name()}` (the row {drawn})"
