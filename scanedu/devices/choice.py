"""Which device a call runs on."""

import os
import sys
import warnings
from itertools import takewhile
from traceback import walk_stack
from typing import Any

from scanedu.devices.base import Memory
from scanedu.devices.gpu import Gpu
from scanedu.devices.host import Emulator, Host
from scanedu.devices.probe import COLAB_GPU, gpu_problem
from scanedu.emulator.traces import recording

NAMES = ("gpu", "emulator", "cpu")
EMULATOR_LIMIT = 2**22  # elements
EMULATOR_COMFORT = 2**16  # for more work than a scan of so many elements, it, or an algorithm, must be asked for


def named_device(device: Any) -> str | None:
    """The device that the caller asked for, by argument, by recording or by SCANEDU_DEVICE."""
    if recording.get() is not None:
        if device == "gpu":
            raise ValueError("record() runs every launch on the emulator, so it cannot be used with device='gpu'.")
        device = "emulator" if device is None else device
    source = "SCANEDU_DEVICE" if device is None else "device"
    name = (os.environ.get("SCANEDU_DEVICE") or None) if device is None else device
    if name is not None and not (isinstance(name, str) and name in NAMES):
        raise ValueError(f"{source} must be 'gpu', 'emulator' or 'cpu', not {name!r}.")
    return name


def why_no_gpu() -> str:
    """Empty if there is a GPU, and no other device has been asked for."""
    if (name := named_device(None)) not in (None, "gpu"):
        return f"The device is set to {name!r}; unset SCANEDU_DEVICE to use a GPU. {COLAB_GPU}"
    return str(gpu_problem() or "")


def choose(device: Any, size: int, algorithm: str = "auto", work: int = 0) -> Memory:
    """Where a job of that many elements runs: on a device, or for "cpu" just in the host's memory.

    What the caller named is used, or is an error. A job that is harder than a plain scan gives its `work`: the length
    of the scan that would take the emulator as long.
    """
    name = named_device(device) or _best(max(size, work), algorithm)
    if name == "gpu":
        if problem := gpu_problem():
            raise ValueError(f"The 'gpu' device cannot be used. {problem} Without a GPU, use device='emulator'.")
        return Gpu()
    if name == "cpu":
        if algorithm != "auto":
            raise ValueError(
                f"The 'cpu' device runs the sequential loop, not the {algorithm!r} kernels. "
                "Leave out algorithm=, or use device='emulator'."
            )
        return Host()
    if size > EMULATOR_LIMIT:
        raise ValueError(
            f"The emulator takes at most 2^22 = {EMULATOR_LIMIT:,} elements, not {size:,}. "
            "Use a GPU, or the sequential loop: device='cpu', with no algorithm=."
        )
    return Emulator()


def _best(work: int, algorithm: str) -> str:
    problem = gpu_problem()
    if problem is None:
        return "gpu"
    if problem.gpu_is_present:
        _warn(f"{problem} Until then, scanedu does without the GPU.")
    if algorithm == "auto" and work > EMULATOR_COMFORT:
        _warn(
            f"With no GPU, more work than a scan of {EMULATOR_COMFORT:,} elements goes through the sequential loop on "
            "the CPU, not through a kernel. Pass device='cpu' or device='emulator' to choose for yourself."
        )
        return "cpu"
    return "emulator"


def _warn(message: str) -> None:
    """Warn on the caller's line, however deep in the package we are."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
    ours = list(takewhile(lambda module: module.startswith(("scanedu.", "contextlib")), modules))
    warnings.warn(message, RuntimeWarning, stacklevel=len(ours) + 1)
