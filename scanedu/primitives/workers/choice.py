"""Who does a public function's work: the sequential loops, or kernels on a device. It is chosen once, at the door.

The two have the same methods. Each takes flat arrays that lie in its `memory`, with their contents already checked.
"""

from typing import Any, TypeAlias

from scanedu.devices.base import Device, Memory
from scanedu.devices.choice import choose
from scanedu.primitives.workers.by_kernels import Kernels
from scanedu.primitives.workers.by_loops import Loops

Worker: TypeAlias = Loops | Kernels


def worker_in(memory: Memory) -> Worker:
    return Kernels(memory) if isinstance(memory, Device) else Loops(memory)


def choose_worker(device: Any, size: int, algorithm: str = "auto", work: int = 0) -> tuple[Worker, Memory]:
    """For the caller's `device=`, and a job of that many elements. Also returns where the worker's arrays lie."""
    memory = choose(device, size, algorithm, work)
    return worker_in(memory), memory
