"""Parallel scan in Numba CUDA: kernels to read, animate and time, with or without a GPU.

Each layer imports only from those after it: commands, browser, tools, course, exercises, timing, profiler, webgpu,
widgets, display, uses, primitives, kernels, sequential, devices, emulator, typed, and the few modules that all share.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scanedu.operators import Operator
from scanedu.primitives.chunks import scan_in_chunks
from scanedu.primitives.histograms import histogram
from scanedu.primitives.images import box_mean, box_sum, integral_image
from scanedu.primitives.movement import gather, scatter, shift
from scanedu.primitives.packing import expand, pack, split, unpack
from scanedu.primitives.scan import exclusive_scan, inclusive_scan
from scanedu.primitives.segmented import segmented_reduce, segmented_scan
from scanedu.primitives.sorting import radix_sort
from scanedu.primitives.workers.algorithms import ALGORITHMS

if TYPE_CHECKING:
    from scanedu.devices.anywhere import use_gpu_or_emulator
    from scanedu.emulator.launching import record, trace
    from scanedu.profiler.drawing import profile
    from scanedu.timing.comparing import compare
    from scanedu.webgpu.choice import use_device
    from scanedu.widgets.player.animation import animate

__all__ = [
    "ALGORITHMS",
    "Operator",
    "animate",
    "box_mean",
    "box_sum",
    "compare",
    "exclusive_scan",
    "expand",
    "gather",
    "histogram",
    "inclusive_scan",
    "integral_image",
    "pack",
    "profile",
    "radix_sort",
    "record",
    "scan_in_chunks",
    "scatter",
    "segmented_reduce",
    "segmented_scan",
    "shift",
    "split",
    "trace",
    "unpack",
    "use_device",
    "use_gpu_or_emulator",
]

# These load on first use, so that a scan on a GPU needs nothing but NumPy and Numba.
_LAZY = {
    "record": "emulator.launching",
    "trace": "emulator.launching",
    "animate": "widgets.player.animation",
    "profile": "profiler.drawing",
    "compare": "timing.comparing",
    "use_device": "webgpu.choice",
    "use_gpu_or_emulator": "devices.anywhere",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'scanedu' has no attribute {name!r}")
    return getattr(import_module(f"scanedu.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
