"""An inclusive sum that starts afresh at every head, by the segmented tree in global memory."""

import numpy as np
from numba import cuda

N = 200  # small enough for the emulator. On a GPU, try millions
THREADS = 256  # in a block

Array = np.ndarray  # in a kernel, a device array is used much as NumPy's is


@cuda.jit
def load(x: Array, heads: Array, tree: Array, flags: Array) -> None:
    """Load: the elements and their head flags become the leaves."""
    i = cuda.grid(1)
    if i < tree.size:
        tree[i] = x[i] if i < x.size else 0
        flags[i] = heads[i] if i < x.size else 0


@cuda.jit
def up_level(tree: Array, flags: Array, interval: int) -> None:
    """Up-sweep: each node becomes the total of its leaves, from the last head among them."""
    right = interval * cuda.grid(1) + interval - 1
    left = right - interval // 2
    if right < tree.size:
        tree[right] = tree[right] if flags[right] else tree[left] + tree[right]
        flags[right] = flags[left] or flags[right]


@cuda.jit
def clear_root(tree: Array) -> None:
    """Root: nothing comes before the whole array."""
    tree[tree.size - 1] = 0


@cuda.jit
def down_level(tree: Array, flags: Array, heads: Array, interval: int) -> None:
    """Down-sweep: each node becomes the total of what lies to its left in the same segment."""
    right = interval * cuda.grid(1) + interval - 1
    left = right - interval // 2
    if right < tree.size:
        before, left_total = tree[right], tree[left]
        tree[left] = before
        if left + 1 < heads.size and heads[left + 1]:  # the right child starts a segment
            tree[right] = 0
        elif flags[left]:  # its segment starts within the left child
            tree[right] = left_total
        else:
            tree[right] = before + left_total


@cuda.jit
def store(tree: Array, x: Array, out: Array) -> None:
    """Store: each element completes its own result."""
    i = cuda.grid(1)
    if i < out.size:
        out[i] = tree[i] + x[i]


def blocks_for(threads: int) -> int:
    return (threads + THREADS - 1) // THREADS


def segmented_scan(x: Array, heads: Array, out: Array) -> None:
    levels = max(1, (x.size - 1).bit_length())
    intervals = [2**level for level in range(1, levels + 1)]
    tree = cuda.device_array(2**levels, np.int32)
    flags = cuda.device_array(2**levels, np.int32)

    load[blocks_for(tree.size), THREADS](x, heads, tree, flags)
    for interval in intervals:
        up_level[blocks_for(tree.size // interval), THREADS](tree, flags, interval)
    clear_root[1, 1](tree)
    for interval in reversed(intervals):
        down_level[blocks_for(tree.size // interval), THREADS](tree, flags, heads, interval)
    store[blocks_for(out.size), THREADS](tree, x, out)


def main() -> None:
    x = np.random.default_rng(0).integers(0, 10, N, dtype=np.int32)
    heads = (x == 0).astype(np.int32)
    segments = np.split(x, np.flatnonzero(heads))
    x_on_gpu = cuda.to_device(x)
    out_on_gpu = cuda.device_array_like(x)
    heads_on_gpu = cuda.to_device(heads)

    segmented_scan(x_on_gpu, heads_on_gpu, out_on_gpu)
    result = out_on_gpu.copy_to_host()
    if not np.array_equal(result, np.concatenate([each.cumsum() for each in segments])):
        raise SystemExit("The result is wrong.")
    print("The result is right. It ends in", result[-8:])

    start, end = cuda.event(), cuda.event()
    start.record()
    segmented_scan(x_on_gpu, heads_on_gpu, out_on_gpu)
    end.record()
    end.synchronize()
    print(f"It takes {start.elapsed_time(end):.3f} ms, from one event to the other.")


if __name__ == "__main__":
    main()
