"""The machine view: which blocks of a launch are on the GPU, which wait their turn, and which have ended."""

from typing import Any

from scanedu.emulator.events import WARP, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.kernels.sizes import pieces
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import TooLarge, frame

PLACES = 2  # for blocks, on each SM. The emulator has only places, and this picture groups them
MOST_BLOCKS, MOST_WARPS, MOST_SMS = 8, 2, 3


def scene(trace: Trace) -> dict[str, Any]:
    launch, room = trace.launches[0], trace.schedule.resident
    warps, sms = pieces(launch.threads, WARP), pieces(room, PLACES)
    if launch.blocks > MOST_BLOCKS or warps > MOST_WARPS or sms > MOST_SMS:
        limits = f"{MOST_BLOCKS} blocks of {MOST_WARPS * WARP} threads, with resident={MOST_SMS * PLACES} or fewer"
        raise TooLarge(f"The machine view shows at most {limits}.")
    firsts = {event.block: event for event in reversed(launch.events)}
    lasts = {event.block: event for event in launch.events}
    waiting = sorted(firsts, key=lambda block: firsts[block].tick)
    places: list[int | None] = [None] * (sms * PLACES)
    ended: list[int] = []

    def moment(title: str, text: str, lines: list) -> dict[str, Any]:
        return frame(title, text, lines, places=list(places), waiting=sorted(waiting), ended=list(ended))

    def start() -> int:
        place = places.index(None)
        places[place] = waiting.pop(0)
        return place

    frames = [moment("The launch", f"it asks for {counted(launch.blocks, 'block')}. None has started.", [])]
    while waiting and len(places) - places.count(None) < room:
        start()
    running = counted(len(places) - places.count(None), "block")
    loads = [load.call for load in accesses_in(launch.events, "global", "load")[:1]]
    frames.append(moment("The GPU fills up", f"there is room for {running}. Each loads its tile.", loads))
    for block in sorted(lasts, key=lambda block: launch.events.index(lasts[block])):
        places[places.index(block)] = None
        ended.append(block)
        text = "its results are in global memory, and its shared memory and registers are gone."
        if waiting:
            place = start()
            text += f" Block {places[place]} takes its place on SM {place // PLACES}."
        frames.append(moment(f"Block {block} ends", text, [lasts[block].call]))
    summary = f"{counted(launch.blocks, 'block')} on {counted(sms, 'SM')}. A waiting block starts whenever one ends."
    return {"blocks": launch.blocks, "warps": warps, "frames": frames, "rest": 1, "summary": summary}
