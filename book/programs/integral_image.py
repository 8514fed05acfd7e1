"""The integral image, or summed-area table: a thread for each row, then one for each column."""

import numpy as np
from numba import cuda

HEIGHT, WIDTH = 6, 8  # small enough to print. On a GPU, try thousands
THREADS = 256  # in a block

Array = np.ndarray  # in a kernel, a device array is used much as NumPy's is


@cuda.jit
def along_rows(image: Array, table: Array) -> None:
    """Rows: each thread walks along one row, keeping a running total."""
    row = cuda.grid(1)
    if row < image.shape[0]:
        running = 0
        for column in range(image.shape[1]):
            running += image[row, column]
            table[row, column] = running


@cuda.jit
def down_columns(table: Array) -> None:
    """Columns: each thread walks down one column, adding up the rows' totals."""
    column = cuda.grid(1)
    if column < table.shape[1]:
        running = 0
        for row in range(table.shape[0]):
            running += table[row, column]
            table[row, column] = running


def integral_image(image: Array, table: Array) -> None:
    height, width = image.shape
    along_rows[(height + THREADS - 1) // THREADS, THREADS](image, table)
    down_columns[(width + THREADS - 1) // THREADS, THREADS](table)


def main() -> None:
    image = np.random.default_rng(0).integers(0, 10, (HEIGHT, WIDTH), dtype=np.int32)
    image_on_gpu = cuda.to_device(image)
    table_on_gpu = cuda.device_array_like(image)

    integral_image(image_on_gpu, table_on_gpu)
    result = table_on_gpu.copy_to_host()
    if not np.array_equal(result, image.cumsum(axis=0).cumsum(axis=1)):
        raise SystemExit("The result is wrong.")
    print("The result is right:", result, sep="\n")

    start, end = cuda.event(), cuda.event()
    start.record()
    integral_image(image_on_gpu, table_on_gpu)
    end.record()
    end.synchronize()
    print(f"It takes {start.elapsed_time(end):.3f} ms, from one event to the other.")


if __name__ == "__main__":
    main()
