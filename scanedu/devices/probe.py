"""Finds out whether there is a GPU that really runs kernels and, if not, why."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata

import numba
import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.devices.gpu import Gpu
from scanedu.emulator.host.tally import for_real
from scanedu.phrases import first_complaint

COLAB_GPU = "On Colab, choose Runtime > Change runtime type > T4 GPU."
_INSTALL = 'Install the compiler with pip install "numba-cuda[cu12]", then restart Python.'
_DRIVER = "Update the NVIDIA driver, or install a numba-cuda whose CUDA version is no newer than nvidia-smi shows."
_CURES = {  # by what the error mentions
    "unsupported_ptx": _DRIVER,
    "unsupported .version": _DRIVER,
    "insufficient_driver": _DRIVER,
    "mismatch": _DRIVER,
    "out_of_memory": "Close the other programs that are using the GPU.",
}


@dataclass(frozen=True)
class Problem:
    """Why kernels cannot run on a GPU."""

    cause: str
    cure: str
    gpu_is_present: bool

    def __str__(self) -> str:
        return f"{self.cause} {self.cure}"


@cuda.jit
def probe(answer: Array) -> None:
    answer[0] = 42


@cache
@for_real()
def gpu_problem() -> Problem | None:
    """None if a kernel has run on the GPU. That the libraries load is no proof: the driver may refuse their code."""
    if numba.config.ENABLE_CUDASIM:
        return Problem("NUMBA_ENABLE_CUDASIM hides any GPU.", "Unset it and restart Python.", gpu_is_present=False)
    try:
        if cuda.current_context().device.compute_capability < (7, 0):
            return Problem("The GPU is older than compute capability 7.0.", COLAB_GPU, gpu_is_present=True)
        gpu = Gpu()
        answer = gpu.upload(np.zeros(1, np.int32))
        gpu.launch(probe, 1, 1, answer)
        if gpu.download(answer)[0] != 42:
            return Problem("A test kernel gave a wrong answer on the GPU.", _DRIVER, gpu_is_present=True)
    except Exception as error:  # the driver, the compiler and the linker each raise their own
        return diagnose(error)
    return None


def diagnose(error: Exception) -> Problem:
    text = str(error).lower()
    if any(sign in text for sign in ("driver library cannot be found", "no_device", "no cuda-capable", "stub_library")):
        return Problem("No NVIDIA GPU was found.", COLAB_GPU, gpu_is_present=False)
    cure = next((cure for sign, cure in _CURES.items() if sign in text), _INSTALL)
    return Problem(f"There is a GPU, but a test kernel failed on it ({first_complaint(error)}).", cure, True)


def versions() -> dict[str, str]:
    """Of all that a result or a fault may depend on."""
    found = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    for package in ("scanedu", "numpy", "numba", "numba-cuda", "torch", "cupy-cuda12x", "cupy-cuda13x"):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
