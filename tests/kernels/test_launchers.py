"""Each kernel through its own launcher, with small tiles, on the index ranges that stand for every operator."""

import re
from functools import partial
from pkgutil import iter_modules

import numpy as np
import pytest
from numba import cuda
from support import launch_on, on_kernel_devices, sampled

from scanedu import kernels, ranges, record, trace
from scanedu.emulator.events import Apply
from scanedu.kernels import (
    blelloch,
    blelloch_global,
    blelloch_padded,
    block,
    brent_kung,
    broken,
    chained,
    hillis_steele,
    lookback,
    matrix,
    merge_in_pairs,
    one_thread,
    reduce_then_scan,
    scan_then_propagate,
    sklansky,
    tuned,
    warp,
)
from scanedu.operators import monoid
from scanedu.primitives.traced import trace_scan

JOIN = monoid(ranges.JOIN)
small_tuned = partial(tuned.scan, threads=32, vectors=1)  # tiles of 64 int64


def prefixes(n, tile_size=None):
    return [f"[{i - i % (tile_size or n)},{i}]" for i in range(n)]


@on_kernel_devices
@pytest.mark.parametrize("module", [hillis_steele, sklansky, brent_kung, blelloch, blelloch_padded, block])
@pytest.mark.parametrize("n", [1, 63, 64, 150])
def test_scans_of_a_tile(device, module, n):
    found = launch_on(device, module.scan_tiles, ranges.singles(n), JOIN, tile_size=64)
    assert ranges.describe(found) == prefixes(n, 64)


@on_kernel_devices
@pytest.mark.parametrize(
    ("launcher", "tile_size"),
    [(warp.scan_tiles, 32), (matrix.scan_tiles, 512), (partial(matrix.scan_tiles, tile_size=64, items=1), 64)],
)
def test_warps_and_rows(device, launcher, tile_size):
    assert ranges.describe(launch_on(device, launcher, ranges.singles(600), JOIN)) == prefixes(600, tile_size)


@on_kernel_devices
@pytest.mark.parametrize("module", [scan_then_propagate, reduce_then_scan, merge_in_pairs, chained, lookback])
@pytest.mark.parametrize("n", [1, 3, 5, 17, 65, 200])
def test_tiles_of_tiles(device, module, n):
    assert ranges.describe(launch_on(device, module.scan, ranges.singles(n), JOIN, tile_size=4)) == prefixes(n)


@on_kernel_devices
@pytest.mark.parametrize(
    "launcher", [one_thread.scan, blelloch_global.scan, partial(blelloch_global.scan, thread_per_element=True)]
)
@pytest.mark.parametrize("n", [1, 8, 300])
def test_scans_in_global_memory(device, launcher, n):
    assert ranges.describe(launch_on(device, launcher, ranges.singles(n), JOIN)) == prefixes(n)


@pytest.mark.parametrize(
    "launcher", [partial(chained.scan, tile_size=4), partial(lookback.scan, tile_size=4), small_tuned]
)
@pytest.mark.parametrize(
    ("order", "resident"), sampled([("reverse", 1), ("forward", 3), ("reverse", 80), ("shuffle", 80)], every=3)
)
@pytest.mark.parametrize("seed", sampled(range(2), every=2))
def test_waiting_kernels_under_any_schedule(launcher, order, resident, seed):
    n = 64 * 64 + 1 if launcher is small_tuned else 300  # more than 32 tiles, so that a warp looks back twice
    found, run = trace_scan(launcher, ranges.singles(n), ranges.JOIN, seed=seed, order=order, resident=resident)
    assert run.hazards == []
    assert ranges.describe(found) == prefixes(n)
    # Not even a result that is thrown away may come from stale memory or a wrong pairing.
    assert all(event.value != ranges.WRONG for event in run.events if isinstance(event, Apply) and event.name == "join")


@on_kernel_devices
@pytest.mark.parametrize(("threads", "vectors"), sorted({shape[:2] for shape in tuned.SHAPES.values()}))
def test_each_shape_of_the_tuned_kernel(device, threads, vectors):
    n = 2 * threads * vectors + 3
    found = launch_on(device, tuned.scan, ranges.singles(n), JOIN, threads=threads, vectors=vectors)
    assert ranges.describe(found) == prefixes(n)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "launcher", [partial(chained.scan, tile_size=4), partial(lookback.scan, tile_size=4), small_tuned]
)
def test_waiting_kernels_with_many_tiles(launcher):
    n = 64 * 200 + 1 if launcher is small_tuned else 1001
    for _ in range(3):
        assert ranges.describe(launch_on("gpu", launcher, ranges.singles(n), JOIN)) == prefixes(n)


@cuda.jit
def count_flags(flags, out):
    i = cuda.grid(1)
    out[i] = warp.count_before(flags[i])


@on_kernel_devices
@pytest.mark.filterwarnings("ignore:.*(occupancy|Host array)")
def test_ballot_and_popcount(device):
    flags, out = np.random.default_rng(0).random(64) < 0.8, np.zeros(64, np.int32)
    count_flags[1, 64](flags, out) if device == "gpu" else trace(count_flags, 1, 64, flags, out)
    assert (out == (flags.reshape(2, 32).cumsum(axis=1).ravel() - flags)).all()


@pytest.mark.parametrize("tile_size", [0, 1, 6, 2048])
def test_impossible_tiles_are_refused(tile_size):
    with pytest.raises(ValueError, match="power of two"):
        trace_scan(chained.scan, [1, 2], tile_size=tile_size)


@pytest.mark.parametrize(
    ("launcher", "tile_size"), [(broken.one_barrier, 16), (broken.total_only, 4), (broken.flag_first, 2)]
)
def test_broken_scans_are_wrong(launcher, tile_size):
    found, _ = trace_scan(launcher, np.ones(16, int), tile_size=tile_size)
    assert found.tolist() != list(range(1, 17))


def test_without_tickets_only_the_order_saves_a_chain():
    for order, kinds in [("forward", []), ("reverse", ["deadlock"])]:
        with record(order=order, resident=2) as run:
            launch_on("emulator", broken.no_ticket, np.ones(16), monoid(), tile_size=4)
        assert [hazard.kind for hazard in run.hazards] == kinds


@pytest.mark.gpu
@pytest.mark.parametrize("launcher", [broken.one_barrier, broken.no_ticket, broken.total_only, broken.flag_first])
def test_broken_scans_never_reach_a_gpu(launcher):
    with pytest.raises(ValueError, match="only on the emulator"):
        launch_on("gpu", launcher, [1], monoid())


@on_kernel_devices
@pytest.mark.parametrize("n", [1, 64, 127, 128, 300])
def test_the_tuned_kernel_in_reverse(device, n):
    found = launch_on(device, tuned.scan, ranges.singles(n)[::-1], JOIN, threads=64, vectors=1, reverse=True)
    assert ranges.describe(found[::-1]) == prefixes(n)


def test_the_map_names_every_file_once():
    _, _, listed = kernels.__doc__.partition("By chapter")
    for module in iter_modules(kernels.__path__):
        assert len(re.findall(rf"(?<=[\d,d] |  ){module.name}\b(?! {{2}})", listed)) == 1, module.name
