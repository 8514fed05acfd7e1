// The phases view: a band for each tile and a row for each launch. A tile opens to show its tree.

/* global VIEWS, arrow, canvas, drawBand, html, hue, label, setTense, svg, valueBox */

const LAUNCH_HEIGHT = 66;

// The cells of one tile in one launch, as a panel for the network view.
function insideOf(panel, tile) {
  const { first, last } = panel.groups[tile];
  const own = new Set(panel.insides[tile].cells.filter((number) => panel.cells[number].row !== undefined));
  const rows = [...new Set([...own].map((number) => panel.cells[number].row))].sort((a, b) => a - b);
  const placed = (cell) => ({ ...cell, row: rows.indexOf(cell.row), column: cell.column - first, frame: 0 });
  const cells = panel.cells.map((cell, number) => (own.has(number) ? placed(cell) : { ...cell, row: undefined }));
  return { cells, rows: rows.map((row) => panel.rows[row]), columns: last - first + 1, indices: panel.indices.slice(first, last + 1), groups: [] };
}

function drawPhases(panel, open) {
  const { cells, groups, launches } = panel;
  const [left, pitch, gap, boxHeight] = [156, 40, 14, 27];
  const tileOf = (number) => groups.findIndex(({ last }) => cells[number].column <= last);
  const columnX = (column, tile) => left + pitch * (column + 0.5) + gap * (tile + 0.5);
  const middle = (tile) => columnX((groups[tile].first + groups[tile].last) / 2, tile);
  const right = columnX(panel.columns - 0.5, groups.length - 0.5);

  const places = new Map(); // of each cell that is drawn
  const parts = [];
  const routes = [];
  let y = 42;

  function addCell(number, x, kind, frame) {
    const box = valueBox(x, y, pitch - 3, boxHeight, `${kind} ${hue(tileOf(number))}`);
    places.set(number, { x, y });
    parts.push({ ...box, number, frame });
  }

  function addArrow(route, tile, frame, source) {
    parts.push({ element: arrow(route, `tinted ${hue(tile)}`), frame });
    if (source !== undefined) routes.push({ route, frame, source });
  }

  const addRow = (numbers, frame) => numbers.forEach((number) => addCell(number, columnX(cells[number].column, tileOf(number)), "element", frame));

  function addTitle({ title, traffic }, frame, at) {
    parts.push({ element: svg("g", {}, label("heading", 0, at - 9, `${frame}. ${title}`), label("row", 0, at + 9, traffic)), frame });
  }

  // A launch that works on the tiles. Each result comes from its own tile, and perhaps from a prefix.
  function addTileLaunch(launch, frame) {
    const long = launch.writes.filter(({ short }) => !short);
    const short = launch.writes.filter(({ short }) => short);
    y += LAUNCH_HEIGHT;
    addTitle(launch, frame, y);
    groups.forEach((group, tile) => {
      const writes = (long.length ? long : short).filter(({ cell }) => tileOf(cell) === tile);
      const sources = [...new Set(writes.flatMap(({ from }) => from))].filter((source) => places.has(source));
      const element = sources.find((source) => !places.get(source).isShort);
      const edge = y - boxHeight / 2 - 2;
      const isJustAbove = places.get(element)?.y === y - LAUNCH_HEIGHT; // from further up, the band leads the eye
      if (isJustAbove) addArrow(`M${middle(tile)} ${y - LAUNCH_HEIGHT + boxHeight / 2 + 2} V${edge}`, tile, frame);
      for (const source of sources.filter((each) => places.get(each).isShort)) {
        const from = places.get(source);
        const ends = writes.map(({ cell }) => columnX(cells[cell].column, tile));
        const start = from.y + boxHeight / 2;
        for (const end of ends) addArrow(`M${from.x} ${start} C${from.x} ${start + 18} ${end} ${edge - 26} ${end} ${edge}`, tile, frame, source);
      }
    });
    addRow(long.map(({ cell }) => cell), frame);
    if (long.length && short.length) y += 38;
    for (const { cell } of short) addShort(cell, "total", long.length ? groups[tileOf(cell)].last : null, frame);
  }

  function addShort(number, name, column, frame) {
    const tile = tileOf(number);
    const x = column === null ? middle(tile) : columnX(column, tile);
    const isAtTheLeft = x < middle(tile);
    addCell(number, x, "solid", frame);
    places.get(number).isShort = true;
    parts.push({ element: label(isAtTheLeft ? "row" : "count", x + (isAtTheLeft ? 24 : -24), y, name), frame });
  }

  // The launch in between, which all the tiles' totals pass through.
  function addBetween(launch, frame) {
    y += 50;
    addTitle(launch, frame, y + 20);
    const bar = svg("rect", { class: "bar", x: left + 6, y: y - 11, width: right - left - 12, height: 22, rx: 11 });
    parts.push({ element: svg("g", {}, bar, label("bar-name", (left + right) / 2, y, "an exclusive scan")), frame });
    for (const [number, from] of [...places].filter(([, place]) => place.isShort && place.y === y - 50)) {
      addArrow(`M${from.x} ${from.y + boxHeight / 2} V${y - 13}`, tileOf(number), frame, number);
    }
    y += 50;
    for (const { cell } of launch.writes) {
      addShort(cell, "prefix", groups[tileOf(cell)].first, frame);
      addArrow(`M${places.get(cell).x} ${y - 39} V${y - boxHeight / 2 - 2}`, tileOf(cell), frame);
    }
  }

  parts.push({ element: label("heading", 0, y, "input"), frame: 0 });
  addRow(Array.from({ length: panel.inputs }, (_, number) => number), 0);
  launches.forEach((launch, k) => (launch.between ? addBetween : addTileLaunch)(launch, k + 1));

  const element = canvas(right + 2, y + 24, "Tiles as bands, and what each launch makes of them");
  groups.forEach(({ name, first, last }, tile) => {
    const width = pitch * (last - first + 1) + gap - 6;
    const band = drawBand(tile, name, middle(tile) - width / 2, width, y + 24);
    band.classList.add("clickable");
    band.onclick = () => open(tile);
    element.append(band);
  });
  element.append(...parts.map((part) => part.element));
  return { element, parts, routes };
}

VIEWS.phases = (panel, tools) => {
  const { element, parts, routes } = drawPhases(panel, toggle);
  const buttons = panel.groups.map(({ name }, tile) => html("button", { type: "button", "aria-pressed": false, onclick: () => toggle(tile) }, name));
  const note = html("span");
  const inside = html("div");
  let opened = null;
  let tree = null;
  let latest = null;

  function toggle(tile) {
    opened = opened === tile ? null : tile;
    tree = opened === null ? null : VIEWS.network(insideOf(panel, opened), tools);
    buttons.forEach((button, k) => button.setAttribute("aria-pressed", k === opened));
    note.textContent = tree ? `Its block's work in launch ${panel.insides[opened].launch + 1}:` : "";
    inside.replaceChildren(tree?.element ?? "");
    tree?.update(1, latest);
    tools.redrawn();
  }

  function update(step, shown) {
    latest = shown;
    for (const part of parts) {
      setTense(part.element, part.frame, step);
      part.write?.(shown.labels[part.number]);
    }
    tree?.update(1, shown);
  }

  return {
    element: html("div", {}, element, html("div", { class: "opener" }, "Look inside", buttons, note), inside),
    update,
    journeys: (step, shown) => routes.filter(({ frame }) => frame === step).map(({ route, source }) => ({ route, text: shown.labels[source] })),
    get targets() {
      return tree?.targets ?? [];
    },
    state: () => String(opened ?? ""),
    restore: (text) => text && Object.hasOwn(panel.groups, text) && Number(text) >= 0 && toggle(Number(text)),
  };
};
