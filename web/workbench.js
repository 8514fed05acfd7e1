// What an exercise and the playground share: an editor, its buttons, and the verdict on its text.

import { html } from "./built/dom.js";
import { makeEditor } from "./editor.js";
import { ask, warmUp } from "./python.js";
import { isSaved, load, onChange, save, storageWarning } from "./storage.js";
import { drawAnimation, drawVerdict } from "./verdict.js";
import { asideKey, asideOf, keepAside } from "./work.js";

const MODIFIER = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";
const OLD = "This is about an earlier version of your code.";

// Its options: the storage `key` of the text, the `original` text, the editor's `label`, the `action` on the main
// button, the `headings` of a verdict, a `reminder` to show below it, `request()` for Python, and optionally `seconds`,
// `passedText()`, `onStart`, `onPrint`, `onVerdict`, `onRestore`, and `below(verdict)`, which gives more to show.
export class Workbench {
  constructor(place, options) {
    this.options = options;
    this.verdict = null;
    this.job = null;

    const button = (name, onclick) => html("button", { type: "button", onclick }, name);
    this.goButton = button(options.action, () => this.go());
    this.goButton.classList.add("primary");
    this.stopButton = button("Stop", () => this.job?.stop("Stopped."));
    this.stopButton.disabled = true;
    this.buttons = html("div", { class: "buttons" }, this.goButton, this.stopButton, button("Reset", () => this.reset()));
    this.asideButton = button("Bring back my version", () => this.restore(this.earlierText()));
    this.passedButton = button("Bring back my passed answer", () => this.restore(this.passedText()));
    this.buttons.append(this.asideButton, this.passedButton);
    const keys = html("small", {}, `${MODIFIER}+Enter: ${options.action}. Esc, then Tab: leave the editor.`);
    this.bar = html("progress", { hidden: "", "aria-label": "Loading Python" });
    this.status = html("span", { role: "status" });
    this.oldNote = html("p", { class: "old-note" });
    this.words = html("div", { "aria-live": "polite" });
    this.picture = html("div");
    this.result = html("div", { class: "result" }, this.oldNote, this.words, this.picture);

    const frame = html("div", { class: "editor", onfocusin: () => this.prepare() });
    const controls = html("div", { class: "controls" }, this.buttons, keys);
    const state = html("div", { class: "state" }, this.bar, this.status);
    const warning = storageWarning(options.key);
    const parts = [frame, controls, state, warning, this.result, options.reminder];
    place.replaceWith(html("div", { class: "scanedu-workbench" }, parts));
    this.editor = makeEditor(frame, {
      value: this.storedText(),
      label: options.label,
      onEdit: () => this.edited(),
      onSubmit: () => this.go(),
    });
    this.offerWaysBack();
    onChange(() => this.followOtherTab());
    onChange(() => this.offerWaysBack());
  }

  passedText() {
    return this.options.passedText?.();
  }

  earlierText() {
    return asideOf(this.options.key).find((text) => text !== this.storedText() && text !== this.passedText());
  }

  offerWaysBack() {
    this.passedButton.hidden = [undefined, this.storedText()].includes(this.passedText());
    this.asideButton.hidden = this.earlierText() === undefined;
  }

  storedText() {
    const text = load(this.options.key);
    return typeof text === "string" ? text : this.options.original;
  }

  followOtherTab() {
    if (this.storedText() !== this.editor.text()) this.editor.load(this.storedText());
  }

  edited() {
    if (this.editor.text() !== this.storedText()) save(this.options.key, this.editor.text());
    this.showAge();
  }

  reset() {
    if (this.editor.text() === this.options.original) return;
    this.exchangeFor(this.options.original);
  }

  restore(text) {
    this.exchangeFor(text);
    this.options.onRestore?.();
  }

  // What the editor holds is put aside first, so that it outlasts the page. When one version is brought back in place
  // of another, that one goes to the end of the line, so that further presses reach them all.
  exchangeFor(text) {
    const { key, original } = this.options;
    const present = [this.editor.text()].filter((each) => each !== original && each !== this.passedText());
    const others = asideOf(key).filter((each) => each !== text);
    keepAside(key, asideOf(key).includes(text) ? [...others, ...present] : [...present, ...others]);
    this.editor.replace(text);
    this.say(isSaved(asideKey(key)) ? "" : `Your version could not be kept. ${MODIFIER}+Z brings it back.`);
  }

  say(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  prepare() {
    warmUp(this.showLoading);
  }

  showLoading = ({ loaded, failure }) => {
    this.bar.hidden = loaded === undefined;
    if (loaded < 1) this.bar.value = loaded;
    else this.bar.removeAttribute("value"); // how long is left can't be told
    if (loaded === undefined) this.say(failure ?? (this.job ? "Waiting for another check…" : ""));
    else this.say(loaded < 1 ? "Loading Python…" : "Starting Python…");
  };

  // `more` joins the request.
  async go(more = {}) {
    if (this.job) return;
    const { request, seconds, onStart, onPrint = () => {}, onVerdict } = this.options;
    const source = this.editor.text();
    let timer;
    const started = () => {
      this.say("Running…");
      onStart?.();
      const why = `Stopped after ${seconds} seconds. Look for a loop that is endless, or far too long.`;
      if (seconds) timer = setTimeout(() => this.job.stop(why), seconds * 1000);
    };
    this.say("Waiting for Python…");
    this.prepare();
    this.job = ask({ ...request(), ...more, source }, { onStart: started, onPrint });
    this.showBusy(true);
    try {
      const verdict = { ...JSON.parse(await this.job.reply), source };
      onVerdict?.(verdict);
      await this.show(verdict);
      this.say("");
    } catch (error) {
      this.say(error.message);
    }
    clearTimeout(timer);
    this.job = null;
    this.showBusy(false);
  }

  // The main button is never disabled, since it would lose the focus.
  showBusy(isBusy) {
    if (!isBusy && document.activeElement === this.stopButton) this.goButton.focus();
    this.goButton.ariaDisabled = this.result.ariaBusy = String(isBusy);
    this.stopButton.disabled = !isBusy;
  }

  async show(verdict) {
    const words = drawVerdict(verdict, this.options.headings);
    const picture = verdict.scene ? await drawAnimation(verdict.scene) : "";
    const below = (await this.options.below?.(verdict)) ?? "";
    this.verdict = verdict;
    this.words.replaceChildren(words);
    this.picture.replaceChildren(picture, below);
    this.showAge();
  }

  clear() {
    this.verdict = null;
    this.words.replaceChildren();
    this.picture.replaceChildren();
    this.showAge();
  }

  showAge() {
    const isOld = this.verdict !== null && this.verdict.source !== this.editor.text();
    this.result.classList.toggle("old", isOld);
    this.oldNote.textContent = isOld ? `${OLD} Press ${this.options.action} again.` : "";
    this.editor.mark(isOld ? [] : (this.verdict?.lines ?? []));
  }
}
