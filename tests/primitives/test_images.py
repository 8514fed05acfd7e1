"""Integral images against scikit-image, and their filters against SciPy."""

from fractions import Fraction

import numpy as np
import pytest
from numba import cuda
from support import assert_same, dtypes_for, on_every_device, on_kernel_devices, sample

from scanedu import box_mean, box_sum, integral_image, record
from scanedu.devices.gpu import Gpu
from scanedu.devices.host import Emulator
from scanedu.kernels import integral_tiles
from scanedu.kernels.integral import two_passes
from scanedu.primitives.inputs.layout import reshaped


def picture(shape, dtype="uint8"):
    return sample(int(np.prod(shape)), dtype).reshape(shape)


def reference_table(image):
    transform = pytest.importorskip("skimage.transform")
    channels = np.moveaxis(np.atleast_3d(image), -1, 0)
    return np.dstack([transform.integral_image(channel) for channel in channels]).reshape(image.shape)


@on_every_device
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (65, 67), (66, 5, 3), (3, 130, 4), (70000, 2), (2, 70000)])
def test_tables_of_any_shape(device, shape):
    if device == "emulator":  # which is slow, and has no limit on a grid to pass
        shape = tuple(min(side, 4200) for side in shape)
    image = picture(shape)
    assert_same(integral_image(image, device=device), reference_table(image))


@on_every_device
def test_tables_of_any_type_and_layout(device):
    for dtype in dtypes_for(device, start=1):
        image = picture((9, 7), dtype).T[::-1]
        assert_same(integral_image(image, device=device), reference_table(image))
    assert_same(integral_image(np.zeros((0, 3)), device=device), np.zeros((0, 3)))


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_a_large_white_image_does_not_overflow(device):
    assert integral_image(np.full((3000, 3000), 255, "uint8"), device=device)[-1, -1] == 2295000000


@on_kernel_devices
def test_the_plain_two_passes(device):
    device, image = Gpu() if device == "gpu" else Emulator(), picture((37, 300))
    table = device.empty(image.size, np.uint32)
    two_passes(device, reshaped(device.upload(image.ravel()), image.shape), reshaped(table, image.shape))
    assert (device.download(table) == reference_table(image).ravel()).all()


def table_by_tiles(device, image, dtype):
    table = device.empty(image.size, dtype)
    integral_tiles.fill_table(device, device.upload(image.ravel()), table, image.shape)
    return device.download(table).reshape(image.shape)


@pytest.mark.parametrize("device", [Emulator, pytest.param(Gpu, marks=pytest.mark.gpu)])
@pytest.mark.parametrize(
    ("shape", "pixel", "dtype"),
    [
        ((1, 1, 1), "uint8", "uint32"),
        ((32, 64, 1), "uint8", "uint32"),
        ((33, 1090, 1), "uint8", "uint32"),  # more tiles across than a warp has lanes
        ((550, 33, 1), "uint8", "uint32"),  # more tiles down than a batch has sums
        ((41, 23, 3), "float32", "float64"),
        ((35, 5, 16), "int8", "int16"),
    ],
)
def test_tiles_of_any_shape(device, shape, pixel, dtype):
    image = picture(shape, pixel)
    assert_same(table_by_tiles(device(), image, dtype), image.cumsum(0, dtype).cumsum(1, dtype))


@on_kernel_devices
def test_tiles_take_any_type_and_layout_and_spread_nan_only_onwards(device):
    for dtype in ("bool", "int16", "float32"):
        image = picture((97, 96), dtype).T[::-1]
        if dtype == "float32":
            image[40, 20], image[50, 5] = np.nan, np.inf
        assert integral_tiles.suits((*image.shape, 1))
        assert_same(integral_image(image, device=device), reference_table(image))


def test_the_tiles_are_clean():
    with record() as run:
        table_by_tiles(Emulator(), picture((35, 12, 3)), "uint32")
    assert run.hazards == []


@on_every_device
@pytest.mark.parametrize(("shape", "dtype"), [((7, 9), None), ((7, 9, 3), None), ((7, 9), "uint16")])
def test_every_box(device, shape, dtype):
    image = picture(shape)
    boxes = [(t, x, b, r) for t in range(7) for b in range(t, 7) for x in range(9) for r in range(x, 9)]
    found = box_sum(integral_image(image, dtype=dtype, device=device), *np.uint8(boxes).T, device=device)
    assert_same(found, np.array([image[t : b + 1, x : r + 1].sum((0, 1)) for t, x, b, r in boxes], dtype))


@on_every_device
def test_corners_broadcast_and_one_box_is_a_scalar(device):
    table = integral_image(np.ones((4, 5), int), device=device)
    assert box_sum(table, 0, 0, np.arange(4)[:, None], np.arange(5), device=device).tolist() == table.tolist()
    assert box_sum(table, [], [], [], [], device=device).shape == (0,)
    found = box_sum(integral_image(np.float32([[1e8, 1, 1]]), device=device), 0, 2, 0, 2, device=device)
    assert (found, type(found)) == (1, np.float64)


@on_every_device
def test_a_table_that_has_wrapped_still_answers_small_boxes(device):
    table = integral_image(np.full((30, 30), 255, "uint8"), dtype="uint16", device=device)
    assert box_sum(table, 20, 20, 29, 29, device=device) == 25500


@on_every_device
@pytest.mark.parametrize(("shape", "dtype"), [((9, 14), "uint8"), ((9, 14, 3), "float32"), ((1, 1), "bool")])
@pytest.mark.parametrize("radius", [0, 2, 20])
def test_means_equal_scipys_with_the_window_clipped(device, shape, dtype, radius):
    ndimage, image = pytest.importorskip("scipy.ndimage"), picture(shape, dtype)
    sums, areas = (
        ndimage.uniform_filter(values, 2 * radius + 1, float, "constant", axes=(0, 1))
        for values in (image.astype(float), np.ones(shape))
    )
    np.testing.assert_allclose(box_mean(image, radius, device=device), sums / areas, atol=1e-9)


@on_every_device
def test_a_radius_for_each_pixel(device):
    image, radii = picture((6, 8, 3)), np.random.default_rng(0).integers(0, 5, (6, 8), dtype="uint8")
    found = box_mean(image, radii, device=device)
    for (y, x), r in np.ndenumerate(radii.astype(int)):
        np.testing.assert_allclose(
            found[y, x], image[max(y - r, 0) : y + r + 1, max(x - r, 0) : x + r + 1].mean((0, 1))
        )
    assert box_mean(np.full((2, 2), 2**62), 10**30, device=device).tolist() == [[2.0**62] * 2] * 2


def exact_means(image, radius):
    means = np.empty(image.shape)
    for y, x in np.ndindex(image.shape):
        window = image[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        means[y, x] = sum(map(Fraction, window.ravel().tolist())) / window.size
    return means


@on_every_device
@pytest.mark.parametrize("huge", [1e17, np.finfo("f4").min, np.finfo("f8").max, np.iinfo("i8").min, np.uint64(2**63)])
def test_a_huge_pixel_spoils_no_other_window(device, huge):
    image = (np.random.default_rng(0).random((5, 6)) * 100).astype(np.asarray(huge).dtype)
    image[0, :2] = huge
    assert_same(box_mean(image, 0, device=device), image.astype(float))
    np.testing.assert_allclose(box_mean(image, 1, device=device), exact_means(image, 1), rtol=1e-15)


@on_every_device
def test_means_of_pixels_of_every_size(device):
    assert box_mean([[1e17, 1, 2]], 0, device=device).tolist() == [[1e17, 1, 2]]
    assert box_mean([[1e17, 1, -1e17]], 2, device=device).tolist() == [[1 / 3] * 3]
    for pixel in (np.finfo(float).max, 5e-324, 0.1, 0.0):
        assert (box_mean(np.full((3, 3), pixel), 1, device=device) == pixel).all()
    random = np.random.default_rng(1)
    image = 10.0 ** random.uniform(-60, 60, (6, 6)) * (random.random((6, 6)) < 0.3)
    np.testing.assert_allclose(box_mean(image, 1, device=device), exact_means(image, 1), rtol=1e-15)  # and 0 is 0


@on_every_device
def test_refusals(device):
    table = np.ones((3, 4), int)
    for function, args, error, message in [
        (integral_image, ([1, 2],), ValueError, "height, width"),
        (box_sum, (table, -1, 0, 1, 1), IndexError, "top is -1"),
        (box_sum, (table, 0, 0, 1, [[3, 4]]), IndexError, r"right\[0, 1\] is 4"),
        (box_sum, (table, [0, 2], 0, 1, 1), ValueError, r"bottom\[1\] is 1, which is before top, 2"),
        (box_sum, (table, 0.5, 0, 1, 1), TypeError, "whole number"),
        (box_sum, (table, [0, 0], 0, [1, 1, 1], 1), ValueError, "broadcast"),
        (box_sum, (table > 0, 0, 0, 1, 1), TypeError, "bools"),
        (box_mean, (table, -1), ValueError, "at least 0"),
        (box_mean, (table, 1.5), TypeError, "whole number"),
        (box_mean, (table, table.T), ValueError, r"\(3, 4\)"),
        (box_mean, (table, -table), ValueError, r"radius\[0, 0\] is -1"),
        (box_mean, ([[1, 2], [np.nan, np.inf]], 1), ValueError, r"image\[1, 0\] is nan"),
        (box_mean, (np.float32([[[1, -np.inf]]]), 1), ValueError, r"image\[0, 0, 1\] is -inf"),
    ]:
        with pytest.raises(error, match=message):
            function(*args, device=device)


@pytest.mark.gpu
def test_device_arrays_give_device_arrays():
    image = picture((8, 20, 3))
    on_device, rows = cuda.to_device(image)[:, ::2], cuda.to_device(np.arange(8, dtype="int32"))
    table = integral_image(on_device)
    assert_same(table.copy_to_host(), reference_table(image[:, ::2]))
    assert_same(box_sum(table, rows, 0, rows, 9).copy_to_host(), image[:, ::2].sum(1))
    assert_same(box_mean(on_device, 1).copy_to_host(), box_mean(image[:, ::2], 1, device="cpu"))
