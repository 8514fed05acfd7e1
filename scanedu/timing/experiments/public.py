"""The public functions on arrays that already lie on the device. Their checks and allocations are timed too."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scanedu.primitives.images import box_sum
from scanedu.primitives.inputs.layout import reshaped
from scanedu.primitives.movement import scatter, shift
from scanedu.primitives.packing import expand, split, unpack
from scanedu.primitives.scan import inclusive_scan
from scanedu.primitives.segmented import segmented_reduce, segmented_scan
from scanedu.timing.experiments.definition import Case, Experiment, Job
from scanedu.timing.experiments.inputs import digits

WIDTH = 32  # of a row, or of a segment


def _job(function: Callable, other: Callable[[int], Any], reference: Callable) -> Job:
    """Of a function of the elements and of one other array, which `other` makes for each length."""

    def case(n: int) -> Case:
        inputs = digits(n), *([] if other(1) is None else [other(n)])
        return Case(inputs, np.ravel(reference(*inputs)))

    return Job(lambda device, *arrays: function(*arrays[:-1], device=device.name), case)


def _mask(n: int) -> np.ndarray:
    return digits(n, 2).astype(bool)


def _heads(n: int) -> np.ndarray:
    return np.arange(n) % WIDTH == 0


def _shuffled(n: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(n)


def _nothing(_: int) -> None:
    return None


def _rows(x: Any) -> Any:
    return reshaped(x, (x.size // WIDTH, WIDTH))


def _scattered(x: Any, order: Any, **options: Any) -> Any:
    return scatter(x, order, x.size, **options)


def _segments(x: Any, heads: Any, **options: Any) -> Any:
    return segmented_scan(x, heads=heads, **options)


def _segment_job(algorithm: str) -> Job:
    return _job(partial(_segments, algorithm=algorithm), _heads, lambda x, _: _rows(x).cumsum(1))


_JOBS = {
    "inclusive_scan, to int64": _job(inclusive_scan, _nothing, np.cumsum),
    "scan of rows": _job(lambda x, **on: inclusive_scan(_rows(x), **on), _nothing, lambda x: _rows(x).cumsum(1)),
    "scan of columns": _job(
        lambda x, **on: inclusive_scan(_rows(x), axis=0, **on), _nothing, lambda x: _rows(x).cumsum(0)
    ),
    "shift": _job(partial(shift, by=1, boundary="wrap"), _nothing, partial(np.roll, shift=1)),
    **{
        f"scatter, {rule}": _job(partial(_scattered, collisions=rule), _shuffled, lambda x, order: x[order.argsort()])
        for rule in ("atomic", "priority", "permutation")
    },
    "unpack": _job(unpack, lambda n: np.arange(2 * n) % 2 == 0, lambda x, keep: np.repeat(x, 2) * keep),
    "split": _job(lambda *both, **on: split(*both, **on)[0], _mask, lambda x, mask: np.append(x[~mask], x[mask])),
    "expand": _job(expand, partial(digits, limit=3), np.repeat),
    "segmented_scan": _segment_job("auto"),
    "segmented_reduce": _job(
        lambda x, heads, **on: segmented_reduce(x, heads=heads, **on), _heads, lambda x, _: _rows(x).sum(1)
    ),
    "box_sum": _job(
        lambda x, ends, **on: box_sum(reshaped(x, (1, x.size)), 0, 0, 0, ends, **on), _shuffled, lambda x, ends: x[ends]
    ),
}
PUBLIC = Experiment(
    "Public functions",
    _JOBS | {f"segmented_scan, {algorithm}": _segment_job(algorithm) for algorithm in ("lifted", "sengupta")},
    {f"CPU {name}": job for name, job in _JOBS.items()},
    timed=[2**k for k in range(10, 25, 2)],
    timed_without_gpu=[2**k for k in range(10, 21, 2)],
    counted=[2**7],
)
