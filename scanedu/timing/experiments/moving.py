"""Gather, merge scatter, histogram and pack."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Device
from scanedu.kernels import blelloch_global, fallback, gather, histogram, merge, pack, pack_fused
from scanedu.kernels.ladder import VECTORS, packing
from scanedu.kernels.sizes import launch_per_element
from scanedu.sequential import movement
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe


def _loop(function: Callable) -> Callable:
    """A function of arrays as a launcher, which is also handed a device."""
    return lambda _, *arrays: function(*arrays)


def _gathered(n: int, order: str) -> Case:
    return Case.of(np.take, Recipe("random", n, 1000), Recipe(order, n))


_ordered, _shuffled = partial(_gathered, order="in order"), partial(_gathered, order="shuffled")
GATHER = Experiment(
    "Gather",
    {"ordered indices": Job(gather.gather, _ordered), "random indices": Job(gather.gather, _shuffled)},
    {"CPU, ordered": Job(_loop(movement.gather), _ordered), "CPU, random": Job(_loop(movement.gather), _shuffled)},
    counted=[2**k for k in range(5, 13)],
).with_portable()


def _merged(n: int, slots: int = 0) -> Case:
    def sums(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
        return np.bincount(indices, values, slots or n).astype(np.int32)

    return Case.of(sums, Recipe("random", n, 3, least=1), Recipe("random", n, slots or n))


_merge, _crowded = partial(merge.merge, merging=ADD), partial(_merged, slots=4)
_merge_loop = _loop(movement.make_merge(ADD))
COLLISIONS = Experiment(
    "Merge scatter",
    {"into n slots": Job(_merge, _merged), "into 4 slots": Job(_merge, _crowded)},
    {"CPU, n slots": Job(_merge_loop, _merged), "CPU, 4 slots": Job(_merge_loop, _crowded)},
).with_portable()


def _counted(n: int) -> Case:
    inputs = Recipe("random", n, 16), Recipe("in order", 17)
    return Case.of(lambda x, _: np.bincount(x, minlength=16).astype(np.int32), *inputs)


HISTOGRAM = Experiment(
    "Histogram in 16 bins",
    {
        "global atomics": Job(partial(histogram.count, bins_per_unit=1.0, privatised=False), _counted),
        "privatised": Job(partial(histogram.count, bins_per_unit=1.0, privatised=True), _counted),
    },
    {"NumPy": Job(lambda _, x, edges, out: np.copyto(out, np.histogram(x, 16, (0, 16))[0]), _counted)},
    timed_without_gpu=[2**k for k in range(10, 21)],
    counted=[2**14],
).with_portable()


def _packed(n: int, flag_type: str = "bool") -> Case:
    inputs = Recipe("random", n, 1000), Recipe("random", n, 2, dtype=flag_type)
    return Case.of(lambda x, keep: x[keep != 0], *inputs, room=n)


_packed_by_words = partial(_packed, flag_type="int32")
_FUSED = Job(packing.pack, _packed_by_words)
PACK = Experiment(
    "Pack, keeping half",
    {"flag, scan, scatter": Job(pack.pack, _packed), "fused": Job(pack_fused.pack, _packed)},
    {"CPU loop": Job(_loop(movement.pack), _packed), "CPU with scan": Job(_loop(movement.pack_by_scan), _packed)},
    counted=[2**k for k in range(7, 11)],
).with_portable(
    {
        "three steps, with the tree of 3b": Job(partial(pack.pack, scan=blelloch_global.scan), _packed_by_words),
        "three steps, with the single pass of 8c": Job(partial(pack.pack, scan=fallback.scan), _packed_by_words),
        "fused, as in 13b": _FUSED,
    },
    "Each entry of the mask takes four bytes here, and the result's length is not read back.",
)


@cuda.jit
def scatter_through(x: Array, keep: Array, counts: Array, out: Array) -> None:
    """Scatter: by an inclusive count of the kept elements."""
    i = cuda.grid(1)
    if i < x.size and keep[i]:
        out[counts[i] - 1] = x[i]


def _scan_then_scatter(device: Device, x: Array, keep: Array, out: Array) -> None:
    counts = device.scratch("counts", x.size, np.int32)
    VECTORS.scan(device, keep, counts, ADD)
    launch_per_element(device, scatter_through, x.size, x, keep, counts, out)


_FUSINGS = {"scan, then scatter": Job(_scan_then_scatter, _packed_by_words), "fused": _FUSED}
FUSING = Experiment("Pack, with a fast scan", _FUSINGS, {}, counted=[3200]).with_portable()
