"""Runs a reader's own launches on an adapter. They gather in a queue, until the host needs to see what they did."""

import math
import struct
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from scanedu.emulator.host.allocation import owner_of
from scanedu.emulator.host.arguments import like_tuple, shapes
from scanedu.emulator.host.device_arrays import cells_of
from scanedu.emulator.host.elsewhere import Elsewhere, Moment, mirror_of, set_mirror
from scanedu.emulator.host.streams import Card
from scanedu.webgpu.adapters import Adapter, Dispatch
from scanedu.webgpu.buffers import Buffer
from scanedu.webgpu.code.writer import CONSTANTS, FAULTS
from scanedu.webgpu.launches import describe
from scanedu.webgpu.probe import has_warps
from scanedu.webgpu.target import Target, Warps
from scanedu.webgpu.translate.shaders import Shader, translate

MOST_QUEUED = 256  # launches
MOST_THREADS_QUEUED = 2**28  # beyond which the screen would have to wait too long for its turn
SLOT = 256  # bytes, a multiple of which each launch's words must start at
ON_THE_CPU = "These times are the CPU's, and say nothing about a GPU."
BY_THE_HOST = "This GPU offers no clock, so the host's is used. Each time includes the wait for the GPU's answer."
TOO_SHORT = "A time was too short for this GPU's clock, which a browser rounds to 0.1 ms. Time many launches together."
NOTHING_TO_TIME = "Events time only kernels here, and none ran between two of them, so that time is NaN."


class Queued(NamedTuple):
    shader: Shader
    dispatch: Dispatch
    buffers: list[Buffer]  # which must live until it has run


def target_of(adapter: Adapter) -> Target:
    facts = adapter.facts
    target = Target(facts.most_threads, facts.shared_bytes, facts.most_buffers, cuts_loops="llvmpipe" in facts.name)
    return replace(target, warps=Warps.SUBGROUPS, directive=facts.subgroups or "") if has_warps(adapter) else target


class WebGpu(Elsewhere):
    def __init__(self, adapter: Adapter, say: Callable[[str], None] | None = None) -> None:
        """Each remark is said once, by default on the standard error."""
        super().__init__()
        self.adapter, self.target = adapter, target_of(adapter)
        self.say = say or (lambda remark: print(remark, file=sys.stderr))
        self.card = Card.like(adapter.facts.name, self.target.most_threads, self.target.shared_bytes)
        self.now = Moment(0, 0.0)
        self._said: set[str] = set()
        self._pipelines: dict[str, Any] = {}
        self._constants: dict[bytes, Any] = {}
        self._faults = adapter.allocate(4)
        self._queue: list[Queued] = []
        self._words, self._threads_queued = bytearray(), 0

    def note(self, remark: str) -> None:
        if remark not in self._said:
            self._said.add(remark)
            self.say(remark)

    def keep(self, cells: np.ndarray) -> None:
        set_mirror(cells, Buffer(self.adapter, self.wait, [owner_of(cells)]))

    def launch(
        self, kernel: Any, blocks: Any, threads: Any, args: tuple, shared_bytes: int, target: Target | None = None
    ) -> None:
        """As in Numba, an array from the host is copied there and back, and the launch is waited for."""
        __tracebackhide__ = True
        grid, block = shapes(blocks, threads)
        visitors: dict[int, list[np.ndarray]] = defaultdict(list)
        args = self._opened(args, visitors)
        borrowed = {owner: Buffer(self.adapter, self.wait, arrays) for owner, arrays in visitors.items()}

        def locate(cells: np.ndarray) -> tuple[Buffer, int]:
            buffer: Any = borrowed.get(id(owner_of(cells))) or mirror_of(cells)
            return buffer, buffer.start_of(cells)

        form, folded, buffers, words = describe(kernel, grid, block, args, locate, int(shared_bytes))
        shader = translate(kernel, form, target or self.target)
        for owner, buffer in borrowed.items():
            for cells in visitors[owner]:
                buffer.send(cells)
        self._enqueue(kernel.py_func.__name__, shader, buffers, folded, words)
        self._threads_queued += math.prod(grid) * math.prod(block)
        if borrowed or len(self._queue) >= MOST_QUEUED or self._threads_queued >= MOST_THREADS_QUEUED:
            self.wait()
        written = [
            buffers[k] for k, is_written in zip(shader.buffers, shader.writes, strict=True) if is_written and k >= 0
        ]
        for owner, buffer in borrowed.items():
            for cells in visitors[owner]:
                if buffer in written and cells.flags.writeable:
                    buffer.fetch(cells)

    def _opened(self, value: Any, visitors: dict[int, list[np.ndarray]]) -> Any:
        """With NumPy's arrays for all arrays. Those that have no buffer are noted, by the id of their owner."""
        if isinstance(value, tuple):
            return like_tuple(value, [self._opened(item, visitors) for item in value])
        if type(value).__name__ in ("In", "Out", "InOut"):
            return self._opened(np.array(value.value) if type(value).__name__ == "In" else value.value, visitors)
        cells = np.asarray(value) if isinstance(value, np.void) else cells_of(value)
        if isinstance(cells, np.ndarray) and getattr(mirror_of(cells), "adapter", None) is not self.adapter:
            visitors[id(owner_of(cells))].append(cells)
        return cells

    def _enqueue(self, name: str, shader: Shader, buffers: list[Buffer], grid: Any, words: list[int]) -> None:
        if shader.code not in self._pipelines:
            self._pipelines[shader.code] = self.adapter.compile(name, shader.code, shader.writes)
        for remark in shader.remarks:
            self.note(remark)
        for buffer in buffers:
            buffer.is_in_use = True
        own = {FAULTS: self._faults, CONSTANTS: self._constants_of(shader)}
        handles = tuple(own[k] if k in own else buffers[k].handle for k in shader.buffers)
        packed = struct.pack(f"<{1 + len(words)}i", len(self._queue), *words)
        packed += bytes(-len(packed) % SLOT)
        dispatch = Dispatch(self._pipelines[shader.code], handles, grid, len(self._words), len(packed))
        self._queue.append(Queued(shader, dispatch, buffers))
        self._words += packed

    def _constants_of(self, shader: Shader) -> Any:
        if CONSTANTS in shader.buffers and shader.constants not in self._constants:
            self._constants[shader.constants] = buffer = self.adapter.allocate(max(len(shader.constants), 4))
            self.adapter.write(buffer, 0, memoryview(shader.constants))
        return self._constants.get(shader.constants)

    def wait(self) -> None:
        __tracebackhide__ = True
        queue, words = self._queue, bytes(self._words)
        if not queue:
            return
        self._queue, self._words, self._threads_queued = [], bytearray(), 0
        start = perf_counter()
        milliseconds = self.adapter.run([each.dispatch for each in queue], words)
        waited = 1000 * (perf_counter() - start)
        by_the_host = self.now.by_the_host + (milliseconds is None)
        taken = waited if milliseconds is None else milliseconds
        self.now = Moment(self.now.launches + len(queue), self.now.milliseconds + taken, by_the_host)
        if any(FAULTS in each.shader.buffers for each in queue):
            self._raise_any_fault(queue)

    def _raise_any_fault(self, queue: list[Queued]) -> None:
        __tracebackhide__ = True
        word = bytearray(4)
        self.adapter.read(self._faults, 0, memoryview(word))
        launch, number = divmod(int.from_bytes(word, "little"), 2**12)
        if number:
            self.adapter.write(self._faults, 0, memoryview(bytes(4)))
            raise queue[launch].shader.faults[number - 1].refusal()

    def between(self, start: Moment, end: Moment) -> float:
        if start.launches == end.launches:
            self.note(NOTHING_TO_TIME)
            return math.nan
        if self.adapter.facts.is_software:
            self.note(ON_THE_CPU)
        if start.by_the_host != end.by_the_host:
            self.note(BY_THE_HOST)
        if start.milliseconds == end.milliseconds:
            self.note(TOO_SHORT)
        return np.float64(end.milliseconds - start.milliseconds)  # by which a program can divide, even if it is 0
