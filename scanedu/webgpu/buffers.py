"""A buffer on the GPU, which stands for a stretch of the host's memory. Either is brought up to date on demand."""

import weakref
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.array_utils import byte_bounds

from scanedu.webgpu.adapters import Adapter, AdapterError


def _rounded_up(size: int) -> int:
    """To whole words."""
    return size + -size % 4


class Buffer:
    def __init__(self, adapter: Adapter, wait: Callable[[], None], arrays: Sequence[np.ndarray]) -> None:
        """For arrays that lie in one allocation. `wait` finishes the launches so far."""
        firsts, lasts = zip(*map(byte_bounds, arrays), strict=True)
        self.adapter, self.wait = adapter, wait
        self.address, self.size = min(firsts), max(lasts) - min(firsts)
        if self.size > adapter.facts.most_bytes:
            most = adapter.facts.most_bytes
            raise AdapterError(
                f"An array may have {most:,} bytes on this GPU, and not {self.size:,}. Use a smaller one."
            )
        self.handle = adapter.allocate(max(self.size + -self.size % 16, 16))  # whole vectors
        self.is_in_use = False  # whether a launch has had it, so that what it holds may be yet to come
        weakref.finalize(self, adapter.free, self.handle).atexit = False

    def start_of(self, cells: np.ndarray) -> int:
        return cells.__array_interface__["data"][0] - self.address if cells.size else 0

    def fetch(self, cells: np.ndarray) -> None:
        """Copies just those cells to the host."""
        if cells.size:
            start, words = self._words_around(cells)
            cells[...] = self._among(words, start, cells)

    def send(self, cells: np.ndarray) -> None:
        """Copies just those cells to the GPU."""
        if not cells.size:
            return
        start, end = self._span(cells)
        if self.is_in_use:
            self.wait()
        is_whole = cells.flags.forc and cells.nbytes == min(end, self.size) - start
        words = np.zeros(end - start, np.uint8) if is_whole else self._words_around(cells)[1]
        self._among(words, start, cells)[...] = cells
        self.adapter.write(self.handle, start, words.data)

    def _span(self, cells: np.ndarray) -> tuple[int, int]:
        first, last = (bound - self.address for bound in byte_bounds(cells))
        return first - first % 4, _rounded_up(last)

    def _words_around(self, cells: np.ndarray) -> tuple[int, np.ndarray]:
        start, end = self._span(cells)
        if self.is_in_use:
            self.wait()
        words = np.empty(end - start, np.uint8)
        self.adapter.read(self.handle, start, words.data)
        return start, words

    def _among(self, words: np.ndarray, start: int, cells: np.ndarray) -> np.ndarray:
        """The same cells, as they lie in words that begin at that byte of the buffer."""
        return np.ndarray(cells.shape, cells.dtype, words, self.start_of(cells) - start, cells.strides)
