"""What Python spends on one warm launch through WebGPU, in a script and in the page: python benchmarks/launching.py

It needs an adapter for wgpu, Chromium, and the book built in _build/html. The kernels' own time is taken off.
"""

import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from in_page import SITE, Quiet
from playwright.sync_api import sync_playwright

PROGRAM = """
import statistics
import time

import numpy as np
from numba import cuda

LAUNCHES = 1000

@cuda.jit
def add(x, out, k):
    out[cuda.grid(1)] += x[cuda.grid(1)] * k

x, out = cuda.to_device(np.ones(4, np.int32)), cuda.to_device(np.zeros(4, np.int32))
start, end, costs = cuda.event(), cuda.event(), []
for _ in range(6):
    began = time.perf_counter()
    start.record()
    for _ in range(LAUNCHES):
        add[1, 4](x, out, 1)
    end.record()
    costs.append((1000 * (time.perf_counter() - began) - start.elapsed_time(end)) / LAUNCHES)
assert out[0] == 6 * LAUNCHES
print(f"{statistics.median(costs[1:]):.2f} ms a launch")
"""


def in_a_script() -> str:
    with TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(PROGRAM, encoding="utf-8")
        command = [sys.executable, "-m", "scanedu", "run", "--device", "webgpu", "program.py"]
        return subprocess.check_output(command, cwd=folder, encoding="utf-8").strip()


def in_the_page() -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(SITE)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-webgpu"])
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/book/playground.html")
        page.locator(".editor textarea").fill(PROGRAM)
        page.get_by_role("button", name="Run on this GPU").click()
        page.locator(".scanedu-verdict").wait_for(timeout=120_000)
        return page.locator("pre.output").inner_text().strip()


if __name__ == "__main__":
    print(f"In a script: {in_a_script()}")
    print(f"In the page: {in_the_page()}")
