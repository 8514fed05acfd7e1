"""Gather, scatter, histogram and pack, one element after another."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import njit

from scanedu.devices.base import Array
from scanedu.operators import Monoid


@njit
def gather(source: Array, indices: Array, out: Array) -> None:
    for i in range(len(indices)):
        out[i] = source[indices[i]]


@njit
def scatter(values: Array, indices: Array, out: Array) -> None:
    for i in range(len(values)):
        out[indices[i]] = values[i]


@cache
def make_merge(monoid: Monoid) -> Callable:
    op, identity = monoid.on_cpu, monoid.identity

    @njit
    def merge(values: Array, indices: Array, out: Array) -> None:
        for index in indices:
            out[index] = identity
        for i in range(len(values)):
            out[indices[i]] = op(out[indices[i]], values[i])

    return merge


# Each boundary turns an index that may lie outside an array of n elements into the one to read.
def constant(j: int, n: int) -> int:
    return j  # left outside, where the fill value stands in


def edge(j: int, n: int) -> int:
    return min(max(j, 0), n - 1)


def wrap(j: int, n: int) -> int:
    return j % n


def reflect(j: int, n: int) -> int:
    j %= max(2 * n - 2, 1)  # there and back again, without repeating the ends
    return j if j < n else 2 * n - 2 - j


BOUNDARIES = {boundary.__name__: boundary for boundary in (constant, edge, wrap, reflect)}


@cache
def make_shift(boundary: str) -> Callable:
    inside = njit(BOUNDARIES[boundary])

    @njit
    def shift(x: Array, by: int, fill: Any, out: Array) -> None:
        for i in range(len(x)):
            j = inside(i - by, len(x))
            out[i] = x[j] if 0 <= j < len(x) else fill

    return shift


@njit
def histogram(x: Array, counts: Array, edges: Array) -> None:
    for element in x:
        value = edges.dtype.type(element)
        if edges[0] <= value <= edges[-1]:
            counts[np.searchsorted(edges[:-1], value, side="right") - 1] += 1


@njit
def pack(x: Array, keep: Array, out: Array) -> int:
    count = 0
    for i in range(len(x)):
        if keep[i]:
            out[count] = x[i]
            count += 1
    return count


@njit
def pack_by_scan(x: Array, keep: Array, out: Array) -> int:
    flags, offsets = np.empty(len(x), np.int32), np.zeros(len(x) + 1, np.int32)
    for i in range(len(x)):  # flag
        flags[i] = 1 if keep[i] else 0
    for i in range(len(x)):  # scan
        offsets[i + 1] = offsets[i] + flags[i]
    for i in range(len(x)):  # scatter
        if flags[i]:
            out[offsets[i]] = x[i]
    return offsets[-1]


@njit
def unpack(packed: Array, keep: Array, fill: Any, out: Array) -> None:
    count = 0
    for i in range(len(keep)):
        out[i] = packed[count] if keep[i] else fill
        count += 1 if keep[i] else 0


@njit
def expand(x: Array, offsets: Array, out: Array) -> None:
    for i in range(len(x)):
        out[offsets[i] : offsets[i + 1]] = x[i]
