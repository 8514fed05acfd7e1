"""The device on which the package's own launchers reach WebGPU."""

from dataclasses import replace
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device, Kernel, Size
from scanedu.devices.host import Host
from scanedu.emulator.host.elsewhere import fetched, send
from scanedu.kernels.copy import fill
from scanedu.webgpu.device import WebGpu
from scanedu.webgpu.target import Warps


class Mirrored(Host, Device):
    """Its arrays are NumPy's, each with a buffer behind it. As in a plan, a launcher that reads one finds zeros."""

    name = "webgpu"

    def __init__(self, gpu: WebGpu) -> None:
        super().__init__()
        self.gpu, self.target = gpu, gpu.target
        if self.target.warps is Warps.SHARED_MEMORY:  # their time would mislead
            self.target = replace(self.target, warps=Warps.REFUSED)

    def empty(self, size: Size, dtype: Any) -> Array:
        array = np.zeros(size, dtype)
        self.gpu.keep(array)
        return array

    def clear(self, array: Array) -> None:
        fill(self, array, array.dtype.type(0))

    def upload(self, host: np.ndarray, into: Array = None) -> Array:
        array = self.empty(host.size, host.dtype) if into is None else into
        array[...] = host
        send(array)
        return array

    def download(self, array: Array) -> np.ndarray:
        return fetched(array)

    def launch(self, kernel: Kernel, blocks: int, threads: int, *args: Any) -> None:
        self.gpu.launch(kernel, blocks, threads, args, 0, self.target)
