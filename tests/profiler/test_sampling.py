"""Large launches, whole programs, and the drawing."""

import numpy as np
import pytest
from numba import cuda
from support import kernel_of, run_python

from scanedu import profile
from scanedu.display.pages import as_page
from scanedu.emulator.launching import emulated
from scanedu.profiler.sampling import SAMPLE, Profiler

COUNT = kernel_of("out[cuda.grid(1)] += 1", "out")
MARKUP = "<img src=x onerror=alert(1)>"
STRIDED = kernel_of(
    f"t = cuda.threadIdx.x  # {MARKUP}\ntile = cuda.shared.array(2048, int64)\ntile[32 * t] = x[64 * t]"
)
PROGRAM = """
import numpy as np
from numba import cuda
@cuda.jit
def by_columns(a, out):
    row, column = cuda.grid(2)
    out[row, column] = a[row, column] + 1
a = np.ones((1024, 1024), np.float32)
by_columns[(64, 64), (16, 16)](a, cuda.device_array_like(a))
"""


def test_a_million_threads_are_sampled_and_the_arguments_are_left_alone():
    out = np.zeros(2**20, np.int32)
    drawing = profile(COUNT, 4096, 256, out)
    (launch,) = drawing.profile.kernels[0].launches
    assert len(launch.events) < 2 * SAMPLE and not out.any()
    assert f"sample: the first {launch.blocks_run} of 4,096 blocks" in repr(drawing)


def test_a_long_loop_is_cut_at_the_same_pass_for_all():
    kernel = kernel_of("for i in range(cuda.grid(1), out.size, 256):\n    out[i] = 1", "out")
    drawing = profile(kernel, 1, 256, np.zeros(2**22, np.int32))
    last = drawing.profile.lines[-1]
    assert (last.active_lanes, last.sectors) == (32, last.fewest_sectors) and 32 * last.requests < 4 * SAMPLE
    assert "first passes" in repr(drawing)


def test_a_program_goes_on_with_right_results_or_is_told_that_it_has_none():
    profiler = Profiler(lambda: None)
    with emulated(profiler):
        small, large = (cuda.to_device(np.zeros(n, np.int32)) for n in (2**14, 2**20))
        for _ in range(4):
            COUNT[64, 256](small)
        assert (small.copy_to_host() == 4).all() and not profiler.remarks
        COUNT[4096, 256](large)
    _, remarks = profiler.profile()
    assert "leaves out the last 3 launches" in remarks[0] and "has no results" in remarks[1]


def test_the_command(tmp_path):
    (tmp_path / "slow.py").write_text(PROGRAM, encoding="utf-8")
    printed = run_python("-m", "scanedu", "profile", "slow.py", "--html", "slow.html", cwd=tmp_path)
    assert "1. Uncoalesced access, at line 7" in printed and "1,024 elements apart" in printed and "sample" in printed
    assert "scanedu-profile" in (tmp_path / "slow.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("args", [(), (len, 1, 1), (COUNT, 1)])
def test_a_bad_call_is_told_the_right_one(args):
    with pytest.raises(TypeError, match=r"profile\("):
        profile(*args)


@pytest.mark.browser
def test_a_click_on_a_line_opens_its_worst_request(page, tmp_path):
    drawing = profile(STRIDED, 1, 64, np.ones(4096, np.int32), np.ones(1))
    (tmp_path / "a.html").write_text(as_page(drawing, "a"), encoding="utf-8")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator("li b").all_inner_texts() == ["Uncoalesced access", "Bank conflicts"]
    assert "the GPU moves 32 sectors" in page.locator(".behind").inner_text() and page.locator(".moved").count() == 32
    page.locator("li button").last.click()
    assert "16 passes for each 32 words" in page.locator(".behind").inner_text()
    page.get_by_role("button", name="Line 3", exact=True).press("Enter")
    assert page.locator(".behind .wanted").count() == 64
    assert page.get_by_text(MARKUP).is_visible() and not page.locator("img").count()
