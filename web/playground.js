// Runs a whole program: the page's own, or one from a link, which is shown and not run until the reader asks.

import { download, html } from "./built/dom.js";
import { whyNoGpu } from "./gpu.js";
import { hasProgram, linkTo, packedIn, programIn, scheduleIn } from "./links.js";
import { noteDownload, reminder } from "./reminder.js";
import { load } from "./storage.js";
import { makeTabs } from "./tabs.js";
import { drawProfile, drawTimes } from "./verdict.js";
import { asideOf } from "./work.js";
import { Workbench } from "./workbench.js";

const HEADINGS = { passed: "Finished.", failed: "Something is wrong." };
const FROM_A_LINK = "This program came with the link. Read it before you run it. Reset undoes your changes to it. ";
const DAMAGED = "The link's program is damaged or cut short. Ask for the link again.";

// Each link's program has a draft of its own, so opening a link never replaces the reader's work.
async function chooseProgram(usual) {
  const own = { key: "program", original: usual, seed: 0, note: null };
  if (!hasProgram(location)) return own;
  try {
    const key = `program:#program=${packedIn(location)}`;
    const original = await programIn(location);
    const wayBack = html("a", { href: location.pathname }, "Back to your own program");
    const note = [FROM_A_LINK, wayBack];
    return { key, original, seed: scheduleIn(location), note };
  } catch {
    const instead = (load(own.key) ?? usual) === usual ? "the usual program" : "your own program";
    return { ...own, note: `${DAMAGED} Below is ${instead}.` };
  }
}

// A change of the fragment loads no page. But the editor must always hold what a reload would bring.
function followTheAddress() {
  const opened = new URL(location);
  addEventListener("hashchange", () => {
    const isHeading = document.getElementById(location.hash.slice(1)) !== null;
    if (hasProgram(opened) && isHeading) history.replaceState(null, "", opened);
    else if (hasProgram(opened) || hasProgram(location)) location.reload();
  });
}

async function runOnGpu(bench) {
  const reason = await whyNoGpu();
  return reason ? bench.say(reason) : bench.go({ onGpu: true });
}

async function drawBelow({ profile, times }) {
  return profile ? drawProfile(profile) : html("div", {}, await Promise.all(times.map(drawTimes)));
}

function addTools(bench, schedule, saveFile) {
  const link = html("input", { type: "text", readonly: "", hidden: "", "aria-label": "The link" });
  const copyLink = async () => {
    link.value = await linkTo(bench.editor.text(), seedIn(schedule));
    link.hidden = false;
    link.select();
    bench.say(document.execCommand("copy") ? "The link is copied." : "Copy the link from its box.");
  };
  bench.goButton.after(html("button", { type: "button", onclick: () => runOnGpu(bench) }, "Run on this GPU"));
  bench.buttons.append(
    html("button", { type: "button", onclick: copyLink }, "Copy link"),
    html("button", { type: "button", onclick: saveFile }, "Download"),
    html("label", {}, "schedule", schedule),
    link,
  );
}

const seedIn = (schedule) => Math.min(Math.abs(Math.trunc(schedule.valueAsNumber)), 2 ** 31) || 0;

export async function setUp(element) {
  const printed = element.querySelector(".printed");
  const { key, original, seed, note } = await chooseProgram(printed.querySelector("pre").textContent);
  if (note) printed.before(html("p", { class: "scanedu-note" }, note));
  const schedule = html("input", { type: "number", min: 0, value: seed, title: "Each number gives the threads another order." });
  const output = html("pre", { class: "output", tabindex: 0, role: "group", "aria-label": "What it printed" });
  const saveFile = () => {
    download("program.py", "text/x-python", bench.editor.text());
    noteDownload(key);
  };
  const hasWork = () => (load(key) ?? original) !== original || asideOf(key).length > 0;

  const bench = new Workbench(printed, {
    key,
    original,
    label: "The program",
    action: "Run",
    headings: HEADINGS,
    reminder: reminder({ key, hasWork, label: "Save it as a file", download: saveFile }),
    request: () => ({ seed: seedIn(schedule) }),
    onStart: () => output.replaceChildren(),
    onPrint: (text) => output.append(text),
    onVerdict: (verdict) => tabs.heard(verdict),
    below: drawBelow,
  });
  const tabs = makeTabs(bench, output);
  bench.result.before(tabs.element);
  bench.words.before(output);
  addTools(bench, schedule, saveFile);
  followTheAddress();
}
