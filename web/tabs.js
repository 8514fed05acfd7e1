// The playground's two tabs: the latest run, and the profile. Each keeps its verdict while the other is shown.

import { html } from "./built/dom.js";

const NAMES = ["Result", "Profile"];

// Gives {element, heard(verdict)}.
export function makeTabs(bench, output) {
  const kept = [null, null]; // each tab's {verdict, printed}
  const tabs = NAMES.map((name, k) => html("button", { type: "button", role: "tab", onclick: () => choose(k) }, name));

  function mark(chosen) {
    tabs.forEach((tab, k) => tab.setAttribute("aria-selected", k === chosen));
  }

  // Only the profile is made on demand. A run may be long, so it waits for its own button.
  function choose(k) {
    if (bench.job) return;
    const isOld = kept[k]?.verdict.source !== bench.editor.text();
    mark(k);
    if (NAMES[k] === "Profile" && isOld) return bench.go({ profile: true });
    output.textContent = kept[k]?.printed ?? "";
    return kept[k] ? bench.show(kept[k].verdict) : bench.clear();
  }

  function heard(verdict) {
    const k = NAMES.indexOf(verdict.profile ? "Profile" : "Result");
    kept[k] = { verdict, printed: output.textContent };
    mark(k);
  }

  mark(0);
  return { element: html("div", { class: "tabs", role: "tablist", "aria-label": "What to show" }, tabs), heard };
}
