"""integral_image, box_sum and box_mean."""

import math
import sys
from typing import Any

import numpy as np

from scanedu.devices.base import Array
from scanedu.devices.gpu import Gpu, on_gpu
from scanedu.dtypes import supported_dtype
from scanedu.kernels.copy import copy
from scanedu.operators import result_dtype
from scanedu.primitives.inputs.arguments import MOST_ELEMENTS, as_array, check_size, whole_number
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.layout import element, reshaped
from scanedu.primitives.inputs.placement import bring, finish
from scanedu.primitives.workers.choice import Worker, choose_worker


@at_the_door
def integral_image(image: Any, *, dtype: Any = None, device: str | None = None) -> Array:
    """A table of the image's shape, in which each cell sums the pixels above it and to its left, itself included.

    Args:
        image: An array of shape (height, width) or (height, width, channels). Each channel is summed on its own.
        dtype: The table's type. By default it is int64, uint64 or float64. Integers wrap.

    Example:
        >>> integral_image([[1, 2], [3, 4]])
        array([[ 1,  3],
               [ 4, 10]])
    """
    image = _as_image(image, "image")
    widest = np.dtype(np.float64) if image.dtype.kind == "f" else result_dtype("add", image.dtype)
    dtype = widest if dtype is None else supported_dtype(dtype, "dtype")
    _check_summable(dtype)
    worker, place = choose_worker(device, image.size)
    table = place.empty(image.size, dtype)
    if table.size:
        worker.fill_table(bring(place, image), table, _shape_of(image))
    return finish(place, table, None, image.shape, image)


@at_the_door
def box_sum(table: Any, top: Any, left: Any, bottom: Any, right: Any, *, device: str | None = None) -> Any:
    """The sum of the pixels in rows ``top`` to ``bottom`` and columns ``left`` to ``right``, both ends included.

    The corners are whole numbers, or arrays of them that broadcast together, for many boxes at once. One that is
    outside the image, as any negative one is, is an ``IndexError``. A colour table gives a sum for each channel, in a
    last axis. The sum of one grey box is a NumPy scalar, wherever the table is.

    Example:
        >>> int(box_sum(integral_image([[1, 2], [3, 4]]), 0, 1, 1, 1))
        6
    """
    table = _as_image(table, "table")
    _check_summable(table.dtype)
    given = {"top": top, "left": left, "bottom": bottom, "right": right}
    corners = {name: _as_whole_numbers(value, name) for name, value in given.items()}
    try:
        shape = np.broadcast_shapes(*(corner.shape for corner in corners.values()))
    except ValueError:
        raise ValueError(f"The corners' shapes do not broadcast: {[c.shape for c in corners.values()]}.") from None
    if any(on_gpu(corner) and corner.shape != shape for corner in corners.values()):
        raise ValueError(f"Corners in device arrays are not broadcast, so each must have the shape {shape}.")
    size = math.prod(shape + table.shape[2:])
    check_size(size)

    worker, place = choose_worker(device, size)
    flat = {}
    for (name, corner), limit in zip(corners.items(), table.shape[:2] * 2, strict=True):
        values = bring(place, corner if on_gpu(corner) else np.broadcast_to(corner, shape or 1))
        if (i := worker.first_outside(values, 0, limit - 1)) is not None:
            found = f"{name}{_position(i, shape)} is {element(values, i)}"
            raise IndexError(f"{found}, outside an image of shape {table.shape}.")
        flat[name] = _as_int64(values)
    for near, far in [("top", "bottom"), ("left", "right")]:
        if (i := worker.first_inverted(flat[near], flat[far])) is not None:
            found = f"{far}{_position(i, shape)} is {element(flat[far], i)}"
            raise ValueError(f"{found}, which is before {near}, {element(flat[near], i)}.")

    cells = reshaped(bring(place, table), _shape_of(table))
    out = place.empty(size, cells.dtype)
    worker.box_sums(cells, list(flat.values()), out)
    if shape + table.shape[2:] == ():
        return place.download(out)[0]
    return finish(place, out, None, shape + table.shape[2:], table, *corners.values())


@at_the_door
def box_mean(image: Any, radius: Any, *, device: str | None = None) -> Array:
    """The mean, as float64, of the square that reaches ``radius`` pixels from each pixel, clipped at the border.

    The radius is one whole number, or an array of shape (height, width) with one for each pixel. Each mean depends on
    its own square alone, however large the pixels outside it are. A NaN or an infinity is a ``ValueError``.

    Example:
        >>> box_mean([[0, 3, 9]], 1)
        array([[1.5, 4. , 6. ]])
    """
    image = _as_image(image, "image")
    if isinstance(radius, int):
        radius = min(whole_number(radius, "radius", lowest=0), MOST_ELEMENTS)
    radius = _as_whole_numbers(radius, "radius")
    if radius.shape not in ((), image.shape[:2]):
        raise ValueError(f"radius must be one number or have the shape {image.shape[:2]}, not {radius.shape}.")
    is_narrow = image.dtype.kind != "f" and image.dtype.itemsize < 8  # no sum of such pixels overflows an int64
    worker, place = choose_worker(device, image.size, work=(1 if is_narrow else 5) * image.size)
    pixels, radii = bring(place, image), bring(place, radius)
    if (i := worker.first_outside(radii, 0, MOST_ELEMENTS)) is not None:
        raise ValueError(f"radius{_position(i, radius.shape)} is {element(radii, i)}, but must be from 0 to 2^31 - 1.")
    if image.dtype.kind == "f":
        largest = np.finfo(pixels.dtype).max
        if (i := worker.first_outside(pixels, -largest, largest)) is not None:
            raise ValueError(
                f"image{_position(i, image.shape)} is {element(pixels, i)}. Replace it, as np.nan_to_num does."
            )

    table, out = place.empty(image.size, np.int64), place.empty(image.size, np.float64)
    if out.size:
        (blur if is_narrow else _blur_in_layers)(worker, pixels, _as_int64(radii), table, out, _shape_of(image))
    return finish(place, out, None, image.shape, image, radius)


def blur(worker: Worker, pixels: Array, radii: Array, table: Array, out: Array, shape: tuple[int, int, int]) -> None:
    worker.fill_table(pixels, table, shape)
    worker.box_means(reshaped(table, shape), radii, out)


def _blur_in_layers(
    worker: Worker, pixels: Array, radii: Array, table: Array, out: Array, shape: tuple[int, int, int]
) -> None:
    """In a table of floats, one huge pixel rounds away the small ones after it. A table of integers is exact.

    So peel the pixels' bits off in layers, the highest first, and blur each layer as an image of whole numbers.
    """
    height, width, _ = shape
    bits = sys.float_info.mant_dig - (height * width).bit_length()  # so that a float holds any sum of a layer exactly
    rest, layer = (worker.memory.empty(out.size, np.float64) for _ in range(2))
    worker.copy(pixels, rest)
    worker.memory.clear(out)
    while largest := worker.largest_magnitude(rest):
        _, exponent = math.frexp(largest)
        unit = max(math.ldexp(1, exponent - bits), math.ulp(0))
        worker.take_units(rest, unit, layer)
        blur(worker, layer, radii, table, layer, shape)
        worker.add_units(layer, unit, out)


def _as_image(image: Any, name: str) -> Array:
    array = as_array(image, name)
    if array.ndim not in (2, 3):
        raise ValueError(f"{name} must have the shape (height, width) or (height, width, channels), not {array.shape}.")
    check_size(array.size)
    return array


def _shape_of(image: Array) -> tuple[int, int, int]:
    height, width, channels = (*image.shape, 1)[:3]
    return height, width, channels


def _check_summable(dtype: np.dtype) -> None:
    if dtype.kind == "b":
        raise TypeError("A table of bools cannot hold sums. Use an integer or a float type.")


def _as_whole_numbers(value: Any, name: str) -> Array:
    """One, or an array of them."""
    array = np.asarray(value) if np.isscalar(value) or getattr(value, "shape", None) == () else as_array(value, name)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be a 64-bit whole number or an array of them, not {array.dtype}.")
    return array if array.size else np.empty(array.shape, np.int64)


def _as_int64(values: Array) -> Array:
    """So that no arithmetic on them wraps."""
    if not on_gpu(values) or values.dtype == np.int64:
        return values if values.dtype == np.int64 else values.astype(np.int64)
    wide = Gpu().empty(values.size, np.int64)
    copy(Gpu(), values, wide)
    return wide


def _position(flat_index: int, shape: tuple[int, ...]) -> str:
    return str([int(i) for i in np.unravel_index(flat_index, shape)]) if shape else ""
