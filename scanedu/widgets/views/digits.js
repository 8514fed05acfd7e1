// The digits view: for each digit, what each tile has published, and one tile's walk back through that.

/* global VIEWS, arrow, drawState, label, svg, tileColumns */

VIEWS.digits = ({ tile, digits, hops, frames }, { choose }) => {
  const [top, height, rowHeight] = [22, 32, 76];
  const y = (row) => top + row * rowHeight;
  const description = "What each tile has published of each digit";
  const { element, x, width } = tileColumns(frames[0].states[0].length, tile, 90, y(digits.length), description);

  function drawHop(row, from, to, sum) {
    const [start, end, bottom] = [x(from) - 10, x(to) + 10, y(row) + height];
    const route = `M${start} ${bottom + 3} C${start} ${bottom + 22} ${end} ${bottom + 26} ${end} ${bottom + 4}`;
    const words = label("sum-so-far", (start + end) / 2, bottom + 30, `${sum}`);
    return { route, text: `${sum}`, group: svg("g", {}, arrow(route, "hop", true), words) };
  }

  const rows = digits.map((digit, row) => {
    const boxes = frames[0].states[row].map((_, k) => drawState(x(k), y(row), width, height, k === tile, () => choose("tile", k)));
    const walk = hops[row].map(([to, sum]) => drawHop(row, to + 1, to, sum));
    element.append(label("heading", 6, y(row) + height / 2, `digit ${digit}`));
    element.append(...boxes.map(({ box }) => box), ...walk.map(({ group }) => group));
    return { boxes, walk };
  });

  function update(step) {
    const { states, heard } = frames[step];
    rows.forEach(({ boxes, walk }, row) => {
      states[row].forEach(([letter, value], k) => boxes[k].show(letter, value));
      walk.forEach(({ group }, k) => (group.style.display = k < heard[row] ? "" : "none"));
    });
  }

  const journeys = (step) => rows.flatMap(({ walk }, row) => walk.slice(frames[step - 1].heard[row], frames[step].heard[row]));
  return { element, update, journeys };
};
