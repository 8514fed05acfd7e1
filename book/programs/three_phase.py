"""An exclusive sum of any length: scan the tiles, scan their totals, and add the prefixes."""

import numpy as np
from numba import cuda

N = 600  # small enough for the emulator. On a GPU, try millions
TILE = 256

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


@cuda.jit
def scan_tiles(x: Array, out: Array, totals: Array) -> None:
    tree = cuda.shared.array(TILE, np.int32)
    tile = cuda.blockIdx.x
    load(x, tile, tree)
    up_sweep(tree)
    # Root: the tile's total is saved, and 0 replaces it.
    if cuda.threadIdx.x == 0:
        totals[tile] = tree[TILE - 1]
        tree[TILE - 1] = 0
    down_sweep(tree)
    store(tree, tile, out)


@cuda.jit
def add_prefixes(prefixes: Array, out: Array) -> None:
    """Propagate: each tile's prefix is added to each of its results."""
    i = cuda.grid(1)
    if i < out.size:
        out[i] += prefixes[cuda.blockIdx.x]


def scan(x: Array, out: Array) -> None:
    tiles = (x.size + TILE - 1) // TILE
    totals = cuda.device_array(tiles, np.int32)
    scan_tiles[tiles, TILE // 2](x, out, totals)
    if tiles > 1:
        scan(totals, totals)  # which turns them into prefixes
        add_prefixes[tiles, TILE](totals, out)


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
