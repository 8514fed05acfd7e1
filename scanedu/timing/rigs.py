"""What a sweep times on: a GPU with its stopwatch, through CUDA or through WebGPU. The two have the same methods."""

import math
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Device, Memory
from scanedu.devices.choice import named_device, why_no_gpu
from scanedu.devices.gpu import Gpu
from scanedu.timing.copies import COPIES, COPY
from scanedu.timing.timers import call_seconds, cpu_seconds, gpu_seconds
from scanedu.webgpu.target import Warps

if TYPE_CHECKING:
    from scanedu.webgpu.device import WebGpu

THROUGH_WEBGPU = ", through WebGPU"  # ends such a card's name
BATCH_MS = 8  # a browser rounds its clock to 0.1 ms, so one run is too short to time
MOST_LAUNCHES, MOST_SECONDS = 128, 0.05  # after a batch with as many, we try no longer one
MOST_ON_A_PHONE = 2**22  # elements

Timer = Callable[[], float]  # gives the seconds of one run, or NaN


def device_copy(_: Memory, x: Array, out: Array) -> None:
    """The driver's own copy. Numba's copy_to_device spends longer on its checks than a launch takes."""
    cuda.cudadrv.driver.device_to_device(out, x, x.nbytes)


class CudaRig:
    most_elements, has_warps = math.inf, True

    def __init__(self) -> None:
        self.card, self.copies = Gpu().card, {COPY: device_copy}
        self._own = Gpu()
        self._overwrite_cache()  # its buffer must fit too

    def device(self) -> Device:
        return Gpu()

    def wait(self) -> None:
        cuda.synchronize()

    def gpu_timer(self, call: Callable) -> Timer:
        return partial(gpu_seconds, call, self._overwrite_cache)

    def call_timer(self, call: Callable) -> Timer:
        return partial(call_seconds, call, self._overwrite_cache)

    def _overwrite_cache(self) -> None:
        """Otherwise a run would find the last one's data there, and seem too fast."""
        self._own.zeroed("cache", 2 * cuda.get_current_device().L2_CACHE_SIZE, "uint8")


class WebGpuRig:
    def __init__(self, gpu: "WebGpu") -> None:
        self.gpu, self.card, self.copies = gpu, gpu.adapter.facts.name + THROUGH_WEBGPU, COPIES
        self.most_elements = MOST_ON_A_PHONE if gpu.adapter.facts.is_phone else math.inf
        self.has_warps = gpu.target.warps is Warps.SUBGROUPS
        probe = self.device()
        clear = partial(probe.clear, probe.empty(1024, np.int32))
        self.has_clock = not all(self._batch(clear, 1)[1] for _ in range(3))

    def device(self) -> Device:
        from scanedu.webgpu.mirrored import Mirrored  # only now, as CUDA's timer needs no translator

        return Mirrored(self.gpu)

    def wait(self) -> None:
        self.gpu.wait()

    def gpu_timer(self, call: Callable) -> Timer:
        """A sample in which the GPU's clock fails is dropped. If it always fails, the host's is used."""
        repeats = self._batch_size(call)

        def sample() -> float:
            milliseconds, is_by_the_host = self._batch(call, repeats)
            is_spoilt = milliseconds == 0 or (is_by_the_host and self.has_clock)
            return math.nan if is_spoilt else milliseconds / 1000 / repeats

        return sample

    def call_timer(self, call: Callable) -> Timer:
        return partial(cpu_seconds, partial(self._batch, call, 1))

    def _batch_size(self, call: Callable) -> int:
        repeats = 1
        while True:
            started, before = perf_counter(), self.gpu.now.launches
            milliseconds, _ = self._batch(call, repeats)
            launches = max(self.gpu.now.launches - before, repeats)
            if milliseconds >= BATCH_MS or launches >= MOST_LAUNCHES or perf_counter() - started >= MOST_SECONDS:
                return repeats
            repeats *= 2

    def _batch(self, call: Callable, repeats: int) -> tuple[float, bool]:
        """Its milliseconds, and whether the host's clock gave any of them."""
        self.wait()
        start = self.gpu.now
        for _ in range(repeats):
            call()
        self.wait()
        return self.gpu.now.milliseconds - start.milliseconds, self.gpu.now.by_the_host > start.by_the_host


Rig = CudaRig | WebGpuRig


def best_rig(device: str | None = None) -> tuple[Rig | None, str]:
    """CUDA's, or else a real GPU's through WebGPU, or else none and why. A device that is named must be there."""
    reason = why_no_gpu()
    if device == "gpu" and reason:
        raise ValueError(f"The 'gpu' device cannot be used. {reason}")
    if device != "webgpu" and not reason:
        return CudaRig(), ""
    if device is None and named_device(None):
        return None, reason

    from scanedu.webgpu.choice import native_adapter, why_no_webgpu
    from scanedu.webgpu.device import WebGpu

    if device is None and (other_reason := why_no_webgpu()):
        return None, f"{reason} {other_reason}"
    return WebGpuRig(WebGpu(native_adapter())), ""
