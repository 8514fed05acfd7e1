"""A first CUDA program: it doubles every element of an array."""

import numpy as np
from numba import cuda

N = 600  # small enough for the emulator. On a GPU, try millions
THREADS = 256  # in a block

Array = np.ndarray  # in a kernel, a device array is used much as NumPy's is


@cuda.jit
def double(x: Array, out: Array) -> None:
    i = cuda.grid(1)
    if i < x.size:
        out[i] = 2 * x[i]


def main() -> None:
    x = np.random.default_rng(0).integers(0, 10, N, dtype=np.int32)
    x_on_gpu = cuda.to_device(x)
    out_on_gpu = cuda.device_array_like(x)
    blocks = (N + THREADS - 1) // THREADS

    double[blocks, THREADS](x_on_gpu, out_on_gpu)
    result = out_on_gpu.copy_to_host()
    if not np.array_equal(result, 2 * x):
        raise SystemExit("The result is wrong.")
    print("The result is right. It ends in", result[-8:])

    start, end = cuda.event(), cuda.event()
    start.record()
    double[blocks, THREADS](x_on_gpu, out_on_gpu)
    end.record()
    end.synchronize()
    print(f"It takes {start.elapsed_time(end):.3f} ms, from one event to the other.")


if __name__ == "__main__":
    main()
