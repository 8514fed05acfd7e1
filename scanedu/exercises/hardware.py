"""Runs an answer on the GPU, once the emulator has found it right and free of hazards."""

import numpy as np

from scanedu.devices.base import Array, Kernel
from scanedu.devices.gpu import Gpu, is_real
from scanedu.exercises.attempts import wrong_places
from scanedu.exercises.definition import Exercise
from scanedu.exercises.samples import Sample
from scanedu.primitives.layout import reshaped
from scanedu.timing.timers import gpu_seconds, repeat


def run_on_gpu(task: Exercise, kernel: Kernel) -> str:
    """A sentence on how it went. It raises TypeError if Numba refuses the kernel, and ValueError if that is wrong."""
    gpu = Gpu()

    def timer(n: int, values: list) -> tuple[float, Array]:
        """Every run gets its arguments anew, since it may leave flags and counters changed."""
        placed = [reshaped(gpu.upload(v.flatten()), v.shape) if isinstance(v, np.ndarray) else v for v in values]
        return gpu_seconds(lambda: gpu.launch(kernel, task.blocks(n), task.threads, *placed)), placed[-1]

    for n in [*task.awkward_lengths(), task.timed]:
        *inputs, expected = task.example(Sample(n))
        values = [*inputs, np.zeros(np.shape(expected), np.asarray(expected).dtype)]
        if wrong_places(gpu.download(timer(n, values)[1]), np.asarray(expected)).size:
            raise ValueError(
                f"For n = {n:,} its results are wrong. Look for a size that is fixed but shouldn't be, or for "
                "arithmetic whose type differs when compiled, as the page on the emulator lists."
            )
    seconds = repeat({"answer": lambda: timer(task.timed, values)[0]}, seconds=0.02)["answer"].median
    remark = (
        "Blocks this small can't keep a GPU busy." if is_real(gpu.card) else "That is no real GPU, nor a real time."
    )
    return f"It is right on {gpu.card} too, where n = {task.timed:,} takes {seconds * 1e6:,.0f} µs. {remark}"
