"""A linear recurrence, as a scan of pairs."""

from typing import Any

import numpy as np

from scanedu.operators import monoid
from scanedu.primitives import pairs
from scanedu.timing.experiments.definition import Case, Experiment, Job, digits
from scanedu.uses.recurrences import COMPOSE


def _recurred(n: int) -> Case:
    """With factors of -1 and 1, the answer has a closed form, and stays small."""
    a, b = 2 * digits(n, 2) - 1, digits(n)
    signs = np.cumprod(a, dtype=a.dtype)
    return Case((a, b), signs * np.cumsum(b * signs, dtype=a.dtype))


def _scan_of_maps(device: Any, a: Any, b: Any, out: Any) -> None:
    factors = device.scratch("factors", a.size, a.dtype)
    pairs.run(device, [a, b], [factors, out], monoid(COMPOSE, np.int32), True, False, None)


RECURRENCE = Experiment(
    "Linear recurrence",
    {"a scan of pairs": Job(_scan_of_maps, _recurred)},
    {"CPU loop": Job(_scan_of_maps, _recurred)},
    counted=[2**k for k in range(5, 12, 2)],
)
