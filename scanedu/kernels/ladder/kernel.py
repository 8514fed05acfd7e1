"""Puts the parts of a step together, as an inclusive scan of 32-bit numbers."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from numba import cuda
from numpy import int32, uint32

from scanedu.devices.base import Array, Device, Kernel
from scanedu.devices.gpu import address, on_gpu
from scanedu.kernels.ladder import moving
from scanedu.kernels.ladder.prefixes import Looker, make_totals_before
from scanedu.kernels.messages import take_ticket
from scanedu.kernels.sizes import pieces, power_of_two
from scanedu.kernels.warp import WARP
from scanedu.operators import Monoid


class Step(NamedTuple):
    threads: int  # in a block
    items: int  # of a thread
    movers: Callable[[Monoid, int, int], tuple[Kernel, Kernel]] | None  # with none, a thread fetches its own items
    block_scan: Callable[[Monoid, int], Kernel]
    looker: Callable[[Monoid], Looker]

    def totals_before(self, monoid: Monoid) -> Kernel:
        block_scan = self.block_scan(monoid, self.threads)
        return make_totals_before(monoid, self.threads, self.items, block_scan, self.looker(monoid))

    def kernel(self, monoid: Monoid) -> Kernel:
        return make_staged(monoid, self) if self.movers else make_direct(monoid, self)

    def scan(self, device: Device, x: Array, out: Array, monoid: Monoid) -> None:
        _check(self, x, out, monoid)
        n = x.size - x.size % 4 if self.movers is moving.by_vectors else x.size
        if n:
            tiles = pieces(n, self.threads * self.items)
            arrays = (x, out) if n == x.size else (x[:n], out[:n])
            device.launch(self.kernel(monoid), tiles, self.threads, *arrays, *mailboxes(device, tiles))
        if n < x.size:
            device.launch(make_finish(monoid), 1, 1, x, out, n)


def mailboxes(device: Device, tiles: int) -> tuple[Array, Array]:
    return device.zeroed("counter", 1, uint32), device.zeroed("status", 2 * tiles, int32)


def _check(step: Step, x: Array, out: Array, monoid: Monoid) -> None:
    if monoid.dtype not in ("int32", "float32") or {x.dtype, out.dtype} != {monoid.dtype}:
        raise TypeError('The steps scan int32 or float32, and keep the type. Pass dtype="int32".')
    if step.threads < WARP or step.threads != power_of_two(step.threads) or step.items < 1:
        raise ValueError(f"A step needs items, and a power of two of at least {WARP} threads.")
    if x.size and address(x) == address(out):
        raise ValueError("A block may read a late tile's elements, so out can't be x.")
    is_out_of_line = any(each.strides != (4,) or (on_gpu(each) and address(each) % 16) for each in (x, out))
    if step.movers is moving.by_vectors and x.size and (step.items % 4 or is_out_of_line):
        raise ValueError("Vectors need a multiple of 4 items, and contiguous arrays at a multiple of 16 bytes.")


def make_scan_items(monoid: Monoid, step: Step) -> Kernel:
    op, identity, ITEMS = monoid.op, monoid.identity, step.items
    totals_before = step.totals_before(monoid)

    @cuda.jit(device=True)
    def scan_items(x: Array, status: Array, tile: int, items: Array) -> None:
        # Reduce: the thread's items, then the threads before it, then the tiles before this one.
        thread_total = identity
        for k in range(ITEMS):
            thread_total = op(thread_total, items[k])
        before_tile, before_thread, _ = totals_before(x, status, tile, thread_total)
        # Scan: the sequential loop, over the thread's own items.
        running = op(before_tile, before_thread)
        for k in range(ITEMS):
            running = op(running, items[k])
            items[k] = running

    return scan_items


@cache
def make_direct(monoid: Monoid, step: Step) -> Kernel:
    identity, dtype, THREADS, ITEMS = monoid.identity, monoid.dtype, step.threads, step.items
    scan_items = make_scan_items(monoid, step)

    @cuda.jit
    def single_pass(x: Array, out: Array, counter: Array, status: Array) -> None:
        items = cuda.local.array(ITEMS, dtype, alignment=16)
        tile = take_ticket(counter)
        first = (tile * THREADS + cuda.threadIdx.x) * ITEMS
        for k in range(ITEMS):
            items[k] = x[first + k] if first + k < x.size else identity
        scan_items(x, status, tile, items)
        for k in range(ITEMS):
            if first + k < out.size:
                out[first + k] = items[k]

    return single_pass


@cache
def make_staged(monoid: Monoid, step: Step) -> Kernel:
    assert step.movers
    dtype, ITEMS, TILE = monoid.dtype, step.items, step.threads * step.items
    load, store = step.movers(monoid, step.threads, step.items)
    scan_items = make_scan_items(monoid, step)

    @cuda.jit
    def single_pass(x: Array, out: Array, counter: Array, status: Array) -> None:
        items = cuda.local.array(ITEMS, dtype, alignment=16)
        cells = cuda.shared.array(TILE, dtype, alignment=16)
        tile = take_ticket(counter)
        load(x, tile * TILE, cells, items)
        scan_items(x, status, tile, items)
        store(items, cells, out, tile * TILE)

    return single_pass


@cache
def make_finish(monoid: Monoid) -> Kernel:
    op, identity = monoid.op, monoid.identity

    @cuda.jit
    def finish(x: Array, out: Array, first: int) -> None:
        """Finish: one thread scans the last few elements, which fill no vector."""
        running = out[first - 1] if first > 0 else identity
        for i in range(first, x.size):
            running = op(running, x[i])
            out[i] = running

    return finish
