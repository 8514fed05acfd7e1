"""Segmented scan in one pass. A thread keeps its head flags as the bits of one register.

Only the threads' totals are lifted, with a flag beside each, for the tuned scan's block and look-back layers.
"""

from functools import cache
from typing import Any

from numba import cuda
from numpy import int32, uint32, uint64

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.block import make_block_scan
from scanedu.kernels.cells import ACCESSORS, length_of
from scanedu.kernels.intrinsics import jit_with
from scanedu.kernels.lifted import FLAGGING, lift
from scanedu.kernels.messages import take_ticket
from scanedu.kernels.sizes import pieces
from scanedu.kernels.status import reserve
from scanedu.kernels.strips import make_movers
from scanedu.kernels.tuned import Shape, make_prefix, shape_for, tile_size
from scanedu.kernels.warp import ALL_LANES, WARP
from scanedu.operators import Monoid


@cache
def make_load_heads(is_head: Kernel, run: int) -> Kernel:
    @cuda.jit(device=True)
    def read_rows(marks: Any, first: int, remaining: int, lane: Any) -> Any:
        """Lane k gets the flags of the strip's k-th row of 32, as bits."""
        row = int32(0)
        for k in range(run):
            votes = int32(cuda.ballot_sync(ALL_LANES, WARP * k < remaining and is_head(marks, first + WARP * k)))
            row = votes if lane == k else row
        return row

    @cuda.jit(device=True)
    def load_heads(marks: Any, start: int, n: int) -> Any:
        """Bit k of the result is the head flag of this lane's item k. A lane's run lies within two rows."""
        lane = uint32(cuda.threadIdx.x & 31)
        if n - start >= WARP * run:  # given a constant, the compiler drops the tests, and can issue the loads together
            row = read_rows(marks, start + lane, WARP * run, lane)
        else:
            row = read_rows(marks, start + lane, n - start - lane, lane)
        first_row, first_bit = lane * run >> 5, uint64(lane * run & 31)
        low, high = cuda.shfl_sync(ALL_LANES, row, first_row), cuda.shfl_sync(ALL_LANES, row, first_row + 1)
        return uint32((uint64(uint32(high)) << 32 | uint32(low)) >> first_bit & (1 << run) - 1)

    return load_heads


@cache
def make_kernel(monoid: Monoid, is_head: Kernel, inclusive: bool, shape: Shape, deterministic: bool) -> Kernel:
    threads, vectors, waits = shape
    op, identity, dtype, cast, warps = monoid.op, monoid.identity, monoid.dtype, monoid.dtype.type, threads // WARP
    run, strip_size = tile_size(monoid, 1, vectors), tile_size(monoid, WARP, vectors)
    (load_strip, store_strip), load_heads = make_movers(monoid, vectors), make_load_heads(is_head, run)
    (get, put), cells = ACCESSORS[monoid.width], run * monoid.width
    lifted, (with_flag, without_flag) = lift(monoid), FLAGGING[monoid.width]
    lifted_op, block_scan = lifted.op, make_block_scan(lifted, threads)
    tile_prefix = make_prefix(lifted, waits, deterministic)

    @jit_with(launch_bounds=threads)
    def segmented(
        x: Array, n: int, marks: Any, out: Array, initial: Any, counter: Array, status: Array, has_total: Any
    ) -> None:
        strips = cuda.shared.array((warps, strip_size), dtype, alignment=16)
        items = cuda.local.array(cells, dtype, alignment=16)
        warp = uint32(cuda.threadIdx.x >> 5)
        tile = take_ticket(counter)
        start = (tile * warps + warp) * strip_size
        load_strip(x, start, strips[warp], items)
        heads = load_heads(marks, start, n)

        # Reduce: the thread's total since its last head, then the totals of all the threads before it.
        total = identity
        for k in range(run):
            total = op(initial if heads & 1 << k else total, get(items, k))
        before_thread, tile_total = block_scan(with_flag(cast(heads != 0), total))
        before_tile = tile_prefix(status, tile, tile_total, has_total, with_flag(cast(0), initial))
        running = without_flag(lifted_op(before_tile, before_thread))

        # Scan: the sequential loop, which starts afresh at each head.
        for k in range(run):
            before = initial if heads & 1 << k else running
            running = op(before, get(items, k))
            put(items, k, running if inclusive else before)
        store_strip(out, start, strips[warp], items)

    return segmented


def scan(
    device: Device,
    x: Array,
    out: Array,
    monoid: Monoid,
    is_head: Kernel,
    marks: Any,
    inclusive: bool = True,
    initial: Any = None,
    threads: int = 0,
    vectors: int = 0,
    deterministic: bool = False,
) -> None:
    """is_head(marks, i) says where segments start: see segments.py. For pairs, x and out are tuples of two arrays."""
    n = length_of(x)
    shape = shape_for(device.capability, threads, vectors, deterministic=deterministic, pairs=monoid.width == 2)
    tiles = pieces(n, tile_size(monoid, shape.threads, shape.vectors))
    first = monoid.start(initial)
    kernel = make_kernel(monoid, is_head, inclusive, shape, deterministic)
    device.launch(kernel, tiles, shape.threads, x, n, marks, out, first, *reserve(device, tiles, lift(monoid)))
