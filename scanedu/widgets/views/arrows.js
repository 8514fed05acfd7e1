// The arrows view: arrays as rows, and an arrow for each write. One that loses its slot turns dashed.

VIEWS.arrows = ({ bands, columns, labels }, { isNarrow }) => {
  const roomy = labels ? 58 : columns <= 9 ? 46 : columns <= 17 ? 38 : 28;
  const [left, pitch, rowHeight, gapHeight] = [76, isNarrow ? Math.min(roomy, labels ? 44 : 36) : roomy, 30, 62];
  const x = (column) => left + pitch * (column + 0.5);
  const width = Math.max(x(columns), 300);
  const [drawing, updates, routes] = [[], [], []];
  let top = 22;
  for (let column = 0; column < columns; column++) drawing.push(svg("text", { class: "index", x: x(column), y: 10 }, column));

  for (const band of bands) {
    const y = (row) => top + 38 + rowHeight * row + (row >= band.gap ? gapHeight : 0);
    const height = y(band.rows.length - 1) + 20 - top;
    drawing.push(svg("rect", { class: "band", x: 0, y: top, width, height, rx: 6 }), svg("text", { class: "heading", x: 8, y: top + 13 }, band.name));

    band.rows.forEach(({ name, values }, row) => {
      drawing.push(svg("text", { class: "row", x: 8, y: y(row) }, name));
      values.forEach((before, column) => {
        const writes = band.arrows.filter(({ to }) => to[0] === row && to[1] === column);
        const box = valueBox(x(column), y(row), pitch - 6, 23, writes.length ? "apply" : "copy");
        drawing.push(box.element);
        updates.push((step) => {
          const done = writes.findLast(({ frame }) => frame <= step);
          const value = done?.value ?? before;
          box.write(labels?.[value] ?? exactRecorded(value));
          const ready = !writes.length || before ? band.frame - 1.5 : Infinity;
          setTense(box.element, done?.frame ?? ready, step);
        });
      });
    });

    for (const arrow of band.arrows.filter(({ from }) => from)) {
      const [x0, y0, x1, y1] = [x(arrow.from[1]), y(arrow.from[0]) + 12, x(arrow.to[1]), y(arrow.to[0]) - 13];
      const [bend, tip] = [(y0 + y1) / 2, x1 + 7 * Math.tanh((x0 - x1) / 60)]; // arrows into one slot land side by side
      const path = svg("path", { class: "wire apply", d: `M${x0} ${y0} C${x0} ${bend} ${tip} ${bend - 8} ${tip} ${y1} m-3.5 -6 l3.5 6 l3.5 -6` });
      const next = band.arrows.find((other) => other.frame > arrow.frame && other.kind === "store" && String(other.to) === String(arrow.to));
      drawing.push(path);
      const route = `M${x0} ${y0 - 12} V${y0} C${x0} ${bend} ${tip} ${bend - 8} ${tip} ${y1}`;
      const carried = band.rows[arrow.from[0]].values[arrow.from[1]];
      routes.push({ frame: arrow.frame, route, text: labels?.[carried] ?? exactRecorded(carried) });
      updates.push((step) => {
        setTense(path, arrow.frame, step);
        path.classList.toggle("lost", step >= (arrow.kind === "poll" ? arrow.frame : (next?.frame ?? Infinity)));
      });
    }
    if (band.arrows.every(({ from }) => !from)) {
      drawing.push(svg("text", { class: "index", x: (left + width) / 2, y: y(band.gap) - 46 }, "↓ all threads together ↓"));
    }
    top += height + 8;
  }

  const element = canvas(width, top - 6, "Arrows from each value's source to its destination");
  element.append(...drawing);
  const journeys = (step) => routes.filter(({ frame }) => frame === step);
  return { element, journeys, update: (step) => updates.forEach((update) => update(step)) };
};
