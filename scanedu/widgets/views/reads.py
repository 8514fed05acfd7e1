"""The reads view: the cells of a 2-D array that one thread reads, one after another."""

from collections import Counter
from typing import Any

import numpy as np

from scanedu.emulator.events import accesses_in
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import MOST_ELEMENTS, TOO_LARGE, TooLarge, as_text, frame
from scanedu.widgets.scenes.steps import Step


def scene(trace: Trace) -> dict[str, Any]:
    """Of the thread that stores first in the last launch."""
    accesses = accesses_in(trace.launches[-1].events, "global")
    stores = accesses_in(accesses, kind="store")
    loads = [each for each in accesses_in(accesses, kind="load") if stores and each.who == stores[0].who]
    read = Counter(load.memory for load in loads if np.squeeze(load.memory.data).ndim == 2)
    if not read:
        raise ValueError("The reads view needs a thread that reads a 2-D array, and stores a result.")
    ((memory, count),) = read.most_common(1)
    grid, loads = np.squeeze(memory.data), [load for load in loads if load.memory is memory]
    if grid.size > MOST_ELEMENTS:
        raise TooLarge(TOO_LARGE.format(f"reads from {grid.size:,}"))

    result = f"{float(stores[0].value):.4g}"
    frames = [frame("The start", "one thread works out one result.")]
    for k, load in enumerate(loads, 1):
        frames.append(frame(f"Read {k}", f"`{Step(load).cell_name()}` is {load.value}.", [load.site]))
    frames.append(frame("Store", f"the result is {result}.", [stores[0].site]))
    return {
        "name": loads[0].array,
        "shape": grid.shape,
        "values": [*map(as_text, grid.flat)],
        "reads": [load.index for load in loads],
        "frames": frames,
        "summary": f"The thread makes {counted(count, 'read')}, and its result is {result}.",
    }
