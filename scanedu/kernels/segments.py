"""The ways to say where segments start, and the conversions among them."""

from functools import cache
from typing import Any

import numpy as np
from numba import cuda
from numpy import uint32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels import pack_fused
from scanedu.kernels.sizes import launch_per_element

# Each of these says whether element i starts a segment. What it says of element 0 makes no difference.


@cuda.jit(device=True)
def at_heads(heads: Array, i: int) -> bool:
    return heads[i] != 0


@cuda.jit(device=True)
def after_heads(heads: Array, i: int) -> bool:
    """For flipped arrays, in which a head is the last element of its segment."""
    return heads[max(i - 1, 0)] != 0


@cuda.jit(device=True)
def where_keys_change(keys: Array, i: int) -> bool:
    return keys[i] != keys[max(i - 1, 0)]


@cuda.jit(device=True)
def every_so_often(length: int, i: int) -> bool:
    return uint32(i) % uint32(length) == 0


@cache
def make_write_heads(is_head: Kernel) -> Kernel:
    @cuda.jit
    def write_heads(marks: Array, heads: Array) -> None:
        """Mark: a head flag for each element, and one past the end if there is room."""
        i = cuda.grid(1)
        if i < heads.size:
            heads[i] = i == 0 or i == marks.size or is_head(marks, i)

    return write_heads


def heads_of(device: Device, is_head: Kernel, marks: Array, size: int) -> Array:
    heads = device.empty(size, bool)
    launch_per_element(device, make_write_heads(is_head), size, marks, heads)
    return heads


@cache
def make_clear_starts(is_head: Kernel) -> Kernel:
    @cuda.jit
    def clear_starts(marks: Array, out: Array) -> None:
        """Clear: the first result of each segment."""
        i = cuda.grid(1)
        if i < out.size and (i == 0 or is_head(marks, i)):
            out[i] = 0

    return clear_starts


@cuda.jit
def mark_heads(offsets: Array, heads: Array) -> None:
    """Mark: each segment that is not empty flags its first element."""
    s = cuda.grid(1)
    if s + 1 < offsets.size and offsets[s] < offsets[s + 1]:
        heads[offsets[s]] = True


def heads_of_offsets(device: Device, offsets: Array, n: int) -> Array:
    heads = device.zeroed("heads", n, bool)
    launch_per_element(device, mark_heads, offsets.size - 1, offsets, heads)
    return heads


@cuda.jit
def count_up(positions: Array) -> None:
    i = cuda.grid(1)
    if i < positions.size:
        positions[i] = i


def offsets_of(device: Device, is_head: Kernel, marks: Array) -> Array:
    """The positions of the heads, and then n: a pack."""
    positions, offsets = (device.empty(marks.size + 1, np.int32) for _ in range(2))
    launch_per_element(device, count_up, positions.size, positions)
    return offsets[: pack_fused.pack(device, positions, heads_of(device, is_head, marks, positions.size), offsets)]


@cuda.jit
def find_fall(offsets: Array, first: Array) -> None:
    """Check: the first offset that is less than the one before it."""
    s = cuda.grid(1)
    if 0 < s < offsets.size and offsets[s] < offsets[s - 1]:
        cuda.atomic.min(first, 0, s)


@cuda.jit
def gather_ends(scanned: Array, offsets: Array, identity: Any, totals: Array) -> None:
    """Totals: a segment's total is its last inclusive result, if it has one."""
    s = cuda.grid(1)
    if s < totals.size:
        totals[s] = scanned[np.int64(offsets[s + 1]) - 1] if offsets[s] < offsets[s + 1] else identity
