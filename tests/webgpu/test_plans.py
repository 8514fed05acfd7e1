"""The plans of the chapters' panels, replayed in Chromium, against NumPy."""

import re

import numpy as np
import pytest
from support import kernel_of, sampled

from scanedu.kernels import brent_kung, copy, sklansky
from scanedu.timing.copies import COPIES
from scanedu.timing.experiments import images, models, moving, recurrences, scans, segments, sorting
from scanedu.timing.experiments.definition import Case, Job
from scanedu.timing.experiments.inputs import Recipe
from scanedu.timing.in_page import panel
from scanedu.timing.in_page.panel import copied, translated
from scanedu.webgpu.target import Target

NETWORKS = {each.__name__: each.scan_tiles for each in (brent_kung, sklansky)}
EXPERIMENTS = {
    "whole": scans.sums(scans.WHOLE),
    "tiles": scans.sums(scans.PER_TILE | NETWORKS, per_tile=True),
    "gather": moving.GATHER,
    "merge": moving.COLLISIONS,
    "pack": moving.PACK,
    "segments": segments.TREES,
    "images": images.TABLE,
    "histogram": moving.HISTOGRAM,
    "fusing": moving.FUSING,
    "recurrence": recurrences.RECURRENCE,
}
# These take only some settings.
OTHERS = {
    "uneven": (segments.UNEVEN.small, [4, 256]),
    "blur": (images.BLUR, [2]),
    "sort": (sorting.SORT, [8192]),
    "selective": (models.SELECTIVE, [8192]),
}

ERRORS_IN = """async (codes) => {
  const { device } = await openGpu();
  const reports = await Promise.all(codes.map((code) => device.createShaderModule({ code }).getCompilationInfo()));
  const errors = reports.flatMap(({ messages }) => messages.filter(({ type }) => type === "error"));
  return errors.map(({ message }) => message);
}"""


@pytest.fixture
def warps_in_shared_memory(monkeypatch):
    """No adapter here has subgroups of 32 lanes."""
    monkeypatch.setattr(panel, "WITH_WARPS", Target(shared_bytes=32_768))


def assert_right(replay, rivals, sizes):
    scene, _ = translated(rivals, sizes)
    cases = [(rival["name"], rivals[rival["name"]].case(n)) for rival in scene["rivals"] for n in sizes]
    assert cases
    for (name, case), (inputs, is_right, result) in zip(cases, replay(scene), strict=True):
        assert inputs == [each.tolist() for each in case.inputs], name
        assert result[: case.expected.size] == case.expected.view(np.int32).tolist() and is_right, name


@pytest.mark.parametrize("n", [1, 2, 3, 1024, 10_007])
def test_a_recipe_makes_what_it_says(n):
    assert sorted(Recipe("shuffled", n).make()) == list(range(n))
    assert np.flatnonzero(Recipe("heads", n, 5).make()).tolist() == list(range(0, n, 5))
    counts = np.bincount(Recipe("random", 10_000 + n, 3, least=1).make())
    assert counts[0] == 0 and counts[1:] == pytest.approx([(10_000 + n) / 3] * 3, rel=0.05)


@pytest.mark.browser
@pytest.mark.parametrize("sizes", [[1025], pytest.param([1, 2, 255, 257, 10_007, 71 * 131], marks=pytest.mark.sweep)])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_rival_gives_what_numpy_gives(replay, warps_in_shared_memory, name, sizes):
    rivals = EXPERIMENTS[name].portable.kernels
    if name == "whole":
        rivals = rivals | {name: Job(launcher, copied) for name, launcher in COPIES.items()}
    assert_right(replay, rivals, sizes)


@pytest.mark.browser
@pytest.mark.sweep
@pytest.mark.parametrize("name", OTHERS)
def test_so_do_the_rest(replay, warps_in_shared_memory, name):
    experiment, settings = OTHERS[name]
    assert_right(replay, experiment.portable.kernels, settings)


@pytest.mark.browser
@pytest.mark.sweep
def test_chromium_accepts_the_shaders_that_need_warps(blank_page):
    """They can't be run as they are, since its adapter's subgroups are too narrow."""
    for experiment, settings in [(scans.VERDICT, [64]), OTHERS["sort"], OTHERS["selective"]]:
        scene, _ = translated(experiment.portable.kernels, settings)
        assert any(rival.get("needsWarps") for rival in scene["rivals"])
        assert blank_page.evaluate(ERRORS_IN, [shader["code"] for shader in scene["shaders"]]) == []


@pytest.mark.browser
def test_a_grid_too_long_for_one_dimension_is_folded(replay):
    def one_a_block(device, x, out):
        device.launch(copy.copy_elements, x.size, 1, x, out)

    assert_right(replay, {"long": Job(one_a_block, copied)}, [65_537])


def rival_of(kernel, threads=64):
    def launcher(device, *arrays):
        device.launch(kernel, arrays[0].size // threads, threads, *arrays)

    return {"mine": Job(launcher, lambda n: Case.of(np.add, Recipe("random", n), Recipe("random", n)))}


def test_a_block_too_large_for_every_gpu_is_refused():
    _, refused = translated(rival_of(kernel_of("pass", "x, y, out"), threads=512), [512])
    assert "512 threads in a block" in refused["mine"]


def test_only_scans_that_need_a_fence_or_nvidias_compiler_are_left_out():
    _, refused = translated(EXPERIMENTS["whole"].portable.kernels, [4096])
    assert set(refused) == {"chained", "lookback", "tuned"}
    assert "is an intrinsic" in refused["tuned"]
    assert "cuda.threadfence()" in refused["chained"]


def lines_in_loops(code):
    depths = []  # of the loops around the line in hand
    for line in code.partition("fn main")[2].splitlines():
        depth = len(line) - len(line.lstrip())
        depths = [each for each in depths if each < depth] + [depth] * (line.strip() == "loop {")
        if depths:
            yield line


@pytest.mark.parametrize("name", sampled([each for each in EXPERIMENTS if each != "recurrence"], every=3))
def test_no_panel_has_arithmetic_of_64_bits_in_a_loop(name):
    """The recurrence's pairs have 64 bits."""
    for job in EXPERIMENTS[name].portable.kernels.values():
        scene, _ = translated({"": job}, [2**12, 2**25])
        for shader in scene["shaders"]:
            assert not [line for line in lines_in_loops(shader["code"]) if re.search(r"\b(high|wide)\d", line)]


def test_that_test_would_see_it():
    scene, _ = translated(rival_of(kernel_of("for v in x:\n    out[0] += v * v > y[0]", "x, y, out")), [64])
    assert any("high_of_product" in line for line in lines_in_loops(scene["shaders"][0]["code"]))
