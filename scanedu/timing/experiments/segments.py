"""A segmented sum, as one segment grows."""

from functools import partial
from typing import Any

import numpy as np

from scanedu.kernels import segmented, segments, thread_per_segment
from scanedu.sequential import segmented as segment_loops
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job, digits


def _uneven(longest: int, n: int) -> Case:
    """One long segment, and the others of 4."""
    x, offsets = digits(n), np.append(0, np.arange(longest, n + 1, 4))
    totals = np.cumsum(x, dtype=x.dtype)
    return Case((x, offsets), totals - np.repeat((totals - x)[offsets[:-1]], np.diff(offsets)))


def _by_heads(device: Any, x: Any, offsets: Any, out: Any) -> None:
    heads = segments.heads_of_offsets(device, offsets, x.size)
    if device.name == "cpu":
        segment_loops.compiled(ADD)(x, heads, ADD.identity, True, out)
    else:
        segmented.scan(device, x, out, ADD, segments.at_heads, heads)


def _uneven_segments(n: int, small: Experiment | None = None) -> Experiment:
    case, longest = partial(_uneven, n=n), [4**k for k in range(1, 11) if 4**k <= n]
    kernels = {
        "a thread per segment": Job(partial(thread_per_segment.scan, monoid=ADD), case),
        "segmented scan": Job(_by_heads, case),
    }
    title, loops = f"Segmented sum of {n:,} elements", {"CPU loop": Job(_by_heads, case)}
    return Experiment(title, kernels, loops, "longest segment", longest, longest, longest, small)


UNEVEN = _uneven_segments(2**22, small=_uneven_segments(2**10))
