"""WebGPU outside a browser, through the package wgpu."""

import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from scanedu.webgpu.adapters import LOST, NO_MEMORY, REJECTED, AdapterError, Dispatch, Facts

NOT_INSTALLED = "WebGPU needs the package wgpu. Install it with: python -m pip install wgpu"
NO_ADAPTER = "WebGPU finds no GPU here. Update the graphics driver. On Linux, install its Vulkan driver."
IN_SOFTWARE = re.compile(r"swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b", re.IGNORECASE)
LIMITS = [
    *("max-compute-invocations-per-workgroup", "max-compute-workgroup-size-x", "max-compute-workgroup-storage-size"),
    *("max-storage-buffers-per-shader-stage", "max-storage-buffer-binding-size", "max-buffer-size"),
]


class NativeAdapter:
    def __init__(self) -> None:
        if not find_spec("wgpu"):
            raise AdapterError(NOT_INSTALLED)
        self.wgpu = import_module("wgpu")
        try:
            adapter = self.wgpu.gpu.request_adapter_sync(power_preference="high-performance")
            features = [name for name in ("timestamp-query", "subgroup") if name in adapter.features]
            limits = {name: adapter.limits[name] for name in LIMITS}
            self.device = adapter.request_device_sync(required_features=features, required_limits=limits)
        except RuntimeError as error:
            raise AdapterError(NO_ADAPTER) from error
        self.facts = _facts(adapter.info, limits, features)
        self.stamps = self.device.create_buffer(size=16, usage="QUERY_RESOLVE|COPY_SRC")
        self.clock = self.device.create_query_set(type="timestamp", count=2) if "timestamp-query" in features else None

    @contextmanager
    def _failing_with(self, message: str) -> Iterator[None]:
        try:
            yield
        except (self.wgpu.GPUError, RuntimeError) as error:
            raise AdapterError(LOST if "lost" in str(error) else message.replace("{}", str(error))) from error

    def allocate(self, size: int) -> Any:
        with self._failing_with(NO_MEMORY.format(size)):
            return self.device.create_buffer(size=size, usage="STORAGE|COPY_SRC|COPY_DST")

    def free(self, buffer: Any) -> None:
        buffer.destroy()

    def write(self, buffer: Any, start: int, data: memoryview) -> None:
        with self._failing_with(NO_MEMORY.format(len(data))):
            self.device.queue.write_buffer(buffer, start, data)
            self.device.queue.submit([])

    def read(self, buffer: Any, start: int, into: memoryview) -> None:
        with self._failing_with(NO_MEMORY.format(len(into))):
            into[:] = self.device.queue.read_buffer(buffer, start, len(into))

    def compile(self, name: str, code: str, writes: Sequence[bool]) -> Any:
        kinds: list[dict] = [{"type": "uniform", "has_dynamic_offset": True}]
        kinds += [{"type": "storage" if is_written else "read-only-storage"} for is_written in writes]
        entries = [{"binding": k, "visibility": "COMPUTE", "buffer": kind} for k, kind in enumerate(kinds)]
        with self._failing_with(REJECTED.format(name, "{}")):
            group = self.device.create_bind_group_layout(entries=entries)
            layout = self.device.create_pipeline_layout(bind_group_layouts=[group])
            compute = {"module": self.device.create_shader_module(code=code)}
            return self.device.create_compute_pipeline(layout=layout, compute=compute), group

    def run(self, dispatches: list[Dispatch], words: bytes) -> float | None:
        with self._failing_with(LOST):
            self.device.queue.submit([self._encoded(dispatches, words)])
            start, end = struct.unpack("<2Q", self.device.queue.read_buffer(self.stamps))  # which waits
        return (end - start) * self._nanoseconds_a_tick() / 1e6 if self.clock and start and end >= start else None

    def _encoded(self, dispatches: list[Dispatch], words: bytes) -> Any:
        uniform = self.device.create_buffer_with_data(data=words, usage="UNIFORM")

        @cache
        def group_for(layout: Any, buffers: tuple, size: int) -> Any:
            resources = [{"buffer": uniform, "size": size}, *({"buffer": buffer} for buffer in buffers)]
            entries = [{"binding": k, "resource": resource} for k, resource in enumerate(resources)]
            return self.device.create_bind_group(layout=layout, entries=entries)

        encoder = self.device.create_command_encoder()
        ends = {"query_set": self.clock, "beginning_of_pass_write_index": 0, "end_of_pass_write_index": 1}
        work = encoder.begin_compute_pass(timestamp_writes=ends if self.clock else None)
        for (pipeline, layout), buffers, grid, start, size in dispatches:
            work.set_pipeline(pipeline)
            work.set_bind_group(0, group_for(layout, buffers, size), [start])
            work.dispatch_workgroups(*grid)
        work.end()
        if self.clock:
            encoder.resolve_query_set(self.clock, 0, 2, self.stamps, 0)
        return encoder.finish()

    def _nanoseconds_a_tick(self) -> float:
        """Unlike a browser, wgpu gives raw ticks, and only its C library knows their length."""
        library = import_module("wgpu.backends.wgpu_native._ffi").lib
        return library.wgpuQueueGetTimestampPeriod(self.device.queue._internal)


def _facts(info: Any, limits: dict[str, int], features: list[str]) -> Facts:
    threads, width, shared_bytes, buffers, *sizes = limits.values()
    is_software = info["adapter_type"] == "CPU" or bool(IN_SOFTWARE.search(info["device"]))
    name = f"this computer's CPU, standing in for a GPU ({info['device']})" if is_software else info["device"]
    subgroups = "" if "subgroup" in features else None
    return Facts(name, is_software, min(threads, width), shared_bytes, buffers, min(sizes), subgroups)
