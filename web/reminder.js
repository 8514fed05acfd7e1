// A browser may clear a site's storage, as Safari does after seven days away, unless it has agreed to keep it.

import { html } from "./built/dom.js";
import { load, onChange, save } from "./storage.js";
import { downloadKey } from "./work.js";

const DAY = 24 * 60 * 60 * 1000;
let promise; // of whether the browser has agreed

// Firefox puts the question to the reader, so it is not asked on every page.
async function askToKeep() {
  if (!navigator.storage?.persist) return false; // as on a site without HTTPS
  if (await navigator.storage.persisted()) return true;
  if (Date.now() - load("asked to keep") < DAY) return false;
  save("asked to keep", Date.now());
  return navigator.storage.persist();
}

export const noteDownload = (key) => save(downloadKey(key), Date.now());

function lastDownload(key) {
  const time = load(downloadKey(key));
  if (!time) return "You have not downloaded it yet.";
  return `Last downloaded: ${new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}.`;
}

// A line that shows while `hasWork()`, unless the browser has agreed. `download()` may give a sentence to add to it.
export function reminder({ key, hasWork, label, download }) {
  const words = html("span");
  const outcome = html("span", { role: "status" });
  const onclick = async () => (outcome.textContent = (await download()) ?? "");
  const button = download ? html("button", { type: "button", onclick }, label) : null;
  const line = html("p", { class: "scanedu-reminder", hidden: "" }, words, button, outcome);

  let isKept = null; // until the browser has answered
  const update = async () => {
    words.textContent = `This browser may clear your work, as some do after a week away. ${lastDownload(key)}`;
    line.hidden = !hasWork() || isKept === true;
    if (line.hidden || isKept !== null) return;
    promise ??= askToKeep().catch(() => false);
    isKept = await promise;
    line.hidden = !hasWork() || isKept;
  };
  update();
  onChange(update);
  return line;
}
