"""An integral image as two scans, which the loops and the kernels can both do."""

from collections.abc import Callable

from scanedu.devices.base import Array
from scanedu.operators import monoid
from scanedu.primitives.workers.options import ScanOptions


def fill_table_by_axes(multiscan: Callable, pixels: Array, table: Array, shape: tuple[int, int, int]) -> None:
    """The columns go first: on a GPU that pass may read its input twice, and pixels are narrower than sums."""
    add = monoid("add", table.dtype)
    multiscan(pixels, table, shape, add, ScanOptions(axis=0))
    multiscan(table, table, shape, add, ScanOptions(axis=1))
