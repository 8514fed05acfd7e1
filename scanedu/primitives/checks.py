"""Checks on the contents of arrays. They run on the device that holds the array, before any result exists."""

from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device
from scanedu.kernels import lookup, tuned
from scanedu.operators import monoid
from scanedu.primitives.arguments import MOST_ELEMENTS
from scanedu.primitives.layout import element


def first_true(mask: np.ndarray) -> int | None:
    return int(mask.argmax()) if mask.any() else None


def first_outside(device: Device, values: Array, lowest: Any, highest: Any) -> int | None:
    """NaN is outside every range."""
    if device.name != "cpu":
        return lookup.first_outside(device, values, lowest, highest)
    return first_true(~((lowest <= values) & (values <= highest)))


def check_indices(device: Device, indices: Array, size: int, what: str) -> None:
    if (i := first_outside(device, indices, -size, size - 1)) is not None:
        raise IndexError(f"indices[{i}] is {element(indices, i)}, which is outside {what} of {size} elements.")


def offsets_of_counts(device: Device, counts: Array, name: str) -> Array:
    """The n + 1 form of their sum, which the check keeps from overflowing."""
    if (i := first_outside(device, counts, 0, MOST_ELEMENTS)) is not None:
        raise ValueError(f"{name}[{i}] is {element(counts, i)}, but each must be from 0 to 2^31 - 1.")
    offsets = device.empty(counts.size + 1, np.int64)
    if device.name == "cpu":
        offsets[0], offsets[1:] = 0, np.cumsum(counts)
    else:
        tuned.scan(device, counts, offsets, monoid("add", np.int64), inclusive=False)
    return offsets
