import json

import pytest
from support import offline_page

from scanedu.display.elements import read

SCRIPTS = "experiments/inputs", "in_page/adapter", "in_page/replay", "in_page/sweep"
RUN_ALL = """async ({ scene, given }) => {
  const { device } = await openGpu();
  const pipelineOf = makeCompiler(device, scene.shaders);
  const found = [];
  for (const plan of scene.rivals.flatMap(({ jobs }) => jobs)) {
    const space = new Workspace(device, pipelineOf);
    const job = await guarded(device, () => space.prepare(plan));
    job.inputs = job.inputs.map((made, k) => new Int32Array(given[k] ?? made));
    const right = await guarded(device, () => isRight(space, job));
    const result = new Int32Array(await space.read(job.result));
    found.push([job.inputs.map((each) => [...each]), right, [...result]]);
    space.free();
  }
  device.destroy();
  return JSON.stringify(found);
}"""


@pytest.fixture(scope="module")
def replay(browser, tmp_path_factory):
    """Runs each plan of a scene once. For each it gives the inputs, whether the page finds it right, and the result."""
    path = tmp_path_factory.mktemp("webgpu") / "page.html"
    scripts = "\n".join(read(f"timing/{name}.js") for name in SCRIPTS)
    path.write_text(f"<meta charset=utf-8><script>{scripts}</script>", encoding="utf-8")
    with offline_page(browser) as page:
        page.goto(path.as_uri())
        yield lambda scene, *given: json.loads(
            page.evaluate(RUN_ALL, json.loads(json.dumps({"scene": scene, "given": given})))
        )
