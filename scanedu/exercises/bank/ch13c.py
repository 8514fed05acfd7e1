"""The capstone: from an empty cell to a single-pass scan, and on to the speed of a copy, in six stages."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.emulator.traces import Schedule
from scanedu.exercises.definition import exercise, refined
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.stage import SpeedStage, Stage
from scanedu.exercises.rules import methods
from scanedu.kernels.intrinsics import copy_vector, load_word

ONE_AT_A_TIME = Schedule(3, resident=1, order="reverse")
STARVED = [Schedule(seed, starved=block) for seed, block in [(0, 0), (1, 1), (2, 2)]]
IN_ONE_PASS = methods.all_of(methods.tiles_of(16), methods.one_pass)


def _stage(
    schedules: list[Schedule], long_rule: methods.Rule | None = None, **options: Any
) -> Callable[[Callable], Exercise]:
    def define(solution: Callable) -> Exercise:
        made = exercise(lambda c: (c.x, c.inclusive(c.x)), **options)(solution)
        any_length = made.lengths[-1] > made.threads
        return refined(Stage, schedules=schedules, any_length=any_length, long_rule=long_rule)(made)

    return define


@_stage(
    [],
    launches=1,
    lengths=range(1, 9),
    budget={"span": 5},
    hints=[
        "Define a kernel, and then `def scan(x, out)`, which launches it with one block. End with `return scan`.",
        "Chapter 2's kernel will do. Put its loop in a device function, since every later stage needs it.",
    ],
)
def make_one_tile(op: Any, identity: Any, threads: int) -> Callable:
    """One tile.

    Return a function `scan(x, out)` that writes the inclusive scan of `x` to `out`. Both are device arrays, with at
    most `threads` elements. Their type is `x.dtype`, which shared memory can have too.
    """

    @cuda.jit(device=True)
    def block_scan(value: Any, cells: Array) -> None:
        t, distance = cuda.threadIdx.x, 1
        cells[t] = value
        while distance < threads:
            cuda.syncthreads()
            if t >= distance:
                value = op(cells[t - distance], value)
            cuda.syncthreads()
            cells[t] = value
            distance *= 2
        cuda.syncthreads()

    @cuda.jit
    def scan_tile(x: Array, out: Array) -> None:
        cells, t = cuda.shared.array(threads, x.dtype), cuda.threadIdx.x
        block_scan(x[t] if t < x.size else identity, cells)
        if t < x.size:
            out[t] = cells[t]

    def scan(x: Array, out: Array) -> None:
        scan_tile[1, threads](x, out)

    return scan


@_stage(
    [ONE_AT_A_TIME, STARVED[0]],
    launches=5,
    lengths=range(1, 67),
    rule=methods.tiles_of(16),
    long_rule=methods.linear_work,
    hints=[
        "Scan each tile and save its total. Scan the totals. Then combine each tile's prefix with its results.",
        "If there is more than one tile, `scan` can call itself on the totals.",
    ],
)
def make_any_length(op: Any, identity: Any, threads: int) -> Callable:
    """Any length.

    The same for any length, with blocks that need nothing from each other. There may be more totals than one block can
    scan. Scan them once, and not afresh for each tile.
    """

    @cuda.jit(device=True)
    def block_scan(value: Any, cells: Array) -> None:
        t, distance = cuda.threadIdx.x, 1
        cells[t] = value
        while distance < threads:
            cuda.syncthreads()
            if t >= distance:
                value = op(cells[t - distance], value)
            cuda.syncthreads()
            cells[t] = value
            distance *= 2
        cuda.syncthreads()

    @cuda.jit
    def scan_tiles(x: Array, out: Array, totals: Array) -> None:
        cells, i = cuda.shared.array(threads, x.dtype), cuda.grid(1)
        block_scan(x[i] if i < x.size else identity, cells)
        if i < x.size:
            out[i] = cells[cuda.threadIdx.x]
        if cuda.threadIdx.x == 0:
            totals[cuda.blockIdx.x] = cells[threads - 1]

    @cuda.jit
    def propagate(totals: Array, out: Array) -> None:
        i = cuda.grid(1)
        if threads <= i < out.size:
            out[i] = op(totals[cuda.blockIdx.x - 1], out[i])

    def scan(x: Array, out: Array) -> None:
        tiles = (x.size + threads - 1) // threads
        totals = cuda.device_array(tiles, x.dtype)
        scan_tiles[tiles, threads](x, out, totals)
        if tiles > 1:
            scan(totals, totals)
            propagate[tiles, threads](totals, out)

    return scan


@_stage(
    [ONE_AT_A_TIME],
    launches=2,
    lengths=range(1, 35),
    budget={"words": 96},
    rule=methods.all_of(IN_ONE_PASS, methods.each_block_its_own_tile),
    hints=[
        "Thread 0 takes a ticket, and shares it through shared memory. The ticket, not `blockIdx`, names the tile.",
        "Spin on the flag with an atomic. Put a fence between the value and its flag, on both sides.",
    ],
)
def make_single_pass(op: Any, identity: Any, threads: int) -> Callable:
    """A single pass.

    Read each element once and write each result once, by passing the prefix along a chain. A second launch is allowed
    only so that a kernel can clear your scratch space. It must end even if the blocks run one at a time, last first.
    """

    @cuda.jit(device=True)
    def block_scan(value: Any, cells: Array) -> None:
        t, distance = cuda.threadIdx.x, 1
        cells[t] = value
        while distance < threads:
            cuda.syncthreads()
            if t >= distance:
                value = op(cells[t - distance], value)
            cuda.syncthreads()
            cells[t] = value
            distance *= 2
        cuda.syncthreads()

    @cuda.jit
    def single_pass(x: Array, out: Array, flags: Array, prefixes: Array) -> None:
        cells = cuda.shared.array(threads, x.dtype)
        ticket, prefix = cuda.shared.array(1, np.int32), cuda.shared.array(1, x.dtype)
        t = cuda.threadIdx.x
        if t == 0:
            ticket[0] = cuda.atomic.add(flags, cuda.gridDim.x, 1)
        cuda.syncthreads()
        tile = ticket[0]
        i = tile * threads + t
        block_scan(x[i] if i < x.size else identity, cells)
        if t == 0:
            prefix[0] = identity
            if tile > 0:
                while cuda.atomic.add(flags, tile - 1, 0) == 0:
                    pass
                cuda.threadfence()
                prefix[0] = prefixes[tile - 1]
            prefixes[tile] = op(prefix[0], cells[threads - 1])
            cuda.threadfence()
            cuda.atomic.exch(flags, tile, 1)
        cuda.syncthreads()
        if i < x.size:
            out[i] = op(prefix[0], cells[t])

    def scan(x: Array, out: Array) -> None:
        tiles = (x.size + threads - 1) // threads
        flags = cuda.to_device(np.zeros(tiles + 1, np.int32))  # the last is the ticket counter
        single_pass[tiles, threads](x, out, flags, cuda.device_array(tiles, x.dtype))

    return scan


@_stage(
    [ONE_AT_A_TIME],
    launches=2,
    lengths=range(1, 67),
    rule=methods.all_of(IN_ONE_PASS, methods.each_block_its_own_tile, methods.looks_back),
    long_rule=methods.stops_at_a_prefix,
    hints=[
        "Publish the total with the flag 1 before looking back, and the inclusive prefix with the flag 2 after.",
        "Keep the two messages in separate cells, and read each flag into a variable once.",
    ],
)
def make_looking_back(op: Any, identity: Any, threads: int) -> Callable:
    """Look back.

    Replace the chain with decoupled look-back. Then see how far you can lower your score: a thread may take two
    elements.
    """

    @cuda.jit(device=True)
    def block_scan(value: Any, cells: Array) -> None:
        t, distance = cuda.threadIdx.x, 1
        cells[t] = value
        while distance < threads:
            cuda.syncthreads()
            if t >= distance:
                value = op(cells[t - distance], value)
            cuda.syncthreads()
            cells[t] = value
            distance *= 2
        cuda.syncthreads()

    @cuda.jit(device=True)
    def publish(flags: Array, messages: Array, tile: int, flag: int, value: Any) -> None:
        messages[flag - 1, tile] = value
        cuda.threadfence()
        cuda.atomic.exch(flags, tile, flag)

    @cuda.jit(device=True)
    def look_back(flags: Array, messages: Array, tile: int) -> Any:
        before = identity
        for earlier in range(tile - 1, -1, -1):
            flag = 0
            while flag == 0:
                flag = cuda.atomic.add(flags, earlier, 0)
            cuda.threadfence()
            before = op(messages[flag - 1, earlier], before)
            if flag == 2:
                break
        return before

    @cuda.jit
    def single_pass(x: Array, out: Array, flags: Array, messages: Array) -> None:
        cells = cuda.shared.array(threads, x.dtype)
        ticket, prefix = cuda.shared.array(1, np.int32), cuda.shared.array(1, x.dtype)
        t = cuda.threadIdx.x
        if t == 0:
            ticket[0] = cuda.atomic.add(flags, cuda.gridDim.x, 1)
        cuda.syncthreads()
        tile = ticket[0]
        i = tile * threads + t
        block_scan(x[i] if i < x.size else identity, cells)
        if t == 0:
            publish(flags, messages, tile, 1, cells[threads - 1])
            prefix[0] = look_back(flags, messages, tile)
            publish(flags, messages, tile, 2, op(prefix[0], cells[threads - 1]))
        cuda.syncthreads()
        if i < x.size:
            out[i] = op(prefix[0], cells[t])

    def scan(x: Array, out: Array) -> None:
        tiles = (x.size + threads - 1) // threads
        flags = cuda.to_device(np.zeros(tiles + 1, np.int32))  # the last is the ticket counter
        single_pass[tiles, threads](x, out, flags, cuda.device_array((2, tiles), x.dtype))

    return scan


@_stage(
    [ONE_AT_A_TIME, *STARVED],
    launches=2,
    lengths=range(1, 67),
    budget={"accesses": 128},
    rule=methods.all_of(IN_ONE_PASS, methods.looks_back),
    long_rule=methods.stops_at_a_prefix,
    hints=[
        "Count the looks at each flag. When you give up, read the late tile's elements from `x`.",
        "The thread that walks back may total them alone, from the last to the first. It is slow, but rare.",
    ],
)
def make_never_hanging(op: Any, identity: Any, threads: int) -> Callable:
    """Never hang.

    Make the look-back end even when a block is starved, as in 8c. A browser can time it if you also take that
    chapter's messages, which need no fence.
    """

    @cuda.jit(device=True)
    def block_scan(value: Any, cells: Array) -> None:
        t, distance = cuda.threadIdx.x, 1
        cells[t] = value
        while distance < threads:
            cuda.syncthreads()
            if t >= distance:
                value = op(cells[t - distance], value)
            cuda.syncthreads()
            cells[t] = value
            distance *= 2
        cuda.syncthreads()

    @cuda.jit(device=True)
    def publish(flags: Array, messages: Array, tile: int, flag: int, value: Any) -> None:
        messages[flag - 1, tile] = value
        cuda.threadfence()
        cuda.atomic.exch(flags, tile, flag)

    @cuda.jit(device=True)
    def look_back(x: Array, flags: Array, messages: Array, tile: int) -> Any:
        before = identity
        for earlier in range(tile - 1, -1, -1):
            for _ in range(8):
                flag = cuda.atomic.add(flags, earlier, 0)
                if flag != 0:
                    break
            cuda.threadfence()
            if flag == 0:
                for i in range((earlier + 1) * threads - 1, earlier * threads - 1, -1):
                    before = op(x[i], before)
            else:
                before = op(messages[flag - 1, earlier], before)
            if flag == 2:
                break
        return before

    @cuda.jit
    def single_pass(x: Array, out: Array, flags: Array, messages: Array) -> None:
        cells = cuda.shared.array(threads, x.dtype)
        ticket, prefix = cuda.shared.array(1, np.int32), cuda.shared.array(1, x.dtype)
        t = cuda.threadIdx.x
        if t == 0:
            ticket[0] = cuda.atomic.add(flags, cuda.gridDim.x, 1)
        cuda.syncthreads()
        tile = ticket[0]
        i = tile * threads + t
        block_scan(x[i] if i < x.size else identity, cells)
        if t == 0:
            publish(flags, messages, tile, 1, cells[threads - 1])
            prefix[0] = look_back(x, flags, messages, tile)
            publish(flags, messages, tile, 2, op(prefix[0], cells[threads - 1]))
        cuda.syncthreads()
        if i < x.size:
            out[i] = op(prefix[0], cells[t])

    def scan(x: Array, out: Array) -> None:
        tiles = (x.size + threads - 1) // threads
        flags = cuda.to_device(np.zeros(tiles + 1, np.int32))  # the last is the ticket counter
        single_pass[tiles, threads](x, out, flags, cuda.device_array((2, tiles), x.dtype))

    return scan


@refined(SpeedStage, any_length=True, budget={})
@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    launches=20,
    threads=256,
    lengths=range(1, 38),
    values=range(-(2**31), 2**31),
    uses=[copy_vector, load_word],
    hints=[
        "Your second stage runs on any GPU. Begin by giving each thread many items.",
        "For a single pass through WebGPU, replace the fences with the messages of 8c.",
        "Then change what the profile finds, one thing at a time, as 13b does.",
    ],
)
def make_full_speed(op: Any, identity: Any, threads: int) -> Callable:
    """Full speed.

    Now get as near to a copy as you can, by any method, with shuffles if you like. A browser has no fence, so start
    from a stage that needs none. `x` is `int32`, and `op` is a sum that wraps. You may import `copy_vector` and
    `load_word` from `scanedu.kernels.intrinsics`. Above half a copy's speed is good, and 90% is the aim. The solution
    below moves 3n words, so it can't pass two thirds: beat it.
    """
    rows = 8
    strip_size = 32 * rows

    @cuda.jit(device=True)
    def warp_scan(value: Any) -> Any:
        for distance in (1, 2, 4, 8, 16):
            earlier = cuda.shfl_up_sync(0xFFFFFFFF, value, distance)
            if cuda.laneid >= distance:
                value = op(earlier, value)
        return value

    @cuda.jit
    def reduce_strips(x: Array, totals: Array) -> None:
        strip, total = cuda.grid(1) // 32, identity
        for row in range(rows):
            i = strip * strip_size + 32 * row + cuda.laneid
            total = op(total, x[i] if i < x.size else identity)
        total = warp_scan(total)
        if cuda.laneid == 31 and strip < totals.size:
            totals[strip] = total

    @cuda.jit
    def scan_strips(x: Array, totals: Array, out: Array) -> None:
        strip = cuda.grid(1) // 32
        before = totals[strip - 1] if 0 < strip < totals.size else identity
        for row in range(rows):
            i = strip * strip_size + 32 * row + cuda.laneid
            through = op(before, warp_scan(x[i] if i < x.size else identity))
            if i < x.size:
                out[i] = through
            before = cuda.shfl_sync(0xFFFFFFFF, through, 31)

    def scan(x: Array, out: Array) -> None:
        strips = (x.size + strip_size - 1) // strip_size
        blocks = (32 * strips + threads - 1) // threads
        totals = cuda.device_array(strips, x.dtype)
        if strips > 1:
            reduce_strips[blocks, threads](x, totals)
            scan(totals, totals)
        scan_strips[blocks, threads](x, totals, out)

    return scan
