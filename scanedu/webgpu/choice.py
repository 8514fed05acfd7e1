"""Picks the fastest place for a reader's own kernels, and sends them there."""

from functools import cache

from scanedu.devices.anywhere import Warner
from scanedu.devices.gpu import Gpu
from scanedu.devices.probe import gpu_problem
from scanedu.emulator.host.tally import Watcher, watchers
from scanedu.emulator.launching import watch
from scanedu.webgpu.adapters import AdapterError
from scanedu.webgpu.device import WebGpu
from scanedu.webgpu.native import NativeAdapter

DEVICES = ("gpu", "webgpu", "emulator")
native_adapter = cache(NativeAdapter)


def why_no_webgpu() -> str:
    """Empty if there is an adapter, and it is a real GPU."""
    try:
        facts = native_adapter().facts
    except AdapterError as error:
        return str(error)
    return f"WebGPU finds only {facts.name}." if facts.is_software else ""


def switch_to(device: str | None, emulator: Watcher) -> tuple[str, str]:
    """Gives the device's name, and a sentence on it. If it is the emulator, the watcher hears of its hazards."""
    if device is not None and device not in DEVICES:
        raise ValueError(f"The device must be 'gpu', 'webgpu' or 'emulator', not {device!r}.")
    chosen = device or ("gpu" if not gpu_problem() else "emulator" if why_no_webgpu() else "webgpu")
    if chosen == "gpu":
        if problem := gpu_problem():
            raise ValueError(f"The 'gpu' device cannot be used. {problem}")
        watchers.clear()
        return chosen, f"Kernels run on {Gpu().card}, through CUDA."
    if chosen == "webgpu":
        watch(WebGpu(native_adapter()))
        return chosen, f"Kernels run on {native_adapter().facts.name}, through WebGPU."
    watch(emulator)
    return chosen, "Kernels run on the emulator." + ("" if device else f" There is no CUDA GPU. {why_no_webgpu()}")


def use_device(device: str | None = None) -> str:
    """Make plain Numba code in later cells run on the best device that there is, and print which that is.

    That is an NVIDIA GPU through CUDA, or else any other GPU through WebGPU, or else the emulator. Call it before you
    define a kernel that has a signature, or import names from ``numba.cuda``.

    Args:
        device: ``"gpu"``, ``"webgpu"`` or ``"emulator"``, to choose for yourself. Only then can WebGPU be a software
            adapter. A device that can't be used is a ``ValueError``, with the cure.

    Returns:
        One of those three names.
    """
    chosen, sentence = switch_to(device, Warner())
    print(sentence)
    return chosen
