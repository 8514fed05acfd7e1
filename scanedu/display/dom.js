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
