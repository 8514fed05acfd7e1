"""The timing panel in Chromium, whose adapter is the CPU. No test here judges a speed."""

import csv

import pytest
from support import kernel_of, sampled

from scanedu.display.elements import read
from scanedu.display.shown import paragraph
from scanedu.kernels import chained, copy, fallback, hillis_steele, ladder
from scanedu.timing.experiments.definition import Experiment, Job
from scanedu.timing.experiments.scans import in_page
from scanedu.timing.in_page import panel
from scanedu.webgpu.target import Target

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
def show(page, tmp_path):
    def show(rivals=SCAN, script="", sizes=(256, 512, 1024), **options):
        markup = panel.panel(
            Experiment("Sums", rivals, {}, timed=sizes), paragraph("The counts"), **options
        )._repr_html_()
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
    show({"fallback": in_page(fallback.scan)} | SCAN | {"chain": in_page(chained.scan)}, crossover=True)
    assert page.evaluate("devices") == 0 and "The counts" in page.locator("[data-timing]").inner_text()
    assert timed(page) == "Done." and page.evaluate("live.size") == 0
    assert "CPU, standing in for a GPU" in page.locator("figcaption").inner_text()
    assert "say nothing about a GPU" in page.locator(".warnings").inner_text()
    assert page.locator(".key li").all_inner_texts() == ["a copy, the limit", "fallback", "<b>scan</b>"]
    rows = table(page)
    assert [(row["rival"], row["elements, n"], row["bytes"]) for row in rows][-3:] == [
        ("device copy", "1024", "8192"),
        ("fallback", "1024", "8192"),
        ("<b>scan</b>", "1024", "8192"),
    ]
    for row in rows:
        assert 0 < float(row["low ms"]) <= float(row["median ms"]) <= float(row["high ms"])
        assert float(row["GB/s"]) == pytest.approx(int(row["bytes"]) / float(row["median ms"]) / 1e6)
    assert "may be the cache's speed" in page.locator(".crossover").inner_text()
    assert "chain: it needs a fence" in page.locator("details").text_content()


def test_a_wrong_result_gets_no_time_even_where_another_left_the_right_one(page, show):
    assert panel.copied(256).expected[77] != 0
    lazy = kernel_of("i = cuda.grid(1)\nif i != 77:\n    out[i] = x[i]")
    show({"lazy": Job(lambda device, x, out: device.launch(lazy, x.size // 64, 64, x, out), panel.copied)})
    timed(page)
    assert "“lazy” is wrong at 256" in page.locator(".warnings").inner_text()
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
    assert [row["elements, n"] for row in table(page)] == ["256", "256"]
    page.evaluate("atSecondSize = () => {}")
    assert timed(page) == "Done."


# Spoils the GPU's timestamps as they are read, and insists on both indices for a pass.
CLOCK = """
let readings = 0;
const { getMappedRange } = GPUBuffer.prototype;
GPUBuffer.prototype.getMappedRange = function () {
  const range = getMappedRange.call(this);
  if (this.size === 32) SPOIL(new BigInt64Array(range), ++readings);
  return range;
};
const { beginComputePass } = GPUCommandEncoder.prototype;
GPUCommandEncoder.prototype.beginComputePass = function (options) {
  const writes = options.timestampWrites;
  if (writes && !(writes.beginningOfPassWriteIndex < writes.endOfPassWriteIndex)) throw new Error("No index.");
  return beginComputePass.call(this, options);
};
"""
# As in Firefox, finished work is reported only every 100 ms, or when more is submitted.
SLOW_TO_REPORT = """
let [waiting, slowReports] = [[], 0];
const report = () => waiting.splice(0).forEach((resolve) => resolve());
setInterval(() => { slowReports += waiting.length; report(); }, 100);
const { submit } = GPUQueue.prototype;
GPUQueue.prototype.submit = function (commands) { report(); submit.call(this, commands); };
let reports = 0;
for (const [kind, name] of [[GPUQueue, "onSubmittedWorkDone"], [GPUBuffer, "mapAsync"]]) {
  const usual = kind.prototype[name];
  kind.prototype[name] = async function (...args) {
    await usual.apply(this, args);
    reports++;
    await new Promise((resolve) => waiting.push(resolve));
  };
}
"""


@pytest.mark.parametrize(
    ("spoil", "clock"),
    [
        ("(stamps, k) => { if (k % 5 === 0) stamps[3] = stamps[0] - BigInt(k % 2); }", "its own clock"),
        ("(stamps) => stamps.fill(0n)", "the page's clock"),
    ],
)
def test_a_clock_that_stands_still_or_jumps_back(page, show, spoil, clock):
    show({"fallback": in_page(fallback.scan)}, script=f"const SPOIL = {spoil};{CLOCK}")
    assert timed(page) == "Done." and clock in page.locator(".remarks").inner_text()
    rows = table(page)
    assert len(rows) == 6 and all(float(row["low ms"]) > 0 for row in rows)


def test_a_browser_that_is_slow_to_report_is_hurried(page, show):
    show(script=SLOW_TO_REPORT)
    assert timed(page) == "Done." and page.evaluate("slowReports < reports / 4")


def test_the_table_compares_rivals_at_one_size(page):
    page.add_script_tag(
        content="".join(map(read, ["display/dom.js", "timing/in_page/chart.js", "timing/in_page/report.js"]))
    )
    reached = {"device copy": [1, 2, 4], "slow": [1, 2], "fast": [1, 2, 4]}
    points = [{"name": name, "at": n, "bytes": 8 * n, "ms": [1, 1, 1]} for name in reached for n in reached[name]]
    sizes = "(found) => [...drawTable(found).rows].slice(1).map((row) => row.cells[2].textContent)"
    assert page.evaluate(sizes, {"axis": "n", "names": ["slow", "fast"], "points": points}) == ["2"] * 3


# A run's time goes by its grid alone. The three copies have 16, 4 and 1 blocks.
MOCK_RUN = """() => {
  const usual = GPUComputePassEncoder.prototype.dispatchWorkgroups;
  let blocks = 0;
  GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...grid) {
    blocks = grid[0];
    usual.apply(this, grid);
  };
  const { getMappedRange } = GPUBuffer.prototype;
  GPUBuffer.prototype.getMappedRange = function () {
    const range = getMappedRange.call(this);
    const ms = { 16: 30, 4: 10, 1: 20 }[blocks];
    if (this.size === 32) new BigInt64Array(range).set([1n, 0n, 0n, 1n + BigInt(ms * 1e6)]);
    return range;
  };
}"""


def test_the_limit_is_the_best_of_the_copies(page, show):
    show(sizes=[4096])
    page.evaluate(MOCK_RUN)
    assert timed(page) == "Done."
    assert [(row["rival"], row["median ms"]) for row in table(page)] == [("device copy", "10"), ("<b>scan</b>", "30")]


def test_a_phone_is_asked_for_less(page, show):
    phone = "Object.defineProperty(navigator, 'userAgent', { value: 'iPhone Mobile' });"
    show({"mine": Job(copy.copy, lambda k: panel.copied([256, 2**22 + 1][k - 1]))}, phone, sizes=[1, 2])
    assert timed(page) == "Done." and [row["bytes"] for row in table(page)] == ["2048", "2048"]
    assert "Too slow" not in page.locator(".warnings").inner_text()


def test_a_panel_with_nothing_to_compare_has_no_button(page, show):
    show(SCAN | {"chain": in_page(chained.scan)})
    assert page.get_by_role("button").count() == 0 and "NVIDIA" in page.locator("[data-timing]").inner_text()


def test_rivals_that_need_warps_run_only_where_a_probe_finds_them(page, show, monkeypatch):
    shuffles = {"shuffles": in_page(ladder.SHUFFLES._replace(items=4).scan)}
    show(SCAN | shuffles, sizes=[256])
    assert "need warps of 32 lanes" in timed(page)
    show(SCAN | {"fallback": in_page(fallback.scan)} | shuffles, sizes=[256])
    assert timed(page) == "Done." and "no warps of 32 lanes: shuffles" in page.locator(".warnings").inner_text()
    monkeypatch.setattr(panel, "WITH_WARPS", Target())  # through shared memory, in place of real ones
    show(SCAN | shuffles, sizes=[256])
    assert timed(page) == "Done." and [row["result"] for row in table(page)] == ["right"] * 3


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
