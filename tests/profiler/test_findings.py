"""Each finding is made, and its cure clears it. The book's best kernels get none."""

import json
from functools import partial
from textwrap import dedent

import numpy as np
import pytest
from support import ROOT, kernel_of, sampled

import scanedu
from scanedu import profile, record, trace
from scanedu.emulator.profile.findings import KINDS
from scanedu.emulator.profile.occupancy import occupancy
from scanedu.kernels import chained, lookback, matrix
from scanedu.tools import trace_scan

TREE = """
cells, half = cuda.shared.array(128, int32), 64
cells[t] = {}
while half:
    cuda.syncthreads()
    if t < half:
        cells[t] += cells[t + half]
    half //= 2
if t == 0:
    cuda.atomic.add(out, 0, cells[0])
"""
COLUMNS = """
tile = cuda.shared.array((32, {}), int32)
for k in range(t // 32, 32, 4):
    tile[k, t % 32] = x[1024 * b + 32 * k + t % 32]
cuda.syncthreads()
for k in range(t // 32, 32, 4):
    out[1024 * b + 32 * k + t % 32] = tile[t % 32, k]
"""
BRANCHES = """
v = x[i]
for k in range(9):
    if {}:
        v = 3 * v % 1001
        v += k
    else:
        v = v // 2 + 7
        v -= k
out[i] = v
"""
KEPT = """
cells = cuda.shared.array(136, int32)
for j in range(t, 136, 128):
    cells[j] = x[128 * b + j]
cuda.syncthreads()
out[i] = cells[t : t + 8].sum()
"""
ALONE = """
cells = cuda.shared.array(128, int32)
cells[t] = x[i]
cuda.syncthreads()
if t == 0:
    total = 0
    for k in range(128):
        total += cells[k]
    cuda.atomic.add(out, 0, total)
"""
CURES = {  # a slow kernel, the words of its line, and the same with the cure applied
    "uncoalesced": (
        "for k in range(8):\n    out[8 * i + k] = x[8 * i + k]",
        "out[8 * i + k]",
        "for k in range(8):\n    out[512 * k + i] = x[512 * k + i]",
    ),
    "bank conflicts": (COLUMNS.format(32), "= tile[t % 32, k]", COLUMNS.format(33)),
    "idle lanes": (BRANCHES.format("t % 2"), "v ", BRANCHES.format("t < 64")),
    "crowded atomic": ("cuda.atomic.add(out, 0, x[i])", "atomic.add", TREE.format("x[i]")),
    "read again": ("total = 0\nfor k in range(8):\n    total += x[i + k]\nout[i] = total", "x[i + k]", KEPT),
    "barriers": (TREE.format("x[i]"), "syncthreads", TREE.format("x[i::512].sum()")),
    "serial": (ALONE, "total += cells[k]", TREE.format("x[i]")),
}
X = np.random.default_rng(0).integers(1, 99, 4096).astype(np.int32)


def findings_for(body, blocks=4, threads=128):
    kernel = kernel_of("i, t, b = cuda.grid(1), cuda.threadIdx.x, cuda.blockIdx.x\n" + dedent(body).strip())
    run = trace(kernel, blocks, threads, X, np.zeros_like(X))
    assert not run.hazards
    return run.profile.findings


@pytest.mark.parametrize("kind", CURES)
def test_it_comes_first_and_its_cure_clears_it(kind):
    slow, words, cured = CURES[kind]
    first, *_ = findings_for(slow)
    assert first.kind == kind and words in first.site.text and first.count > first.best > 0
    assert kind not in [finding.kind for finding in findings_for(cured)]


@pytest.mark.parametrize("bins", [16, 64])
def test_a_histogram_in_global_memory(bins):
    slow = findings_for(f"cuda.atomic.add(out, x[i] % {bins}, 1)", blocks=16, threads=256)
    assert "in shared memory first" in slow[0].cure


def test_records_are_told_to_part():
    kernel, records = kernel_of("x[cuda.grid(1)].a += 1"), np.zeros(64, [(name, "f4") for name in "abcd"])
    assert "an array of its own" in trace(kernel, 1, 64, records, X).profile.findings[0].cure


def test_too_few_blocks_are_named():
    kernel = kernel_of("for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):\n    out[i] = x[i]")
    assert ["can't fill" in repr(profile(kernel, blocks, 64, X, X.copy())) for blocks in (1, 64)] == [True, False]


def test_blocks_smaller_than_a_warp():
    assert "multiple of 32" in findings_for("out[i] = x[i]", blocks=64, threads=8)[0].cure
    assert not findings_for("out[i] = x[i]", blocks=64, threads=32)


def test_a_chain_is_cured_by_looking_back():
    slow, cured = (trace_scan(partial(each.scan, tile_size=64), X[:1024])[1].profile for each in (chained, lookback))
    assert (slow.findings[0].kind, slow.findings[0].count) == ("chain", 15)
    assert "chain" not in [finding.kind for finding in cured.findings]


BEST = {
    "scan": lambda: scanedu.inclusive_scan(np.tile(X, 3), dtype="int32"),
    "a tile": lambda: matrix.scan_tiles(scanedu.tools.Emulator(), X, X.copy(), scanedu.tools.monoid("add", np.int32)),
    "pack": lambda: scanedu.pack(X, X > 50),
    "segments": lambda: scanedu.segmented_scan(X, heads=X < 9, dtype="int32"),
    "histogram": lambda: scanedu.histogram(np.tile(X, 4), 16, (0, 99)),
    "sort": lambda: scanedu.radix_sort(X.astype(np.uint8)),
    "image": lambda: scanedu.integral_image(X.reshape(32, 128).astype(np.uint8)),
}


@pytest.mark.parametrize("name", sampled(BEST, every=3))
def test_the_best_kernels_get_none(name):
    with record() as run:
        BEST[name]()
    assert run.profile.lines and not run.profile.findings


@pytest.mark.parametrize("kind", KINDS.values())
def test_each_leads_to_a_section(kind):
    cells = json.loads((ROOT / "book" / f"{kind.page}.ipynb").read_text(encoding="utf-8"))["cells"]
    assert f"## {kind.section}" in [line.strip() for cell in cells for line in cell["source"]]


def test_each_line_that_ran_has_a_row():
    body = """
    t = cuda.threadIdx.x
    if t % 4 == 0:
        k = 8 * t
        cuda.atomic.add(out, 0, x[k])
    elif t > 99:
        out[t] = 1
    cuda.syncthreads()
    """
    lines = trace(kernel_of(body), 2, 64, X, X.copy()).profile.lines
    rows = [(each.line, each.active_lanes, each.requests, each.sectors, each.fewest_sectors) for each in lines]
    assert rows == [
        (3, 32, 0, 0, 0),
        (4, 32, 0, 0, 0),
        (5, 8, 0, 0, 0),
        (6, 8, 4, 32, 4),
        (7, 24, 0, 0, 0),
        (9, 32, 0, 0, 0),
    ]
    assert [(each.line, each.atomics, each.barriers) for each in lines if each.atomics + each.barriers] == [
        (6, 32, 0),
        (9, 0, 2),
    ]


@pytest.mark.parametrize(
    ("threads", "shared_bytes", "expected"),
    [
        (256, 0, (1, 4, "threads")),
        (32, 0, (0.5, 16, "the number of blocks")),
        (128, 20_000, (0.375, 3, "shared memory")),
        (700, 0, (22 / 32, 1, "threads")),
    ],
)
def test_occupancy(threads, shared_bytes, expected):
    assert occupancy(threads, shared_bytes) == expected


def test_the_facts_have_the_launchs_own_figures():
    kernel = kernel_of("cuda.shared.array(5000, int32)[0] = 1\nout[cuda.grid(1)] += x[cuda.grid(1)]")
    text = repr(profile(kernel, 2, 128, X, X.copy()))
    assert "3.0 words an element" in text and "38%" in text and "latency or caches" in text and "sample" not in text
