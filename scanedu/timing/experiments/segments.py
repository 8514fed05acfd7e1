"""Segmented sums: as one segment grows, and beside the plain tree."""

from functools import partial
from typing import Any

import numpy as np

from scanedu.devices.base import Memory
from scanedu.kernels import blelloch_global, segments, sengupta, thread_per_segment
from scanedu.primitives.inputs.descriptors import Descriptor
from scanedu.primitives.workers.choice import worker_in
from scanedu.primitives.workers.options import ScanOptions
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe
from scanedu.timing.experiments.scans import in_page, restarting_sums


def _uneven(longest: int, n: int) -> Case:
    """One long segment, and the others of 4."""

    def sums(x: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        totals = np.cumsum(x, dtype=x.dtype)
        return totals - np.repeat((totals - x)[offsets[:-1]], np.diff(offsets))

    return Case.of(sums, Recipe("random", n), Recipe("offsets", (n - longest) // 4 + 2, least=longest, step=4))


def _by_heads_and_tree(device: Any, x: Any, offsets: Any, out: Any) -> None:
    sengupta.scan(device, x, out, ADD, segments.heads_of_offsets(device, offsets, x.size))


def _by_heads(memory: Memory, x: Any, offsets: Any, out: Any) -> None:
    worker_in(memory).segmented_scan(x, out, Descriptor("offsets", offsets, x.size), ADD, ScanOptions())


def _uneven_segments(n: int, small: Experiment | None = None) -> Experiment:
    case, longest = partial(_uneven, n=n), [4**k for k in range(1, 11) if 4**k <= n]
    kernels = {
        "a thread per segment": Job(partial(thread_per_segment.scan, monoid=ADD), case),
        "segmented scan": Job(_by_heads, case),
    }
    title, loops = f"Segmented sum of {n:,} elements", {"CPU loop": Job(_by_heads, case)}
    with_the_tree = {
        "a thread per segment": kernels["a thread per segment"],
        "the segmented tree of 9a": Job(_by_heads_and_tree, case),
    }
    note = "The segmented scan is the tree here, which is slower than the single pass, and as steady."
    experiment = Experiment(title, kernels, loops, "longest segment", longest, longest, longest, small)
    return experiment.with_portable(with_the_tree, note, timed=longest)


UNEVEN = _uneven_segments(2**22, small=_uneven_segments(2**10))


def _equal(n: int, length: int) -> Case:
    return Case.of(
        lambda x, _: restarting_sums(x, length), Recipe("random", n), Recipe("heads", n, length, dtype="bool")
    )


def _by_the_tree(device: Any, x: Any, heads: Any, out: Any) -> None:
    sengupta.scan(device, x, out, ADD, heads)


TREES = Experiment(
    "Sum by a tree, with segments and without",
    {
        "the plain tree": in_page(blelloch_global.scan),
        "segments of 5": Job(_by_the_tree, partial(_equal, length=5)),
        "segments of 1,000": Job(_by_the_tree, partial(_equal, length=1000)),
    },
    {},
    counted=[2**10],
).with_portable(note="In a page, each flag takes four bytes.")
