// The traffic view: each launch as a band of reads, blocks and writes, under a counter of the words moved.

VIEWS.traffic = (panel) => {
  const { cells, columns, launches, frames, inputs } = panel;
  const [left, pitch, rowHeight] = [124, columns <= 16 ? 35 : 26, 29];
  const x = (column) => left + pitch * (column + 0.5);
  const width = x(columns) + 30;
  const [drawing, parts, boxes] = [[], [], []];
  let y = 62;

  function addRow({ array, cells: numbers }, verb, frame) {
    const row = svg("g", {}, svg("text", { class: "row", x: 8, y }, `${verb} ${array}`));
    row.append(svg("text", { class: "count", x: width - 6, y }, `+${numbers.length}`));
    for (const number of new Set(numbers)) {
      const box = valueBox(x(cells[number].column), y, pitch - 4, 22, verb === "write" ? "apply" : "copy");
      boxes.push({ ...box, number });
      row.append(box.element);
    }
    parts.push({ element: row, frame });
    y += rowHeight;
  }

  function addBlocks({ blocks }, frame) {
    const bars = blocks.map(([block, first, last]) => [
      svg("rect", { class: `tint ${blocks.length > 1 ? hue(Math.round(first / (last - first + 1))) : ""}`, x: x(first - 0.45), y: y - 9, width: pitch * (last - first + 0.9), height: 18, rx: 9 }),
      svg("text", { class: "index", x: x((first + last) / 2), y }, last > first ? `↓ block ${block} ↓` : block),
    ]);
    parts.push({ element: svg("g", {}, bars), frame });
    y += rowHeight;
  }

  launches.forEach((launch, k) => {
    const top = y - 10;
    drawing.push(svg("text", { class: "heading", x: 8, y: y + 4 }, `Launch ${k + 1}: ${launch.name}`));
    y += rowHeight;
    for (const row of launch.reads) addRow(row, "read", 2 * k + 1);
    addBlocks(launch, 2 * k + 1);
    for (const row of launch.writes.toReversed()) addRow(row, "write", 2 * k + 2);
    drawing.unshift(svg("rect", { class: "band", x: 0, y: top, width, height: y - top - 10, rx: 6 }));
    y += 8;
  });

  const marks = Math.max(5, Math.ceil(frames.at(-1).words / inputs));
  const along = (words) => (words / inputs / marks) * pitch * columns;
  const meter = svg("rect", { class: "meter", x: left, y: 8, height: 16, rx: 3 });
  const extra = svg("rect", { class: "meter extra", y: 8, height: 16, rx: 3 });
  const count = svg("text", { class: "heading", x: 8, y: 16 });
  drawing.push(svg("rect", { class: "band", x: left, y: 8, width: along(marks * inputs), height: 16, rx: 3 }), meter, extra, count);
  for (let k = 1; k <= marks; k++) {
    drawing.push(svg("path", { class: "wire", d: `M${left + along(k * inputs)} 8 v20` }));
    drawing.push(svg("text", { class: "index", x: left + along(k * inputs), y: 37 }, `${k > 1 ? k : ""}n`));
  }

  const element = canvas(width, y - 14, "What each launch reads from global memory and writes to it");
  element.append(...drawing, ...parts.map((part) => part.element));

  function update(step, shown) {
    for (const part of parts) setTense(part.element, part.frame, step);
    for (const box of boxes) box.write(shown.labels[box.number]);
    const bulk = frames[step].words - frames[step].extra;
    meter.setAttribute("width", along(bulk));
    fill(extra, { x: left + along(bulk), width: along(frames[step].extra) }, []);
    count.textContent = `${bulk} + ${frames[step].extra} words`;
  }
  return { element, update };
};
