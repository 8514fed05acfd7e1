"""Translated kernels, run in Chromium, against NumPy and against the emulator."""

import numpy as np
import pytest
from support import kernel_of

from scanedu import trace
from scanedu.kernels import brent_kung, copy, sklansky
from scanedu.timing.experiments import images, moving, scans, segments
from scanedu.timing.experiments.definition import Case, Job
from scanedu.timing.experiments.inputs import Recipe
from scanedu.timing.in_page.panel import COPY, translated

NETWORKS = {each.__name__: each.scan_tiles for each in (brent_kung, sklansky)}
EXPERIMENTS = {
    "whole": scans.sums(scans.WHOLE),
    "tiles": scans.sums(scans.PER_TILE | NETWORKS, per_tile=True),
    "gather": moving.GATHER,
    "merge": moving.COLLISIONS,
    "pack": moving.PACK,
    "segments": segments.TREES,
    "images": images.TABLE,
}


def assert_right(replay, rivals, sizes):
    scene, _ = translated(rivals, sizes)
    cases = [(rival["name"], rivals[rival["name"]].case(n)) for rival in scene["rivals"] for n in sizes]
    assert cases
    for (name, case), (inputs, is_right, result) in zip(cases, replay(scene), strict=True):
        assert inputs == [each.tolist() for each in case.inputs], name
        assert result[: case.expected.size] == case.expected.tolist() and is_right, name


@pytest.mark.parametrize("n", [1, 2, 3, 1024, 10_007])
def test_a_recipe_makes_what_it_says(n):
    assert sorted(Recipe("shuffled", n).make()) == list(range(n))
    assert np.flatnonzero(Recipe("heads", n, 5).make()).tolist() == list(range(0, n, 5))
    counts = np.bincount(Recipe("random", 10_000 + n, 3, least=1).make())
    assert counts[0] == 0 and counts[1:] == pytest.approx([(10_000 + n) / 3] * 3, rel=0.05)


@pytest.mark.browser
@pytest.mark.parametrize("sizes", [[1025], pytest.param([1, 2, 255, 257, 10_007, 71 * 131], marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_rival_gives_what_numpy_gives(replay, name, sizes):
    for n in sizes:
        assert_right(replay, {"copy": COPY, **EXPERIMENTS[name].in_browser}, [n])


@pytest.mark.browser
def test_a_grid_too_long_for_one_dimension_is_folded(replay):
    def one_a_block(device, x, out):
        device.launch(copy.copy_elements, x.size, 1, x, out)

    assert_right(replay, {"long": Job(one_a_block, COPY.case)}, [65_537])


def rival_of(kernel, threads=64):
    def launcher(device, *arrays):
        device.launch(kernel, arrays[0].size // threads, threads, *arrays)

    return {"mine": Job(launcher, lambda n: Case.of(np.add, Recipe("random", n), Recipe("random", n)))}


def assert_as_on_the_emulator(replay, body, a, b):
    kernel = kernel_of(f"i = cuda.grid(1)\na, b = first[i], second[i]\n{body}", "first, second, out")
    wide = np.zeros(a.size, np.int64)
    assert not trace(kernel, a.size // 64, 64, a.astype(np.int32), b.astype(np.int32), wide).hazards
    scene, refused = translated(rival_of(kernel), [a.size])
    assert not refused
    ((_, _, found),) = replay(scene, a.tolist(), b.tolist())
    fits = wide == wide.astype(np.int32)
    assert fits.sum() > a.size / 3 and np.array(found)[fits].tolist() == wide[fits].tolist()


EDGES = [0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 1000, -46341, 2**31 - 1, -(2**31)]


@pytest.mark.browser
@pytest.mark.parametrize(
    "expression",
    [
        "a + b - a * b",
        "a // b if b else 0",
        "a % b if b else -7 // 2 + -7 % 2",
        "a >> (b & 63)",
        "(a & 3) << (b & 31)",
        "(a & b) + (a | b) + (a ^ ~b) + -a",
        "(a > 0) + (b > 0) - (a == b)",
        "((a > 0) & (b > 0)) + 2 * ((a > 0) ^ (b > 0)) + 4 * (not a) + 8 * ~(a < b)",
        "a and b",
        "a or b or 5",
        "-2 < a <= b != 7",
        "min(a, b, 3) + max(a, -b) + abs(b)",
        "int32(uint32(a)) + bool(b) + first[-1] % 5",
    ],
)
def test_arithmetic_is_the_emulators_wherever_32_bits_hold_it(replay, expression):
    a, b = np.array(np.meshgrid(EDGES, EDGES)).reshape(2, -1)
    if "max(" in expression or "~b" in expression:  # their parts must fit too
        a, b = a // 4, b // 4
    assert_as_on_the_emulator(replay, f"out[i] = {expression}", a, b)


@pytest.mark.browser
@pytest.mark.parametrize(
    "body",
    [
        "for k in range(a, b, -2):\n    if k % 3 == 0:\n        continue\n    out[i] += k\n    b += 1",
        "for _ in range(5):\n    a, b = b, a + b\nout[i] = a",
        "while True:\n    a += 1\n    if a > b:\n        break\n    elif a == 0:\n        return\nout[i] = a",
        "own = cuda.local.array(3, int32)\nfor k in range(3):\n    own[k] = a * k\nout[i] = own[b % 3]",
        "tile = cuda.shared.array(64, int32)\ntile[i % 64] = a\ncuda.syncthreads()\nout[i] = tile[63 - i % 64]",
        "out[i] = a\nb = out[i] + cuda.atomic.add(out, i, 5) + out[i]\ncuda.atomic.max(out, i, b)",
    ],
)
def test_statements_do_what_they_do_on_the_emulator(replay, body):
    a, b = np.random.default_rng(0).integers(-9, 10, (2, 128))
    assert_as_on_the_emulator(replay, body, a, b)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("cuda.threadfence()", "fence across the whole GPU"),
        ("out[i] = cuda.shfl_up_sync(0xFFFFFFFF, x[i], 1)", "warps of 32 lanes"),
        ("out[i] = x[i] * 0.5", "type float"),
        ("out[i] = x[i] / 2", "Div is not translated"),
        ("out[i] = x[i] + 2**40", "Pow is not translated"),
        ("out[i] = x[i] + (1 << 40)", "does not fit"),
        ("out[i] = uint32(x[i]) - 1", "uint32"),
        ("out[i] = int8(x[i])", "`int8` is not translated"),
        ("tile = cuda.shared.array(4, int64)", "32 bits"),
        ("out[i] = x[1:][i]", "not translated"),
        ("seen = i", "`seen` changes its type"),
        ("out[i] = cuda.threadIdx.y", "not translated"),
    ],
)
def test_what_cannot_be_kept_is_refused_with_its_line(line, words):
    kernel = kernel_of(f"i, seen = cuda.grid(1), False\n{line}", "x, y, out")
    scene, refused = translated(rival_of(kernel), [64])
    assert not scene["rivals"] and words in refused["mine"] and f"line 4 of kernel (`{line}`)" in refused["mine"]


def test_a_block_too_large_for_every_gpu_is_refused():
    _, refused = translated(rival_of(kernel_of("pass", "x, y, out"), threads=512), [512])
    assert "blocks of 512 threads" in refused["mine"]


def test_only_scans_that_need_a_fence_or_warps_are_left_out():
    _, refused = translated(EXPERIMENTS["whole"].in_browser, [4096])
    assert set(refused) == {name for name in scans.WHOLE if name.startswith(("chained", "lookback", "tuned"))}
    assert "cuda.threadfence()" in refused["chained"]
