"""One call that lets the plain Numba code of a notebook run, with a GPU or without one."""

import sys
import warnings
from traceback import walk_stack
from types import CodeType

from scanedu.devices.choice import why_no_gpu
from scanedu.emulator.host.tally import Watcher
from scanedu.emulator.launching import watch
from scanedu.emulator.traces import Launch, Schedule


class HazardWarning(RuntimeWarning):
    """Something that would go wrong on a GPU."""


class Warner(Watcher):
    """Says each thing once each time that a cell is run, however many launches have it."""

    def __init__(self) -> None:
        super().__init__(Schedule())
        self.cell: CodeType | None = None
        self.said: set = set()

    def ended(self, launch: Launch) -> None:
        frames = [frame for frame, _ in walk_stack(sys._getframe())]
        cell = next((frame.f_code for frame in frames if frame.f_code.co_name == "<module>"), None)
        if cell is not self.cell:
            self.cell, self.said = cell, set()
        for found in launch.hazards:
            self.say(found.cause, str(found), found.sites[-1].code, found.sites[-1].line)

    def note(self, remark: str) -> None:
        print(remark)

    def say(self, cause: object, message: str, code: CodeType, line: int) -> None:
        if cause not in self.said:
            self.said.add(cause)
            warnings.warn_explicit(message, HazardWarning, code.co_filename, line)  # which Python never holds back


def use_gpu_or_emulator() -> str:
    """Make plain Numba code in later cells run on the GPU if there is one, and on the emulator if not.

    On the emulator, each hazard is a warning that names its lines, and the time between two events is NaN. Call it
    before you define a kernel that has a signature, or import names from ``numba.cuda``. With a GPU it changes nothing,
    unless ``SCANEDU_DEVICE`` names another device.

    Returns:
        ``"gpu"`` or ``"emulator"``.
    """
    if not why_no_gpu():
        return "gpu"
    watch(Warner())
    return "emulator"
