"""The grid view: a 2-D table being filled, with every thread's k-th write in the same step."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from scanedu.emulator.events import Access, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import MOST_ELEMENTS, TOO_LARGE, TooLarge, as_text, frame
from scanedu.widgets.scenes.steps import Step

SUMMARY = "Each cell of the table ends as the sum of the pixels above it and to its left."


def scene(trace: Trace) -> dict[str, Any]:
    accesses = accesses_in(trace.events, "global")
    stores = [access for access in accesses if access.kind == "store"]
    if not stores or accesses[0].memory.data.ndim != 2 or stores[-1].memory.data.shape != accesses[0].memory.data.shape:
        raise ValueError("The grid view needs a trace that reads a 2-D array and fills another of the same shape.")
    image, table = accesses[0].memory, stores[-1].memory
    if image.data.size > MOST_ELEMENTS:
        raise TooLarge(TOO_LARGE.format(f"reads {image.data.size:,}"))

    frames = [frame("The image", "the table beside it is still empty.", writes=[], reads=[])]
    for launch in trace.launches:
        turns: dict[int, list[Access]] = defaultdict(list)
        done: Counter = Counter()
        for event in launch.events:
            if isinstance(event, Access) and event.memory in (image, table):
                turns[done[event.block, event.thread]].append(event)
                done[event.block, event.thread] += event.kind == "store"
        frames += [_frame(turn, image.data.shape, image) for turn in turns.values() if turn[-1].kind == "store"]
    pixels = {access.index: access.value for access in reversed(accesses) if access.memory is image}
    values = [as_text(pixels.get(i, value)) for i, value in enumerate(image.data.flat)]
    return {"shape": image.data.shape, "image": values, "frames": frames, "summary": SUMMARY}


def _frame(turn: list[Access], shape: tuple[int, ...], image: object) -> dict[str, Any]:
    stores = sorted((access for access in turn if access.kind == "store"), key=lambda store: store.index)
    row, column = np.unravel_index(stores[-1].index, shape)
    example = f"`{stores[-1].array}[{row}, {column}]` becomes {stores[-1].value}."
    return Step(stores[-1]).frame(
        f"{counted(len(stores), 'thread')}; {example}",
        "Step",
        also=tuple(access for access in turn if access.who == stores[-1].who),
        writes=[(store.index, as_text(store.value)) for store in stores],
        reads=[access.index for access in turn if access.kind == "load" and access.memory is image],
    )
