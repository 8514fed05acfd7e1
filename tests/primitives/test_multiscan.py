"""Scans along an axis, and scans of pairs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import cuda
from support import GPU, LATEST, all_prefixes, assert_same, on_every_device, sample

from scanedu import Operator, exclusive_scan, inclusive_scan, record, segmented_scan, trace
from scanedu.kernels.copy import copy_strided

COMPOSE = Operator(lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), (1, 0))


def along(x, axis, initial=None, reverse=False):
    """The n + 1 form of every row, in the order of the scan."""
    rows = np.moveaxis(np.flip(x, axis) if reverse else x, axis, -1)
    scanned = [all_prefixes(rows[index], LATEST, x.dtype, initial) for index in np.ndindex(rows.shape[:-1])]
    return np.array(scanned, x.dtype).reshape(*rows.shape[:-1], rows.shape[-1] + 1)


@on_every_device
@settings(max_examples=60)
@given(
    data=st.data(),
    shape=st.lists(st.integers(0, 4), min_size=2, max_size=4),
    length=st.sampled_from([0, 1, 9, 64, 65, 130]),
)
def test_any_axis_with_any_options(device, data, shape, length):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    shape[axis] = length
    x = np.array(sample(np.prod(shape), "int32", LATEST).reshape(shape), order=data.draw(st.sampled_from("CF")))
    form, reverse = data.draw(st.sampled_from(["inclusive", "exclusive", "total"])), data.draw(st.booleans())
    initial = data.draw(st.sampled_from([None, 1]))
    part = {"inclusive": slice(1, None), "exclusive": slice(-1), "total": slice(None)}[form]
    expected = np.moveaxis(along(x, axis, initial, reverse)[..., part][..., :: -1 if reverse else 1], -1, axis)
    out = data.draw(st.sampled_from([None, "F", "same memory"]))
    if out == "same memory":
        buffer = np.zeros(expected.size, "int32")
        buffer[: x.size] = x.ravel()
        x, out = buffer[: x.size].reshape(shape), buffer.reshape(expected.shape)
    elif out:
        out = np.zeros(expected.shape, "int32", order="F")
    options = {"axis": axis, "reverse": reverse, "initial": initial, "out": out, "device": device}
    if form == "inclusive":
        assert_same(inclusive_scan(x, LATEST, **options), expected)
    else:
        assert_same(exclusive_scan(x, LATEST, include_total=form == "total", **options), expected)


@on_every_device
@pytest.mark.parametrize(("shape", "axis"), [((3, 1281), 1), ((3, 2561), 1), ((70000, 2), 0)])
def test_ones_in_awkward_shapes(device, shape, axis):
    assert_same(inclusive_scan(np.ones(shape, "int8"), axis=axis, device=device), np.ones(shape, "int64").cumsum(axis))


@pytest.mark.parametrize("device", ["cpu", pytest.param("emulator", marks=pytest.mark.sweep), GPU])
def test_more_rows_than_a_grid_is_high(device):
    x = np.ones((70000, 2), "int8")
    assert_same(inclusive_scan(x, axis=1, device=device), x.cumsum(1, "int64"))


@pytest.mark.parametrize("axis", [0, 1])
def test_launches_do_not_grow_with_the_rows(axis):
    def launches(rows):
        with record() as run:
            inclusive_scan(np.ones((rows, 70) if axis else (70, rows)), axis=axis)
        return run.cost.launches

    assert launches(2) == launches(100)


def test_the_strided_copy():
    x, flat = np.arange(24), np.zeros(8, int)
    trace(copy_strided, 1, 32, x, 20, (2, 4), (-12, 1), flat, True)
    assert flat.tolist() == x.reshape(6, 4)[::-3].ravel().tolist()


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["gpu", "cpu"])
def test_device_arrays_of_any_layout(device):
    x = sample(6 * 70 * 4, "int32", LATEST).reshape(6, 70, 4)
    for whole, part in [(x, np.s_[:]), (np.asfortranarray(x), np.s_[:]), (x, np.s_[::2, 1:, 1:3])]:
        expected, after = np.moveaxis(along(x[part], 1)[..., 1:], -1, 1), x.copy()
        on_device = cuda.to_device(whole)
        assert_same(inclusive_scan(on_device[part], LATEST, axis=1, device=device).copy_to_host(), expected)
        inclusive_scan(on_device[part], LATEST, axis=1, out=on_device[part], device=device)
        after[part] = expected
        assert_same(on_device.copy_to_host(), after)


@on_every_device
def test_pairs_compose_in_order(device):
    x = [2, 3, 1], [1, 0, 5]
    assert np.transpose(inclusive_scan(x, COMPOSE, device=device)).tolist() == [[2, 1], [6, 3], [6, 8]]
    assert np.transpose(inclusive_scan(x, COMPOSE, reverse=True, device=device)).tolist() == [[6, 31], [3, 15], [1, 5]]
    found = exclusive_scan(x, COMPOSE, include_total=True, initial=(0, 7), device=device)
    assert isinstance(found, tuple) and found[1].tolist() == [7, 15, 45, 50]


@on_every_device
@pytest.mark.parametrize(("types", "promoted"), [(("int8", "int16"), "int32"), (("int32", "float32"), "float64")])
def test_long_pairs_are_promoted(device, types, promoted):
    random = np.random.default_rng(0)
    a, b = random.choice([-1, 1], 5000).astype(types[0]), random.integers(0, 9, 5000).astype(types[1])
    expected = [0]
    for scale, shift in zip(a.tolist(), b.tolist(), strict=True):
        expected.append(expected[-1] * scale + shift)
    found = inclusive_scan((a, b), COMPOSE, device=device)
    assert_same(found[0], np.cumprod(a).astype(promoted))
    assert_same(found[1], np.array(expected[1:], promoted))


def recurred(a, b, axis, initial, reverse):
    """The n + 1 form, in the order of the scan, with time first."""
    a, b = (np.moveaxis(np.flip(each, axis) if reverse else each, axis, 0) for each in (a, b))
    rows = [[np.full(a.shape[1:], half, a.dtype) for half in initial or (1, 0)]]
    for factor, term in zip(a, b, strict=True):
        rows.append([rows[-1][0] * factor, rows[-1][1] * factor + term])
    return np.array(rows).swapaxes(0, 1)


@on_every_device
@settings(max_examples=30)
@given(
    data=st.data(),
    shape=st.lists(st.integers(0, 3), min_size=2, max_size=3),
    length=st.sampled_from([0, 1, 9, 65, 130]),
)
def test_pairs_along_any_axis_with_any_options(device, data, shape, length):
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    shape[axis] = length
    a, b = (sample(np.prod(shape), "int32", "mul", seed).reshape(shape) for seed in (0, 1))
    form, reverse = data.draw(st.sampled_from(["inclusive", "exclusive", "total"])), data.draw(st.booleans())
    initial = data.draw(st.sampled_from([None, (3, 7)]))
    part = {"inclusive": slice(1, None), "exclusive": slice(-1), "total": slice(None)}[form]
    halves = [
        np.moveaxis(half[part][:: -1 if reverse else 1], 0, axis) for half in recurred(a, b, axis, initial, reverse)
    ]
    both = np.zeros((*halves[0].shape, 2), "int32")
    out = data.draw(st.sampled_from([None, (both[..., 0], both[..., 1]), *[(b, a)] * (form != "total")]))
    options = {"axis": axis, "reverse": reverse, "initial": initial, "out": out, "device": device}
    if form == "inclusive":
        found = inclusive_scan((a, b), COMPOSE, **options)
    else:
        found = exclusive_scan((a, b), COMPOSE, include_total=form == "total", **options)
    assert_same(np.array(found), np.array(halves))


@on_every_device
@pytest.mark.parametrize(("dtype", "deterministic"), [("float32", True), ("int64", False)])
def test_rows_of_pairs_that_cross_tiles(device, dtype, deterministic):
    a, b = sample(5100, dtype, "mul").reshape(3, 1700), sample(5100, dtype).reshape(3, 1700)
    found = inclusive_scan((a, b), COMPOSE, deterministic=deterministic, device=device)
    assert_same(np.array(found), recurred(a, b, 1, None, False)[:, 1:].swapaxes(1, 2))


@on_every_device
def test_pairs_in_place_even_crosswise(device):
    a, b = np.int64([2, 3, 1]), np.int64([1, 0, 5])
    inclusive_scan((a, b), COMPOSE, out=(b, a), device=device)
    assert (b.tolist(), a.tolist()) == ([2, 6, 6], [1, 3, 8])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: inclusive_scan([[1], [2]], axis=2), IndexError, "axis 2"),
        (lambda: inclusive_scan([[1], [2]], algorithm="blelloch"), ValueError, "1-D"),
        (lambda: inclusive_scan([1, 2], COMPOSE), TypeError, "tuple of two arrays"),
        (lambda: inclusive_scan((np.ones(2), np.ones(2))), TypeError, "Operator on pairs"),
        (lambda: inclusive_scan(([1], [1, 2]), COMPOSE), ValueError, r"x\[1\] has 2"),
        (lambda: inclusive_scan(([[1, 2]], [[1], [2]]), COMPOSE), ValueError, r"x\[1\] has \(2, 1\)"),
        (lambda: inclusive_scan(([1], [1]), COMPOSE, dtype="int8"), TypeError, "32- or 64-bit"),
        (lambda: inclusive_scan(([1], [1]), COMPOSE, initial=1), TypeError, "a pair"),
        (lambda: inclusive_scan(([1], [1]), COMPOSE, out=(np.zeros(1, int),) * 2), ValueError, "share memory"),
        (lambda: inclusive_scan(([1], [1]), Operator(lambda f, g: f[0], (1, 0))), TypeError, "return a pair"),
        (lambda: segmented_scan([1], COMPOSE, heads=[1]), TypeError, "inclusive_scan or exclusive_scan"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_outputs_may_interleave_but_not_overlap():
    x, both, cells = ([2, 3, 1], [1, 0, 5]), np.zeros((3, 2), int), np.zeros(4, int)
    inclusive_scan(x, COMPOSE, out=tuple(both.T), device="cpu")
    assert both.tolist() == [[2, 1], [6, 3], [6, 8]]
    for out in [(cells[:3], cells[1:]), (cells[:3], cells[2::-1])]:
        with pytest.raises(ValueError, match="share memory"):
            inclusive_scan(x, COMPOSE, out=out)
    with pytest.raises(ValueError, match="overlap each other"):
        inclusive_scan(np.ones((2, 2), int), out=np.lib.stride_tricks.as_strided(cells, (2, 2), (8, 8)))
