"""An exclusive sum of any length in a single pass, by decoupled look-back."""

import numpy as np
from numba import cuda

N = 600  # small enough for the emulator. On a GPU, try millions
TILE = 256
NOT_READY, AGGREGATE, PREFIX = 0, 1, 2  # a tile's flag: X, A or P

Array = np.ndarray  # in a kernel, a device array is used much as NumPy's is


@cuda.jit(device=True)
def up_sweep(tree: Array) -> None:
    """Up-sweep: each node becomes the total of its own leaves."""
    interval = 2
    while interval <= TILE:
        cuda.syncthreads()
        right = interval * cuda.threadIdx.x + interval - 1
        if right < TILE:
            tree[right] += tree[right - interval // 2]
        interval *= 2


@cuda.jit(device=True)
def down_sweep(tree: Array) -> None:
    """Down-sweep: each node becomes the total of everything to the left of its leaves."""
    interval = TILE
    while interval >= 2:
        cuda.syncthreads()
        right = interval * cuda.threadIdx.x + interval - 1
        left = right - interval // 2
        if right < TILE:
            before, left_total = tree[right], tree[left]
            tree[left] = before
            tree[right] = before + left_total
        interval //= 2


@cuda.jit(device=True)
def load(x: Array, tile: int, tree: Array) -> None:
    """Load: the tile goes to shared memory, with 0 past the input's end."""
    for j in range(cuda.threadIdx.x, TILE, cuda.blockDim.x):
        i = tile * TILE + j
        tree[j] = x[i] if i < x.size else 0


@cuda.jit(device=True)
def store(tree: Array, tile: int, out: Array) -> None:
    """Store: the results go to global memory."""
    cuda.syncthreads()
    for j in range(cuda.threadIdx.x, TILE, cuda.blockDim.x):
        i = tile * TILE + j
        if i < out.size:
            out[i] = tree[j]


@cuda.jit(device=True)
def publish(values: Array, flags: Array, tile: int, value: int, flag: int) -> None:
    """Publish: first the value, then the flag that says it is there."""
    values[tile] = value
    cuda.threadfence()  # release
    cuda.atomic.exch(flags, tile, flag)


@cuda.jit(device=True)
def look_back(tile: int, flags: Array, totals: Array, prefixes: Array) -> int:
    """Look back: gather earlier tiles' totals, until one offers a prefix."""
    before = 0
    for earlier in range(tile - 1, -1, -1):
        flag = NOT_READY
        while flag == NOT_READY:
            flag = cuda.atomic.add(flags, earlier, 0)
        cuda.threadfence()  # acquire
        if flag == PREFIX:
            return prefixes[earlier] + before
        before += totals[earlier]
    return before


@cuda.jit
def single_pass(
    x: Array, out: Array, counter: Array, flags: Array, totals: Array, prefixes: Array
) -> None:
    tree = cuda.shared.array(TILE, np.int32)
    ticket = cuda.shared.array(1, np.int32)
    # Ticket: tiles are handed out in the order in which blocks start.
    if cuda.threadIdx.x == 0:
        ticket[0] = cuda.atomic.add(counter, 0, 1)
    cuda.syncthreads()
    tile = ticket[0]

    load(x, tile, tree)
    up_sweep(tree)
    # Root: the tile's total is exchanged for the total of everything before the tile.
    if cuda.threadIdx.x == 0:
        total = tree[TILE - 1]
        publish(totals, flags, tile, total, AGGREGATE)
        before = look_back(tile, flags, totals, prefixes)
        publish(prefixes, flags, tile, before + total, PREFIX)
        tree[TILE - 1] = before
    down_sweep(tree)
    store(tree, tile, out)


def scan(x: Array, out: Array) -> None:
    tiles = (x.size + TILE - 1) // TILE
    counter = cuda.to_device(np.zeros(1, np.int32))  # these two must be 0 for every launch
    flags = cuda.to_device(np.zeros(tiles, np.int32))
    totals = cuda.device_array(tiles, np.int32)
    prefixes = cuda.device_array(tiles, np.int32)
    single_pass[tiles, TILE // 2](x, out, counter, flags, totals, prefixes)


def main() -> None:
    x = np.random.default_rng(0).integers(0, 10, N, dtype=np.int32)
    x_on_gpu = cuda.to_device(x)
    out_on_gpu = cuda.device_array_like(x)

    scan(x_on_gpu, out_on_gpu)
    result = out_on_gpu.copy_to_host()
    if not np.array_equal(result, np.cumsum(x) - x):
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
