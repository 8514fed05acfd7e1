"""Segmented sums: as one segment grows, and beside the plain tree."""

from functools import partial
from typing import Any

import numpy as np

from scanedu.devices.base import Memory
from scanedu.kernels import blelloch_global, sengupta, thread_per_segment
from scanedu.primitives.inputs.descriptors import Descriptor
from scanedu.primitives.workers.choice import worker_in
from scanedu.primitives.workers.options import ScanOptions
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe, digits
from scanedu.timing.experiments.scans import in_page, restarting_sums


def _uneven(longest: int, n: int) -> Case:
    """One long segment, and the others of 4."""
    x, offsets = digits(n), np.append(0, np.arange(longest, n + 1, 4))
    totals = np.cumsum(x, dtype=x.dtype)
    return Case((x, offsets), totals - np.repeat((totals - x)[offsets[:-1]], np.diff(offsets)))


def _by_heads(memory: Memory, x: Any, offsets: Any, out: Any) -> None:
    worker_in(memory).segmented_scan(x, out, Descriptor("offsets", offsets, x.size), ADD, ScanOptions())


def _uneven_segments(n: int, small: Experiment | None = None) -> Experiment:
    case, longest = partial(_uneven, n=n), [4**k for k in range(1, 11) if 4**k <= n]
    kernels = {
        "a thread per segment": Job(partial(thread_per_segment.scan, monoid=ADD), case),
        "segmented scan": Job(_by_heads, case),
    }
    title, loops = f"Segmented sum of {n:,} elements", {"CPU loop": Job(_by_heads, case)}
    return Experiment(title, kernels, loops, "longest segment", longest, longest, longest, small)


UNEVEN = _uneven_segments(2**22, small=_uneven_segments(2**10))


def _equal(n: int, length: int) -> Case:
    return Case.of(
        lambda x, _: restarting_sums(x, length), Recipe("random", n), Recipe("heads", n, length, dtype="bool")
    )


def _by_the_tree(device: Any, x: Any, heads: Any, out: Any) -> None:
    sengupta.scan(device, x, out, ADD, heads)


_TREES = {
    "the plain tree": in_page(blelloch_global.scan),
    "segments of 5": Job(_by_the_tree, partial(_equal, length=5)),
    "segments of 1,000": Job(_by_the_tree, partial(_equal, length=1000)),
}
TREES = Experiment(
    "Sum by a tree, with segments and without",
    _TREES,
    {},
    counted=[2**10],
    in_browser=_TREES,
    browser_note="Each flag takes four bytes here, and one in CUDA.",
)
