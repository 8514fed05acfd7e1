"""How a block finds the total of the tiles before its own: by Decoupled Fallback, with the messages of chapter 8c."""

from typing import Any, NamedTuple

from numba import cuda
from numpy import int32, uint32

from scanedu.devices.base import Array, Kernel
from scanedu.kernels import fallback
from scanedu.kernels.fallback import NOBODY, PATIENCE
from scanedu.kernels.intrinsics import load_word
from scanedu.kernels.messages import NOTHING, PREFIX, TOTAL
from scanedu.kernels.warp import ALL_LANES, WARP
from scanedu.operators import Monoid

LAST_LANE = 1 << WARP - 1  # as a bit


class Looker(NamedTuple):
    threads: int  # the first so many of a block call it, and thread 0 gets the answer
    look_back: Kernel


def one_thread(monoid: Monoid) -> Looker:
    return Looker(1, fallback.make_look_back(monoid, PATIENCE))


def one_warp(monoid: Monoid) -> Looker:
    op, identity, own_type = monoid.op, monoid.identity, monoid.dtype.type

    @cuda.jit(device=True)
    def peek(status: Array, tile: int) -> tuple[Any, Any]:
        """Peek: a message counts only if both its words carry the same flag."""
        if tile < 0:
            return PREFIX, identity
        low = load_word(status, 2 * tile)
        high = load_word(status, 2 * tile + 1)
        if low >> 16 == NOTHING or low >> 16 != high >> 16:
            return NOTHING, identity
        return low >> 16, int32(high << 16 | low & 0xFFFF).view(own_type)

    @cuda.jit(device=True)
    def look_back(status: Array, nearest: int, before: Any) -> tuple[Any, Any]:
        """Look back: each lane reads one earlier tile's message, and lane 0 has the nearest."""
        lane = cuda.laneid
        for first in range(nearest, -1, -WARP):
            for _ in range(PATIENCE):
                flag, value = peek(status, first - lane)
                stops = cuda.ballot_sync(ALL_LANES, flag != TOTAL)
                last = int32(cuda.ffs(uint32(stops | LAST_LANE)) - 1)  # the last lane that counts
                last_flag = cuda.shfl_sync(ALL_LANES, int32(flag), last)
                if last_flag != NOTHING:
                    break
            if lane > last:
                value = identity
            for distance in (1, 2, 4, 8, 16):
                value = op(cuda.shfl_down_sync(ALL_LANES, value, distance), value)
            before = op(value, before)
            if last_flag == NOTHING:
                return first - last, before
            if last_flag == PREFIX:
                break
        return NOBODY, before

    return Looker(WARP, look_back)


def make_totals_before(monoid: Monoid, THREADS: int, ITEMS: int, block_scan: Kernel, looker: Looker) -> Kernel:
    """Both calls of block_scan stand in one function. Numba can't link its shared arrays from two."""
    op, identity, dtype = monoid.op, monoid.identity, monoid.dtype
    publish, _ = fallback.make_messages(monoid)
    LOOKERS, look_back = looker

    @cuda.jit(device=True)
    def total_of(x: Array, first: int) -> Any:
        """Fall back: a thread totals its items of a late tile, with the brackets that their owner would use."""
        total = identity
        for k in range(ITEMS):
            total = op(total, x[first + k])
        return total

    @cuda.jit(device=True)
    def totals_before(x: Array, status: Array, tile: int, thread_total: Any) -> tuple[Any, Any, Any]:
        """Pass it on: a thread gets the totals of the earlier tiles, of the earlier threads, and of its own tile."""
        notice = cuda.shared.array(1, int32)
        prefix = cuda.shared.array(1, dtype)
        t = cuda.threadIdx.x
        before_thread, total = block_scan(thread_total)
        if t == 0:
            publish(status, tile, TOTAL, total)
        late, before = tile, identity
        while True:
            if t < LOOKERS:
                late, before = look_back(status, late - 1, before)
            if t == 0:
                notice[0], prefix[0] = late, before
                if late == NOBODY:
                    publish(status, tile, PREFIX, op(before, total))
            cuda.syncthreads()
            late = notice[0]
            if late == NOBODY:
                return prefix[0], before_thread, total
            _, late_total = block_scan(total_of(x, (late * THREADS + t) * ITEMS))
            if t == 0:
                publish(status, late, TOTAL, late_total)
            before = op(late_total, before)

    return totals_before
