"""A call of each public function, beside NumPy's way to its result. The benchmark tries them all, and times some."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scanedu.operators import Operator
from scanedu.phrases import named
from scanedu.primitives.chunks import scan_in_chunks
from scanedu.primitives.histograms import histogram
from scanedu.primitives.images import box_mean, box_sum, integral_image
from scanedu.primitives.movement import gather, scatter, shift
from scanedu.primitives.packing import expand, pack, split, unpack
from scanedu.primitives.scan import exclusive_scan, inclusive_scan
from scanedu.primitives.segmented import segmented_reduce, segmented_scan
from scanedu.primitives.sorting import radix_sort
from scanedu.primitives.workers.algorithms import ALGORITHMS
from scanedu.timing.experiments.inputs import digits
from scanedu.uses.recurrences import COMPOSE

SHAPE = 401, 389  # more than 32 tiles of the tuned kernel, of which the last is not full
LATEST = Operator(lambda earlier, later: later if later != 0 else earlier, 0)  # does not commute

# What is special about it, a call that lacks only its device, and a function that gives the right result.
Check = tuple[str, partial, Callable[[], Any]]


def checks_for(shape: tuple[int, int]) -> Iterator[Check]:
    """Each under its full name, with inputs as large as that image."""
    x = digits(shape[0] * shape[1])
    for case, call, reference in chain(_scans(x, shape), _segments(x, shape), _moves(x), _images(shape)):
        yield ", ".join(filter(None, [call.func.__name__, case])), call, reference


def run_checks(device: str, shape: tuple[int, int] = SHAPE) -> Iterator[tuple[str, str]]:
    """Yields each check's name, and what went wrong if anything did."""
    for name, call, reference in checks_for(shape):
        yield name, _problem(partial(call, device=device), reference())


def _problem(call: Callable, expected: Any) -> str:
    try:
        found = call()
    except Exception as error:  # whatever a new card does to one function, the others are still tried
        return named(error)
    pairs = zip(found, expected, strict=True) if isinstance(expected, tuple) else [(found, expected)]
    return "" if all(np.array_equal(*pair) for pair in pairs) else "The result differs from NumPy's."


def _scans(x: np.ndarray, shape: tuple[int, int]) -> Iterator[Check]:
    rows, quarters = x.reshape(shape), x / 4
    for algorithm in ALGORITHMS:
        yield algorithm, partial(inclusive_scan, x, dtype="int32", algorithm=algorithm), x.cumsum
    yield "to int64", partial(inclusive_scan, x), x.cumsum
    yield "rows", partial(inclusive_scan, rows), partial(rows.cumsum, axis=1)
    yield "columns", partial(inclusive_scan, rows, axis=0), partial(rows.cumsum, axis=0)
    yield "an Operator", partial(inclusive_scan, x, LATEST), partial(_latest, x, axis=0)
    yield "floats, reversed", partial(exclusive_scan, quarters, reverse=True), lambda: (x.sum() - x.cumsum()) / 4
    kept_or_set = (rows == 0).astype(np.int32), rows  # as maps, which hold the last value that is not 0
    for axis in (0, 1):
        call = partial(inclusive_scan, kept_or_set, COMPOSE, axis=axis)
        yield f"pairs along axis {axis}", call, partial(_composed, rows, axis)
    yield "deterministic", partial(inclusive_scan, quarters, deterministic=True), quarters.cumsum
    yield "", partial(scan_in_chunks, x, chunk_size=x.size // 3), x.cumsum


def _latest(x: np.ndarray, axis: int) -> np.ndarray:
    places = np.maximum.accumulate(np.indices(x.shape)[axis] * (x != 0), axis)
    return np.take_along_axis(x, places, axis)


def _composed(rows: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    return (rows == 0).cumprod(axis), _latest(rows, axis)


def _segments(x: np.ndarray, shape: tuple[int, int]) -> Iterator[Check]:
    rows, heads = x.reshape(shape), np.arange(x.size) % shape[1] == 0
    for algorithm in ("auto", "lifted", "sengupta"):
        yield algorithm, partial(segmented_scan, x, heads=heads, algorithm=algorithm), lambda: rows.cumsum(1).ravel()
    yield "", partial(segmented_reduce, x, heads=heads), partial(rows.sum, axis=1)


def _moves(x: np.ndarray) -> Iterator[Check]:
    order, keep = np.random.default_rng(0).permutation(x.size), digits(x.size, 2).astype(bool)
    yield "", partial(gather, x, order), lambda: x[order]
    yield "", partial(shift, x, 1, boundary="wrap"), lambda: np.roll(x, 1)
    for rule in ("priority", "atomic", "permutation"):
        yield rule, partial(scatter, x, order, x.size, collisions=rule), lambda: x[order.argsort()]
    yield "merge", partial(scatter, x, order % 7, 7, collisions="merge"), lambda: np.bincount(order % 7, x)
    yield "", partial(histogram, x, 4, (0, 4)), lambda: np.histogram(x, 4, (0, 4))
    yield "", partial(pack, x, keep), lambda: x[keep]
    yield "", partial(unpack, x[keep], keep), lambda: x * keep
    yield "", partial(split, x, keep), lambda: (np.append(x[~keep], x[keep]), np.count_nonzero(~keep))
    yield "", partial(expand, x, x), lambda: np.repeat(x, x)
    keys = (order % 2**16).astype(np.int16)
    yield "", partial(radix_sort, keys, x), lambda: (np.sort(keys), x[keys.argsort(kind="stable")])


def _images(shape: tuple[int, int]) -> Iterator[Check]:
    image = digits(shape[0] * shape[1], 256).astype(np.uint8).reshape(shape)
    table = image.cumsum(axis=0).cumsum(axis=1)
    bottoms, rights = 1 + np.indices((shape[0] - 1, shape[1] - 1)).reshape(2, -1)
    yield "", partial(integral_image, image), lambda: table
    yield "", partial(box_sum, table, 1, 1, bottoms, rights), lambda: image[1:, 1:].cumsum(0).cumsum(1).ravel()
    yield "", partial(box_mean, image, 1), lambda: _sums_of_nine(image) / _sums_of_nine(np.ones(shape))


def _sums_of_nine(image: np.ndarray) -> np.ndarray:
    return sliding_window_view(np.pad(image, 1), (3, 3)).sum(axis=(2, 3))
