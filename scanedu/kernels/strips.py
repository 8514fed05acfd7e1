"""How a warp of the tuned kernel moves its strip of a tile.

Memory is quickest when neighbouring lanes touch neighbouring addresses, but a lane wants a run of consecutive items.
So the strip is transposed on its way, in shared memory. An array that is strided, misaligned or at its end goes item by
item, and any other goes in vectors.

In reverse, the strip moves just as it does forwards, so the vectors stay aligned. Only the dealing out differs: lane 0
gets the last run, and each lane holds its run backwards.
"""

from functools import cache
from typing import Any

from numba import cuda
from numpy import uint32

from scanedu.devices.base import Array, Kernel
from scanedu.kernels.intrinsics import copy_vector, holds_vectors, vector_width
from scanedu.kernels.warp import WARP
from scanedu.operators import Monoid


@cache
def make_movers(monoid: Monoid, vectors: int, reverse: bool = False) -> tuple[Kernel, Kernel]:
    """With an odd number of vectors a lane, the transposes meet no bank conflict. Pairs go one array at a time."""
    if monoid.width == 1:
        return _make_movers(monoid.identity, vectors, reverse)
    (load_first, store), (load_second, _) = (_make_movers(half, vectors, reverse) for half in monoid.identity)
    run = vectors * vector_width(monoid.dtype.itemsize)

    @cuda.jit(device=True)
    def load_strips(x: Array, start: int, strip: Array, items: Array) -> None:
        load_first(x[0], start, strip, items[:run])
        cuda.syncwarp()
        load_second(x[1], start, strip, items[run:])

    @cuda.jit(device=True)
    def store_strips(out: Array, start: int, strip: Array, items: Array) -> None:
        store(out[0], start, strip, items[:run])
        cuda.syncwarp()
        store(out[1], start, strip, items[run:])

    return load_strips, store_strips


def storing_plus_zero(store_strip: Kernel, run: int, reverse: bool) -> Kernel:
    """The same store, except that a scan's very first result becomes 0.0. A sum of no floats comes out as -0.0."""

    @cuda.jit(device=True)
    def store_with_plus_zero(out: Array, start: int, strip: Array, items: Array) -> None:
        first = out.size - 1 - start if reverse else -start  # its place in this strip
        if 0 <= first < WARP * run:
            turn = WARP * run - 1 - first if reverse else 0  # and among the strip's items, in the scan's order
            for k in range(run):
                if (cuda.threadIdx.x & 31) * run + k == turn:
                    items[k] = 0
        store_strip(out, start, strip, items)

    return store_with_plus_zero


def _make_movers(identity: Any, vectors: int, reverse: bool) -> tuple[Kernel, Kernel]:
    cast, width = type(identity), vector_width(identity.itemsize)
    run = vectors * width  # a lane's items

    @cuda.jit(device=True)
    def run_of(lane: Any) -> Any:
        """Where the lane's run starts in the strip."""
        return (lane ^ 31 if reverse else lane) * run

    @cuda.jit(device=True)
    def turn(items: Array) -> None:
        """Costs nothing, as it only renames registers."""
        for k in range(run // 2):
            items[k], items[run - 1 - k] = items[run - 1 - k], items[k]

    @cuda.jit(device=True)
    def load_strip(x: Array, start: int, strip: Array, items: Array) -> None:
        """Load: each lane gets its run of x[start:], with the identity past the end."""
        lane, remaining = uint32(cuda.threadIdx.x & 31), x.size - start
        if holds_vectors(x, items) and remaining >= WARP * run:
            for k in range(vectors):
                copy_vector(items, k * width, x, start + (WARP * k + lane) * width)
            for k in range(vectors):  # in a loop of their own, so that the loads above are all in flight together
                copy_vector(strip, (WARP * k + lane) * width, items, k * width)
        else:
            for k in range(run):
                items[k] = cast(x[start + lane + WARP * k]) if WARP * k < remaining - lane else identity
            for k in range(run):
                strip[lane + WARP * k] = items[k]
        cuda.syncwarp()
        for k in range(vectors):
            copy_vector(items, k * width, strip, run_of(lane) + k * width)
        if reverse:
            turn(items)

    @cuda.jit(device=True)
    def store_strip(out: Array, start: int, strip: Array, items: Array) -> None:
        """Store: each lane's run goes to out[start:], as far as that reaches."""
        lane, remaining = uint32(cuda.threadIdx.x & 31), out.size - start
        if reverse:
            turn(items)
        for k in range(vectors):
            copy_vector(strip, run_of(lane) + k * width, items, k * width)
        cuda.syncwarp()
        if holds_vectors(out, items) and remaining >= WARP * run:
            for k in range(vectors):
                copy_vector(out, start + (WARP * k + lane) * width, strip, (WARP * k + lane) * width)
        else:
            for k in range(run):
                if WARP * k < remaining - lane:
                    out[start + lane + WARP * k] = strip[lane + WARP * k]

    return load_strip, store_strip
