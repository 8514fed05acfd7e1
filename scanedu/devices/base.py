"""Memory, and a device: memory on which a launcher can run kernels."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy array, a Numba device array, or either as a kernel sees it
Kernel: TypeAlias = Any  # anything decorated with @cuda.jit
Size: TypeAlias = int | tuple[int, ...]


class OutOfMemory(MemoryError, ValueError):
    """The job is too large for the free memory of the GPU, or of the host."""


class Memory(ABC):
    """One job's use of some memory. Its scratch space lasts as long as this object does."""

    name: str

    def __init__(self) -> None:
        self._scratch: dict[tuple, Array] = {}

    def scratch(self, purpose: str, size: Size, dtype: Any) -> Array:
        """Working space with unknown contents. It is allocated once, and reused when the job is run again."""
        key = purpose, size, dtype
        if key not in self._scratch:
            self._scratch[key] = self.empty(size, dtype)
        return self._scratch[key]

    def zeroed(self, purpose: str, size: int, dtype: Any) -> Array:
        """The same, set to zero."""
        array = self.scratch(purpose, size, dtype)
        self.clear(array)
        return array

    @abstractmethod
    def empty(self, size: Size, dtype: Any) -> Array: ...

    @abstractmethod
    def clear(self, array: Array) -> None: ...

    @abstractmethod
    def holds(self, array: Array) -> bool:
        """Whether work in this memory can use the array where it lies."""

    @abstractmethod
    def upload(self, host: np.ndarray, into: Array = None) -> Array:
        """The contiguous host array's elements, in this memory."""

    @abstractmethod
    def download(self, array: Array) -> np.ndarray:
        """The contiguous array's elements, on the host."""

    @abstractmethod
    def flipped(self, array: Array) -> Array:
        """A view of the array from its last element to its first."""


class Device(Memory):
    capability: tuple[int, int] = (7, 5)  # where there is no GPU, kernels take the shapes of a T4

    def __init__(self) -> None:
        super().__init__()
        self.lasting: dict = {}  # for small state that may outlive the job

    @abstractmethod
    def launch(self, kernel: Kernel, blocks: int, threads: int, *args: Any) -> None: ...
