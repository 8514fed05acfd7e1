"""Live controls in JupyterLab itself, before and after a notebook is saved, shut down and reopened."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.sweep]

CELLS = [
    """
import numpy as np
from scanedu import animate
from scanedu.kernels import blelloch
from scanedu.primitives.traced import trace_scan
from scanedu.widgets.explore import explore

def tree(length=4):
    return animate(trace_scan(blelloch.scan, np.arange(1, length + 1))[1])

explore(tree, length=range(2, 9))
""",
    """
from scanedu.widgets.photos import PhotoPicker
from scanedu.widgets.pictures import show_pictures

PhotoPicker(lambda photo: show_pictures({f"{photo.shape[1]} wide": photo}))
""",
    """
from scanedu.widgets.pasting import PasteBox

PasteBox(lambda text: [[text]], "first")
""",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a server for this folder, which keeps its settings there too."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--allow-root", f"--port={port}", "--ip=127.0.0.1", "--IdentityProvider.token="]
    options += ["--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    folders = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=os.environ | folders)
    for _ in range(300):
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/api"):
            break
        time.sleep(0.2)
    yield f"http://127.0.0.1:{port}"
    server.terminate()
    server.wait()


def command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => {})", name)


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.locator(".widget-upload").click()
    chooser.value.set_files(path)


def test_live_pictures_are_kept(browser, lab, tmp_path):
    book = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS)])
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, tmp_path / "live.ipynb")
    Image.new("L", (7, 5), 99).save(tmp_path / "small.png")
    Image.fromarray(np.zeros((3500, 3500), np.uint8)).save(tmp_path / "large.bmp")
    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport={"width": 1280, "height": 2400})
    page.goto(f"{lab}/lab/tree/live.ipynb")
    page.get_by_text("| Idle").wait_for(timeout=120_000)
    command(page, "notebook:run-all-cells")

    player = page.locator("scanedu-player")
    player.get_by_label("operator").select_option("max")
    player.get_by_label("cells show").select_option("ranges")
    player.get_by_label("Step", exact=True).fill("2")
    page.locator(".noUi-handle").press("ArrowRight")
    expect(player.get_by_label("numbers")).to_have_value("1, 2, 3, 4, 5")
    expect(player.get_by_label("operator")).to_have_value("max")
    expect(player.get_by_label("cells show")).to_have_value("ranges")
    expect(player.get_by_label("Step", exact=True)).to_have_value("2")

    upload(page, tmp_path / "large.bmp")
    expect(page.get_by_text("large.bmp has 12.3 MB")).to_be_visible()
    upload(page, tmp_path / "small.png")
    expect(page.get_by_text("7 wide")).to_be_visible()
    expect(page.get_by_text("large.bmp has")).to_have_count(0)
    page.screenshot(path=tmp_path / "before.png")

    command(page, "docmanager:save")
    page.reload()  # with its kernel still alive
    page.get_by_text("| Idle").wait_for(timeout=120_000)
    for key, numbers in [("ArrowRight", "1, 2, 3, 4, 5, 6"), ("ArrowLeft", "1, 2, 3, 4, 5")]:
        page.locator(".noUi-handle").press(key)
        expect(player.get_by_label("numbers")).to_have_value(numbers)
    Image.new("L", (9, 5), 99).save(tmp_path / "wider.png")
    upload(page, tmp_path / "wider.png")
    expect(page.get_by_text("9 wide")).to_be_visible()
    page.get_by_role("button", name="Read it").locator("..").locator("textarea").fill("pasted")
    page.get_by_role("button", name="Read it").click()
    expect(page.get_by_text("'pasted'")).to_be_visible()

    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.reload()
    expect(player.get_by_label("numbers")).to_have_value("1, 2, 3, 4, 5")
    expect(page.get_by_text("7 wide")).to_be_visible()
    expect(page.get_by_text("choose Run All Cells")).to_have_count(3)
    assert "model not found" not in page.inner_text("body")
    page.screenshot(path=tmp_path / "after.png")
    page.get_by_text("| Idle").wait_for(timeout=120_000)
    command(page, "notebook:run-all-cells")
    page.locator(".noUi-handle").press("ArrowLeft")
    expect(player.get_by_label("numbers")).to_have_value("1, 2, 3")

    page.set_viewport_size({"width": 1280, "height": 620})
    pane = page.locator(".jp-WindowedPanel-outer").first
    fits = """([player, pane]) => {
      const [transport, listing] = [".transport", ".listing"].map((part) => player.shadowRoot.querySelector(part));
      return listing.getBoundingClientRect().bottom - transport.getBoundingClientRect().top <= pane.clientHeight;
    }"""
    page.wait_for_function(fits, arg=[player.element_handle(), pane.element_handle()])
    page.close()
