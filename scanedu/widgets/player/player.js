// The element that puts the parts together: a form, a panel for each trace, the transport and the source.

/* global VIEWS, caption, carryOn, field, fitPictures, followStep, html, makeForm, makeListing, makePointer, makeTools */
/* global makeTransport, markDifferences, mount, pointedAt, resultsLine, select, shownValues, travel, withCode */

const PICTURE_KEYS = "Picture: the left and right keys step, and the up and down keys point at cells";

class ScaneduPlayer extends HTMLElement {
  connectedCallback() {
    if (this.shadowRoot) return;
    this.scene = JSON.parse(this.dataset.scene);
    this.form = makeForm(this.scene, () => this.refresh());
    this.transport = makeTransport((step) => this.show(step));
    this.listing = makeListing(this.scene.listings);
    this.stage = html("div", { class: "stage" });
    this.tabs = html("div", { class: "tabs" });
    this.sourceOf = this.scene.compare ? this.scene.presets[0].panels.length - 1 : 0;
    this.step = null; // at rest

    const tools = makeTools(this);
    const parts = [this.form.element, this.transport.element, this.stage, this.tabs, this.listing.element, tools.element];
    mount(this, html("div", { class: "frame", role: "group", "aria-label": "Animation", onkeydown: this.transport.press }, parts));
    this.refresh();
    const [hazard] = this.panels.length === 1 ? this.panels[0].hazards : [];
    if (hazard) this.transport.seek(hazard.frame);
    this.hasLeftRest = false;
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

  watchSize() {
    let width = 0;
    const resized = () => {
      if (width !== this.clientWidth) requestAnimationFrame(() => this.fit());
      width = this.clientWidth;
    };
    new ResizeObserver(resized).observe(this);
    this.addEventListener("fullscreenchange", () => this.fit());
    for (const kind of ["click", "keydown", "input"]) this.addEventListener(kind, () => this.comeIntoView());
  }

  // Only when a reader has just left the picture at rest: a page must not move by itself.
  comeIntoView() {
    if (this.hasLeftRest && !this.matches(":fullscreen")) this.listing.element.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (this.hasLeftRest) this.transport.element.scrollIntoView({ block: "nearest", behavior: "instant" });
    this.hasLeftRest = false;
  }

  fit() {
    if (!this.clientWidth) return;
    fitPictures(this, this.panels.map(({ picture }) => picture));
    this.follow();
  }

  refresh() {
    const { state } = this.form;
    this.stage.classList.toggle("stale", state.isRefused);
    if (this.preset !== state.preset) this.draw(state.preset);
    for (const each of this.panels) each.shown = shownValues(each.panel, state);
    if (this.scene.compare && this.panels[0].panel.cells) markDifferences(this.panels);
    this.frames = Math.max(...this.panels.map(({ panel }) => panel.frames.length));

    // Each caption lies over hidden copies of all the others, so the layout never jumps.
    for (const each of this.panels) {
      const spacer = (step) => html("p", { class: "spacer", "aria-hidden": true }, caption(each, step));
      each.captions.replaceChildren(each.caption, ...[null, ...each.panel.frames.keys()].map(spacer));
    }
    this.transport.setLength(this.frames);
    this.fit();
  }

  draw(preset) {
    this.preset = preset;
    this.panels = preset.panels.map((panel) => this.drawPanel(panel));
    const isNarrow = ({ panel }) => (panel.rows || panel.bands) && panel.columns <= 9;
    this.stage.classList.toggle("pairs", this.panels.length > 1 && this.panels.every(isNarrow));
    this.stage.replaceChildren(...this.panels.map(({ element }) => element));
    this.choice = select(preset.panels.map(({ title }, k) => [k, title]), this.sourceOf, () => this.showSourceOf(Number(this.choice.value)));
    this.tabs.replaceChildren(...(this.panels.length > 1 ? [field("source of", this.choice)] : []));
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
    });
    each.picture = html("div", { class: "picture", tabindex: 0, role: "group", "aria-label": PICTURE_KEYS }, each.view.element);
    each.pointer = makePointer(each.picture, each.view);
    const title = panel.title ? html("div", { class: "title" }, panel.title) : null;
    const notes = html("div", { class: "hazards" }, each.results, each.hazards.map((hazard) => this.offer(each, hazard)));
    each.element = html("figure", {}, title, each.captions, each.picture, notes);
    return each;
  }

  showSourceOf(number) {
    if (!this.panels[number]) return;
    this.choice.value = this.sourceOf = number;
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
    if ((before === null) !== this.isResting) {
      this.hasLeftRest = !this.isResting && !this.transport.isPlayingByItself();
      if (!this.transport.isPlayingByItself()) this.fit();
    }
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
    for (const { picture, panel, view } of this.isResting ? [] : this.panels) {
      followStep(picture, view.targets?.find(({ number }) => number === panel.frames[this.step]?.example)?.element);
    }
    const { panel, due } = this.panels[this.sourceOf];
    this.listing.light(panel, panel.frames[this.step]?.lines ?? [], due.flatMap(({ lines }) => lines));
  }
}

customElements.define("scanedu-player", ScaneduPlayer);
