// Turns an exercise's printed starter into an editor with a checker.

import { hasWorkOn, workReminder } from "./backup.js";
import { html } from "./built/dom.js";
import { CHECK_SECONDS } from "./python.js";
import { load, save } from "./storage.js";
import { drawBest, offerTiming } from "./timing.js";
import { drawProfile } from "./verdict.js";
import { answerKey, keepVerdict, latestPass, latestVerdict, verdictOn } from "./work.js";
import { Workbench } from "./workbench.js";

const HEADINGS = { passed: "Passed.", failed: "Failed.", "not started": "Not started." };

function keep(name, verdict) {
  if (load(answerKey(name)) === null) save(answerKey(name), verdict.source);
  keepVerdict(name, verdict);
}

export async function setUp(element) {
  const name = element.dataset.exercise;
  const printed = element.querySelector(".printed");
  const bench = new Workbench(printed, {
    key: answerKey(name),
    original: printed.querySelector("pre").textContent.trimEnd(),
    label: `Your answer to ${element.dataset.title}`,
    action: "Check",
    headings: HEADINGS,
    reminder: workReminder(() => hasWorkOn(name)),
    request: () => ({ exercise: name }),
    seconds: CHECK_SECONDS,
    passedText: () => latestPass(name)?.source,
    onVerdict: (verdict) => keep(name, verdict),
    onRestore: () => showKept(),
    below: (verdict) => html("div", {}, offerTimes(verdict), offerProfile(verdict)),
  });

  function offerTimes({ status, source }) {
    const bringBack = (text) => bench.restore(text);
    const isTimed = status === "passed" && "timed" in element.dataset;
    return isTimed ? offerTiming(name, source, bringBack, overturn) : drawBest(name, source, bringBack);
  }

  function overturn(verdict) {
    keep(name, verdict);
    return bench.show(verdict);
  }

  // A stored verdict has no profile, so the answer is checked again for one.
  function offerProfile(verdict) {
    if (!verdict.profile && verdict.status !== "passed") return "";
    const fold = html("details", { class: "scanedu-profile" }, html("summary", {}, "Profile: where its work goes"));
    fold.addEventListener("toggle", () => fill(fold, verdict), { once: true });
    return fold;
  }

  async function fill(fold, verdict) {
    if (verdict.profile) return fold.append(await drawProfile(verdict.profile));
    await bench.go();
    if (bench.verdict.profile) bench.picture.querySelector("details").open = true;
  }

  async function showKept() {
    const kept = verdictOn(name, bench.editor.text()) ?? latestVerdict(name);
    if (kept) await bench.show(kept).catch(() => bench.say("The last verdict can't be shown. Press Check again."));
  }
  await showKept();
}
