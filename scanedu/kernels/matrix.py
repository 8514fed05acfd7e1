"""Several elements a thread, after Dotsenko et al.: the tile is a matrix, and each thread walks along one row."""

from functools import cache
from typing import Any

from numba import cuda

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.block import make_block_scan
from scanedu.kernels.sizes import TILE_SIZE, count_tiles
from scanedu.operators import Monoid


@cache
def make_row_passes(monoid: Monoid, threads: int, items: int) -> tuple[Kernel, Kernel]:
    op, identity, tile_size = monoid.op, monoid.identity, threads * items

    @cuda.jit(device=True)
    def load_and_reduce(x: Array, start: int, matrix: Array) -> Any:
        t = cuda.threadIdx.x

        # Load: neighbouring threads read neighbouring elements, whoever's row they belong to.
        for j in range(t, tile_size, threads):
            matrix[j // items, j % items] = x[start + j] if start + j < x.size else identity
        cuda.syncthreads()

        # Reduce rows: each thread totals its own.
        row_total = matrix[t, 0]
        for k in range(1, items):
            row_total = op(row_total, matrix[t, k])
        return row_total

    @cuda.jit(device=True)
    def scan_and_store(matrix: Array, running: Any, out: Array, start: int) -> None:
        t = cuda.threadIdx.x

        # Scan rows: each thread runs the sequential loop, starting from the total of all before its row.
        for k in range(items):
            running = op(running, matrix[t, k])
            matrix[t, k] = running
        cuda.syncthreads()

        # Store: the results leave the way the elements came.
        for j in range(t, min(tile_size, out.size - start), threads):
            out[start + j] = matrix[j // items, j % items]

    return load_and_reduce, scan_and_store


@cache
def make_kernel(monoid: Monoid, threads: int, items: int) -> Kernel:
    dtype, odd_length, block_scan = monoid.dtype, items | 1, make_block_scan(monoid, threads)
    load_and_reduce, scan_and_store = make_row_passes(monoid, threads, items)

    @cuda.jit
    def matrix_scan(x: Array, out: Array) -> None:
        matrix = cuda.shared.array((threads, odd_length), dtype)  # so that the rows start in different banks
        start = cuda.blockIdx.x * threads * items
        before_row, _ = block_scan(load_and_reduce(x, start, matrix))
        scan_and_store(matrix, before_row, out, start)

    return matrix_scan


def scan_tiles(
    device: Device, x: Array, out: Array, monoid: Monoid, tile_size: int = TILE_SIZE, items: int = 8
) -> None:
    tiles = count_tiles(x.size, tile_size)
    if items < 1 or tile_size % items:
        raise ValueError(f"items must divide the tile's {tile_size} elements, and {items} does not.")
    device.launch(make_kernel(monoid, tile_size // items, items), tiles, tile_size // items, x, out)
