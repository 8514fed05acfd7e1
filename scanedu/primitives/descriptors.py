"""heads, lengths, offsets or keys: checked, and converted on the device to what a kernel needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels import segments
from scanedu.kernels.lookup import first_reported
from scanedu.primitives.arguments import as_integers, as_vector, check_same_length
from scanedu.primitives.checks import first_true, offsets_of_counts
from scanedu.primitives.layout import element
from scanedu.primitives.placement import bring


@dataclass(frozen=True)
class Descriptor:
    """Where the segments of n elements start."""

    kind: str
    array: Array
    n: int

    def on(self, device: Device) -> "Descriptor":
        """The same segments, checked and on the device. Lengths become offsets."""
        array = bring(device, self.array)
        if self.kind == "lengths":
            return Descriptor("offsets", _offsets_of_lengths(device, array, self.n), self.n)
        if self.kind == "offsets":
            _check_offsets(device, array, self.n)
        return Descriptor(self.kind, array, self.n)

    def marks(self, device: Device, reverse: bool = False) -> tuple[Kernel, Array]:
        """A function from segments.py and its argument, for the array as a forward scan sees it."""
        marks = segments.heads_of_offsets(device, self.array, self.n) if self.kind == "offsets" else self.array
        at_heads = segments.after_heads if reverse else segments.at_heads
        is_head = segments.where_keys_change if self.kind == "keys" else at_heads
        return is_head, device.flipped(marks) if reverse else marks

    def heads(self, device: Device, reverse: bool = False) -> Array:
        """The same, written out as bools."""
        is_head, marks = self.marks(device, reverse)
        if device.name != "cpu":
            return segments.heads_of(device, is_head, marks, self.n)
        later = marks[1:] != marks[:-1] if self.kind == "keys" else (marks[:-1] if reverse else marks[1:]) != 0
        return np.append(True, later)[: self.n]

    def offsets(self, device: Device) -> Array:
        if self.kind == "offsets":
            return self.array
        if device.name == "cpu":
            return np.append(np.flatnonzero(self.heads(device)), self.n)
        return segments.offsets_of(device, *self.marks(device))


def as_descriptor(x: Array, **four: Any) -> Descriptor:
    given = {kind: array for kind, array in four.items() if array is not None}
    if len(given) != 1:
        raise TypeError(
            f"Describe the segments with exactly one of heads, lengths, offsets and keys, not {len(given)}."
        )
    ((kind, array),) = given.items()
    if kind in ("lengths", "offsets"):
        return Descriptor(kind, as_integers(array, kind), x.size)
    array = as_vector(array, kind)
    check_same_length(x=x, **{kind: array})
    return Descriptor(kind, array, x.size)


def _offsets_of_lengths(device: Device, lengths: Array, n: int) -> Array:
    offsets = offsets_of_counts(device, lengths, "lengths")
    if (total := offsets[lengths.size]) != n:
        last = f", up to the last, lengths[{lengths.size - 1}]," if lengths.size else ""
        raise ValueError(f"The lengths{last} add up to {total}, but x has {n} elements.")
    return offsets


def _check_offsets(device: Device, offsets: Array, n: int) -> None:
    if not offsets.size:
        raise ValueError(f"offsets is empty, but must run from 0 to {n}, with one more entry than there are segments.")
    if device.name == "cpu":
        fall = first_true(np.append(False, offsets[1:] < offsets[:-1]))
    else:
        fall = first_reported(device, segments.find_fall, offsets.size, offsets)
    if fall is not None:
        before, found = element(offsets, fall - 1), element(offsets, fall)
        raise ValueError(f"offsets[{fall}] is {found}, less than the {before} before it.")
    for position, expected, why in [(0, 0, "start at 0"), (offsets.size - 1, n, f"end at the length of x, {n}")]:
        if (found := element(offsets, position)) != expected:
            raise ValueError(f"offsets[{position}] is {found}, but the offsets must {why}.")
