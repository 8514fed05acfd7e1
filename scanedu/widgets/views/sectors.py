"""The sectors view: which sectors of global memory each request of the first warp makes the GPU move."""

from typing import Any

from scanedu.emulator.cost import SECTOR_BYTES, requests
from scanedu.emulator.events import WARP, Access
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import TooLarge
from scanedu.widgets.scenes.steps import Step

MOST_SECTORS, MOST_REQUESTS = 32, 16


def scene(trace: Trace) -> dict[str, Any]:
    """Of the last launch, since those before it may only check the input."""
    events = [event for event in trace.launches[-1].events if event.block == 0 and event.thread < WARP]
    made = sorted(requests(events, "global"), key=lambda request: events.index(request[0]))[:MOST_REQUESTS]
    if not made:
        raise ValueError("The first warp of this trace uses no global memory, so there are no sectors to draw.")
    if any(access.address >= MOST_SECTORS * SECTOR_BYTES for request in made for access in request):
        raise TooLarge(f"The sectors view shows the first {MOST_SECTORS * SECTOR_BYTES:,} bytes of an array.")
    frames = [*map(_frame, made)]
    rest = max(range(len(made)), key=lambda k: (len(frames[k]["moved"]), made[k][0].kind == "load", k))
    return {"frames": frames, "rest": rest, "summary": _facts(made[rest]), "sectors": MOST_SECTORS}


def _moved(request: list[Access]) -> list[int]:
    return sorted({access.address // SECTOR_BYTES for access in request})


def _facts(request: list[Access]) -> str:
    first, moved = request[0], len(_moved(request))
    wanted = len({access.address for access in request}) * first.value.itemsize
    verb = "read" if first.kind == "load" else "write"
    lanes = len({access.thread for access in request})
    lowest = min(request, key=lambda access: access.address)
    return (
        f"{counted(lanes, 'lane')} {verb} `{first.array}`, from `{lowest.cell}` on. For {wanted} bytes, the GPU moves "
        f"{counted(moved, 'sector')}, which is {moved * SECTOR_BYTES} bytes."
    )


def _frame(request: list[Access]) -> dict[str, Any]:
    first = request[0]
    return Step(first).frame(
        _facts(request),
        "Request",
        array=first.array,
        lanes=[(access.thread, access.address / SECTOR_BYTES) for access in request],
        width=first.value.itemsize / SECTOR_BYTES,
        moved=_moved(request),
    )
