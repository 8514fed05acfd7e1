"""A device that runs nothing, and writes down what a launcher asks for. A page replays that plan."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device, Kernel, Size
from scanedu.devices.host import Host
from scanedu.webgpu.code.writer import FAULTS
from scanedu.webgpu.launches import describe
from scanedu.webgpu.target import Target, Unsupported, Warps
from scanedu.webgpu.translate.shaders import translate

IN_A_BROWSER = "enable subgroups; diagnostic(off, subgroup_uniformity);"
ANY_BROWSER = Target(warps=Warps.REFUSED)  # through shared memory, a warp's time would mislead
WITH_WARPS = Target(shared_bytes=32_768, warps=Warps.SUBGROUPS, directive=IN_A_BROWSER)  # the page must test for both
LONG = 2**25  # elements. Shorter arrays take the same shader, so that a page holds fewer
FROM_THE_HOST = -1  # in place of a buffer's number


class Recorder(Host, Device):
    """Nothing writes to its arrays, so they take up no memory, and a launcher that reads a result back gets 0."""

    name = "webgpu"

    def __init__(self, shaders: list[dict[str, Any]], target: Target) -> None:
        super().__init__()
        self.shaders, self.target = shaders, target
        self.buffers: list[np.ndarray] = []
        self.steps: list[dict[str, Any]] = []

    def empty(self, size: Size, dtype: Any) -> Array:
        self.buffers.append(np.zeros(size, dtype))
        return self.buffers[-1]

    def upload(self, host: np.ndarray, into: Array = None) -> Array:
        """A plan holds no data, so a launch that is given this array is refused."""
        return host

    def clear(self, array: Array) -> None:
        buffer, start = self.locate(array)
        offset = start // array.itemsize * _words_in(array.dtype)
        self.steps.append({"clear": buffer, "offset": offset, "size": array.size * _words_in(array.dtype)})

    def launch(self, kernel: Kernel, blocks: int, threads: int, *args: Any) -> None:
        form, grid, given, words = describe(kernel, (blocks, 1, 1), (threads, 1, 1), args, self.locate, is_packed=False)
        shader = translate(kernel, form._replace(longest=max(form.longest, LONG)), self.target)
        if FROM_THE_HOST in given or shader.constants:
            raise Unsupported("it is given an array from the host")
        if (text := {"code": shader.code, "writes": shader.writes}) not in self.shaders:
            self.shaders.append(text)
        buffers = [self.faults() if k == FAULTS else given[k] for k in shader.buffers]
        self.steps.append({"shader": self.shaders.index(text), "grid": grid, "buffers": buffers, "words": [0, *words]})

    def faults(self) -> int:
        return self.locate(self.scratch("faults", 1, np.int32))[0]

    def locate(self, array: np.ndarray) -> tuple[int, int]:
        """The number of its buffer, and how many of the host's bytes into that it starts."""
        owner = array if array.base is None else array.base
        for number, buffer in enumerate(self.buffers):
            if buffer is owner:
                return number, array.ctypes.data - buffer.ctypes.data
        return FROM_THE_HOST, 0


def _words_in(dtype: np.dtype) -> int:
    """A flag has a whole word, so that storing one takes no atomic."""
    return max(dtype.itemsize // 4, 1)


def plan(
    launcher: Callable, given: Sequence[tuple[int, str]], shaders: list[dict[str, Any]], target: Target
) -> dict[str, Any]:
    """Of launcher(device, *arrays), for arrays of those lengths and types. New shaders are added to the list."""
    device = Recorder(shaders, target)
    arrays = [device.empty(length, dtype) for length, dtype in given]
    returned = launcher(device, *arrays)
    result, _ = device.locate(returned if device.holds(returned) else arrays[-1])
    faults = device.faults()
    words = [buffer.size * _words_in(buffer.dtype) for buffer in device.buffers]
    return {"buffers": words, "steps": device.steps, "result": result, "faults": faults}
