"""A sum of negative zeros is negative, as in NumPy, and the sum of nothing is not."""

import numpy as np
import pytest
from support import on_every_algorithm, on_every_device

import scanedu
from scanedu.devices.host import Emulator
from scanedu.kernels import integral_tiles

X = np.float32([-0.0, -0.0, -0.0, 0.0, -0.0])


def assert_same_signs(found, expected):
    assert not np.any(found) and np.signbit(found).tolist() == np.signbit(expected).tolist()


def prefixes(x, axis=0):
    return np.insert(np.cumsum(x, axis), 0, 0.0, axis)


@on_every_algorithm
def test_one_row(how):
    assert_same_signs(scanedu.inclusive_scan(X, **how), np.cumsum(X))
    assert_same_signs(scanedu.exclusive_scan(X, **how), prefixes(X)[:-1])
    assert_same_signs(scanedu.exclusive_scan(X[::-1], include_total=True, reverse=True, **how), prefixes(X)[::-1])
    assert_same_signs(scanedu.exclusive_scan(X[:0], include_total=True, **how), [0.0])


@on_every_device
def test_many_tiles_chunks_and_float16(device):
    x = np.full(6000, -0.0, np.float32)
    assert_same_signs(scanedu.inclusive_scan(x, device=device), x)
    for n in (1, 640, 2561, 6000):  # a strip has 640
        assert_same_signs(scanedu.exclusive_scan(x[:n], device=device), prefixes(x[:n])[:-1])
        assert_same_signs(scanedu.exclusive_scan(x[:n], reverse=True, device=device)[::-1], prefixes(x[:n])[:-1])
    assert_same_signs(scanedu.inclusive_scan(X.astype(np.float16), device=device), np.cumsum(X))
    assert_same_signs(scanedu.inclusive_scan(X, initial=0, device=device), np.zeros(5))
    assert_same_signs(scanedu.scan_in_chunks(X, chunk_size=2, device=device), np.cumsum(X))
    assert_same_signs(scanedu.scan_in_chunks(X, chunk_size=2, exclusive=True, device=device), prefixes(X)[:-1])


@on_every_device
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_along_an_axis(device, axis):
    x = np.resize(X, (2, 3, 4))
    assert_same_signs(scanedu.inclusive_scan(x, axis=axis, device=device), np.cumsum(x, axis))
    found = scanedu.exclusive_scan(np.flip(x, axis), axis=axis, include_total=True, reverse=True, device=device)
    assert_same_signs(np.flip(found, axis), prefixes(x, axis))


@on_every_device
def test_segments_and_merges(device):
    x, how = np.full(5, -0.0, np.float32), {"lengths": [3, 0, 2], "device": device}
    for algorithm in ["auto"] if device == "cpu" else ["auto", "lifted", "sengupta"]:
        assert_same_signs(scanedu.segmented_scan(x, algorithm=algorithm, **how), x)
        found = scanedu.segmented_scan(x, exclusive=True, reverse=True, algorithm=algorithm, **how)
        assert_same_signs(found, [-0.0, -0.0, 0.0, -0.0, 0.0])
    assert_same_signs(scanedu.segmented_reduce(x, **how), [-0.0, 0.0, -0.0])
    assert_same_signs(scanedu.scatter(x, [0, 0, 0, 2, 2], 3, collisions="merge", device=device), [-0.0, 0.0, -0.0])


@on_every_device
def test_tables(device):
    image = np.resize(X, (3, 5))
    assert_same_signs(scanedu.integral_image(image, device=device), image.cumsum(0).cumsum(1))


def test_a_table_made_in_tiles():
    image, table = np.full(33 * 34, -0.0), np.ones(33 * 34)
    integral_tiles.fill_table(Emulator(), image, table, (33, 34, 1))
    assert_same_signs(table, image)
