// The digits view: for each digit, what each tile has published, and one tile's walk back through that.

/* global VIEWS, arrow, canvas, label, svg */

VIEWS.digits = ({ tile, digits, hops, frames }, { choose }) => {
  const count = frames[0].states[0].length;
  const [left, top, height, rowHeight] = [90, 22, 32, 76];
  const pitch = Math.max(84, 700 / count);
  const width = Math.min(pitch - 8, 110);
  const x = (k) => left + pitch * (k + 0.5);
  const y = (row) => top + row * rowHeight;
  const element = canvas(x(count - 0.5) + 14, y(digits.length), "What each tile has published of each digit");
  frames[0].states[0].forEach((_, k) => element.append(label(k === tile ? "chosen-tile" : "tile", x(k), 9, `tile ${k}`)));

  function drawState(row, k) {
    const shape = svg("rect", { x: x(k) - width / 2, y: y(row), width, height });
    const words = label("value", x(k), y(row) + height / 2, "");
    return { box: svg("g", { onclick: () => choose("tile", k) }, shape, words), shape, words };
  }

  function drawHop(row, from, to, sum) {
    const [start, end, bottom] = [x(from) - 10, x(to) + 10, y(row) + height];
    const route = `M${start} ${bottom + 3} C${start} ${bottom + 22} ${end} ${bottom + 26} ${end} ${bottom + 4}`;
    const words = label("sum-so-far", (start + end) / 2, bottom + 30, `${sum}`);
    return { route, text: `${sum}`, group: svg("g", {}, arrow(route, "hop", true), words) };
  }

  const rows = digits.map((digit, row) => {
    const boxes = frames[0].states[row].map((_, k) => drawState(row, k));
    const walk = hops[row].map(([to, sum]) => drawHop(row, to + 1, to, sum));
    element.append(label("heading", 6, y(row) + height / 2, `digit ${digit}`));
    element.append(...boxes.map(({ box }) => box), ...walk.map(({ group }) => group));
    return { boxes, walk };
  });

  function update(step) {
    const { states, heard } = frames[step];
    rows.forEach(({ boxes, walk }, row) => {
      states[row].forEach(([letter, value], k) => {
        const { box, shape, words } = boxes[k];
        box.setAttribute("class", `state clickable ${letter} ${k === tile ? "own" : ""}`);
        shape.setAttribute("rx", letter === "A" ? height / 2 : 7);
        words.textContent = `${letter} ${value}`.trim();
      });
      walk.forEach(({ group }, k) => (group.style.display = k < heard[row] ? "" : "none"));
    });
  }

  const journeys = (step) => rows.flatMap(({ walk }, row) => walk.slice(frames[step - 1].heard[row], frames[step].heard[row]));
  return { element, update, journeys };
};
