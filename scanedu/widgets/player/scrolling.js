// A picture that does not fit: it shows which ways it scrolls, keeps its rows' names, and follows the present step.

/* global drawingsIn, html */
/* exported followStep, makeWindow */

const EDGES = { left: "‹", right: "›", top: "⌃", bottom: "⌄" };
const ACTIVE = '.cell[data-tense="now"]:not(.echo), [data-tense="now"] > .cell, .cursor, .moved, .conflict, .own';

// Gives {element, update()}.
function makeWindow(picture) {
  const names = html("div", { class: "names", "aria-hidden": true });
  const edges = Object.entries(EDGES).map(([side, sign]) => html("div", { class: `more ${side}`, "aria-hidden": true }, sign));

  // Copies of the labels at the far left, which stay while the rest slides under them.
  function showNames() {
    const frame = picture.getBoundingClientRect();
    const labels = picture.scrollLeft > 4 ? drawingsIn(picture).flatMap((drawing) => [...drawing.querySelectorAll("text.row, text.heading")]) : [];
    const copies = labels.filter((label) => label.getAttribute("x") < 10 && label.textContent.length < 20).map((label) => {
      const { top, height } = label.getBoundingClientRect();
      return html("span", { style: `top: ${top + height / 2 - frame.top}px` }, label.textContent);
    });
    names.replaceChildren(...copies);
    names.style.width = `${Math.max(0, ...copies.map((copy) => copy.offsetWidth))}px`;
  }

  function update() {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = picture;
    const hidden = [scrollLeft, scrollWidth - clientWidth - scrollLeft, scrollTop, scrollHeight - clientHeight - scrollTop];
    edges.forEach((edge, k) => (edge.hidden = hidden[k] < 4));
    showNames();
  }

  picture.addEventListener("scroll", update);
  return { element: html("div", { class: "window" }, picture, names, edges), update };
}

// If the active cells don't all fit, it goes to the one that the caption is about.
function followStep(picture, example) {
  const own = picture.querySelector(".own");
  const active = own ? [own] : [...picture.querySelectorAll(ACTIVE)];
  const boxes = active.map((element) => element.getBoundingClientRect()).filter(({ height }) => height);
  if (!boxes.length) return;
  const frame = picture.getBoundingClientRect();
  const chosen = example?.getBoundingClientRect() ?? boxes[0];

  // `covered` is what the rows' names and the signs at the edges may hide.
  function offset(near, far, size, covered) {
    const [first, last] = [Math.min(...boxes.map((box) => box[near])), Math.max(...boxes.map((box) => box[far]))];
    const [start, room] = [frame[near] + covered, size - covered - 16];
    const [from, to] = last - first <= room ? [first, last] : [chosen[near], chosen[far]];
    return from >= start && to <= start + room ? 0 : (from + to) / 2 - (start + room / 2);
  }
  const [left, top] = [offset("left", "right", picture.clientWidth, 70), offset("top", "bottom", picture.clientHeight, 16)];
  picture.scrollBy({ left, top, behavior: "instant" });
}
