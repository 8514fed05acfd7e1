"""The public functions' work, done by kernels on a GPU or on the emulator."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Device
from scanedu.kernels import (
    boxes,
    copy,
    gather,
    histogram,
    integral_tiles,
    lookup,
    merge,
    onesweep,
    pack,
    pack_fused,
    radix_bits,
    scatter,
    segments,
    shift,
)
from scanedu.kernels.sizes import launch_per_element
from scanedu.operators import Monoid
from scanedu.primitives.inputs.descriptors import Descriptor
from scanedu.primitives.inputs.layout import element
from scanedu.primitives.workers import algorithms
from scanedu.primitives.workers.integral_table import fill_table_by_axes
from scanedu.primitives.workers.options import ScanOptions


@dataclass(frozen=True)
class Kernels:
    memory: Device

    def scan(self, x: Array, out: Array, monoid: Monoid, options: ScanOptions) -> None:
        algorithms.scan(self.memory, x, out, monoid, options)

    def multiscan(self, x: Array, out: Array, shape: tuple[int, ...], monoid: Monoid, options: ScanOptions) -> None:
        algorithms.multiscan(self.memory, x, out, shape, monoid, options)

    def segmented_scan(self, x: Array, out: Array, segments: Descriptor, monoid: Monoid, options: ScanOptions) -> None:
        algorithms.segmented_scan(self.memory, x, out, segments, monoid, options)

    def clear_row(self, out: Array, matrices: tuple[int, int, int], row: int) -> None:
        count, height, width = matrices
        launch_per_element(self.memory, copy.clear_row, count * width, out, height, width, row)

    def offsets_of(self, described: Descriptor) -> Array:
        return segments.offsets_of(self.memory, *algorithms.marks_of(self.memory, described))

    def gather_ends(self, scanned: Array, offsets: Array, identity: Any, totals: Array) -> None:
        launch_per_element(self.memory, segments.gather_ends, totals.size, scanned, offsets, identity, totals)

    def gather(self, source: Array, indices: Array, out: Array) -> None:
        gather.gather(self.memory, source, indices, out)

    def shift(self, x: Array, by: int, boundary: str, fill: Any, out: Array) -> None:
        shift.shift(self.memory, x, by, boundary, fill, out)

    def scatter(self, values: Array, indices: Array, collisions: str, fill: Any, out: Array) -> tuple[int, int] | None:
        """For a permutation that is none, returns two positions that collide."""
        if collisions == "atomic":
            scatter.atomic(self.memory, values, indices, fill, out)
            return None
        winners = scatter.find_winners(self.memory, indices, out.size)
        if collisions == "permutation" and (loser := scatter.first_loser(self.memory, indices, winners)) is not None:
            return loser, winners[int(element(indices, loser)) % out.size]
        scatter.fetch(self.memory, values, winners, fill, out)
        return None

    def merge(self, values: Array, indices: Array, monoid: Monoid, fill: Any, out: Array) -> None:
        merge.merge(self.memory, values, indices, out, monoid, fill)

    def histogram(self, x: Array, counts: Array, edges: np.ndarray) -> None:
        histogram.histogram(self.memory, x, counts, edges)

    def pack(self, x: Array, keep: Array, out: Array) -> int:
        return pack_fused.pack(self.memory, x, keep, out)

    def unpack(self, packed: Array, keep: Array, fill: Any, out: Array) -> int:
        """Returns how many places are marked, and fills out only if packed has as many elements."""
        flags, offsets, count = pack.flag_and_scan(self.memory, keep)
        if count == packed.size:
            launch_per_element(self.memory, pack.unpack_elements, out.size, packed, flags, offsets, fill, out)
        return count

    def split(self, x: Array, flags: Array, out: Array) -> int:
        flags, offsets, trues = pack.flag_and_scan(self.memory, flags)
        falses = x.size - trues
        launch_per_element(self.memory, pack.split_elements, x.size, x, flags, offsets, falses, out)
        return falses

    def expand(self, x: Array, offsets: Array, out: Array) -> None:
        launch_per_element(self.memory, pack.expand_elements, out.size, x, offsets, out)

    def sorting_pass(self, keys: Array, values: Array, passes: int, algorithm: str) -> Callable:
        if algorithm == "split":
            return partial(radix_bits.one_pass, self.memory)
        return onesweep.prepare(self.memory, keys, values, passes)

    def fill_table(self, pixels: Array, table: Array, shape: tuple[int, int, int]) -> None:
        if integral_tiles.suits(shape):
            integral_tiles.fill_table(self.memory, pixels, table, shape)
        else:
            fill_table_by_axes(self.multiscan, pixels, table, shape)

    def box_sums(self, table: Array, corners: list[Array], out: Array) -> None:
        launch_per_element(self.memory, boxes.box_sums, out.size, table, *corners, out)

    def box_means(self, table: Array, radii: Array, out: Array) -> None:
        launch_per_element(self.memory, boxes.box_means, out.size, table, radii, out)

    def copy(self, x: Array, out: Array) -> None:
        copy.copy(self.memory, x, out)

    def largest_magnitude(self, values: Array) -> float:
        return float(abs(histogram.extremes(self.memory, values)).max())

    def take_units(self, rest: Array, unit: float, counts: Array) -> None:
        launch_per_element(self.memory, boxes.take_units, rest.size, rest, unit, counts)

    def add_units(self, counts: Array, unit: float, out: Array) -> None:
        launch_per_element(self.memory, boxes.add_units, out.size, counts, unit, out)

    def first_outside(self, values: Array, lowest: Any, highest: Any) -> int | None:
        """NaN is outside every range."""
        return lookup.first_outside(self.memory, values, lowest, highest)

    def first_fall(self, offsets: Array) -> int | None:
        return lookup.first_reported(self.memory, segments.find_fall, offsets.size, offsets)

    def first_inverted(self, nears: Array, fars: Array) -> int | None:
        return lookup.first_reported(self.memory, boxes.find_inverted, nears.size, nears, fars)
