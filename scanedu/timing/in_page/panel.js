// The panel: its button, Stop, and what it shows while it runs and afterwards.

/* global NO_WEBGPU, asCsv, crossoverSentence, defineElement, drawFigure, html, openGpu, sweep, warnings */

const START = "Time on this GPU";
const INVITATION = "It translates the kernels' own source for WebGPU, and takes about 15 seconds.";

let latest = null; // the page's present or last run, as {controller, ended}: two at once would slow each other

function makePanel(scene) {
  const button = html("button", { type: "button", class: "start", onclick: press }, START);
  const status = html("p", { role: "status" }, navigator.gpu ? INVITATION : NO_WEBGPU);
  const figure = html("figure");
  let controller = null; // while it runs

  function show(gpu, results) {
    const clock = results.usesClock ? "its own clock" : "the page's clock";
    const method = `These are WebGPU's times, by ${clock}. They are not CUDA's. The limit is the best of ${scene.copies.length} copies.`;
    const drawn = {
      caption: html("b", {}, `${scene.title}, on ${gpu.name}.`),
      axis: scene.axis,
      settings: scene.settings,
      names: scene.rivals.map(({ name }) => name).filter((name) => !results.withoutWarps.includes(name)),
      points: results.points,
      isCacheWarm: true,
      warnings: warnings(results, gpu).join(" "),
      remarks: `${method} ${scene.note}`,
      csv: asCsv(scene, results, gpu),
    };
    const crossover = html("p", { class: "crossover" }, crossoverSentence(scene, results));
    figure.replaceChildren(...drawFigure(drawn, figure.parentNode.clientWidth), crossover);
  }

  async function measure(own) {
    const gpu = await openGpu();
    const results = { points: [], tooSlow: [], withoutWarps: [], host: null };
    const changed = () => {
      status.textContent = `Timing… ${scene.axis} = ${results.points.at(-1).at.toLocaleString("en")}.`;
      show(gpu, results);
    };
    gpu.device.lost.then(() => own.abort(new Error("The browser lost the GPU.")));
    try {
      await sweep(gpu, scene, own.signal, results, changed);
      return "Done.";
    } catch (error) {
      await new Promise((resolve) => setTimeout(resolve, 50)); // a lost device fails our calls just before it says that it is lost
      return (own.signal.reason ?? error).message + (results.points.length ? " What was measured before that is kept." : "");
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
