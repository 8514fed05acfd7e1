"""Gather, merge scatter, histogram and pack."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scanedu.kernels import blelloch_global, fallback, gather, histogram, merge, pack, pack_fused
from scanedu.sequential import movement
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe, digits
from scanedu.timing.experiments.scans import small_tiles


def _loop(function: Callable) -> Callable:
    """A function of arrays as a launcher, which is also handed a device."""
    return lambda _, *arrays: function(*arrays)


def _gathered(n: int, order: str) -> Case:
    return Case.of(np.take, Recipe("random", n, 1000), Recipe(order, n))


_ordered, _shuffled = partial(_gathered, order="in order"), partial(_gathered, order="shuffled")
_GATHERS = {"ordered indices": Job(gather.gather, _ordered), "random indices": Job(gather.gather, _shuffled)}
GATHER = Experiment(
    "Gather",
    _GATHERS,
    {"CPU, ordered": Job(_loop(movement.gather), _ordered), "CPU, random": Job(_loop(movement.gather), _shuffled)},
    counted=[2**k for k in range(5, 13)],
    in_browser=_GATHERS,
)


def _merged(n: int, slots: int = 0) -> Case:
    def sums(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
        return np.bincount(indices, values, slots or n).astype(np.int32)

    return Case.of(sums, Recipe("random", n, 3, least=1), Recipe("random", n, slots or n))


def _merge_loop(_: Any, values: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    movement.make_merge(ADD)(values, indices, out)


_merge, _crowded = partial(merge.merge, merging=ADD), partial(_merged, slots=4)
_MERGES = {"into n slots": Job(_merge, _merged), "into 4 slots": Job(_merge, _crowded)}
COLLISIONS = Experiment(
    "Merge scatter",
    _MERGES,
    {"CPU, n slots": Job(_merge_loop, _merged), "CPU, 4 slots": Job(_merge_loop, _crowded)},
    in_browser=_MERGES,
)

_EDGES = np.arange(17.0)


def _counted(n: int) -> Case:
    x = digits(n, 16)
    return Case((x, _EDGES), np.bincount(x, minlength=16).astype(np.int64))


HISTOGRAM = Experiment(
    "Histogram in 16 bins",
    {
        "global atomics": Job(partial(histogram.count, bins_per_unit=1.0, privatised=False), _counted),
        "privatised": Job(partial(histogram.count, bins_per_unit=1.0, privatised=True), _counted),
    },
    {"NumPy": Job(lambda _, x, edges, out: np.copyto(out, np.histogram(x, 16, (0, 16))[0]), _counted)},
    timed_without_gpu=[2**k for k in range(10, 21)],
    counted=[2**14],
)


def _packed(n: int) -> Case:
    return Case.of(lambda x, keep: x[keep], Recipe("random", n, 1000), Recipe("random", n, 2, dtype="bool"), room=n)


PACK = Experiment(
    "Pack, keeping half",
    {"flag, scan, scatter": Job(pack.pack, _packed), "fused": Job(pack_fused.pack, _packed)},
    {"CPU loop": Job(_loop(movement.pack), _packed), "CPU with scan": Job(_loop(movement.pack_by_scan), _packed)},
    counted=[2**k for k in range(7, 11)],
    in_browser={
        "three steps, with the tree of 3b": Job(partial(pack.pack, scan=blelloch_global.scan), _packed),
        "three steps, with a single pass": Job(partial(pack.pack, scan=small_tiles(fallback.scan)), _packed),
        "fused": Job(pack_fused.pack, _packed),
    },
    browser_note="Each entry of the mask takes four bytes here, and the result's length is not read back.",
)
