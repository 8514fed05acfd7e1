"""A linear recurrence, as a scan of pairs."""

from typing import Any

import numpy as np

from scanedu.kernels import fallback
from scanedu.operators import Operator, monoid
from scanedu.primitives.workers.choice import worker_in
from scanedu.primitives.workers.options import ScanOptions
from scanedu.timing.experiments.definition import PAGE_SIZES, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe, digits
from scanedu.timing.experiments.scans import in_page
from scanedu.uses.recurrences import COMPOSE


def _recurred(n: int) -> Case:
    """With factors of -1 and 1, the answer has a closed form, and stays small."""
    a, b = 2 * digits(n, 2) - 1, digits(n)
    signs = np.cumprod(a, dtype=a.dtype)
    return Case((a, b), signs * np.cumsum(b * signs, dtype=a.dtype))


def _scan_of_maps(device: Any, a: Any, b: Any, out: Any) -> None:
    factors = device.scratch("factors", a.size, a.dtype)
    worker_in(device).scan((a, b), (factors, out), monoid(COMPOSE, np.int32), ScanOptions())


def _compose_in_a_word(earlier: Any, later: Any) -> Any:
    """Each has a map's factor in its low half, and its term in its high half."""
    a, b = np.int32(earlier), np.int32(earlier >> 32)
    c, d = np.int32(later), np.int32(later >> 32)
    return np.int64(np.uint32(a * c)) | np.int64(np.int32(b * c + d)) << 32


_IN_A_WORD = Operator(_compose_in_a_word, identity=1)


def _recurred_side_by_side(n: int) -> Case:
    def maps(both: np.ndarray) -> np.ndarray:
        signs = np.cumprod(both[::2], dtype=both.dtype)
        return np.column_stack([signs, signs * np.cumsum(both[1::2] * signs, dtype=both.dtype)]).ravel()

    return Case.of(maps, Recipe("random", 2 * n, 2, least=-1, step=2))


def _scan_of_words(device: Any, both: Any, out: Any) -> None:
    fallback.scan(device, both.view(np.int64), out.view(np.int64), monoid(_IN_A_WORD, np.int64), tile_size=256)


RECURRENCE = Experiment(
    "Linear recurrence",
    {"a scan of pairs": Job(_scan_of_maps, _recurred)},
    {"CPU loop": Job(_scan_of_maps, _recurred)},
    counted=[2**k for k in range(5, 12, 2)],
).with_portable(
    {"a scan of pairs": Job(_scan_of_words, _recurred_side_by_side), "a plain sum": in_page(fallback.scan)},
    "Both are the kernel of 8c. Each pair lies side by side, in 8 bytes.",
    timed=PAGE_SIZES[:-1],
)
