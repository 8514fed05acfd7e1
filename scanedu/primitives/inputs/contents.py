"""Checks on the contents of arrays. They run where the array lies, before any result exists."""

import numpy as np

from scanedu.devices.base import Array
from scanedu.operators import monoid
from scanedu.primitives.inputs.arguments import MOST_ELEMENTS
from scanedu.primitives.inputs.descriptors import Descriptor
from scanedu.primitives.inputs.layout import element
from scanedu.primitives.inputs.placement import bring
from scanedu.primitives.workers.choice import Worker
from scanedu.primitives.workers.options import ScanOptions


def check_indices(worker: Worker, indices: Array, size: int, what: str) -> None:
    if (i := worker.first_outside(indices, -size, size - 1)) is not None:
        raise IndexError(f"indices[{i}] is {element(indices, i)}, which is outside {what} of {size} elements.")


def offsets_of_counts(worker: Worker, counts: Array, name: str) -> Array:
    """The n + 1 form of their sum, which the check keeps from overflowing."""
    if (i := worker.first_outside(counts, 0, MOST_ELEMENTS)) is not None:
        raise ValueError(f"{name}[{i}] is {element(counts, i)}, but each must be from 0 to 2^31 - 1.")
    offsets = worker.memory.empty(counts.size + 1, np.int64)
    worker.scan(counts, offsets, monoid("add", np.int64), ScanOptions(inclusive=False, include_total=True))
    return offsets


def checked_segments(worker: Worker, described: Descriptor) -> Descriptor:
    """The same segments, in the worker's memory. Lengths become offsets."""
    array, n = bring(worker.memory, described.array), described.n
    if described.kind == "lengths":
        return Descriptor("offsets", _offsets_of_lengths(worker, array, n), n)
    if described.kind == "offsets":
        _check_offsets(worker, array, n)
    return Descriptor(described.kind, array, n)


def _offsets_of_lengths(worker: Worker, lengths: Array, n: int) -> Array:
    offsets = offsets_of_counts(worker, lengths, "lengths")
    if (total := offsets[lengths.size]) != n:
        last = f", up to the last, lengths[{lengths.size - 1}]," if lengths.size else ""
        raise ValueError(f"The lengths{last} add up to {total}, but x has {n} elements.")
    return offsets


def _check_offsets(worker: Worker, offsets: Array, n: int) -> None:
    if not offsets.size:
        raise ValueError(f"offsets is empty, but must run from 0 to {n}, with one more entry than there are segments.")
    if (fall := worker.first_fall(offsets)) is not None:
        before, found = element(offsets, fall - 1), element(offsets, fall)
        raise ValueError(f"offsets[{fall}] is {found}, less than the {before} before it.")
    for position, expected, why in [(0, 0, "start at 0"), (offsets.size - 1, n, f"end at the length of x, {n}")]:
        if (found := element(offsets, position)) != expected:
            raise ValueError(f"offsets[{position}] is {found}, but the offsets must {why}.")
