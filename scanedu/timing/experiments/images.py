"""The experiments on square grey images of uint8, which the launchers get flat."""

import math
from functools import partial

import numpy as np

from scanedu.devices.base import Array, Device, Memory
from scanedu.kernels import boxes, columns, integral, integral_tiles
from scanedu.kernels.sizes import launch_per_element
from scanedu.primitives.images import blur
from scanedu.primitives.inputs.layout import reshaped
from scanedu.primitives.workers.by_kernels import Kernels
from scanedu.primitives.workers.choice import worker_in
from scanedu.primitives.workers.integral_table import fill_table_by_axes
from scanedu.timing.experiments import peers
from scanedu.timing.experiments.definition import ADD, SIZE_AXIS, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe

PORTABLE_SIDE = 1024
RADII = [1, 2, 4, 8, 16, 32]


def _image(side: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 256, (side, side), dtype=np.uint8)


def _square(flat: Array) -> Array:
    return reshaped(flat, (math.isqrt(flat.size),) * 2)


def _tabled(side: int) -> Case:
    image = _image(side)
    return Case((image.ravel(),), image.cumsum(0, np.uint32).cumsum(1, np.uint32).ravel())


def _shape(flat: Array) -> tuple[int, int, int]:
    side = math.isqrt(flat.size)
    return side, side, 1


def _from_scans(device: Device, pixels: Array, table: Array) -> None:
    fill_table_by_axes(Kernels(device).multiscan, pixels, table, _shape(pixels))


def _in_tiles(device: Device, pixels: Array, table: Array) -> None:
    integral_tiles.fill_table(device, pixels, table, _shape(pixels))


def _by_loops(memory: Memory, pixels: Array, table: Array) -> None:
    worker_in(memory).fill_table(pixels, table, _shape(pixels))


def _width(n: int) -> int:
    """Of the image of n pixels that is nearest to a square."""
    return next(width for width in range(math.isqrt(n), n + 1) if n % width == 0)


def _image_of(flat: Array) -> Array:
    return flat.reshape(-1, _width(flat.size))


def _rows(device: Device, pixels: Array, table: Array) -> None:
    image = _image_of(pixels)
    launch_per_element(device, integral.along_rows, image.shape[0], image, _image_of(table))


def _columns(device: Device, table: Array, _: Array) -> Array:
    launch_per_element(device, integral.down_columns, _width(table.size), _image_of(table))
    return table


def _columns_in_pieces(device: Device, pixels: Array, table: Array) -> None:
    height, width = _image_of(pixels).shape
    columns.scan_columns(device, pixels, table, ADD, (1, height, width))


def _one_pass(n: int, axis: int) -> Case:
    return Case.of(lambda pixels: _image_of(pixels).cumsum(axis, np.int32).ravel(), Recipe("random", n, 256))


_along_rows, _down_columns = partial(_one_pass, axis=1), partial(_one_pass, axis=0)
_in_place = partial(_down_columns)  # a case of its own, since rivals with one case share their arrays
TABLE = Experiment(
    "Integral image",
    {
        "a thread per row, then column": Job(
            lambda on, *arrays: integral.two_passes(on, *map(_square, arrays)), _tabled
        ),
        "from the package's scans": Job(_from_scans, _tabled),
        "in tiles": Job(_in_tiles, _tabled),
    },
    {"CPU loop": Job(_by_loops, _tabled)},
    "side in pixels",
    timed=[2**k for k in range(5, 14)],
    timed_without_gpu=[2**k for k in range(5, 12)],
    counted=[16, 32, 64],
    peer_names=peers.TABLES,
).with_portable(
    {
        "rows, a thread each": Job(_rows, _along_rows),
        "columns, a thread each": Job(_columns, _in_place),
        "columns, in pieces": Job(_columns_in_pieces, _down_columns),
    },
    "Each pass is timed by itself here, on pixels of four bytes.",
    title="The passes of an integral image",
    axis=SIZE_AXIS,
)


def _window_means(image: np.ndarray, radius: int) -> np.ndarray:
    places = np.arange(len(image))
    near = (abs(places[:, None] - places) <= radius).astype(float)  # which rows, or columns, each window takes in
    return (near @ image @ near / np.outer(*[near.sum(0)] * 2)).ravel()


def _blurred(radius: int, side: int) -> Case:
    image = _image(side)
    return Case((image.ravel(), np.array([radius])), _window_means(image, radius))


def _directly(device: Device, pixels: Array, radii: Array, out: Array) -> None:
    launch_per_element(device, boxes.direct_means, out.size, _square(pixels), radii, out)


def _by_table(memory: Memory, pixels: Array, radii: Array, out: Array) -> None:
    table = memory.scratch("table", pixels.size, np.int64)
    blur(worker_in(memory), pixels, radii, table, out, _shape(pixels))


def _blurred_in_words(radius: int) -> Case:
    recipes = Recipe("random", PORTABLE_SIDE**2, 256), Recipe("random", 1, 1, least=radius)
    return Case.of(lambda pixels, _: _window_means(_square(pixels), radius).astype(np.int32), *recipes)


def _by_pieces(device: Device, pixels: Array, radii: Array, out: Array) -> None:
    table, (side, _, _) = device.scratch("table", pixels.size, np.int32), _shape(pixels)
    columns.scan_columns(device, pixels, table, ADD, (1, side, side))
    columns.scan_columns(device, table, table, ADD, (side, side, 1))
    launch_per_element(device, boxes.box_means, out.size, reshaped(table, _shape(pixels)), radii, out)


def _blurs(side: int, radii: list[int], small: Experiment | None = None) -> Experiment:
    case = partial(_blurred, side=side)
    kernels = {"direct sum": Job(_directly, case), "by the table": Job(_by_table, case)}
    loops = {"CPU, by the table": Job(_by_table, case)}
    title = f"Box blur of {side} x {side}"
    return Experiment(title, kernels, loops, "radius", radii, radii, radii, small)


BLUR = _blurs(512, RADII, small=_blurs(24, RADII[:4])).with_portable(
    {"direct sum": Job(_directly, _blurred_in_words), "by the table": Job(_by_pieces, _blurred_in_words)},
    "Pixels and means are int32 here, and the table is made in pieces, as in 10a.",
    title=f"Box blur of {PORTABLE_SIDE} x {PORTABLE_SIDE}",
    timed=RADII,
)
