// The states view: what each tile has published, and one tile's walk back through that. Its timeline lies below.

/* global VIEWS, arrow, canvas, drawTimeline, exactRecorded, fitted, html, label, svg */
/* exported drawState, tileColumns */

const STATE_NAMES = { X: "not ready", A: "aggregate", P: "prefix" };

// A drawing with a column for each tile, under its name.
function tileColumns(count, chosen, left, height, description) {
  const pitch = Math.max(84, 700 / count);
  const x = (k) => left + pitch * (k + 0.5);
  const element = canvas(x(count - 0.5) + 14, height, description);
  for (let k = 0; k < count; k++) element.append(label(k === chosen ? "chosen-tile" : "tile", x(k), 9, `tile ${k}`));
  return { element, x, width: Math.min(pitch - 8, 110) };
}

// What one tile has published. Its shape says which kind of message that is.
function drawState(x, top, width, height, isOwn, onclick) {
  const shape = svg("rect", { x: x - width / 2, y: top, width, height });
  const words = label("value", x, top + Math.min(height / 2, 18), "");
  const box = svg("g", { onclick }, shape, words);

  function show(letter, value) {
    box.setAttribute("class", `state clickable ${letter} ${isOwn ? "own" : ""}`);
    shape.setAttribute("rx", letter === "A" ? height / 2 : 7);
    words.textContent = `${letter} ${fitted(exactRecorded(value), 6)}`.trim();
  }
  return { box, show };
}

VIEWS.states = ({ tile, hops, frames, timeline }, { choose }) => {
  const [top, height] = [22, 50];
  const bottom = top + height;
  const description = "What each tile has published, and the chosen tile's walk back";
  const { element, x, width } = tileColumns(frames[0].states.length, tile, 116, bottom + 56, description);
  element.append(label("heading", 6, top + height / 2, "as seen"), label("heading", 6, bottom + 42, "sum so far"));

  const boxes = frames[0].states.map((_, k) => {
    const { box, show } = drawState(x(k), top, width, height, k === tile, () => choose("tile", k));
    element.append(box);
    return { show, name: box.appendChild(label("name", x(k), top + 37, "")) };
  });

  function hop(from, to, text, kind) {
    const [start, end] = [x(from) - 10, x(to) + 10];
    const route = `M${start} ${bottom + 3} C${start} ${bottom + 36} ${end} ${bottom + 40} ${end} ${bottom + 4}`;
    return { route, group: svg("g", {}, arrow(route, kind, true), label("sum-so-far", (start + end) / 2, bottom + 43, text)) };
  }
  const walk = hops.map(([to, sum], k) => ({ ...hop(k ? hops[k - 1][0] : tile, to, exactRecorded(sum), "hop"), sum }));
  const wait = svg("g");
  element.append(...walk.map(({ group }) => group), wait);
  const chart = drawTimeline(timeline, timeline.ticks, tile);

  function update(step, shown) {
    const { states, heard, tick, waitsFor } = frames[step];
    states.forEach(([letter, value], k) => {
      boxes[k].show(letter, value);
      boxes[k].name.textContent = STATE_NAMES[letter];
    });
    walk.forEach(({ group }, k) => (group.style.display = k < heard ? "" : "none"));
    wait.replaceChildren(Number.isInteger(waitsFor) ? hop(waitsFor + 1, waitsFor, "waits", "race").group : "");
    chart.update(tick, shown);
  }

  function journeys(step) {
    const { heard } = frames[step];
    return heard > frames[step - 1].heard ? [{ route: walk[heard - 1].route, text: exactRecorded(walk[heard - 1].sum) }] : [];
  }
  return { element: html("div", {}, element, chart.element), update, journeys };
};
