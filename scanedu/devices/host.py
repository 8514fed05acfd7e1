"""The host's memory, and the emulator, which runs kernels in it."""

from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device, Kernel, Memory, Size
from scanedu.emulator.host.allocation import allocate
from scanedu.emulator.traces import recording


class Host(Memory):
    """Where the sequential loops run."""

    name = "cpu"

    def empty(self, size: Size, dtype: Any) -> Array:
        return np.empty(size, dtype)

    def clear(self, array: Array) -> None:
        array.fill(0)

    def holds(self, array: Array) -> bool:
        return type(array) is np.ndarray and array.dtype.isnative and array.flags.aligned

    def upload(self, host: np.ndarray, into: Array = None) -> Array:
        if into is None:
            return host
        into[:] = host
        return into

    def download(self, array: Array) -> np.ndarray:
        return array

    def flipped(self, array: Array) -> Array:
        return array[::-1]


class Emulator(Host, Device):
    """Runs kernels as Python. The emulator is imported on first use, so that a GPU's user never waits for it."""

    name = "emulator"

    def empty(self, size: Size, dtype: Any) -> Array:
        return allocate(size, dtype)

    def scratch(self, purpose: str, size: Size, dtype: Any) -> Array:
        array = super().scratch(purpose, size, dtype)
        if run := recording.get():
            run.name(**{purpose: array})
        return array

    def launch(self, kernel: Kernel, blocks: int, threads: int, *args: Any) -> None:
        from scanedu.emulator.launching import launch

        launch(kernel, blocks, threads, *args)
