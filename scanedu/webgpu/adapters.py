"""The little that the device needs of WebGPU. There is one adapter for Python itself, and one for a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

NO_MEMORY = "The GPU has no memory left for an array of {:,} bytes. Use a smaller input, or close other programs."
LOST = (
    "The GPU was lost, perhaps since a kernel took so long that the system reset it. Run again with a smaller input. "
    "If that fails too, restart the browser or Python."
)
REJECTED = "This GPU's compiler rejects our translation of {}, which is a fault in scanedu. Please report it: {}"


class AdapterError(ValueError):
    """The adapter can't be opened, or can't go on. Its message has a step to take."""


@dataclass(frozen=True)
class Facts:
    name: str  # a software adapter is named as the CPU that it is
    is_software: bool
    most_threads: int
    shared_bytes: int
    most_buffers: int
    most_bytes: int  # in one buffer
    subgroups: str | None  # the directive that turns them on, if there are any
    is_phone: bool = False  # one that runs short of memory closes the tab


class Dispatch(NamedTuple):
    pipeline: Any
    buffers: tuple
    grid: tuple[int, int, int]
    start: int  # of its words, in bytes
    size: int


class Adapter(Protocol):
    """Places and sizes are in bytes, and multiples of 4. Each call waits until it is done."""

    facts: Facts

    def allocate(self, size: int) -> Any:
        """A buffer of zeros."""

    def free(self, buffer: Any) -> None: ...

    def write(self, buffer: Any, start: int, data: memoryview) -> None: ...

    def read(self, buffer: Any, start: int, into: memoryview) -> None: ...

    def compile(self, name: str, code: str, writes: Sequence[bool]) -> Any:
        """A pipeline. Its binding 0 is a launch's words, and `writes` has an entry for each of the others."""

    def run(self, dispatches: list[Dispatch], words: bytes) -> float | None:
        """Gives the milliseconds by the GPU's own clock, if it has one."""
