"""Tries every public function on a device, against NumPy. The benchmark does this before it times anything."""

from collections.abc import Callable, Iterator
from functools import partial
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

Check = tuple[str, partial, Any]  # what is special about it, a call that lacks only its device, and the right result


def run_checks(device: str, shape: tuple[int, int] = SHAPE) -> Iterator[tuple[str, str]]:
    """Yields each check's name, and what went wrong if anything did. The inputs are as large as that image."""
    image = digits(shape[0] * shape[1], 256).astype(np.uint8).reshape(shape)
    x = digits(image.size)
    for case, call, expected in (*_scans(x, shape), *_segments(x, shape), *_moves(x), *_images(image)):
        name = ", ".join(filter(None, [call.func.__name__, case]))
        yield name, _problem(partial(call, device=device), expected)


def _problem(call: Callable, expected: Any) -> str:
    try:
        found = call()
    except Exception as error:  # whatever a new card does to one function, the others are still tried
        return named(error)
    pairs = zip(found, expected, strict=True) if isinstance(expected, tuple) else [(found, expected)]
    return "" if all(np.array_equal(*pair) for pair in pairs) else "The result differs from NumPy's."


def _scans(x: np.ndarray, shape: tuple[int, int]) -> Iterator[Check]:
    sums, rows = np.cumsum(x), x.reshape(shape)
    for algorithm in ALGORITHMS:
        yield algorithm, partial(inclusive_scan, x, dtype="int32", algorithm=algorithm), sums
    yield "to int64", partial(inclusive_scan, x), sums
    yield "rows", partial(inclusive_scan, rows), rows.cumsum(axis=1)
    yield "columns", partial(inclusive_scan, rows, axis=0), rows.cumsum(axis=0)
    latest = np.maximum.accumulate(np.where(x != 0, np.arange(x.size), 0))
    yield "an Operator", partial(inclusive_scan, x, LATEST), x[latest]
    yield "floats, reversed", partial(exclusive_scan, x / 4, reverse=True), (sums[-1] - sums) / 4
    kept_or_set = (rows == 0).astype(np.int32), rows  # as maps, which hold the last value that is not 0
    for axis in (0, 1):
        places = np.maximum.accumulate(np.indices(shape)[axis] * (rows != 0), axis)
        expected = kept_or_set[0].cumprod(axis), np.take_along_axis(rows, places, axis)
        yield f"pairs along axis {axis}", partial(inclusive_scan, kept_or_set, COMPOSE, axis=axis), expected
    yield "deterministic", partial(inclusive_scan, x / 4, deterministic=True), sums / 4
    yield "", partial(scan_in_chunks, x, chunk_size=x.size // 3), sums


def _segments(x: np.ndarray, shape: tuple[int, int]) -> Iterator[Check]:
    rows, heads = x.reshape(shape), np.arange(x.size) % shape[1] == 0
    for algorithm in ("auto", "lifted", "sengupta"):
        yield algorithm, partial(segmented_scan, x, heads=heads, algorithm=algorithm), rows.cumsum(axis=1).ravel()
    yield "", partial(segmented_reduce, x, heads=heads), rows.sum(axis=1)


def _moves(x: np.ndarray) -> Iterator[Check]:
    order, keep = np.random.default_rng(0).permutation(x.size), digits(x.size, 2).astype(bool)
    yield "", partial(gather, x, order), x[order]
    yield "", partial(shift, x, 1, boundary="wrap"), np.roll(x, 1)
    for rule in ("priority", "atomic", "permutation"):
        yield rule, partial(scatter, x, order, x.size, collisions=rule), x[order.argsort()]
    yield "merge", partial(scatter, x, order % 7, 7, collisions="merge"), np.bincount(order % 7, x)
    yield "", partial(histogram, x, 4, (0, 4)), np.histogram(x, 4, (0, 4))
    yield "", partial(pack, x, keep), x[keep]
    yield "", partial(unpack, x[keep], keep), x * keep
    yield "", partial(split, x, keep), (np.append(x[~keep], x[keep]), np.count_nonzero(~keep))
    yield "", partial(expand, x, x), np.repeat(x, x)
    keys = (order % 2**16).astype(np.int16)
    yield "", partial(radix_sort, keys, x), (np.sort(keys), x[keys.argsort(kind="stable")])


def _images(image: np.ndarray) -> Iterator[Check]:
    table, rights = image.cumsum(axis=0).cumsum(axis=1), np.arange(1, image.shape[1])
    yield "", partial(integral_image, image), table
    yield "", partial(box_sum, table, 1, 1, 2, rights), image[1:3, 1:].sum(axis=0).cumsum()
    yield "", partial(box_mean, image, 1), _sums_of_nine(image) / _sums_of_nine(np.ones(image.shape))


def _sums_of_nine(image: np.ndarray) -> np.ndarray:
    return sliding_window_view(np.pad(image, 1), (3, 3)).sum(axis=(2, 3))
