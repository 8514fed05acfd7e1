import gc
import shutil
from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings
from support import offline_page

from scanedu.devices.probe import gpu_problem

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

gc.set_threshold(100_000)  # compiling leaves millions of objects, and walking them often takes much of the run

if not find_spec("ipywidgets"):  # a machine that is there for `-m gpu` may have no Jupyter
    collect_ignore = ["course", "profiler", "webgpu", "widgets"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (problem := gpu_problem()):
        pytest.skip(f"needs a GPU: {problem.cause}")


@pytest.fixture(autouse=True)
def no_default_device(monkeypatch):
    monkeypatch.delenv("SCANEDU_DEVICE", raising=False)


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    installed = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with api.sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=installed, args=["--enable-unsafe-webgpu"])
        except api.Error:
            pytest.skip("needs Chromium: put it on PATH, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    with offline_page(browser, viewport={"width": 1280, "height": 900}) as page:
        yield page
