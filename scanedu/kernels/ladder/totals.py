"""Three scans of one value a thread. Each gives a thread the total of those before it, and that of the whole block.

A kernel that calls one twice needs a barrier between the calls.
"""

from typing import Any

from numba import cuda

from scanedu.devices.base import Kernel
from scanedu.kernels.blelloch import make_sweeps
from scanedu.kernels.warp import ALL_LANES, WARP, make_warp_scan
from scanedu.operators import Monoid

ROW = WARP  # threads


def by_tree(monoid: Monoid, THREADS: int) -> Kernel:
    identity, dtype = monoid.identity, monoid.dtype
    up_sweep, down_sweep = make_sweeps(monoid)

    @cuda.jit(device=True)
    def block_scan(value: Any) -> tuple[Any, Any]:
        tree = cuda.shared.array(THREADS, dtype)
        root = cuda.shared.array(1, dtype)
        t = cuda.threadIdx.x
        tree[t] = value
        up_sweep(tree)
        # Root: the identity replaces the block's total.
        if t == 0:
            root[0] = tree[THREADS - 1]
            tree[THREADS - 1] = identity
        down_sweep(tree)
        cuda.syncthreads()
        return tree[t], root[0]

    return block_scan


def by_raking(monoid: Monoid, THREADS: int) -> Kernel:
    op, identity, dtype = monoid.op, monoid.identity, monoid.dtype
    ROWS, PADDED = THREADS // ROW, ROW + 1

    @cuda.jit(device=True)
    def block_scan(value: Any) -> tuple[Any, Any]:
        rows = cuda.shared.array((ROWS, PADDED), dtype)
        row_totals = cuda.shared.array(ROWS, dtype)
        t = cuda.threadIdx.x
        row, column = t // ROW, t % ROW
        # Rake: one thread runs the sequential loop along each row.
        rows[row, column] = value
        cuda.syncthreads()
        if t < ROWS:
            running = identity
            for k in range(ROW):
                running, rows[t, k] = op(running, rows[t, k]), running
            row_totals[t] = running
        cuda.syncthreads()
        in_row = rows[row, column]
        # Join: every thread adds up the few rows' totals for itself.
        before_row = total = identity
        for r in range(ROWS):
            if r == row:
                before_row = total
            total = op(total, row_totals[r])
        return op(before_row, in_row), total

    return block_scan


def by_shuffles(monoid: Monoid, THREADS: int) -> Kernel:
    op, identity, dtype = monoid.op, monoid.identity, monoid.dtype
    ROWS, warp_scan = THREADS // ROW, make_warp_scan(monoid)

    @cuda.jit(device=True)
    def block_scan(value: Any) -> tuple[Any, Any]:
        row_totals = cuda.shared.array(ROWS, dtype)
        t = cuda.threadIdx.x
        row, column = t // ROW, t % ROW
        # Shuffle: a row is a warp, which scans itself in registers.
        through = warp_scan(value)
        if column == ROW - 1:
            row_totals[row] = through
        earlier = cuda.shfl_up_sync(ALL_LANES, through, 1)
        cuda.syncthreads()
        in_row = earlier if column > 0 else identity
        # Join: every thread adds up the few rows' totals for itself.
        before_row = total = identity
        for r in range(ROWS):
            if r == row:
                before_row = total
            total = op(total, row_totals[r])
        return op(before_row, in_row), total

    return block_scan
