"""Maps that launchers share: copying, filling, and combining one value with every element."""

from functools import cache
from typing import Any

from numba import cuda

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.sizes import launch_per_element
from scanedu.operators import Monoid


@cuda.jit
def copy_elements(x: Array, out: Array) -> None:
    """Copy: each thread moves one element."""
    i = cuda.grid(1)
    if i < x.size:
        out[i] = x[i]


@cuda.jit
def fill_elements(out: Array, value: Any) -> None:
    """Fill: each thread writes the same value."""
    i = cuda.grid(1)
    if i < out.size:
        out[i] = value


def copy(device: Device, x: Array, out: Array) -> None:
    """Copy x to the front of out, which must not overlap it."""
    launch_per_element(device, copy_elements, x.size, x, out)


def fill(device: Device, out: Array, value: Any) -> None:
    launch_per_element(device, fill_elements, out.size, out, value)


@cuda.jit
def clear_row(out: Array, height: int, width: int, row: int) -> None:
    """Clear: one row of each of a flat stack of matrices."""
    i = cuda.grid(1)
    if i < out.size // height:
        out[(i // width * height + row) * width + i % width] = 0


@cuda.jit
def copy_strided(span: Array, first: int, shape: Any, steps: Any, flat: Array, flatten: bool) -> None:
    """Copy: between an array of any shape and strides, seen as the span of memory that it lies in, and a flat one."""
    i = cuda.grid(1)
    if i < flat.size:
        at, rest = first, i
        for axis in range(len(shape) - 1, -1, -1):
            at += rest % shape[axis] * steps[axis]
            rest //= shape[axis]
        if flatten:
            flat[i] = span[at]
        else:
            span[at] = flat[i]


@cache
def make_in_front(monoid: Monoid) -> Kernel:
    op = monoid.op

    @cuda.jit
    def in_front(initial: Any, out: Array) -> None:
        i = cuda.grid(1)
        if i < out.size:
            out[i] = op(initial, out[i])

    return in_front


def put_in_front(device: Device, initial: Any, out: Array, monoid: Monoid) -> None:
    launch_per_element(device, make_in_front(monoid), out.size, initial, out)
