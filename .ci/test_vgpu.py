"""What only the emulated CUDA driver can check: counted work of compiled kernels, and hostile schedules."""

import gc
import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import vgpu
from numba import cuda
from support import LATEST, kernel_of, launch_on

import scanedu
from scanedu import ranges
from scanedu.devices.gpu import Gpu
from scanedu.kernels import blelloch, blelloch_padded, brent_kung, hillis_steele, integral_tiles, ladder, sklansky
from scanedu.primitives.workers.by_kernels import Kernels
from scanedu.primitives.workers.integral_table import fill_table_by_axes
from scanedu.timing.experiments import models
from scanedu.tools import monoid, trace_scan
from scanedu.uses.recurrences import COMPOSE

pytestmark = pytest.mark.gpu
N = 2**20
CUB = json.loads((Path(vgpu.__file__).parents[1] / "cub" / "sm_75.json").read_bytes())


def assert_less_than_cub(work, job):
    """Both move little more than the bytes that they must, so there a tie will do."""
    for figure in ("launches", "instructions"):
        assert work[figure] < CUB[job][figure], figure
    assert work["traffic_bytes"] <= 1.005 * CUB[job]["traffic_bytes"]


def work_of_a_sum(scan, dtype="int32", **options):
    x = np.random.default_rng(0).integers(-9, 9, N).astype(dtype)
    on_device, out = cuda.to_device(x), cuda.device_array_like(x)
    work = vgpu.work(lambda: scan(on_device, dtype=dtype, out=out, **options), N)
    assert (out.copy_to_host() == np.cumsum(x) - x * (scan is scanedu.exclusive_scan)).all()
    return work


@pytest.mark.parametrize("scan", [scanedu.inclusive_scan, scanedu.exclusive_scan])
@pytest.mark.parametrize(("dtype", "instructions"), [("int32", 12), ("float32", 13), ("int64", 27), ("float64", 29)])
def test_the_tuned_kernel_does_less_than_cub(scan, dtype, instructions):
    Gpu().lasting.clear()
    work, size = work_of_a_sum(scan, dtype), np.dtype(dtype).itemsize
    assert_less_than_cub(work, f"scan {dtype}")
    assert work["global_requests"] < CUB[f"scan {dtype}"]["global_requests"]
    assert work["launches"] == 1
    assert work["traffic_bytes"] <= 1.01 * 2 * size
    assert work["instructions"] <= instructions
    assert work["global_requests"] <= 0.15 * size
    assert [work[key] for key in ("local_bytes", "alloc", "upload", "download", "sync")] == [0] * 5
    assert sum(array.nbytes for array in Gpu().lasting["status"][:2]) < size * N / 100


@pytest.mark.parametrize(
    ("skipped", "options", "traffic", "instructions"),
    [
        (0, {"dtype": "int32", "reverse": True}, 8.08, 13),
        (0, {"op": "max"}, 8.08, 24.2),
        (1, {"dtype": "int32"}, 8.08, 24.2),
        (0, {"op": LATEST}, 8.08, 24.2),
        (0, {}, 12.1, 27),
    ],
)
def test_the_tuned_kernel_off_its_fastest_path(skipped, options, traffic, instructions):
    x = cuda.to_device(np.ones(N + skipped, np.int32))[skipped:]
    work = vgpu.work(lambda: scanedu.inclusive_scan(x, **options), N)
    assert (work["launches"], work["local_bytes"]) == (1, 0)
    assert work["traffic_bytes"] <= traffic
    assert work["instructions"] <= instructions


def test_a_deterministic_scan_moves_no_more():
    work = work_of_a_sum(scanedu.inclusive_scan, "float32", deterministic=True)
    assert (work["launches"], work["local_bytes"]) == (1, 0)
    assert work["traffic_bytes"] <= 8.08


def test_the_best_step_without_warps():
    x, add = cuda.to_device(np.ones(N, np.int32)), monoid("add", np.int32)
    scan = partial(ladder.VECTORS.scan, Gpu(), x, cuda.device_array_like(x), add)
    work, tile = vgpu.work(scan, N), ladder.VECTORS.threads * ladder.VECTORS.items
    assert work["traffic_bytes"] <= 8.05 and work["instructions"] <= 13 and work["shared_passes"] <= 2
    assert work["local_bytes"] == 0 and tile >= 3000


def under(monkeypatch, **schedule):
    for name, value in schedule.items():
        monkeypatch.setenv(f"VGPU_{name.upper()}", str(value))


@pytest.mark.parametrize("step", [ladder.VECTORS, ladder.WARP_LOOKS], ids=["one thread", "one warp"])
@pytest.mark.parametrize(("resident", "order"), [(1, "reverse"), (80, "shuffle")])
def test_the_last_steps_under_any_schedule(monkeypatch, step, resident, order):
    under(monkeypatch, resident=resident, order=order)
    x = np.random.default_rng(0).integers(-(2**31), 2**31, 400_003, dtype=np.int32)
    assert np.array_equal(launch_on("gpu", step.scan, x, monoid("add", np.int32)), x.cumsum(dtype=np.int32))


def test_a_deterministic_scan_has_the_same_bits_under_any_schedule(monkeypatch):
    x = np.random.default_rng(0).standard_normal(300_001, np.float32)  # four groups of tiles
    found = {True: set(), False: set()}
    for seed, (resident, order) in enumerate(product([1, 6, 80], ["reverse", "shuffle"])):
        under(monkeypatch, resident=resident, order=order, seed=seed)
        for deterministic, results in found.items():
            results.add(scanedu.inclusive_scan(x, deterministic=deterministic, device="gpu").tobytes())
    assert len(found[True]) == 1 < len(found[False])


@pytest.mark.parametrize(("resident", "order"), [(1, "reverse"), (6, "shuffle"), (80, "shuffle")])
def test_onesweep_under_any_schedule(monkeypatch, resident, order):
    under(monkeypatch, resident=resident, order=order)
    keys = np.random.default_rng(0).integers(0, 2**32, 70_001, dtype=np.uint32)
    assert (scanedu.radix_sort(keys, device="gpu") == np.sort(keys)).all()


def test_the_sort_does_less_than_cub_and_needs_one_more_copy():
    keys = np.random.default_rng(0).integers(0, 2**32, N, dtype=np.uint32)
    on_device = cuda.to_device(keys)
    work = vgpu.work(lambda: scanedu.radix_sort(on_device), N)
    assert_less_than_cub(work, "radix sort uint32")
    assert work["traffic_bytes"] <= CUB["radix sort uint32"]["traffic_bytes"]
    assert work["local_bytes"] == 0
    with vgpu.record() as rows:
        result = scanedu.radix_sort(on_device)
    assert (result.copy_to_host() == np.sort(keys)).all()
    assert sum(row["bytes"] for row in rows if row["kind"] == "alloc") < 2.1 * keys.nbytes


@pytest.mark.parametrize("scan", [scanedu.inclusive_scan, scanedu.exclusive_scan])
@pytest.mark.parametrize(
    ("algorithm", "traffic"), [("scan_then_propagate", 16), ("reduce_then_scan", 12), ("chained", 8), ("lookback", 8)]
)
def test_the_tiled_scans_move_what_theory_says(scan, algorithm, traffic):
    work = work_of_a_sum(scan, algorithm=algorithm)
    assert work["traffic_bytes"] == pytest.approx(traffic, rel=0.05)
    assert work["sector_bytes"] <= 1.5 * traffic


@pytest.mark.parametrize("algorithm", ["chained", "lookback", "tuned", "fallback"])
@pytest.mark.parametrize("resident", [1, 6, 80])
@pytest.mark.parametrize("order", ["reverse", "shuffle"])
def test_waiting_kernels_under_any_schedule(monkeypatch, algorithm, resident, order):
    n = 120_001 if algorithm == "tuned" else 45_001  # more than 80 tiles
    for seed in range(3):
        under(monkeypatch, resident=resident, order=order, seed=seed)
        found = scanedu.inclusive_scan(ranges.singles(n), ranges.JOIN, algorithm=algorithm, device="gpu")
        assert (found == np.arange(1, n + 1)).all()  # the range [0, i] is packed as i + 1


def test_pack_does_less_than_cub():
    x, keep = np.arange(N, dtype=np.int32), np.random.default_rng(0).random(N) < 0.5
    on_device = cuda.to_device(x), cuda.to_device(keep)
    work = vgpu.work(lambda: scanedu.pack(*on_device), N)
    assert_less_than_cub(work, "pack int32")
    assert work["instructions"] <= 41
    assert work["sector_bytes"] <= 12 < CUB["pack int32"]["sector_bytes"]
    assert (work["launches"], work["local_bytes"]) == (1, 0)
    with vgpu.record() as rows:
        packed = scanedu.pack(*on_device)
    assert (packed.copy_to_host() == x[keep]).all()
    assert sum(row["bytes"] for row in rows if row["kind"] == "alloc") - packed.nbytes <= x.nbytes


@pytest.mark.parametrize("length", [1, 64, N])
def test_segments_cost_the_same_however_long(length):
    x, heads = cuda.to_device(np.ones(N, np.int32)), cuda.to_device(np.arange(N) % length == 0)
    out = cuda.device_array_like(x)
    work = vgpu.work(lambda: scanedu.segmented_scan(x, heads=heads, dtype="int32", out=out), N)
    assert (out.copy_to_host() == np.arange(N) % length + 1).all()
    assert_less_than_cub(work, "segmented scan int32")
    assert work["traffic_bytes"] <= 9.2
    assert work["instructions"] <= 45
    assert (work["launches"], work["local_bytes"]) == (1, 0)


@pytest.mark.parametrize("shape", [(1024, 1024), (4, 262144), (65536, 16)])
@pytest.mark.parametrize("axis", [0, 1])
def test_multiscan_is_coalesced(shape, axis):
    x, out = cuda.to_device(np.ones(shape, np.int32)), cuda.device_array(shape, np.int32)
    work = vgpu.work(lambda: scanedu.inclusive_scan(x, axis=axis, dtype="int32", out=out), N)
    assert (out.copy_to_host() == np.ones(shape).cumsum(axis)).all()
    assert work["traffic_bytes"] <= 12.5
    assert work["sector_bytes"] <= 18.75
    assert work["launches"] <= 5


@pytest.mark.parametrize(
    ("shape", "axis", "copies"),
    [((8, 2048, 64), 1, 1.55), ((1, 65536, 16), 1, 1.55), ((8, 64, 2048), 2, 1.02), ((1024, 64, 16), 2, 1.02)],
)
@pytest.mark.parametrize("reverse", [False, True])
def test_batches_of_pairs_are_scanned_where_they_lie(shape, axis, copies, reverse):
    x = tuple(cuda.to_device(np.ones(shape, np.float32)) for _ in range(2))
    out = tuple(cuda.device_array_like(half) for half in x)
    work = vgpu.work(lambda: scanedu.inclusive_scan(x, COMPOSE, axis=axis, reverse=reverse, out=out), N)
    counts = np.ones(shape).cumsum(axis)
    assert (out[1].copy_to_host() == (np.flip(counts, axis) if reverse else counts)).all()
    assert work["traffic_bytes"] <= copies * 16
    assert work["sector_bytes"] <= 1.02 * copies * 16
    assert work["launches"] <= 5 and work["local_bytes"] == 0


def test_the_fused_selective_scan_keeps_its_states_in_registers():
    job, n = models.SELECTIVE.kernels["fused"], 2**16
    arrays = job.case(n).on(Gpu())
    work = vgpu.work(lambda: job.launcher(Gpu(), *arrays), n)
    assert (work["launches"], work["local_bytes"]) == (1, 0)
    assert work["traffic_bytes"] <= 14.1


def test_the_integral_image_moves_little_and_needs_little_scratch():
    image = cuda.to_device(np.full((1024, 1024), 255, np.uint8))
    work = vgpu.work(lambda: scanedu.integral_image(image, dtype="uint32"), N)
    assert work["traffic_bytes"] <= 7.1
    assert work["sector_bytes"] <= 7.2
    assert work["instructions"] <= 45
    assert work["local_bytes"] == 0
    with vgpu.record() as rows:
        table = scanedu.integral_image(image, dtype="uint32")
    assert table[1023, 1023] == 255 * N
    assert sum(row["bytes"] for row in rows if row["kind"] == "alloc") < 1.1 * table.nbytes


@pytest.mark.parametrize("shape", [(97, 97, 1), (97, 3073, 1), (3073, 97, 1), (97, 33, 3), (97, 17, 7)])
def test_tiles_cost_less_than_two_scans_even_where_they_only_just_suit(shape):
    assert integral_tiles.suits(shape)
    n, worker = int(np.prod(shape)), Kernels(Gpu())
    pixels, table = cuda.to_device(np.ones(n, np.uint8)), cuda.device_array(n, np.uint64)
    tiles = vgpu.work(lambda: worker.fill_table(pixels, table, shape), n)
    scans = vgpu.work(lambda: fill_table_by_axes(worker.multiscan, pixels, table, shape), n)
    for figure in ("traffic_bytes", "instructions"):
        assert tiles[figure] <= scans[figure], figure


def test_free_memory_includes_arrays_just_dropped():
    gpu = Gpu()
    gc.collect()
    before = gpu.free_bytes()
    gpu.empty(2**22, np.int8)
    assert gpu.free_bytes() >= before


def test_chunks_scan_what_does_not_fit():
    gpu, x = Gpu(), np.ones(2**21, np.int32)
    while gc.collect():  # until no earlier test's array is left to be freed
        pass
    ballast = gpu.empty(gpu.free_bytes() - x.nbytes // 2, np.int8)
    with pytest.raises(ValueError, match="out of memory"):
        scanedu.inclusive_scan(x, out=x, device="gpu")
    assert (x == 1).all()
    with vgpu.record() as rows:
        scanedu.scan_in_chunks(x, chunk_size=2**18, out=x, device="gpu")
    assert (x == np.arange(1, x.size + 1)).all()
    assert sum(row["bytes"] for row in rows if row["kind"] == "alloc") < 1.01 * 4 * 2**18
    del ballast
    gpu.free_bytes()


DIVERGENT = [
    "s = 0\nfor k in range(x.size // 64):\n    if k >= t:\n        s += x[k]\nout[t] = s",
    "for k in range(x.size // 64):\n    if x[k] == t:\n        out[t] = x[t + 32]",
    "k = 0\nwhile x[k] < t:\n    k += 1\nout[t] = k",
    "for j in range(x.size // 1024):\n    for k in range(x[t] % 3 + j):\n        out[32 * k + t] += 1",
    "if t % 3:\n    out[8 * t] = x[t]\nelse:\n    cuda.shared.array(1024, int32)[0] = 1\n    x[t + 64] = 1",
]


def compiled_counts(call):
    with vgpu.record() as rows:
        call()
    total = vgpu.totals(rows)
    pairs = [(f"load_{name}", f"store_{name}") for name in ("requests", "sectors")]
    return *(total[load] + total[store] for load, store in pairs), total["bank_conflicts"]


@pytest.mark.parametrize("body", DIVERGENT)
def test_the_emulator_counts_divergent_kernels_as_they_are_compiled(body):
    kernel, x = kernel_of(f"t = cuda.threadIdx.x\n{body}"), np.arange(2048, dtype=np.int32)
    cost = scanedu.trace(kernel, 1, 32, x.copy(), x * 0).cost
    on_device = cuda.to_device(x), cuda.to_device(x * 0)
    assert compiled_counts(lambda: kernel[1, 32](*on_device)) == (cost.requests, cost.sectors, cost.bank_conflicts)


@pytest.mark.parametrize("module", [blelloch, blelloch_padded, hillis_steele, sklansky, brent_kung])
def test_and_the_books_kernels(module):
    """Whole tiles, and not the trees' inclusive forms. There the compiler merges or splits a request or two."""
    scan = partial(module.scan_tiles, inclusive=False) if module in (blelloch, blelloch_padded) else module.scan_tiles
    x, add, gpu = np.arange(1024, dtype=np.int32), monoid("add", np.int32), Gpu()
    cost = trace_scan(scan, x, dtype="int32")[1].cost
    on_device = cuda.to_device(x), cuda.device_array_like(x)
    counts = compiled_counts(lambda: scan(gpu, *on_device, add))
    assert counts == (cost.requests, cost.sectors, cost.bank_conflicts)
