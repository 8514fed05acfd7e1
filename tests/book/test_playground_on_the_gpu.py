"""The playground's "Run on this GPU", in Pyodide, on Chromium's software adapter."""

import pytest
from serving import editor_of
from support import ROOT

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.sweep]

ENDLESS = """import numpy as np
from numba import cuda
@cuda.jit
def wait(x):
    while x[0] == 0:
        pass
wait[1, 1](cuda.to_device(np.zeros(1, np.int32)))
"""
LOSING = """import numpy as np
from numba import cuda
from scanedu.emulator.host.elsewhere import elsewhere
x = cuda.to_device(np.zeros(1, np.int32))
elsewhere().adapter.half.close()
x.copy_to_host()
"""


def program(name):
    return (ROOT / "book" / "programs" / name).read_text(encoding="utf-8")


def press(playground, source):
    editor_of(playground).fill(source)
    playground.get_by_role("button", name="Run on this GPU").click()


def verdict_on(playground, source):
    press(playground, source)
    playground.locator('.result[aria-busy="false"]:not(.old) .scanedu-verdict').wait_for()
    return playground.locator(".scanedu-verdict")


def test_programs_run_at_full_size_or_are_refused_with_their_line(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    assert not any("runtime" in address for address in reader.requested)

    verdict = verdict_on(playground, program("pack.py").replace("N = 200", "N = 100_000"))
    expect(verdict).to_contain_text("38 launches ran on this computer's CPU")
    expect(verdict).to_contain_text("say nothing about a GPU")
    printed = playground.locator(".output").inner_text()
    assert "The result is right" in printed and "It takes" in printed and "nan" not in printed

    expect(verdict_on(playground, program("look_back.py"))).to_contain_text("Chapter 8c")
    expect(playground.locator(".scanedu-marked")).to_have_text("    cuda.threadfence()  # release")
    expect(verdict_on(playground, ENDLESS)).to_contain_text("line 5 of wait")
    expect(verdict_on(playground, LOSING)).to_contain_text("The GPU was lost")

    press(playground, ENDLESS.replace("wait[1, 1]", "print('started')\nwhile True: "))
    expect(playground.locator(".output")).to_have_text("started")
    playground.get_by_role("button", name="Stop").click()
    expect(verdict_on(playground, program("playground.py"))).to_contain_text("1 launch ran")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("delete Navigator.prototype.gpu", "offers no WebGPU"),
        ("delete WebAssembly.Suspending", "python -m scanedu run"),
        ("GPU.prototype.requestAdapter = async () => null", "graphics acceleration"),
    ],
)
def test_a_browser_that_cannot_is_told_what_to_do(reader, server, script, words):
    reader.add_init_script(script)
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    playground.get_by_role("button", name="Run on this GPU").click()
    expect(playground.get_by_role("status")).to_contain_text(words)
    assert not any("runtime" in address for address in reader.requested)
