"""The arrangement view: which elements each lane of the first warp holds, before and after shared memory."""

from collections import defaultdict
from typing import Any

from scanedu.emulator.events import WARP, Access, Event, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.widgets.scenes.frames import TooLarge, frame
from scanedu.widgets.scenes.steps import Step

MOST_ITEMS = 8  # of a lane


def scene(trace: Trace) -> dict[str, Any]:
    events = [event for event in trace.launches[0].events if event.block == 0 and event.thread < WARP]
    loads = [load for load in accesses_in(events, kind="load") if _element(load)]
    striped = _by_lane([load for load in loads if load.memory.space == "global"])
    blocked = _by_lane([load for load in loads if load.memory.space == "shared"])
    if not striped or [*map(len, striped)] != [*map(len, blocked)]:
        raise ValueError("The arrangement view needs a warp that loads its elements and swaps them in shared memory.")
    if len(striped[0]) > MOST_ITEMS:
        raise TooLarge(f"The arrangement view shows at most {MOST_ITEMS} elements a lane, not {len(striped[0])}.")

    frames = [frame("The start", "the warp's elements lie in order in global memory.")]
    for k, load in enumerate(striped[0]):
        wanted = [lane[k].index for lane in striped if k < len(lane)]
        text = f"neighbouring lanes load neighbouring elements, {min(wanted)} to {max(wanted)}, so it is coalesced."
        frames.append(frame(f"Load {k + 1}", text, [Step(load).site]))
    text = "the warp writes all that to shared memory, and each lane reads back consecutive elements."
    frames.append(frame("Swap", text, [blocked[0][0].caller]))
    return {
        "striped": [[load.index for load in lane] for lane in striped],
        "blocked": [[_element(load).index for load in lane] for lane in blocked],
        "frames": frames,
        "summary": "A colour is a lane. Memory is quickest in the upper arrangement, and the scan needs the lower one.",
    }


def _element(event: Event | None) -> Any:
    """The read of the input that a value is a copy of, or None."""
    while isinstance(event, Access) and event.origin:
        event = event.origin
    is_input = isinstance(event, Access) and event.kind == "load" and event.memory.space == "global"
    return event if is_input else None


def _by_lane(loads: list[Access]) -> list[list[Access]]:
    lanes: dict[int, list[Access]] = defaultdict(list)
    for load in loads:
        lanes[load.thread].append(load)
    return [lanes[lane] for lane in sorted(lanes)]
