"""Radix sort, by digits and by bits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device
from scanedu.kernels import fallback, pack, radix_bits, radix_digits
from scanedu.kernels.sizes import launch_per_element
from scanedu.primitives.sorting import Items, run_passes, sort
from scanedu.sequential.sorting import DIGIT_BITS
from scanedu.timing.experiments import peers
from scanedu.timing.experiments.definition import ADD, PAGE_SIZES, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe, digits


def _sorted(n: int, dtype: type = np.int32) -> Case:
    keys: np.ndarray = digits(n, 2**31).astype(dtype, copy=False)
    return Case((keys,), np.sort(keys))


def _numpy_sort(_: Any, keys: np.ndarray, out: np.ndarray) -> None:
    out[:] = keys
    out.sort()


def _in_three_launches(device: Device, keys: Array, out: Array) -> None:
    no_values = device.scratch("no values", 0, np.uint8)
    shifts = range(0, 8 * keys.dtype.itemsize, DIGIT_BITS)
    run_passes(device, partial(radix_digits.one_pass, device), shifts, Items(keys, no_values), Items(out, no_values))


def _sorts(case: Callable[[int], Case]) -> dict[str, Job]:
    return {
        "Onesweep": Job(sort, case),
        "8 bits a pass": Job(_in_three_launches, case),
        "1 bit a pass": Job(partial(sort, algorithm="split"), case),
    }


def _shuffled(n: int) -> Case:
    """The numbers below a power of two. Each bit is set in half of them, so no count need be read back."""
    return Case.of(lambda _: np.arange(n, dtype=np.int32), Recipe("shuffled", n))


def _portable_sort(one_pass: Callable, bits: int, device: Device, keys: Array, out: Array) -> None:
    no_values = device.scratch("no values", 1, np.int32)[:0]
    shifts = range(0, (keys.size - 1).bit_length(), bits)
    run_passes(device, partial(one_pass, device), shifts, Items(keys, no_values), Items(out, no_values))


def _split_in_half(device: Device, keys: Array, _: Array, shift: int, out: Array, __: Array) -> None:
    bits, offsets = (device.scratch(name, keys.size, np.int32) for name in ("bits", "offsets"))
    launch_per_element(device, radix_bits.make_kernel(keys.dtype), keys.size, keys, shift, bits)
    fallback.scan(device, bits, offsets, ADD, inclusive=False)
    launch_per_element(device, pack.split_elements, keys.size, keys, bits, offsets, keys.size // 2, out)


_by_digits = partial(radix_digits.one_pass, rows=9, scan=fallback.scan)
SORT = Experiment(
    "Sort",
    _sorts(_sorted),
    {"CPU loop": Job(sort, _sorted), "NumPy": Job(_numpy_sort, _sorted)},
    timed_without_gpu=[2**k for k in range(10, 21)],
    small=Experiment("Sort of 16-bit keys", _sorts(partial(_sorted, dtype=np.uint16)), {}, counted=[256]),
    peer_names=peers.SORTS,
).with_portable(
    {
        "1 bit a pass": Job(partial(_portable_sort, _split_in_half, 1), _shuffled),
        "8 bits a pass": Job(partial(_portable_sort, _by_digits, DIGIT_BITS), _shuffled),
    },
    "Only the bits that the keys use are sorted by. Onesweep waits for other blocks, which WebGPU can't allow.",
    title="Sort of the numbers below n",
    timed=PAGE_SIZES[:-1],
)
