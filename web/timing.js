// "Time on this GPU", under an answer that has passed. For the capstone's last stage, the reader's best is kept.

import { html } from "./built/dom.js";
import { whyNoGpu } from "./gpu.js";
import { ask } from "./python.js";
import { drawShown } from "./shown.js";
import { drawTimes } from "./verdict.js";
import { bestOf, keepIfBest } from "./work.js";

const START = "Time on this GPU";

const inWords = ({ share, elements, device }) => `${Math.round(100 * share)}% of a copy's speed, on ${elements.toLocaleString("en")} elements (${device})`;

// `bringBack(text)` puts a text in the editor.
export function drawBest(name, source, bringBack) {
  const best = bestOf(name);
  if (!best) return "";
  const button = html("button", { type: "button", onclick: () => bringBack(best.source) }, "Bring back my fastest");
  return html("p", { class: "best" }, `Your best is ${inWords(best)}. `, best.source === source ? null : button);
}

// `onFailure(verdict)` is for an answer that turns out to be wrong at full size.
export function offerTiming(name, source, bringBack, onFailure) {
  const button = html("button", { type: "button", onclick: press }, START);
  const status = html("span", { role: "status" });
  const result = html("div", {}, drawBest(name, source, bringBack));
  let job = null;

  async function show({ sentences, scene, row, body }) {
    if (body) return onFailure({ status: "failed", body, lines: [], source });
    const paragraphs = sentences.map(drawShown);
    if (row) {
      const found = { share: row["of the copy"], elements: row.elements, device: row.device, source };
      keepIfBest(name, found);
      paragraphs.unshift(html("p", {}, `This answer has ${inWords(found)}.`));
    }
    result.replaceChildren(...paragraphs, drawBest(name, source, bringBack), scene ? await drawTimes(scene) : "");
  }

  async function press() {
    if (job) return job.stop("Stopped.");
    status.textContent = await whyNoGpu();
    if (status.textContent || job) return;
    status.textContent = "Waiting for Python…";
    button.textContent = "Stop timing";
    const onStart = () => (status.textContent = "Checking it at real sizes, and timing it. That takes up to a minute…");
    job = ask({ exercise: name, source, onGpu: true }, { onStart, onPrint: () => {} });
    try {
      await show(JSON.parse(await job.reply));
      status.textContent = "";
    } catch (error) {
      status.textContent = error.message;
    }
    job = null;
    button.textContent = START;
  }

  return html("div", { class: "scanedu-timed" }, html("div", { class: "buttons" }, button, status), result);
}
