// The network view: a row for each step, and a line from each value to its uses.

/* global VIEWS, canvas, drawBand, label, setTense, svg, valueBox */

const BOX_HEIGHT = 23;

function networkLayout({ rows, columns, groups, labels }, isNarrow) {
  const roomy = labels ? 68 : columns <= 9 ? 56 : columns <= 17 ? 44 : 28;
  const pitch = isNarrow ? Math.min(roomy, labels ? 44 : 36) : roomy;
  const rowHeight = rows.length > 14 ? 35 : rows.length > 9 ? 42 : columns > 17 ? 62 : 52;
  const left = (isNarrow ? 6 : 20) + 7.6 * Math.max(...rows.map((name) => name.length));
  const top = groups.length ? 54 : 36;
  const x = (column) => left + pitch * (column + 0.5);
  const y = (row) => top + rowHeight * row;
  return { pitch, rowHeight, top, x, y, boxWidth: pitch - (pitch > 40 ? 9 : 3), height: y(rows.length - 1) + 20 };
}

// With bands for the columns, the rows are parted by lines. Without, every other phase is shaded.
function networkGround({ rows, indices, groups }, { pitch, rowHeight, top, x, y, height }) {
  const parts = groups.map(({ name, first, last }, k) => drawBand(k, name, x(first - 0.5) + 1, pitch * (last - first + 1) - 2, height));
  parts.push(...indices.map((index, column) => label("index", x(column), top - 24, index)));
  let isShaded = false;
  for (let row = 0, last; row < rows.length; row = last + 1) {
    last = row;
    while (rows[last + 1] === rows[row] && last + 2 < rows.length) last++;
    const stripe = { class: "band", x: 0, y: y(row - 0.5), width: "100%", height: rowHeight * (last - row + 1), rx: 6 };
    if (groups.length && row) parts.push(svg("path", { class: "rule", d: `M0 ${y(row - 0.5)} H${x(-0.6)}` }));
    if (!groups.length && isShaded) parts.push(svg("rect", stripe));
    parts.push(label("row", 6, y((row + last) / 2), rows[row]));
    isShaded = !isShaded;
  }
  return parts;
}

VIEWS.network = (panel, { point, isNarrow }) => {
  const { cells } = panel;
  const layout = networkLayout(panel, isNarrow);
  const { pitch, x, y } = layout;
  const element = canvas(x(panel.columns - 0.5) + 4, layout.height, "The flow of data through the kernel");
  const wires = svg("g");
  const boxes = svg("g");
  element.append(...networkGround(panel, layout), wires, boxes);

  const parts = []; // each with the cell that it shows or feeds, and the frame in which it appears
  const routes = [];
  const targets = [];
  const taken = new Set(cells.map((cell) => `${cell.row} ${cell.column}`));
  const echoes = new Set();

  function addBox(number, row, kind, frame) {
    const box = valueBox(x(cells[number].column), y(row), layout.boxWidth, BOX_HEIGHT, kind);
    boxes.append(box.element);
    parts.push({ ...box, number, frame });
    if (kind !== "echo") targets.push({ element: box.element, number, light: (isOn) => light(isOn ? number : null) });
  }

  function addWire(number, d, kind, frame) {
    parts.push({ element: wires.appendChild(svg("path", { class: `wire ${kind}`, d })), number, frame });
  }

  function connect(number, cell, sourceNumber, source) {
    const [from, to, edge] = [x(source.column), x(cell.column), BOX_HEIGHT / 2];
    const [start, above, end] = [y(source.row) + edge, y(cell.row - 1) + edge, y(cell.row) - edge];
    const addLast = (d, kind) => {
      addWire(number, d, kind, cell.frame);
      routes.push({ frame: cell.frame, route: d, source: sourceNumber });
    };
    if (source.row >= cell.row) {
      return addLast(`M${from} ${y(source.row) - edge} Q${(from + to) / 2} ${end - 24} ${to} ${end}`, "race");
    }
    const between = Array.from({ length: cell.row - source.row - 1 }, (_, k) => source.row + k + 1);
    if (between.some((row) => taken.has(`${row} ${source.column}`))) {
      const gap = from + pitch / 2; // other cells stand in the way, so go round them
      return addLast(`M${from} ${start} L${gap} ${start + 8} V${above} L${to} ${end}`, cell.kind);
    }
    // A value from far above is shown again, just over the row that uses it.
    if (between.length && cell.kind === "apply" && !echoes.has(`${cell.row - 1} ${source.column}`)) {
      echoes.add(`${cell.row - 1} ${source.column}`);
      addBox(sourceNumber, cell.row - 1, "echo", Math.max(cell.frame - 1, source.frame));
    }
    const down = (row) => (echoes.has(`${row} ${source.column}`) ? `V${y(row) - edge} M${from} ${y(row) + edge}` : `V${y(row) + edge}`);
    if (between.length) addWire(number, `M${from} ${start} ${between.map(down).join(" ")}`, "carry", cell.frame);
    addLast(`M${from} ${above} L${to} ${end}`, cell.kind);
  }

  const drawn = [...cells.entries()].filter(([, cell]) => cell.row !== undefined);
  drawn.sort(([, a], [, b]) => a.row - b.row || a.column - b.column);
  const seen = new Set();
  for (const [number, cell] of drawn) {
    if (seen.has(`${cell.row} ${cell.column}`)) continue; // many threads worked out the same thing
    seen.add(`${cell.row} ${cell.column}`);
    addBox(number, cell.row, cell.kind + (cell.name ? "" : " register"), cell.frame);
    for (const source of cell.from) if (cells[source].row !== undefined) connect(number, cell, source, cells[source]);
  }

  // Pointing at a cell lights all that fed it.
  function light(number) {
    const fed = new Set(number === null ? [] : [number]);
    for (const each of fed) cells[each].from.forEach((source) => fed.add(source));
    element.classList.toggle("pointing", number !== null);
    for (const part of parts) part.element.classList.toggle("fed", fed.has(part.number));
    point(number);
  }

  function update(step, shown) {
    for (const part of parts) {
      setTense(part.element, part.frame, step);
      const differs = shown.differing.has(part.number);
      const marked = shown.marked.has(part.number) && !part.element.matches(".echo");
      part.element.classList.toggle("differs", differs || marked);
      part.write?.(shown.labels[part.number], differs ? "✗" : marked ? "!" : "");
    }
  }

  const journeys = (step, shown) => routes.filter(({ frame }) => frame === step).map(({ route, source }) => ({ route, text: shown.labels[source] }));
  return { element, update, journeys, targets };
};
