"""A device that runs nothing, and writes down what a launcher asks for. A page replays that plan."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device, Kernel, Size
from scanedu.devices.host import Host
from scanedu.emulator.events import Site
from scanedu.kernels.sizes import pieces
from scanedu.source import definition_of
from scanedu.webgpu.obstacles import check_for_obstacles
from scanedu.webgpu.shaders import Buffer, Shader, translate
from scanedu.webgpu.values import Unsupported, check_elements, type_of

MOST_THREADS = 256  # in a block. More is allowed only on some GPUs
MOST_BLOCKS = 65_535  # in each dimension of a grid


class Recorder(Host, Device):
    """Nothing writes to its arrays, so they take up no memory, and a launcher that reads a result back gets 0."""

    name = "webgpu"

    def __init__(self, shaders: list[Shader]) -> None:
        super().__init__()
        self.shaders = shaders
        self.buffers: list[np.ndarray] = []
        self.checked: set[Kernel] = set()
        self.steps: list[dict[str, Any]] = []

    def empty(self, size: Size, dtype: Any) -> Array:
        self.buffers.append(np.zeros(size, dtype))
        return self.buffers[-1]

    def upload(self, host: np.ndarray, into: Array = None) -> Array:
        """A plan holds no data, so a launch that is given this array is refused."""
        return host

    def clear(self, array: Array) -> None:
        buffer, offset = self.locate(array)
        self.steps.append({"clear": buffer, "offset": offset, "size": array.size})

    def launch(self, kernel: Kernel, blocks: int, threads: int, *args: Any) -> None:
        if kernel not in self.checked:
            check_for_obstacles(kernel.py_func)
            self.checked.add(kernel)
        try:
            self.steps.append(self._step(kernel, blocks, threads, args))
        except Unsupported as error:
            definition = definition_of(kernel.py_func.__code__)
            if definition and not error.place:
                error.place = Site(kernel.py_func.__code__, definition.args.args[0].lineno)
            raise

    def _step(self, kernel: Kernel, blocks: int, threads: int, args: tuple) -> dict[str, Any]:
        bound: list[int] = []  # WebGPU takes each buffer once and whole, so an array's offset travels as a word
        kinds: list[Buffer | str] = []
        words = [blocks]
        for arg in args:
            if isinstance(arg, np.ndarray):
                buffer, offset = self.locate(arg)
                if buffer not in bound:
                    bound.append(buffer)
                kinds.append(Buffer(1 + bound.index(buffer), check_elements(arg.dtype), arg.ndim))
                words += [offset, *arg.shape]
            else:
                kinds.append(type_of(arg))
                words.append(int(arg))
        shader = translate(kernel, threads, tuple(kinds))
        if threads > MOST_THREADS:
            raise Unsupported(f"it has blocks of {threads} threads, and WebGPU promises only {MOST_THREADS}")
        if shader not in self.shaders:
            self.shaders.append(shader)
        rows = pieces(blocks, MOST_BLOCKS)
        grid = [pieces(blocks, rows), rows]
        return {"shader": self.shaders.index(shader), "grid": grid, "buffers": bound, "words": words}

    def locate(self, array: np.ndarray) -> tuple[int, int]:
        """The number of its buffer, and how many elements into that it starts."""
        owner = array if array.base is None else array.base
        numbers = [k for k, buffer in enumerate(self.buffers) if buffer is owner]
        if not numbers or not array.flags.c_contiguous:
            raise Unsupported("it is given a strided array, or one from the host")
        start = self.buffers[numbers[0]].ctypes.data
        return numbers[0], (array.ctypes.data - start) // array.itemsize


def plan(launcher: Callable, lengths: Sequence[int], shaders: list[Shader]) -> dict[str, Any]:
    """Of launcher(device, *arrays), for int32 arrays of those lengths. New shaders are added to the list."""
    device = Recorder(shaders)
    arrays = [device.empty(length, np.int32) for length in lengths]
    returned = launcher(device, *arrays)
    result, _ = device.locate(returned if device.holds(returned) else arrays[-1])
    return {"buffers": [buffer.size for buffer in device.buffers], "steps": device.steps, "result": result}
