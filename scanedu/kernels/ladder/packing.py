"""A pack that is fused into the scan of a step. It needs no warps, so it runs on any GPU."""

from functools import cache

import numpy as np
from numba import cuda
from numpy import int32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels.ladder import RAKING, moving
from scanedu.kernels.ladder.kernel import mailboxes
from scanedu.kernels.messages import take_ticket
from scanedu.kernels.sizes import pieces
from scanedu.operators import monoid

THREADS, ITEMS = RAKING.threads, RAKING.items
TILE = THREADS * ITEMS


@cache
def make_kernel() -> Kernel:
    add = monoid("add", np.int32)
    load, _ = moving.by_words(add, THREADS, ITEMS)
    totals_before = RAKING.totals_before(add)

    @cuda.jit
    def fused_pack(x: Array, keep: Array, out: Array, counter: Array, status: Array) -> None:
        items = cuda.local.array(ITEMS, int32)
        cells = cuda.shared.array(TILE, int32)
        tile = take_ticket(counter)
        # Flag: a thread's flags become the bits of one register.
        load(keep, tile * TILE, cells, items)
        flags = int32(0)
        for k in range(ITEMS):
            flags = int32(flags | items[k] << k)
        cuda.syncthreads()
        load(x, tile * TILE, cells, items)
        first, place, count = totals_before(keep, status, tile, int32(cuda.popc(flags)))
        # Scatter: the kept items close up in shared memory, and leave side by side.
        for k in range(ITEMS):
            if flags >> k & 1:
                cells[place] = items[k]
                place = int32(place + 1)
        cuda.syncthreads()
        for j in range(cuda.threadIdx.x, min(count, TILE), THREADS):  # with a bound, j needs only 32 bits
            out[first + j] = cells[j]

    return fused_pack


def pack(device: Device, x: Array, keep: Array, out: Array) -> None:
    """Fills the front of out. The arrays are int32, and each flag is 0 or 1."""
    tiles = pieces(x.size, TILE)
    device.launch(make_kernel(), tiles, THREADS, x, keep, out, *mailboxes(device, tiles))
