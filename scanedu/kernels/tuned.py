"""The default scan: one launch that reads and writes each element once, for any associative operator."""

from functools import cache
from typing import Any

from numba import cuda
from numpy import uint32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.block import make_block_scan
from scanedu.kernels.cells import ACCESSORS
from scanedu.kernels.intrinsics import jit_with, vector_width
from scanedu.kernels.messages import take_ticket
from scanedu.kernels.sizes import pieces
from scanedu.kernels.status import make_tile_prefix, reserve
from scanedu.kernels.strips import make_movers
from scanedu.kernels.warp import WARP
from scanedu.operators import Monoid

# The threads of a block and the vectors of a thread, from each compute capability on. An odd number of vectors avoids
# bank conflicts, and five stay within 64 registers. Faster memory needs larger tiles, so that fewer look back at once.
# These are chosen to be near CUB's tiles, not measured: `python -m scanedu bench --shapes` measures them.
SHAPES = {(7, 0): (128, 5), (8, 0): (192, 5), (9, 0): (160, 5)}


@cache
def shape_for(capability: tuple[int, int], threads: int = 0, vectors: int = 0) -> tuple[int, int]:
    """From the table, except what is given."""
    usual = SHAPES[max(first for first in SHAPES if first <= capability)]
    return threads or usual[0], vectors or usual[1]


def tile_size(monoid: Monoid, threads: int, vectors: int) -> int:
    return threads * vectors * vector_width(monoid.dtype.itemsize)


@cache
def make_kernel(monoid: Monoid, inclusive: bool, threads: int, vectors: int, wide: bool = True) -> Kernel:
    op, dtype, warps = monoid.op, monoid.dtype, threads // WARP
    run, strip_size = tile_size(monoid, 1, vectors), tile_size(monoid, WARP, vectors)
    (get, put), cells = ACCESSORS[monoid.width], run * monoid.width
    load_strip, store_strip = make_movers(monoid, vectors, wide)
    block_scan, tile_prefix = make_block_scan(monoid, threads), make_tile_prefix(monoid)

    @jit_with(launch_bounds=(threads, 1024 // threads // monoid.width))  # which allows 64 registers a thread
    def tuned(x: Array, out: Array, initial: Any, counter: Array, status: Array, has_total: Any) -> None:
        strips = cuda.shared.array((warps, strip_size), dtype, alignment=16)
        items = cuda.local.array(cells, dtype, alignment=16)  # stays in registers, as every index is a constant
        warp = uint32(cuda.threadIdx.x >> 5)
        tile = take_ticket(counter)
        start = (tile * warps + warp) * strip_size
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
    wide: bool = True,
) -> None:
    """x may have any type and both may have any stride. An out that is one longer than x also gets the total.

    For a monoid of pairs, x and out are tuples of two arrays.
    """
    threads, vectors = shape_for(device.capability, threads, vectors)
    tiles = pieces((out[0] if monoid.width == 2 else out).size, tile_size(monoid, threads, vectors))
    first = monoid.start(initial)
    kernel = make_kernel(monoid, inclusive, threads, vectors, wide)
    device.launch(kernel, tiles, threads, x, out, first, *reserve(device, tiles * monoid.width))
