"""One pass of a radix sort on 8-bit digits: count each tile's digits, scan the counts, and place the keys."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import cuda
from numpy import int32, int64, uint16, uint32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels import tuned
from scanedu.kernels.block import make_block_scan
from scanedu.kernels.digits import THREADS, WARPS, lay_out, make_digit_of
from scanedu.kernels.intrinsics import jit_with, lanes_alike
from scanedu.kernels.sizes import pieces
from scanedu.kernels.warp import ALL_LANES, WARP
from scanedu.operators import monoid
from scanedu.sequential.sorting import DIGITS

ROWS = 15  # of 32 keys, for each warp: the most for which 64-bit keys fit in shared memory


def make_rank(dtype: np.dtype) -> Kernel:
    digit_of = make_digit_of(dtype)

    @cuda.jit(device=True)
    def rank(tile: Array, first: int, stop: int, shift: int, places: Array, order: Array) -> None:
        """Rank: a warp walks its strip in order, and gives each key the next free place of its digit."""
        lane = cuda.threadIdx.x % WARP
        for row in range(first, stop, WARP):
            present = row + lane < stop
            digit = digit_of(tile[row + lane], shift) if present else uint32(0)
            alike = uint32(lanes_alike(digit) & uint32(cuda.ballot_sync(ALL_LANES, present)))
            ahead, place = cuda.popc(uint32(alike & uint32((1 << lane) - 1))), places[digit]
            cuda.syncwarp()
            if present:
                order[place + ahead] = row + lane
                if ahead == 0:
                    places[digit] = place + cuda.popc(alike)
            cuda.syncwarp()

    return rank


@cache
def make_kernels(dtype: np.dtype, rows: int = ROWS) -> tuple[Kernel, Kernel]:
    digit_of, rank, block_scan = make_digit_of(dtype), make_rank(dtype), make_block_scan(monoid("add", int32), THREADS)
    strip_size, tile_size = rows * WARP, rows * THREADS

    @cuda.jit
    def count_digits(keys: Array, shift: int, counts: Array) -> None:
        """Count: a private histogram of the tile, stored digit by digit, and within a digit tile by tile."""
        private = cuda.shared.array(DIGITS, int32)
        t, start = cuda.threadIdx.x, cuda.blockIdx.x * tile_size
        private[t] = 0
        cuda.syncthreads()
        for i in range(start + t, min(start + tile_size, keys.size), THREADS):
            cuda.atomic.add(private, digit_of(keys[i], shift), 1)
        cuda.syncthreads()
        counts[t * cuda.gridDim.x + cuda.blockIdx.x] = private[t]

    @jit_with(launch_bounds=THREADS)
    def place_keys(keys: Array, values: Array, shift: int, offsets: Array, keys_out: Array, values_out: Array) -> None:
        tile = cuda.shared.array(tile_size, dtype)
        order = cuda.shared.array(tile_size, uint16)  # the tile's positions, in sorted order
        places = cuda.shared.array((WARPS, DIGITS), uint32)
        moves = cuda.shared.array(DIGITS, int32)  # from a place in the sorted tile to one in the output
        t, warp, start = cuda.threadIdx.x, cuda.threadIdx.x // WARP, cuda.blockIdx.x * tile_size
        size = min(tile_size, keys.size - start)
        first, stop = warp * strip_size, min((warp + 1) * strip_size, size)
        for w in range(WARPS):
            places[w, t] = 0
        cuda.syncthreads()
        # Count: each warp loads a strip of the tile, and counts its digits.
        for j in range(first + t % WARP, stop, WARP):
            tile[j] = key = keys[start + j]
            cuda.atomic.add(places, (warp, digit_of(key, shift)), 1)
        cuda.syncthreads()
        # Scan: thread t works out where each warp's keys with the digit t start in the sorted tile.
        total = int32(0)
        for w in range(WARPS):
            total = int32(total + places[w, t])
        place, _ = block_scan(total)
        moves[t] = offsets[t * cuda.gridDim.x + cuda.blockIdx.x] - place
        lay_out(places, uint32(place))
        rank(tile, first, stop, shift, places[warp], order)
        cuda.syncthreads()
        # Scatter: in sorted order, so that neighbouring threads mostly write neighbouring places.
        for j in range(t, size, THREADS):
            source = int64(order[j])
            target = moves[digit_of(tile[source], shift)] + j
            keys_out[target] = tile[source]
            if values.size:
                values_out[target] = values[start + source]

    return count_digits, place_keys


def one_pass(
    device: Device,
    keys: Array,
    values: Array,
    shift: int,
    keys_out: Array,
    values_out: Array,
    rows: int = ROWS,
    scan: Callable = tuned.scan,
) -> None:
    tiles, (count_digits, place_keys) = pieces(keys.size, rows * THREADS), make_kernels(keys.dtype, rows)
    counts = device.scratch("counts", DIGITS * tiles, int32)
    device.launch(count_digits, tiles, THREADS, keys, shift, counts)
    scan(device, counts, counts, monoid("add", int32), inclusive=False)
    device.launch(place_keys, tiles, THREADS, keys, values, shift, counts, keys_out, values_out)
