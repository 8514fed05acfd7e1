"""The sectors view: which sectors of global memory each request of the first warp makes the GPU move."""

from typing import Any

from scanedu.emulator.events import WARP
from scanedu.emulator.requests import SECTOR_BYTES, Request, requests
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
    frames = [frame_of(request, list(range(MOST_SECTORS))) for request in made]
    rest = max(range(len(made)), key=lambda k: (len(frames[k]["moved"]), made[k][0].kind == "load", k))
    return {"frames": frames, "rest": rest, "summary": facts_of(made[rest]), "sectors": MOST_SECTORS}


def _moved(request: Request) -> list[int]:
    return sorted({access.address // SECTOR_BYTES for access in request})


def facts_of(request: Request) -> str:
    first, moved = request[0], len(_moved(request))
    wanted = len({access.address for access in request}) * first.value.itemsize
    verb = "read" if first.kind == "load" else "write"
    lanes = len({access.thread for access in request})
    verb += "s" if lanes == 1 else ""
    lowest = min(request, key=lambda access: access.address)
    return (
        f"{counted(lanes, 'lane')} {verb} `{first.array}`, from `{lowest.cell}` on. For {wanted} bytes, the GPU moves "
        f"{counted(moved, 'sector')}, which is {moved * SECTOR_BYTES} bytes."
    )


def sectors_around(request: Request) -> list[int]:
    """A row of sectors that holds all of the request's. If they lie far apart, those between them are left out."""
    moved = _moved(request)[:MOST_SECTORS]
    return list(range(moved[0], moved[0] + MOST_SECTORS)) if moved[-1] - moved[0] < MOST_SECTORS else moved


def frame_of(request: Request, row: list[int]) -> dict[str, Any]:
    first = request[0]
    places = [(access.thread % WARP, *divmod(access.address, SECTOR_BYTES)) for access in request]
    return Step(first).frame(
        facts_of(request),
        "Request",
        array=first.array,
        lanes=[(lane, row.index(sector) + rest / SECTOR_BYTES) for lane, sector, rest in places if sector in row],
        width=first.value.itemsize / SECTOR_BYTES,
        moved=[k for k, sector in enumerate(row) if sector in _moved(request)],
    )
