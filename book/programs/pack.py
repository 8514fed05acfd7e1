"""Pack, or stream compaction: flag, scan and scatter. The scan is Hillis and Steele's."""

import numpy as np
from numba import cuda

N = 200  # small enough for the emulator. On a GPU, try millions
THREADS = 256  # in a block

Array = np.ndarray  # in a kernel, a device array is used much as NumPy's is


@cuda.jit
def flag(keep: Array, flags: Array) -> None:
    """Flag: 1 for an element to keep, and 0 for any other."""
    i = cuda.grid(1)
    if i < keep.size:
        flags[i] = 1 if keep[i] != 0 else 0


@cuda.jit
def level(old: Array, new: Array, distance: int) -> None:
    """Double: one step of the scan, from one buffer to the other."""
    i = cuda.grid(1)
    if i < old.size:
        new[i] = old[i - distance] + old[i] if i >= distance else old[i]


@cuda.jit
def scatter_kept(x: Array, keep: Array, counts: Array, out: Array) -> None:
    """Scatter: the scan is inclusive, so a kept element has counted itself."""
    i = cuda.grid(1)
    if i < x.size and keep[i] != 0:
        out[counts[i] - 1] = x[i]


def pack(x: Array, keep: Array, out: Array) -> int:
    """Fills the front of out, and returns how far."""
    blocks = (x.size + THREADS - 1) // THREADS
    counts = cuda.device_array(x.size, np.int32)
    spare = cuda.device_array(x.size, np.int32)
    flag[blocks, THREADS](keep, counts)
    distance = 1
    while distance < x.size:
        level[blocks, THREADS](counts, spare, distance)
        counts, spare = spare, counts
        distance *= 2
    scatter_kept[blocks, THREADS](x, keep, counts, out)
    return int(counts[x.size - 1])  # reading one element waits for the GPU


def main() -> None:
    x = np.random.default_rng(0).integers(0, 10, N, dtype=np.int32)
    keep = x % 2
    x_on_gpu = cuda.to_device(x)
    out_on_gpu = cuda.device_array_like(x)
    keep_on_gpu = cuda.to_device(keep)

    count = pack(x_on_gpu, keep_on_gpu, out_on_gpu)
    result = out_on_gpu[:count].copy_to_host()
    if not np.array_equal(result, x[keep != 0]):
        raise SystemExit("The result is wrong.")
    print("The result is right. It ends in", result[-8:])

    start, end = cuda.event(), cuda.event()
    start.record()
    pack(x_on_gpu, keep_on_gpu, out_on_gpu)
    end.record()
    end.synchronize()
    print(f"It takes {start.elapsed_time(end):.3f} ms, from one event to the other.")


if __name__ == "__main__":
    main()
