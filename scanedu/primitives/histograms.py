"""histogram."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from scanedu.devices.base import Array
from scanedu.devices.gpu import Gpu, on_gpu
from scanedu.dtypes import supported_dtype
from scanedu.kernels.histogram import extremes
from scanedu.primitives.inputs.arguments import as_vector, check_size, whole_number
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.placement import bring, give
from scanedu.primitives.workers.choice import choose_worker


@at_the_door
def histogram(x: Any, bins: Any = 10, range: Any = None, *, device: str | None = None) -> tuple[Array, Array]:
    """The counts and the edges that ``np.histogram`` gives.

    Args:
        bins: The number of equal bins, or their rising edges. Each includes its left edge, and the last its right too.
        range: The outer edges of equal bins, by default the lowest and highest element. Elements outside are left out.

    Example:
        >>> histogram([0, 1, 1, 4], bins=2)
        (array([3, 1]), array([0., 2., 4.]))
    """
    given = as_vector(x)
    if np.iterable(bins) and not isinstance(bins, str):
        bins = as_vector(bins, "bins")
        if bins.size < 2 or np.isnan(bins).any():
            raise ValueError("bins must be a number of bins, or at least two edges with no NaN among them.")
    else:
        check_size(whole_number(bins, "bins", lowest=1))
    is_two_numbers = np.iterable(range) and [isinstance(end, Real) for end in range] == [True, True]
    if range is not None and not is_two_numbers:
        raise TypeError(f"range must be two numbers, (lowest, highest), not {range!r}.")
    worker, place = choose_worker(device, max(given.size, int(bins) if isinstance(bins, Integral) else bins.size))
    x = bring(place, given)

    sample = x
    if on_gpu(x):  # the edges depend only on the type, and perhaps on the extremes
        sample = extremes(Gpu(), x) if range is None and x.size else np.empty(0, x.dtype)
    if range is None and isinstance(bins, Integral) and not np.isfinite(sample).all():
        raise ValueError(
            "x holds a value that is not finite, so its range cannot be found. Pass range= to leave it out."
        )
    edges = np.histogram_bin_edges(sample.view(np.uint8) if sample.dtype == bool else sample, bins, range)
    compared = edges.astype(supported_dtype(np.result_type(x.dtype, edges.dtype), "The type of the edges"))
    counts = place.empty(edges.size - 1, np.int64)
    worker.histogram(x, counts, compared)
    return give(place, counts, given), give(place, bring(place, edges), given)
