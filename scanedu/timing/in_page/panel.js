// The panel: its button, Stop, and what it shows while it runs and afterwards.

/* global NO_WEBGPU, asCsv, crossoverSentence, defineElement, download, drawChart, html, openGpu, remarks, summaryTable, sweep */

const START = "Time on this GPU";
const INVITATION = "It runs these very kernels in your browser, through WebGPU, and takes about 15 seconds.";
const IN_SOFTWARE_WARNING = "These times say nothing about a GPU.";

let latest = null; // the page's present or last run, as {controller, ended}: two at once would slow each other

function makePanel(scene) {
  const button = html("button", { type: "button", class: "start", onclick: press }, START);
  const status = html("p", { role: "status" }, navigator.gpu ? INVITATION : NO_WEBGPU);
  const figure = html("figure");
  let controller = null; // while it runs

  function show(gpu, results) {
    const save = () => download("webgpu-times.csv", "text/csv", asCsv(scene, results, gpu));
    const clock = results.usesClock ? "its own clock" : "the page's clock";
    const method = `These are WebGPU's times for the same source, by ${clock}. They are not CUDA's. ${scene.note}`;
    figure.replaceChildren(
      html("figcaption", {}, html("b", {}, `${scene.title}, on ${gpu.name}. `), gpu.isSoftware ? IN_SOFTWARE_WARNING : ""),
      ...drawChart(scene, results.points, Math.max(320, Math.min(760, figure.parentNode.clientWidth - 24))),
      html("div", { class: "scrolls", tabindex: 0 }, summaryTable(scene, results.points)),
      html("p", { class: "crossover" }, crossoverSentence(scene, results)),
      html("p", { class: "remarks" }, [...remarks(results), method].join(" ")),
      html("button", { type: "button", onclick: save }, "Download the table"),
    );
  }

  async function measure(own) {
    const gpu = await openGpu();
    const results = { points: [], tooSlow: [], host: null };
    const changed = () => {
      status.textContent = `Timing… ${results.points.at(-1).n.toLocaleString("en")} elements so far.`;
      show(gpu, results);
    };
    gpu.device.lost.then(() => own.abort(new Error("The browser lost the GPU.")));
    try {
      await sweep(gpu, scene, own.signal, results, changed);
      return "Done.";
    } catch (error) {
      await new Promise((resolve) => setTimeout(resolve, 50)); // a lost device fails our calls just before it says that it is lost
      return `${(own.signal.reason ?? error).message} What was measured before that is kept.`;
    } finally {
      if (results.points.length) show(gpu, results);
      gpu.device.destroy();
    }
  }

  async function run(own, earlier) {
    const whenHidden = () => document.hidden && own.abort(new Error("Stopped, as the tab was hidden."));
    document.addEventListener("visibilitychange", whenHidden);
    button.textContent = "Stop";
    status.textContent = "Compiling…";
    earlier?.controller.abort(new Error("Stopped, as another timing began."));
    await earlier?.ended;
    status.textContent = await measure(own).catch((error) => error.message);
    document.removeEventListener("visibilitychange", whenHidden);
    button.textContent = START;
    controller = null;
  }

  function press() {
    if (controller) return controller.abort(new Error("Stopped."));
    controller = new AbortController();
    latest = { controller, ended: run(controller, latest) };
  }

  return html("div", { class: "frame" }, html("div", { class: "bar" }, button, status), figure);
}

defineElement("scanedu-timing", makePanel);
