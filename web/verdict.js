// Draws a verdict, and its animation.

import { html } from "./built/dom.js";
import { drawShown } from "./shown.js";

const SIGNS = { passed: "✓", failed: "✗", "not started": "○" };

// A stored verdict may have these in place of a body.
function bodyOf({ sentences, rows, printout }) {
  const node = (tag, ...parts) => [tag, {}, ...parts];
  const withCode = (text) => String(text).split("`").map((piece, k) => (k % 2 ? node("code", piece) : piece));
  const cell = ([text, isWrong]) => node("td", isWrong ? node("mark", text) : text);
  const table = node("table", ...rows.map(([name, cells]) => node("tr", node("th", name), ...cells.map(cell))));
  const body = node("", ...sentences.map((sentence) => node("p", ...withCode(sentence))));
  if (rows.length) body.push(["div", { tabindex: 0, role: "group", "aria-label": "The failing input" }, table]);
  if (printout) body.push(node("p", printout.label), ["pre", { tabindex: 0 }, printout.text]);
  return body;
}

// `headings` has the first words for each status.
export function drawVerdict(verdict, headings) {
  const { status } = verdict;
  const box = html("div", { class: `scanedu-verdict ${status.replace(" ", "-")}` }, drawShown(verdict.body ?? bodyOf(verdict)));
  box.querySelector("p").prepend(html("b", {}, `${SIGNS[status]} ${headings[status]}`), " ");
  return box;
}

export async function drawAnimation(scene) {
  await import("./built/player.js");
  return html("scanedu-player", { "data-scene": JSON.stringify({ ...JSON.parse(scene), isOwn: true }) });
}

export async function drawProfile(scene) {
  await import("./built/profile.js");
  return html("scanedu-profile", { "data-scene": scene });
}

export async function drawTimes(scene) {
  await import("./built/times.js");
  return html("scanedu-times", { "data-scene": JSON.stringify(scene) });
}
