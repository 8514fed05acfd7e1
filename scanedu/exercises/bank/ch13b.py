"""The exercises of chapter 13b."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY, Sample


def _window(c: Sample) -> tuple:
    flags = 1 + c.flags(0.2)
    flags[1 : c.pick(1, 1, c.n - 1)] = 1  # so that two prefixes may lie far apart
    flags[[0, c.pick(0, 0, -1)]] = 2
    nearest = np.flatnonzero(flags == 2)[-1]
    return flags, c.x, c.totals(c.x[nearest:])


@exercise(
    _window,
    threads=32,
    lengths=range(1, 33),
    budget={"accesses": 12},
    hints=[
        "A lane is left out if any lane to its right has a prefix.",
        "Shift the lane's own bit, and those below it, out of `prefixes`.",
    ],
)
def make_window(op: Any, identity: Any) -> Kernel:
    """A warp looks back.

    Each lane has read one earlier tile's message, the nearest tile in the highest lane, unlike in step 7. A flag of 2
    marks an inclusive prefix, and 1 a total. Which lanes' messages must be left out?
    """

    @cuda.jit
    def window(flags: Array, messages: Array, out: Array) -> None:
        lane = cuda.laneid
        flag, value = (flags[lane], messages[lane]) if lane < flags.size else (1, identity)
        prefixes = np.int64(np.uint32(cuda.ballot_sync(0xFFFFFFFF, flag == 2)))
        if prefixes >> lane > 1:  # gap
            value = identity
        for distance in (1, 2, 4, 8, 16):
            earlier = cuda.shfl_up_sync(0xFFFFFFFF, value, distance)
            if lane >= distance:
                value = op(earlier, value)
        if lane == 31:
            out[0] = value

    return window


@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    threads=32,
    tile=96,
    lengths=range(1, 97),
    budget={"operations": 360, "span": 12},
    rule=methods.all_of(methods.no_shared_memory, methods.no_scratch),
    hints=[
        "Total the lane's three items, and scan the totals with five shuffles.",
        "One more shuffle gives the total of the lanes before this one. Run the sequential loop from there.",
    ],
)
def make_in_registers(op: Any, identity: Any) -> Kernel:
    """Three items a lane.

    One warp scans up to 96 elements, inclusively, with no shared memory. Each lane holds three neighbours.
    """

    @cuda.jit
    def in_registers(x: Array, out: Array) -> None:
        lane, items = cuda.laneid, cuda.local.array(3, np.int64)
        for k in range(3):
            items[k] = x[3 * lane + k] if 3 * lane + k < x.size else identity
        # Your code: replace each item by its result.
        total = op(op(items[0], items[1]), items[2])
        for distance in (1, 2, 4, 8, 16):
            earlier = cuda.shfl_up_sync(0xFFFFFFFF, total, distance)
            if lane >= distance:
                total = op(earlier, total)
        earlier = cuda.shfl_up_sync(0xFFFFFFFF, total, 1)
        running = earlier if lane > 0 else identity
        for k in range(3):
            running = op(running, items[k])
            items[k] = running
        # Store.
        for k in range(3):
            if 3 * lane + k < out.size:
                out[3 * lane + k] = items[k]

    return in_registers


def _fused(c: Sample) -> tuple:
    x = c.x.copy()
    x[: 32 * c.random.integers(2)] = x[64:96] = 1  # a tile may keep nothing
    x[-1] = 9
    return x, np.zeros(1, np.int32), np.zeros(-(-c.n // 32), np.int64), x[x > 5]


@exercise(
    _fused,
    threads=32,
    budget={"accesses": 16, "words": 200},
    values=ANY,
    hints=[
        "Lane 0 takes a ticket, and `cuda.shfl_sync(0xFFFFFFFF, tile, 0)` tells the others.",
        "A ballot gives both the tile's count and each lane's offset within the tile.",
        "Lane 0 finds the prefix, by a chain or a look-back, and another shuffle shares the prefix. Publish the "
        "prefix plus 1 with `cuda.atomic.exch`, so that 0 can mean nothing yet.",
    ],
)
@cuda.jit
def single_pass_pack(x: Array, counter: Array, status: Array, out: Array) -> None:
    """Everything at once.

    Pack the values above 5, in order, from an array of any length, in one launch that reads each element once. A
    block is one warp, and takes one ticket for all its lanes. `counter` and `status`, which has an integer for each
    tile, start as zeros, and `out` is just long enough. Call none of the package's helpers.
    """
    lane, tile, before = cuda.laneid, 0, 0
    if lane == 0:
        tile = cuda.atomic.add(counter, 0, 1)
    tile = cuda.shfl_sync(0xFFFFFFFF, tile, 0)
    value = x[32 * tile + lane] if 32 * tile + lane < x.size else 0
    votes = np.uint32(cuda.ballot_sync(0xFFFFFFFF, value > 5))
    if lane == 0:
        word = 0 if tile > 0 else 1
        while word == 0:
            word = cuda.atomic.add(status, tile - 1, 0)
        before = word - 1
        cuda.atomic.exch(status, tile, word + cuda.popc(votes))
    before = cuda.shfl_sync(0xFFFFFFFF, before, 0)
    if value > 5:
        out[before + cuda.popc(votes & np.uint32((1 << lane) - 1))] = value
