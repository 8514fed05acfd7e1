"""An inclusive sum of int32, of any length, in a single pass that is built for the speed of a copy."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import cuda, types
from numba.extending import intrinsic
from numpy import int32, uint32

N = 8_003  # small enough for the emulator. On a GPU, try 2**25
THREADS, ITEMS = 128, 28  # a thread's items are an odd number of vectors
TILE = THREADS * ITEMS
WARP, ALL_LANES = 32, 0xFFFFFFFF
WARPS = THREADS // WARP
PATIENCE = 4  # looks at a late tile
NOTHING, TOTAL, PREFIX = 0, 1, 2  # a tile's flag: X, A or P
NOBODY = -1  # is late

Array = np.ndarray  # in a kernel, a device array is used much as NumPy's is


def pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def emit_copy_vector(_: Any, target: Any, i: Any, source: Any, j: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), 4).as_pointer()
        written = builder.bitcast(pointer(context, builder, target, *args[:2]), vector)
        read = builder.bitcast(pointer(context, builder, source, *args[2:]), vector)
        builder.store(builder.load(read, align=16), written, align=16)
        return context.get_dummy_value()

    return types.void(target, types.int64, source, types.int64), emit


def emit_load_word(_: Any, words: Any, i: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        at = pointer(context, builder, words, *args)
        kind = ir.FunctionType(ir.IntType(32), [at.type])
        return builder.asm(kind, "ld.relaxed.gpu.b32 $0, [$1];", "=r,l,~{memory}", [at], True)

    return types.int32(words, types.int64), emit


def compiled_as(emitter: Any) -> Any:
    """Numba runs the emitter's instructions. Any other way of running reads the Python."""

    def pair(meaning: Any) -> Any:
        compiled = intrinsic(emitter)
        compiled.py_func = meaning
        return compiled

    return pair


@compiled_as(emit_copy_vector)
def copy_vector(target: Array, i: int, source: Array, j: int) -> None:
    """One load and one store of 16 bytes. Both must be aligned to that."""
    target[i : i + 4] = source[j : j + 4]


@compiled_as(emit_load_word)
def load_word(words: Array, i: int) -> Any:
    """A relaxed atomic load. A plain one would be made once, and never see the message."""
    return cuda.atomic.add(words, i, 0)


@cuda.jit(device=True)
def load(x: Array, start: int, cells: Array, items: Array) -> None:
    """Load: striped from global memory, and then blocked from shared memory."""
    t = uint32(cuda.threadIdx.x)
    for k in range(ITEMS):
        items[k] = 0
    for k in range(0, ITEMS, 4):
        j = k * THREADS + 4 * t
        if start + j < x.size:
            copy_vector(items, k, x, start + j)
    for k in range(0, ITEMS, 4):
        copy_vector(cells, k * THREADS + 4 * t, items, k)
    cuda.syncthreads()
    for k in range(0, ITEMS, 4):
        copy_vector(items, k, cells, t * ITEMS + k)


@cuda.jit(device=True)
def store(items: Array, cells: Array, out: Array, start: int) -> None:
    """Store: the results leave the way the elements came."""
    t = uint32(cuda.threadIdx.x)
    for k in range(0, ITEMS, 4):
        copy_vector(cells, t * ITEMS + k, items, k)
    cuda.syncthreads()
    for k in range(0, ITEMS, 4):
        j = k * THREADS + 4 * t
        if start + j < out.size:
            copy_vector(out, start + j, cells, j)


@cuda.jit(device=True)
def warp_scan(value: Any) -> Any:
    for distance in (1, 2, 4, 8, 16):
        earlier = cuda.shfl_up_sync(ALL_LANES, value, distance)
        if cuda.laneid >= distance:
            value = int32(earlier + value)
    return value


@cuda.jit(device=True)
def block_scan(value: Any) -> tuple[Any, Any]:
    """Shuffle: each thread gets the total of those before it, and that of the block."""
    warp_totals = cuda.shared.array(WARPS, int32)
    warp = cuda.threadIdx.x // WARP
    through = warp_scan(value)
    if cuda.laneid == WARP - 1:
        warp_totals[warp] = through
    cuda.syncthreads()
    before_warp = total = int32(0)
    for w in range(WARPS):
        if w == warp:
            before_warp = total
        total = int32(total + warp_totals[w])
    return int32(before_warp + through - value), total


@cuda.jit(device=True)
def publish(status: Array, tile: int, flag: int, value: Any) -> None:
    """Publish: each half of the value lies under a flag, and a prefix outranks a total."""
    cuda.atomic.max(status, 2 * tile, flag << 16 | value & 0xFFFF)
    cuda.atomic.max(status, 2 * tile + 1, flag << 16 | value >> 16 & 0xFFFF)


@cuda.jit(device=True)
def peek(status: Array, tile: int) -> tuple[Any, Any]:
    """Peek: a message counts only if both its words carry the same flag."""
    if tile < 0:
        return int32(PREFIX), int32(0)
    low = load_word(status, 2 * tile)
    high = load_word(status, 2 * tile + 1)
    if low >> 16 != high >> 16:
        return int32(NOTHING), int32(0)
    return int32(low >> 16), int32(high << 16 | low & 0xFFFF)


@cuda.jit(device=True)
def look_back(status: Array, nearest: int, before: Any) -> tuple[Any, Any]:
    """Look back: each lane reads one tile's message, until one is a prefix or is late."""
    lane = cuda.laneid
    for first in range(nearest, -1, -WARP):
        for _ in range(PATIENCE):
            flag, value = peek(status, first - lane)
            stops = cuda.ballot_sync(ALL_LANES, flag != TOTAL)
            last = int32(cuda.ffs(uint32(stops | 1 << WARP - 1)) - 1)
            last_flag = cuda.shfl_sync(ALL_LANES, flag, last)
            if last_flag != NOTHING:
                break
        before = int32(before + cuda.shfl_sync(ALL_LANES, warp_scan(value), last))
        if last_flag == NOTHING:
            return first - last, before
        if last_flag == PREFIX:
            break
    return NOBODY, before


@cuda.jit(device=True)
def total_before(x: Array, status: Array, tile: int, thread_total: Any) -> Any:
    """Pass it on: each thread gets the total of all the elements before its own."""
    notice = cuda.shared.array(1, int32)
    prefix = cuda.shared.array(1, int32)
    t = cuda.threadIdx.x
    before_thread, total = block_scan(thread_total)
    if t == 0:
        publish(status, tile, TOTAL, total)
    late, before = tile, int32(0)
    while True:
        if t < WARP:
            late, before = look_back(status, late - 1, before)
        if t == 0:
            notice[0], prefix[0] = late, before
            if late == NOBODY:
                publish(status, tile, PREFIX, int32(before + total))
        cuda.syncthreads()
        late = notice[0]
        if late == NOBODY:
            return int32(prefix[0] + before_thread)
        # Fall back: the block totals the late tile itself.
        part = int32(0)
        for k in range(ITEMS):
            part = int32(part + x[late * TILE + k * THREADS + t])
        _, late_total = block_scan(part)
        if t == 0:
            publish(status, late, TOTAL, late_total)
        before = int32(before + late_total)


@cuda.jit
def single_pass(x: Array, out: Array, status: Array) -> None:
    items = cuda.local.array(ITEMS, int32, alignment=16)
    cells = cuda.shared.array(TILE, int32, alignment=16)
    ticket = cuda.shared.array(1, uint32)
    # Ticket: the last word of status hands out tiles in the order in which blocks start.
    if cuda.threadIdx.x == 0:
        ticket[0] = cuda.atomic.inc(status, status.size - 1, uint32(cuda.gridDim.x - 1))
    cuda.syncthreads()
    tile = np.int64(ticket[0])

    load(x, tile * TILE, cells, items)
    thread_total = int32(0)
    for k in range(ITEMS):
        thread_total = int32(thread_total + items[k])
    running = total_before(x, status, tile, thread_total)
    for k in range(ITEMS):
        running = int32(running + items[k])
        items[k] = running
    store(items, cells, out, tile * TILE)


@cuda.jit
def clear(status: Array) -> None:
    i = cuda.grid(1)
    if i < status.size:
        status[i] = 0


@cuda.jit
def finish(x: Array, out: Array, first: int) -> None:
    """Finish: one thread scans the last few elements, which fill no vector."""
    for i in range(first, x.size):
        out[i] = x[i] + (out[i - 1] if i > 0 else 0)


def scan(x: Array, out: Array) -> None:
    """Two different arrays, each at a multiple of 16 bytes, as a fresh one is."""
    whole = x.size - x.size % 4
    tiles = (whole + TILE - 1) // TILE
    if tiles:
        status = cuda.device_array(2 * tiles + 1, uint32)
        clear[status.size // THREADS + 1, THREADS](status)
        single_pass[tiles, THREADS](x[:whole], out[:whole], status)
    if whole < x.size:
        finish[1, 1](x, out, whole)


def main() -> None:
    x = np.random.default_rng(0).integers(0, 10, N, dtype=np.int32)
    x_on_gpu = cuda.to_device(x)
    out_on_gpu = cuda.device_array_like(x)

    scan(x_on_gpu, out_on_gpu)
    result = out_on_gpu.copy_to_host()
    if not np.array_equal(result, np.cumsum(x, dtype=np.int32)):
        raise SystemExit("The result is wrong.")
    print("The result is right. It ends in", result[-8:])

    start, end = cuda.event(), cuda.event()
    start.record()
    scan(x_on_gpu, out_on_gpu)
    end.record()
    end.synchronize()
    print(f"It takes {start.elapsed_time(end):.3f} ms, from one event to the other.")


if __name__ == "__main__":
    main()
