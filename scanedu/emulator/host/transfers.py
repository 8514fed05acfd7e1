"""Notes each copy between host and device that a reader's own code makes while it is recorded."""

import sys
from pathlib import Path
from traceback import walk_stack
from typing import Any

import numpy as np

from scanedu.emulator.events import Site, Transfer
from scanedu.emulator.traces import recording

_EMULATOR = str(Path(__file__).parents[1])


def note_transfer(direction: str, on_device: Any) -> None:
    """The direction is "up" to the device, "down" from it, or "both", as for a NumPy array in a launch."""
    run = recording.get()
    if run is None or run.transfers is None:
        return
    frames = [frame for frame, _ in walk_stack(sys._getframe(1)) if not frame.f_code.co_filename.startswith(_EMULATOR)]
    own = [frame for frame in frames if frame.f_code.co_filename == frames[0].f_code.co_filename]
    path = tuple(frame.f_lasti for frame in own)
    site = Site(frames[0].f_code, frames[0].f_lineno)
    run.transfers.append(Transfer(direction, np.asarray(on_device), np.array(on_device), site, path, len(run.launches)))
