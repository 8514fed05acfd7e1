// Building elements. Strings always go in as text, never as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== null));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function select(options, chosen, onchange) {
  const element = html("select", { onchange }, options.map(([value, name]) => html("option", { value }, name)));
  element.value = chosen;
  return element;
}

// Fills a custom element. A notebook or a book theme would otherwise take our keys for its own shortcuts.
function mount(host, content) {
  content.addEventListener("keydown", (event) => event.key !== "Escape" && event.stopPropagation());
  host.dataset.lmSuppressShortcuts = "true";
  host.attachShadow({ mode: "open" }).append(html("style", {}, STYLE), content);
}

// Defines an element whose content is built once, from its scene.
function defineElement(tag, build) {
  class Built extends HTMLElement {
    connectedCallback() {
      if (!this.shadowRoot) mount(this, build(JSON.parse(this.dataset.scene)));
    }
  }
  customElements.define(tag, Built);
}

function download(name, type, text) {
  html("a", { download: name, href: `data:${type};charset=utf-8,${encodeURIComponent(text)}` }).click();
}

// Text in which `backquotes` mark code.
const withCode = (text) => text.split("`").map((piece, k) => (k % 2 ? html("var", {}, piece) : piece));

// A drawing that shrinks with the page down to `least` of its size, and scrolls below that.
function canvas(width, height, label, least = 0.68) {
  const style = `max-width: ${width * 1.1}px; min-width: ${width * least}px`;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label, style });
}

// Marks a part of a drawing as past, now or future.
function setTense(element, frame, step) {
  element.dataset.tense = frame < step ? "past" : frame === step ? "now" : "future";
}

// A box with a value in it. Long values get smaller type.
function valueBox(x, y, width, height, kind) {
  const [text, tip] = [svg("text"), svg("title")];
  const rect = svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: kind.includes("register") ? height / 2 : 5 });
  const element = svg("g", { class: `cell ${kind}`, transform: `translate(${x} ${y})` }, rect, text, tip);
  const write = (label, full) => {
    text.textContent = label;
    text.style.fontSize = `${Math.min(15, (1.48 * (width - 4)) / (label.length || 1))}px`;
    tip.textContent = full;
  };
  return { element, write };
}

const VIEWS = {};
