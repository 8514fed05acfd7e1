"""How the blocks of one launch talk to each other: tickets, flags and fences."""

from typing import Any

from numba import cuda
from numpy import int32, int64, uint32

from scanedu.devices.base import Array, Device

NOTHING, TOTAL, PREFIX = 0, 1, 2  # a tile's flag: what it has published so far


@cuda.jit(device=True)
def take_ticket(counter: Array) -> Any:
    """Ticket: tiles are handed out in the order in which blocks start."""
    ticket = cuda.shared.array(1, uint32)
    if cuda.threadIdx.x == 0:
        # Adds 1, except that the last block leaves 0 behind for the next launch.
        ticket[0] = cuda.atomic.inc(counter, 0, uint32(cuda.gridDim.x - 1))
    cuda.syncthreads()
    return int64(ticket[0])


@cuda.jit(device=True)
def publish(values: Array, flags: Array, tile: int, value: Any, flag: int) -> None:
    """Publish: first the value, then the flag that says it is there."""
    values[tile] = value
    cuda.threadfence()  # nobody who sees the flag may miss the value
    cuda.atomic.exch(flags, tile, flag)


@cuda.jit(device=True)
def wait_for(flags: Array, tile: int) -> Any:
    """Wait: read another tile's flag until it has published something."""
    flag = NOTHING
    while flag == NOTHING:
        flag = cuda.atomic.add(flags, tile, 0)  # a plain load would be done only once
    cuda.threadfence()  # the value must be read after the flag
    return flag


def mailboxes(device: Device, tiles: int, dtype: Any) -> tuple[Array, Array, Array, Array]:
    """What a launch needs for that: a ticket counter at 0, cleared flags, and room for totals and prefixes."""
    counter, flags = device.zeroed("counter", 1, uint32), device.zeroed("flags", tiles, int32)
    return counter, flags, device.scratch("totals", tiles, dtype), device.scratch("prefixes", tiles, dtype)
