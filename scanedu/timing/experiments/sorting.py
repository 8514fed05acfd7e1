"""Radix sort, by digits and by bits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device
from scanedu.kernels import radix_digits
from scanedu.primitives.sorting import Items, run_passes, sort
from scanedu.sequential.sorting import DIGIT_BITS
from scanedu.timing.experiments import peers
from scanedu.timing.experiments.definition import Case, Experiment, Job
from scanedu.timing.experiments.inputs import digits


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


SORT = Experiment(
    "Sort",
    _sorts(_sorted),
    {"CPU loop": Job(sort, _sorted), "NumPy": Job(_numpy_sort, _sorted)},
    timed_without_gpu=[2**k for k in range(10, 21)],
    small=Experiment("Sort of 16-bit keys", _sorts(partial(_sorted, dtype=np.uint16)), {}, counted=[256]),
    peer_names=peers.SORTS,
)
