// The states view: what each tile has published, and one tile's walk back through that. Its timeline lies below.

/* global VIEWS, arrow, canvas, drawTimeline, exactRecorded, fitted, html, label, svg */

const STATE_NAMES = { X: "not ready", A: "aggregate", P: "prefix" };

VIEWS.states = ({ tile, hops, frames, timeline }, { choose }) => {
  const count = frames[0].states.length;
  const [left, top, height] = [116, 22, 50];
  const pitch = Math.max(84, 700 / count);
  const width = Math.min(pitch - 8, 110);
  const x = (k) => left + pitch * (k + 0.5);
  const bottom = top + height;
  const element = canvas(x(count - 0.5) + 14, bottom + 56, "What each tile has published, and the chosen tile's walk back");
  element.append(label("heading", 6, top + height / 2, "as seen"), label("heading", 6, bottom + 42, "sum so far"));

  const boxes = frames[0].states.map((_, k) => {
    const shape = svg("rect", { x: x(k) - width / 2, y: top, width, height });
    const words = label("value", x(k), top + 18, "");
    const name = label("name", x(k), top + 37, "");
    const box = svg("g", { onclick: () => choose("tile", k) }, shape, words, name);
    element.append(label(k === tile ? "chosen-tile" : "tile", x(k), 9, `tile ${k}`), box);
    return { box, shape, words, name };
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
      const { box, shape, words, name } = boxes[k];
      box.setAttribute("class", `state clickable ${letter} ${k === tile ? "own" : ""}`);
      shape.setAttribute("rx", letter === "A" ? height / 2 : 7);
      words.textContent = `${letter} ${fitted(exactRecorded(value), 6)}`.trim();
      name.textContent = STATE_NAMES[letter];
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
