"""The selective scan of Gu and Dao's Mamba: each channel has several states, whose decay depends on the input.

    h[n] = exp(delta * A[n]) * h[n] + delta * B[n] * x        y = the sum of C[n] * h[n]

x, delta and y are (batch, channels, time). B and C are (batch, states, time), and A is (channels, states). All are
float32. The monoid `maps` composes pairs (a, b) that stand for a * h + b.
"""

import math
from collections.abc import Callable
from functools import cache

from numba import cuda
from numpy import float32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels import segmented, segments
from scanedu.kernels.sizes import launch_per_element
from scanedu.kernels.warp import WARP, make_from_lane, make_warp_scan
from scanedu.operators import Monoid


@cuda.jit(device=True)
def place_of(i: int, shape: tuple[int, int, int]) -> tuple[int, int, int]:
    """Where the i-th element of such an array lies."""
    _, channels, steps = shape
    return i // steps // channels, i // steps % channels, i % steps


@cuda.jit
def expand(x: Array, delta: Array, A: Array, B: Array, a: Array, b: Array) -> None:
    """Expand: each element becomes one map for each state. a and b are (states, batch, channels, time), and flat."""
    i = cuda.grid(1)
    if i < x.size:
        batch, channel, t = place_of(i, x.shape)
        step, value = delta[batch, channel, t], x[batch, channel, t]
        for n in range(A.shape[1]):
            a[n * x.size + i] = math.exp(step * A[channel, n])
            b[n * x.size + i] = step * B[batch, n, t] * value


@cuda.jit
def contract(h: Array, C: Array, y: Array) -> None:
    """Contract: each result is a weighted sum of its states."""
    i = cuda.grid(1)
    if i < y.size:
        batch, channel, t = place_of(i, y.shape)
        total = float32(0)
        for n in range(C.shape[1]):
            total += C[batch, n, t] * h[n * y.size + i]
        y[batch, channel, t] = total


def as_segments(device: Device, maps: Monoid, a: Array, b: Array, steps: int) -> None:
    segmented.scan(device, (a, b), (a, b), maps, segments.every_so_often, steps)


@cache
def make_row_scan(maps: Monoid) -> Kernel:
    warp_scan, from_lane = make_warp_scan(maps), make_from_lane(maps.dtype)

    @cuda.jit
    def scan_rows(a: Array, b: Array, steps: int) -> None:
        """Scan: a warp walks along one sequence, whose length is a multiple of 32, and leaves the states in b."""
        first, previous = cuda.grid(1) // WARP * steps, float32(0)
        if first < a.size:
            for start in range(first, first + steps, WARP):
                i = start + cuda.laneid
                factor, term = warp_scan((a[i], b[i]))
                b[i] = h = factor * previous + term
                previous = from_lane(h, WARP - 1)

    return scan_rows


def by_warps(device: Device, maps: Monoid, a: Array, b: Array, steps: int) -> None:
    """For WebGPU, as no block waits for another."""
    launch_per_element(device, make_row_scan(maps), a.size // steps * WARP, a, b, steps)


def in_three_launches(
    device: Device,
    maps: Monoid,
    x: Array,
    delta: Array,
    A: Array,
    B: Array,
    C: Array,
    y: Array,
    scan: Callable = as_segments,
) -> None:
    a, b = (device.scratch(name, A.shape[1] * x.size, float32) for name in ("a", "b"))
    launch_per_element(device, expand, x.size, x, delta, A, B, a, b)
    scan(device, maps, a, b, x.shape[2])
    launch_per_element(device, contract, y.size, b, C, y)


@cache
def make_kernel(maps: Monoid, states: int) -> Kernel:
    warp_scan, from_lane = make_warp_scan(maps), make_from_lane(maps.dtype)

    @cuda.jit
    def selective_scan(x: Array, delta: Array, A: Array, B: Array, C: Array, y: Array) -> None:
        batches, channels, steps = x.shape
        row, lane = cuda.grid(1) // WARP, cuda.laneid
        batch, channel = row // channels, row % channels
        if batch >= batches:
            return
        previous = cuda.local.array(states, float32)  # the states before the warp's 32 steps
        for n in range(states):
            previous[n] = 0
        for start in range(0, steps, WARP):
            t = min(start + lane, steps - 1)  # a spare lane repeats the last step
            step, value = delta[batch, channel, t], x[batch, channel, t]
            total = float32(0)
            for n in range(states):
                # Expand: this step's map for the state n, in registers.
                a = math.exp(step * A[channel, n])
                b = step * B[batch, n, t] * value
                # Scan: the map from the warp's first step through this one.
                a, b = warp_scan((a, b))
                h = a * previous[n] + b
                previous[n] = from_lane(h, WARP - 1)
                # Contract: the state is used at once, and never stored.
                total += C[batch, n, t] * h
            if start + lane < steps:
                y[batch, channel, t] = total

    return selective_scan


def fused(device: Device, maps: Monoid, x: Array, delta: Array, A: Array, B: Array, C: Array, y: Array) -> None:
    """A warp for each channel of each sequence."""
    batches, channels, _ = x.shape
    launch_per_element(device, make_kernel(maps, A.shape[1]), batches * channels * WARP, x, delta, A, B, C, y)
