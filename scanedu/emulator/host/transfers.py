"""Notes each copy between host and device that a reader's own code makes and what is odd about it."""

import sys
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

import numpy as np

from scanedu.emulator.events import Site, Transfer
from scanedu.emulator.hazards import advice
from scanedu.emulator.host.allocation import never_written
from scanedu.emulator.host.tally import watchers
from scanedu.emulator.traces import recording

_EMULATOR = str(Path(__file__).parents[1])


def _frames_outside() -> list[FrameType]:
    """The stack without the emulator's own part."""
    return [frame for frame, _ in walk_stack(sys._getframe()) if not frame.f_code.co_filename.startswith(_EMULATOR)]


def note_unwritten(fetched: np.ndarray) -> None:
    """Fresh cells are going to the host. That is no hazard, since a buffer may have room to spare."""
    listener = recording.get() or next(iter(watchers), None)
    if listener and (cells := never_written(fetched)).size:
        caller = _frames_outside()[0]
        listener.note(advice.never_written(cells.tolist(), fetched.size, Site(caller.f_code, caller.f_lineno)))


def note_transfer(direction: str, on_device: Any) -> None:
    """The direction is "up" to the device, "down" from it, or "both", as for a NumPy array in a launch."""
    run = recording.get()
    if run is None or run.transfers is None:
        return
    frames = _frames_outside()
    own = [frame for frame in frames if frame.f_code.co_filename == frames[0].f_code.co_filename]
    path = tuple(frame.f_lasti for frame in own)
    site = Site(frames[0].f_code, frames[0].f_lineno)
    run.transfers.append(Transfer(direction, np.asarray(on_device), np.array(on_device), site, path, len(run.launches)))
