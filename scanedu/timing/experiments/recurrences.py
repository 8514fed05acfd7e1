"""A linear recurrence, as a scan of pairs."""

from typing import Any

import numpy as np

from scanedu.operators import monoid
from scanedu.primitives.workers.choice import worker_in
from scanedu.primitives.workers.options import ScanOptions
from scanedu.timing.experiments.definition import Case, Experiment, Job
from scanedu.timing.experiments.inputs import digits
from scanedu.uses.recurrences import COMPOSE


def _recurred(n: int) -> Case:
    """With factors of -1 and 1, the answer has a closed form, and stays small."""
    a, b = 2 * digits(n, 2) - 1, digits(n)
    signs = np.cumprod(a, dtype=a.dtype)
    return Case((a, b), signs * np.cumsum(b * signs, dtype=a.dtype))


def _scan_of_maps(device: Any, a: Any, b: Any, out: Any) -> None:
    factors = device.scratch("factors", a.size, a.dtype)
    worker_in(device).scan((a, b), (factors, out), monoid(COMPOSE, np.int32), ScanOptions())


RECURRENCE = Experiment(
    "Linear recurrence",
    {"a scan of pairs": Job(_scan_of_maps, _recurred)},
    {"CPU loop": Job(_scan_of_maps, _recurred)},
    counted=[2**k for k in range(5, 12, 2)],
)
