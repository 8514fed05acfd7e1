"""The timing panel in Chromium, whose adapter is the CPU. No test here judges a speed."""

import csv

import pytest
from support import kernel_of, sampled

from scanedu.display.shown import paragraph
from scanedu.kernels import chained, hillis_steele
from scanedu.timing.experiments.definition import Job
from scanedu.timing.experiments.scans import in_page
from scanedu.timing.in_page import panel

pytestmark = pytest.mark.browser
SCAN = {"<b>scan</b>": in_page(hillis_steele.scan)}
# Counts the devices and buffers, and calls `atSecondSize` when the second size asks for its memory.
WATCH = """
const live = new Set();
let devices = 0;
let atSecondSize = () => {};
const { createBuffer } = GPUDevice.prototype;
GPUDevice.prototype.createBuffer = function (options) {
  if (options.size === 4 * 512) atSecondSize(this, options);
  const buffer = createBuffer.call(this, options);
  live.add(buffer);
  return buffer;
};
const { destroy } = GPUBuffer.prototype;
GPUBuffer.prototype.destroy = function () { live.delete(this); destroy.call(this); };
const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = function (options) { devices++; return requestDevice.call(this, options); };
"""


@pytest.fixture
def show(page, tmp_path, monkeypatch):
    monkeypatch.setattr(panel, "SIZES", [256, 512, 1024])

    def show(rivals=SCAN, script="", **options):
        markup = panel.panel("Sums", rivals, paragraph("The counts"), **options)._repr_html_()
        (tmp_path / "a.html").write_text(f"<meta charset=utf-8><script>{WATCH}{script}</script>{markup}", "utf-8")
        page.goto((tmp_path / "a.html").as_uri())

    return show


def timed(page):
    page.locator("[data-timing]").get_by_role("button", name="Time on this GPU").click()
    page.get_by_role("button", name="Time on this GPU").wait_for(timeout=60_000)
    return page.get_by_role("status").inner_text()


def table(page):
    with page.expect_download() as download:
        page.get_by_text("Download the table").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8").splitlines()))


def test_a_click_fills_the_plot_and_the_table_and_frees_the_memory(page, show):
    show(SCAN | {"chain": in_page(chained.scan)}, crossover=True)
    assert page.evaluate("devices") == 0 and "The counts" in page.locator("[data-timing]").inner_text()
    assert timed(page) == "Done." and page.evaluate("live.size") == 0
    assert "CPU, standing in for a GPU" in page.locator("figcaption").inner_text()
    assert page.locator(".key li").all_inner_texts() == ["copy, the limit", "<b>scan</b>"]
    rows = table(page)
    assert [(row["rival"], row["elements"], row["bytes"]) for row in rows][-2:] == [
        ("copy", "1024", "8192"),
        ("<b>scan</b>", "1024", "8192"),
    ]
    for row in rows:
        assert 0 < float(row["low ms"]) <= float(row["median ms"]) <= float(row["high ms"])
        assert float(row["GB/s"]) == pytest.approx(int(row["bytes"]) / float(row["median ms"]) / 1e6)
    assert "which is the bandwidth" in page.locator(".crossover").inner_text()
    assert "chain: it needs a fence" in page.locator("details").text_content()


def test_a_wrong_result_gets_no_time_even_where_another_left_the_right_one(page, show):
    assert panel.COPY.case(256).expected[77] != 0
    lazy = kernel_of("i = cuda.grid(1)\nif i != 77:\n    out[i] = x[i]")
    show({"lazy": Job(lambda device, x, out: device.launch(lazy, x.size // 64, 64, x, out), panel.COPY.case)})
    timed(page)
    assert "“lazy” is wrong on 256 elements" in page.locator(".remarks").inner_text()
    assert [(row["result"], row["median ms"]) for row in table(page) if row["rival"] == "lazy"] == [("wrong", "")]


@pytest.mark.parametrize(
    ("mishap", "words"),
    sampled(
        [
            ("() => document.querySelector('scanedu-timing').shadowRoot.querySelector('.start').click()", "Stopped."),
            (
                "() => { Object.defineProperty(document, 'hidden', { value: true }); "
                "document.dispatchEvent(new Event('visibilitychange')); }",
                "the tab was hidden",
            ),
            ("(device) => device.destroy()", "lost the GPU"),
            ("(device, options) => { options.size = 2 ** 40; }", "the next size"),
        ],
        every=4,
    ),
)
def test_a_run_that_is_cut_short_keeps_what_it_measured_and_can_be_repeated(page, show, mishap, words):
    show(script=f"atSecondSize = {mishap};")
    assert words in timed(page) and page.evaluate("live.size") == 0
    assert [row["elements"] for row in table(page)] == ["256", "256"]
    page.evaluate("atSecondSize = () => {}")
    assert timed(page) == "Done."


def test_without_a_gpu_clock_the_pages_is_used(page, show):
    show(script="GPUSupportedFeatures.prototype.has = () => false;")
    assert timed(page) == "Done." and "the page's clock" in page.locator(".remarks").inner_text()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("delete Navigator.prototype.gpu;", "Safari from 26"),
        ("navigator.gpu.requestAdapter = async () => null;", "graphics acceleration"),
    ],
)
def test_without_webgpu_or_an_adapter_it_says_what_to_do(page, show, script, words):
    show(script=script)
    assert words in timed(page) and page.locator("figure").is_hidden()
