"""Recurrences as machine learning meets them: in batches, and with several states for each channel."""

from collections.abc import Callable
from functools import partial

import numpy as np

from scanedu.devices.base import Array, Device, Memory
from scanedu.kernels import selective
from scanedu.operators import monoid
from scanedu.primitives.inputs.layout import reshaped
from scanedu.primitives.workers.choice import worker_in
from scanedu.primitives.workers.options import ScanOptions
from scanedu.timing.experiments.definition import Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe, digits
from scanedu.uses.recurrences import COMPOSE

CHANNELS, STEPS, STATES = 32, 256, 8
PORTABLE_SIZES = [2**k for k in range(14, 23, 2)]


def _shape(n: int, time_axis: int) -> tuple[int, int, int]:
    batches = n // CHANNELS // STEPS
    return (batches, STEPS, CHANNELS) if time_axis == 1 else (batches, CHANNELS, STEPS)


def _batch(time_axis: int, n: int) -> Case:
    """With factors of -1 and 1, the answer has a closed form."""
    a, b = (2 * digits(n, 2) - 1).astype(np.float32), digits(n).astype(np.float32)
    signs = a.reshape(_shape(n, time_axis)).cumprod(time_axis)
    return Case((a, b), (signs * (b.reshape(signs.shape) * signs).cumsum(time_axis)).ravel())


def _scan_batch(time_axis: int, memory: Memory, a: Array, b: Array, out: Array) -> None:
    results = memory.scratch("factors", a.size, a.dtype), out
    maps, shape = monoid(COMPOSE, np.float32), _shape(a.size, time_axis)
    worker_in(memory).multiscan((a, b), results, shape, maps, ScanOptions(axis=time_axis))


_LAYOUTS = {
    name: Job(partial(_scan_batch, axis), partial(_batch, axis))
    for name, axis in {"(batch, channels, time)": 2, "(batch, time, channels)": 1}.items()
}
BATCHES = Experiment(
    "Recurrences in batches",
    _LAYOUTS,
    {"CPU loop": _LAYOUTS["(batch, channels, time)"]},
    timed=[2**k for k in range(13, 26, 2)],
    timed_without_gpu=[2**k for k in range(13, 22, 2)],
    counted=[2**13],
)


def selective_inputs(batches: int, channels: int, steps: int, states: int) -> tuple[np.ndarray, ...]:
    """Random x, delta, A, B and C."""
    random = np.random.default_rng(0)
    x, delta = random.random((2, batches, channels, steps), np.float32)
    B, C = random.random((2, batches, states, steps), np.float32)
    return x, delta, -0.1 - random.random((channels, states), np.float32), B, C


def by_loop(x: Array, delta: Array, A: Array, B: Array, C: Array) -> np.ndarray:
    """The selective scan, one step after another."""
    h, y = np.zeros((len(x), *A.shape)), np.empty(x.shape)
    for t in range(x.shape[2]):
        step = delta[:, :, t, None]
        h = np.exp(step * A) * h + step * B[:, None, :, t] * x[:, :, t, None]
        y[:, :, t] = (C[:, None, :, t] * h).sum(axis=2)
    return y


def _selective_case(channels: int, steps: int, n: int) -> Case:
    inputs = selective_inputs(n // channels // steps, channels, steps, STATES)
    return Case(tuple(each.ravel() for each in inputs), by_loop(*inputs).astype(np.float32).ravel(), tolerance=1e-3)


def _exact_case(n: int) -> Case:
    """With small whole numbers and no decay, no float rounds."""
    by_state = n // CHANNELS * STATES

    def outputs(x: Array, delta: Array, _: Array, B: Array, C: Array) -> np.ndarray:
        taken = (delta * x).reshape(-1, CHANNELS, STEPS)
        B, C = (each.reshape(-1, STATES, 1, STEPS) for each in (B, C))
        return np.sum([C[:, k] * (B[:, k] * taken).cumsum(axis=2) for k in range(STATES)], axis=0).ravel()

    lengths_and_values = (n, 4), (n, 3), (CHANNELS * STATES, 1), (by_state, 5), (by_state, 2)
    return Case.of(outputs, *(Recipe("random", *each, dtype="float32") for each in lengths_and_values))


def _selective(channels: int, steps: int, timed: list[int], small: Experiment | None = None) -> Experiment:
    def shaped(*flat: Array) -> list[Array]:
        batches = flat[0].size // channels // steps
        by_channel, by_state = (batches, channels, steps), (batches, STATES, steps)
        shapes = by_channel, by_channel, (channels, STATES), by_state, by_state, by_channel
        return [*map(reshaped, flat, shapes)]

    def launch(launcher: Callable, device: Device, *flat: Array) -> None:
        launcher(device, monoid(COMPOSE, np.float32), *shaped(*flat))

    def in_numpy(_: Memory, *flat: Array) -> None:
        *inputs, y = shaped(*flat)
        y[...] = by_loop(*inputs)

    case = partial(_selective_case, channels, steps)
    launchers = {"three launches": selective.in_three_launches, "fused": selective.fused}
    by_warps = launchers | {"three launches": partial(selective.in_three_launches, scan=selective.by_warps)}
    return Experiment(
        f"Selective scan with {STATES} states",
        {name: Job(partial(launch, launcher), case) for name, launcher in launchers.items()},
        {"NumPy": Job(in_numpy, case)},
        timed=timed,
        timed_without_gpu=timed[:3],
        counted=timed[:1],
        small=small,
    ).with_portable(
        {name: Job(partial(launch, launcher), _exact_case) for name, launcher in by_warps.items()},
        "In the three launches, a warp scans each sequence here.",
        timed=PORTABLE_SIZES,
    )


SELECTIVE = _selective(CHANNELS, STEPS, [2**k for k in range(13, 24, 2)], small=_selective(4, 32, [128]))
