// The element that puts the parts together: a form, a panel for each trace, the transport and the source.

/* global VIEWS, caption, carryOn, fitPictures, followStep, html, makeForm, makeListing, makePointer, makeSlides */
/* global makeTools, makeTransport, makeWindow, markDifferences, mount, paneOf, pointedAt, resultsLine, roomFor */
/* global roundingNote, shownValues, travel, withCode */

const PICTURE_KEYS = "Picture: the left and right keys step, and the up and down keys point at cells";
const NARROW = 500; // a player in which views draw more tightly
const ADDRESS_BAR = 120; // a phone's comes and goes as the page scrolls, which must move nothing

class ScaneduPlayer extends HTMLElement {
  connectedCallback() {
    if (this.shadowRoot) return;
    this.scene = JSON.parse(this.dataset.scene);
    this.form = makeForm(this.scene, () => this.refresh());
    this.transport = makeTransport((step) => this.show(step));
    this.listing = makeListing(this.scene.listings);
    this.stage = html("div", { class: "stage" });
    this.tabs = html("div", { class: "tabs" });
    this.note = html("p", { class: "note" });
    this.sourceOf = this.scene.compare ? this.scene.presets[0].panels.length - 1 : 0;
    this.step = null; // at rest

    const tools = makeTools(this);
    const slides = makeSlides(this);
    const body = html("div", { class: "body" }, this.stage, html("div", { class: "source" }, this.listing.element));
    const parts = [slides.element, this.form.element, this.note, this.transport.element, this.tabs, body, tools.element];
    const onkeydown = (event) => slides.press(event) || this.transport.press(event);
    this.frame = html("div", { class: "frame", role: "group", "aria-label": "Animation", onkeydown }, parts);
    mount(this, this.frame);
    this.refresh();
    const [hazard] = this.panels.length === 1 ? this.panels[0].hazards : [];
    if (hazard) this.transport.seek(hazard.frame);
    for (const kind of ["pointerdown", "focusin"]) this.frame.addEventListener(kind, (event) => this.giveWay(event));
    if (this.scene.autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.transport.playByItself();
    tools.follow();
    carryOn(this);
    this.watchSize();
  }

  disconnectedCallback() {
    this.transport.pause();
  }

  get isResting() {
    return this.step === null;
  }

  // Playing by itself ends as soon as the reader takes part. The transport sees to its own buttons.
  giveWay({ target }) {
    if (this.transport.isPlayingByItself() && !this.transport.element.contains(target)) this.transport.seek(null);
  }

  watchSize() {
    let [width, room] = [0, 0];
    const resized = () => {
      if (width === this.clientWidth && Math.abs(room - roomFor(this)) < ADDRESS_BAR) return;
      [width, room] = [this.clientWidth, roomFor(this)];
      requestAnimationFrame(() => this.refresh());
    };
    const observer = new ResizeObserver(resized);
    for (const watched of [this, paneOf(this)].filter(Boolean)) observer.observe(watched);
    addEventListener("resize", resized);
    this.addEventListener("fullscreenchange", () => this.refresh());
    document.fonts.ready.then(() => this.fit());
  }

  fit() {
    if (!this.clientWidth) return;
    this.style.minHeight = `${this.offsetHeight}px`; // or the page would scroll while layouts are tried
    fitPictures(this, this.panels.map(({ picture }) => picture));
    this.style.minHeight = "";
    this.follow();
  }

  refresh() {
    const { state } = this.form;
    this.stage.classList.toggle("stale", state.isRefused);
    const isNarrow = this.clientWidth > 0 && this.clientWidth < NARROW;
    if (this.preset !== state.preset || this.isNarrow !== isNarrow) this.draw(state.preset, isNarrow);
    for (const each of this.panels) each.shown = shownValues(each.panel, state);
    if (this.scene.compare && this.panels[0].panel.cells) markDifferences(this.panels);
    this.note.textContent = state.isRefused ? "" : roundingNote(state.numbers, this.panels);
    this.frames = Math.max(...this.panels.map(({ panel }) => panel.frames.length));

    // Each caption lies over hidden copies of all the others, so the layout never jumps.
    for (const each of this.panels) {
      const spacer = (step) => html("p", { class: "spacer", "aria-hidden": true }, caption(each, step));
      each.captions.replaceChildren(each.caption, ...[null, ...each.panel.frames.keys()].map(spacer));
    }
    this.transport.setLength(this.frames);
    this.fit();
  }

  draw(preset, isNarrow) {
    const chosen = preset === this.preset ? this.panels[0].view.state?.() : "";
    Object.assign(this, { preset, isNarrow });
    this.panels = preset.panels.map((panel) => this.drawPanel(panel));
    this.stage.replaceChildren(...this.panels.map(({ element }) => element));
    const tab = ({ title }, k) => html("button", { type: "button", onclick: () => this.showSourceOf(k) }, title);
    this.tabs.replaceChildren(...(this.panels.length > 1 ? [html("span", {}, "source of"), ...preset.panels.map(tab)] : []));
    if (chosen) queueMicrotask(() => this.restoreView(chosen));
  }

  restoreView(state) {
    this.panels[0].view.restore?.(state);
    this.show(this.step);
  }

  drawPanel(panel) {
    const each = { panel, hazards: panel.hazards ?? [] };
    each.caption = html("p", { class: "caption" });
    each.captions = html("figcaption");
    each.results = html("p", { class: "results" });
    each.view = VIEWS[this.scene.view](panel, {
      panels: this.preset.panels,
      point: (number) => each.caption.replaceChildren(...(number === null ? caption(each, this.step) : pointedAt(each, number))),
      choose: this.form.choose,
      redrawn: () => this.fit(),
      changed: () => this.show(this.step),
      isNarrow: this.isNarrow,
    });
    each.picture = html("div", { class: "picture", tabindex: 0, role: "group", "aria-label": PICTURE_KEYS }, each.view.element);
    each.pointer = makePointer(each.picture, each.view);
    each.window = makeWindow(each.picture);
    const title = panel.title ? html("div", { class: "title" }, panel.title) : null;
    const notes = html("div", { class: "hazards" }, each.results, each.hazards.map((hazard) => this.offer(each, hazard)));
    each.element = html("figure", {}, title, each.captions, each.window.element, notes);
    return each;
  }

  showSourceOf(number) {
    if (!this.panels[number]) return;
    this.sourceOf = number;
    this.show(this.step);
  }

  // A hazard's sentence, with a button that goes to its step and its lines.
  offer(each, hazard) {
    const onclick = () => {
      this.showSourceOf(this.panels.indexOf(each));
      this.transport.seek(hazard.frame);
    };
    const button = html("button", { type: "button", onclick }, `! step ${hazard.frame}`);
    return html("p", { class: "hazard" }, button, " ", withCode(this.scene.brief ? hazard.brief : hazard.text));
  }

  // A step of null is the picture at rest.
  show(step) {
    const before = this.step;
    this.step = step;
    this.stage.classList.toggle("resting", this.isResting);
    for (const each of this.panels) this.showPanel(each);
    this.panels.forEach(({ element }, k) => element.classList.toggle("chosen-panel", k === this.sourceOf));
    this.tabs.querySelectorAll("button").forEach((tab, k) => tab.setAttribute("aria-pressed", k === this.sourceOf));
    this.follow();
    for (const { picture, view, panel, shown } of this.panels) {
      const hasMoved = before !== null && step === before + 1 && step < panel.frames.length;
      if (step !== before) travel(picture, hasMoved ? (view.journeys?.(step, shown) ?? []) : []);
    }
  }

  showPanel(each) {
    const { panel, shown } = each;
    const last = panel.frames.length - 1;
    const step = this.isResting ? (panel.rest ?? last) : Math.min(this.step, last);
    each.pointer.clear();
    each.due = each.hazards.filter(({ frame }) => frame === step && !this.isResting);
    shown.marked = new Set(each.due.flatMap(({ cells }) => cells));
    shown.resting = this.isResting;
    each.view.update(step, shown);
    each.picture.classList.toggle("settled", (this.isResting && panel.rest === undefined) || this.step > last);
    each.caption.setAttribute("aria-live", this.transport.isPlaying() ? "off" : "polite");
    each.caption.replaceChildren(...caption(each, this.step));
    each.results.textContent = panel.results && each.picture.querySelector(".rounded") ? resultsLine(each) : "";
    each.results.style.visibility = step === last ? "" : "hidden";
  }

  follow() {
    for (const { picture, panel, view, window } of this.panels) {
      const example = view.targets?.find(({ number }) => number === panel.frames[this.step]?.example)?.element;
      if (!this.isResting || panel.rest !== undefined || picture.querySelector(".own")) followStep(picture, example);
      window.update();
    }
    const { panel, due } = this.panels[this.sourceOf];
    this.listing.light(panel, panel.frames[this.step]?.lines ?? [], due.flatMap(({ lines }) => lines));
  }
}

customElements.define("scanedu-player", ScaneduPlayer);
