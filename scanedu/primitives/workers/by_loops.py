"""The public functions' work, done by the sequential loops."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Memory
from scanedu.operators import Monoid
from scanedu.primitives.inputs.descriptors import Descriptor
from scanedu.primitives.inputs.layout import as_matrices
from scanedu.primitives.inputs.placement import oriented, parts_of
from scanedu.primitives.workers.integral_table import fill_table_by_axes
from scanedu.primitives.workers.options import ScanOptions
from scanedu.sequential import images, movement, scan, segmented, sorting


def _first_true(mask: np.ndarray) -> int | None:
    return int(mask.argmax()) if mask.any() else None


@dataclass(frozen=True)
class Loops:
    memory: Memory

    def scan(self, x: Array, out: Array, monoid: Monoid, options: ScanOptions) -> None:
        if monoid.width == 2:
            self.multiscan(x, out, x[0].shape, monoid, replace(options, axis=0))
        else:
            x, out = oriented(self.memory, x, out, options.reverse)
            scan.compiled(monoid, options.inclusive)(x, monoid.start(options.initial), out)
            if options.needs_plus_zero(monoid):
                out[0] = 0

    def multiscan(self, x: Array, out: Array, shape: tuple[int, ...], monoid: Monoid, options: ScanOptions) -> None:
        x, out = oriented(self.memory, x, out, options.reverse, rows_move=options.include_total)
        matrices, height, width = as_matrices(shape, options.axis)
        sources = [part.reshape(matrices, height, width) for part in parts_of(x)]
        targets = [part.reshape(matrices, -1, width) for part in parts_of(out)]
        loop = segmented.make_column_loop(monoid) if monoid.width == 1 else segmented.make_pair_loop(monoid)
        loop(*sources, monoid.start(options.initial), options.inclusive, *targets)

    def segmented_scan(self, x: Array, out: Array, segments: Descriptor, monoid: Monoid, options: ScanOptions) -> None:
        heads = _heads(segments, options.reverse)
        x, out = oriented(self.memory, x, out, options.reverse)
        segmented.compiled(monoid)(x, heads, monoid.start(options.initial), options.inclusive, out)
        if options.needs_plus_zero(monoid):
            out[heads] = 0

    def clear_row(self, out: Array, matrices: tuple[int, int, int], row: int) -> None:
        out.reshape(matrices)[:, row] = 0

    def offsets_of(self, segments: Descriptor) -> Array:
        return np.append(np.flatnonzero(_heads(segments)), segments.n)

    def gather_ends(self, scanned: Array, offsets: Array, identity: Any, totals: Array) -> None:
        used = offsets[:-1] < offsets[1:]
        totals[:] = identity
        totals[used] = scanned[offsets[1:][used] - 1]

    def gather(self, source: Array, indices: Array, out: Array) -> None:
        movement.gather(source, indices, out)

    def shift(self, x: Array, by: int, boundary: str, fill: Any, out: Array) -> None:
        movement.make_shift(boundary)(x, by, fill, out)

    def scatter(self, values: Array, indices: Array, collisions: str, fill: Any, out: Array) -> tuple[int, int] | None:
        """For a permutation that is none, returns two positions that collide."""
        if collisions == "permutation":
            positions, winners = np.arange(indices.size), np.empty(out.size, np.int64)
            movement.scatter(positions, indices, winners)
            if (loser := _first_true(winners[indices] != positions)) is not None:
                return loser, winners[indices[loser]]
        out.fill(fill)
        movement.scatter(values, indices, out)
        return None

    def merge(self, values: Array, indices: Array, monoid: Monoid, fill: Any, out: Array) -> None:
        out.fill(monoid.start(fill))
        movement.make_merge(monoid)(values, indices, out)

    def histogram(self, x: Array, counts: Array, edges: np.ndarray) -> None:
        counts.fill(0)
        movement.histogram(x, counts, edges)

    def pack(self, x: Array, keep: Array, out: Array) -> int:
        return movement.pack(x, keep, out)

    def unpack(self, packed: Array, keep: Array, fill: Any, out: Array) -> int:
        """Returns how many places are marked, and fills out only if packed has as many elements."""
        count = int(np.count_nonzero(keep))
        if count == packed.size:
            movement.unpack(packed, keep, fill, out)
        return count

    def split(self, x: Array, flags: Array, out: Array) -> int:
        falses = movement.pack(x, flags == 0, out)
        movement.pack(x, flags, out[falses:])
        return falses

    def expand(self, x: Array, offsets: Array, out: Array) -> None:
        movement.expand(x, offsets, out)

    def sorting_pass(self, keys: Array, values: Array, passes: int, algorithm: str) -> Callable:
        return sorting.compiled(keys.dtype)

    def fill_table(self, pixels: Array, table: Array, shape: tuple[int, int, int]) -> None:
        fill_table_by_axes(self.multiscan, pixels, table, shape)

    def box_sums(self, table: Array, corners: list[Array], out: Array) -> None:
        images.box_sums(table, *corners, out)

    def box_means(self, table: Array, radii: Array, out: Array) -> None:
        images.box_means(table, radii, out)

    def copy(self, x: Array, out: Array) -> None:
        out[:] = x

    def largest_magnitude(self, values: Array) -> float:
        return float(max(values.max(), -values.min()))

    def take_units(self, rest: Array, unit: float, counts: Array) -> None:
        np.trunc(rest / unit, out=counts)
        rest -= counts * unit

    def add_units(self, counts: Array, unit: float, out: Array) -> None:
        out += counts * unit

    def first_outside(self, values: Array, lowest: Any, highest: Any) -> int | None:
        """NaN is outside every range."""
        return _first_true(~((lowest <= values) & (values <= highest)))

    def first_fall(self, offsets: Array) -> int | None:
        return _first_true(np.append(False, offsets[1:] < offsets[:-1]))

    def first_inverted(self, nears: Array, fars: Array) -> int | None:
        return _first_true(fars < nears)


def _heads(segments: Descriptor, reverse: bool = False) -> np.ndarray:
    """For the array as a forward scan sees it."""
    marks = segments.array
    if segments.kind == "keys":
        later = marks[1:] != marks[:-1]
    elif segments.kind == "offsets":
        starts = np.zeros(segments.n + 1, bool)
        starts[marks] = True
        later = starts[1:-1]
    else:
        later = marks[1:] != 0
    return np.append(True, later[::-1] if reverse else later)[: segments.n]
