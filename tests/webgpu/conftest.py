import json

import pytest
from page_adapter import in_page
from support import offline_page

from scanedu.display.elements import read
from scanedu.emulator.launching import emulated
from scanedu.webgpu.adapters import AdapterError
from scanedu.webgpu.choice import native_adapter
from scanedu.webgpu.device import WebGpu

SCRIPTS = "webgpu/adapter", "timing/experiments/inputs", "timing/in_page/replay", "timing/in_page/sweep"
RUN_ALL = """async ({ scene, given }) => {
  const gpu = await openGpu();
  const { device } = gpu;
  const pipelineOf = makeCompiler(device, scene.shaders);
  const found = [];
  for (const plan of scene.rivals.flatMap(({ jobs }) => jobs)) {
    const space = new Workspace(gpu, pipelineOf, true);
    const job = await guarded(device, () => space.prepare(plan));
    job.inputs = job.inputs.map((made, k) => (given[k] ? new Int32Array(given[k]) : made));
    const right = await guarded(device, () => isRight(space, job));
    const result = new Int32Array(await space.read(job.result));
    found.push([job.inputs.map((each) => [...each]), right, [...result]]);
    space.free();
  }
  device.destroy();
  return JSON.stringify(found);
}"""


@pytest.fixture(scope="module")
def blank_page(browser, tmp_path_factory):
    """With the timing panel's scripts."""
    path = tmp_path_factory.mktemp("webgpu") / "page.html"
    scripts = "\n".join(read(f"{name}.js") for name in SCRIPTS)
    path.write_text(f"<meta charset=utf-8><script>{scripts}</script>", encoding="utf-8")
    with offline_page(browser) as page:
        page.goto(path.as_uri())
        yield page


@pytest.fixture
def replay(blank_page):
    """Runs each plan of a scene once. For each it gives the inputs, whether the page finds it right, and the result."""
    return lambda scene, *given: json.loads(
        blank_page.evaluate(RUN_ALL, json.loads(json.dumps({"scene": scene, "given": given})))
    )


@pytest.fixture(scope="module", params=["wgpu", pytest.param("Chromium", marks=pytest.mark.browser)])
def adapter(request, tmp_path_factory):
    """The two have different compilers, and Chromium's is the stricter about barriers."""
    if request.param == "Chromium":
        with offline_page(request.getfixturevalue("browser")) as page:
            yield in_page(page, tmp_path_factory.mktemp("adapter"))
        return
    try:
        found = native_adapter()
    except AdapterError as error:
        pytest.skip(str(error))
    yield found


@pytest.fixture
def device(adapter):
    """Takes the test's launches, but for those that it traces. What it has said is in `remarks`."""
    remarks = []
    device = WebGpu(adapter, remarks.append)
    device.remarks = remarks
    with emulated(device):
        yield device
