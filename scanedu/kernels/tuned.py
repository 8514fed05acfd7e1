"""The default scan: one launch that reads and writes each element once, for any associative operator."""

from functools import cache
from typing import Any, NamedTuple

from numba import cuda
from numpy import uint32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels import repeatable
from scanedu.kernels.block import make_block_scan
from scanedu.kernels.cells import ACCESSORS, length_of
from scanedu.kernels.intrinsics import jit_with, vector_width
from scanedu.kernels.messages import take_ticket
from scanedu.kernels.sizes import pieces
from scanedu.kernels.status import USUAL_WAITS, Waits, make_tile_prefix, reserve
from scanedu.kernels.strips import make_movers, storing_plus_zero
from scanedu.kernels.warp import WARP
from scanedu.operators import Monoid


class Shape(NamedTuple):
    """What there is to tune."""

    threads: int  # in a block
    vectors: int  # for each thread. An odd number avoids bank conflicts, and five stay within 64 registers
    waits: Waits


# From each compute capability on. Faster memory needs larger tiles, so that fewer look back at once. The tiles are near
# CUB's, and the waits are CUB's for a sum of int32. None is measured: `python -m scanedu bench --shapes` does that.
SHAPES = {
    (7, 0): Shape(128, 5, Waits(450, 350)),
    (8, 0): Shape(192, 5, Waits(1180, 268)),
    (8, 6): Shape(192, 5, Waits(450, 350)),
    (9, 0): Shape(160, 5, Waits(1245, 648)),
}
PAIR_VECTORS = 3  # a thread, of each array: fewer than for numbers, to stay within the same registers
FIXED_TILE = 128, 5  # of a deterministic scan, on every card. Changing either of these changes the bits of its results


@cache
def shape_for(
    capability: tuple[int, int],
    threads: int = 0,
    vectors: int = 0,
    waits: Waits | None = None,
    deterministic: bool = False,
    pairs: bool = False,
) -> Shape:
    """From the table, except what is given."""
    usual = SHAPES[max(first for first in SHAPES if first <= capability)]
    if deterministic:
        usual = Shape(*FIXED_TILE, usual.waits)
    if pairs:
        usual = usual._replace(vectors=PAIR_VECTORS)
    return Shape(threads or usual.threads, vectors or usual.vectors, waits or usual.waits)


def make_prefix(monoid: Monoid, waits: Waits, deterministic: bool) -> Kernel:
    return (repeatable.make_tile_prefix if deterministic else make_tile_prefix)(monoid, waits)


def tile_size(monoid: Monoid, threads: int, vectors: int) -> int:
    return threads * vectors * vector_width(monoid.dtype.itemsize)


@cache
def make_kernel(
    monoid: Monoid,
    inclusive: bool,
    threads: int,
    vectors: int,
    waits: Waits = USUAL_WAITS,
    reverse: bool = False,
    deterministic: bool = False,
    plus_zero: bool = False,
) -> Kernel:
    op, dtype, warps = monoid.op, monoid.dtype, threads // WARP
    run, strip_size = tile_size(monoid, 1, vectors), tile_size(monoid, WARP, vectors)
    (get, put), cells = ACCESSORS[monoid.width], run * monoid.width
    load_strip, store_strip = make_movers(monoid, vectors, reverse)
    if plus_zero:
        store_strip = storing_plus_zero(store_strip, run, reverse)
    block_scan, tile_prefix = make_block_scan(monoid, threads), make_prefix(monoid, waits, deterministic)

    @jit_with(launch_bounds=(threads, 1024 // threads // monoid.width))  # which allows 64 registers a thread
    def tuned(x: Array, out: Array, initial: Any, counter: Array, status: Array, has_total: Any) -> None:
        strips = cuda.shared.array((warps, strip_size), dtype, alignment=16)
        items = cuda.local.array(cells, dtype, alignment=16)  # stays in registers, as every index is a constant
        warp = uint32(cuda.threadIdx.x >> 5)
        tile = take_ticket(counter)
        start = (tile * warps + warp) * strip_size
        if reverse:  # the strips are counted from the far end
            start = (cuda.gridDim.x * warps - 1) * strip_size - start
        load_strip(x, start, strips[warp], items)

        # Reduce: thread, then warp and block, then the tiles before this one.
        thread_total = get(items, 0)
        for k in range(1, run):
            thread_total = op(thread_total, get(items, k))
        before_thread, tile_total = block_scan(thread_total)
        running = op(tile_prefix(status, tile, tile_total, has_total, initial), before_thread)

        # Scan: the sequential loop, over the thread's own run.
        for k in range(run):
            through = op(running, get(items, k))
            put(items, k, through if inclusive else running)
            running = through
        store_strip(out, start, strips[warp], items)

    return tuned


def scan(
    device: Device,
    x: Array,
    out: Array,
    monoid: Monoid,
    inclusive: bool = True,
    initial: Any = None,
    threads: int = 0,
    vectors: int = 0,
    *,
    waits: Waits | None = None,
    reverse: bool = False,
    deterministic: bool = False,
    plus_zero: bool = False,
) -> None:
    """x may have any type and both may have any stride. Forwards, an out that is one longer also gets the total.

    For a monoid of pairs, x and out are tuples of two arrays. With `plus_zero`, the first result is 0.0.
    """
    threads, vectors, waits = shape_for(device.capability, threads, vectors, waits, deterministic, monoid.width == 2)
    tiles = pieces(length_of(out), tile_size(monoid, threads, vectors))
    first = monoid.start(initial)
    kernel = make_kernel(monoid, inclusive, threads, vectors, waits, reverse, deterministic, plus_zero)
    device.launch(kernel, tiles, threads, x, out, first, *reserve(device, tiles, monoid))
