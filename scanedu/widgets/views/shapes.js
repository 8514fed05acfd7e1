// The parts that every view is drawn from.

/* global fitted, svg */
/* exported VIEWS, arrow, canvas, drawBand, hue, label, setTense, valueBox */

// Each takes a panel and {point, choose, panels, isNarrow, redrawn, changed}, and gives {element, update(step, shown)}. It may also give
// `journeys(step, shown)`, `targets` to point at, and `state()` and `restore(text)` for links.
const VIEWS = {};

const LARGEST_TYPE = 15;
const SMALLEST_TYPE = 11;
const DIGIT_WIDTH = 0.62; // of the type's size

// framing.js gives it its size on the page.
function canvas(width, height, description) {
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description });
}

// Marks a part of a drawing as past, now or future.
function setTense(element, frame, step) {
  element.dataset.tense = frame < step ? "past" : frame === step ? "now" : "future";
}

// The class that gives a tile, a block or a lane its colour.
const hue = (number) => `hue-${number % 4}`;

const label = (kind, x, y, text) => svg("text", { class: kind, x, y }, text);

// A box with a value in it. A long value gets smaller type and then, if it still does not fit, fewer digits and a ≈.
function valueBox(x, y, width, height, kind) {
  const text = svg("text");
  const tip = svg("title");
  const corner = kind.includes("register") ? height / 2 : 5;
  const rect = svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: corner });
  const element = svg("g", { class: `cell ${kind}`, transform: `translate(${x} ${y})` }, rect, text, tip);
  const room = (width - 3) / DIGIT_WIDTH;

  function write(value, mark = "", title = value) {
    const short = fitted(value, Math.floor(room / SMALLEST_TYPE) - mark.length);
    text.textContent = mark + short;
    text.style.fontSize = `${Math.min(LARGEST_TYPE, height - 2, room / text.textContent.length)}px`;
    tip.textContent = title;
    element.classList.toggle("rounded", short.startsWith("≈"));
  }
  return { element, write };
}

// The ground of a tile, a segment or a warp, with its name at the top.
function drawBand(number, name, left, width, height) {
  const words = 7 * name.length < width ? name : String(number);
  const ground = svg("rect", { class: "tint", x: left, y: 0, width, height, rx: 8 });
  return svg("g", { class: hue(number) }, ground, label("band-name", left + width / 2, 12, words));
}

// A line whose last stretch points downwards, or upwards, and ends in a head.
function arrow(route, kind, upwards = false) {
  const head = upwards ? "m-4 7 l4 -7 l4 7" : "m-4 -7 l4 7 l4 -7";
  return svg("path", { class: `wire ${kind}`, d: `${route} ${head}` });
}
