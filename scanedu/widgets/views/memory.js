// The memory view: each array as a grid, with the threads that use a cell written under it.

VIEWS.memory = ({ arrays, slots, frames }) => {
  const [pitch, rowHeight, left, top] = [48, 46, 30, 48];
  const boxes = [];
  const few = (how, threads) => (threads.length ? `${how}${threads[0]}${threads.length > 1 ? "…" : ""}` : "");

  const drawings = arrays.map(({ name, rows, down, across }) => {
    const [x, y] = [(k) => left + pitch * (k + 0.5), (k) => top + rowHeight * k];
    const element = canvas(Math.max(x(across.length), 8 * name.length), y(rows.length) - 10, name);
    element.append(svg("text", { class: "heading", x: 0, y: 10 }, name));
    across.forEach((label, k) => element.append(svg("text", { class: "index", x: x(k), y: 28 }, label)));
    rows.forEach((row, r) => {
      element.append(svg("text", { class: "index", x: left / 2, y: y(r) }, rows.length > 1 || down[r] ? down[r] : ""));
      row.forEach((number, k) => {
        const [box, users] = [valueBox(x(k), y(r), pitch - 5, 22, "copy"), svg("text", { class: "badge", x: x(k), y: y(r) + 20 })];
        element.append(box.element, users);
        boxes[number] = { ...box, users };
      });
    });
    return element;
  });

  function update(step, shown) {
    const values = Object.assign(slots.map(({ value }) => value), ...frames.slice(0, step + 1).map(({ changes }) => changes));
    boxes.forEach((box, number) => {
      const { w, r } = frames[step].users?.[number] ?? { w: [], r: [] };
      const [value, marked] = [values[number], shown.marked.has(number)];
      box.write(exactRecorded(value), marked ? "!" : "", `${value}\nwritten by: ${w}\nread by: ${r}`);
      box.users.textContent = `${few("w", w)} ${few("r", r)}`;
      setTense(box.element, w.length ? step : -1, step);
      box.element.classList.toggle("apply", r.length > 0);
      box.element.classList.toggle("differs", marked);
    });
  }
  return { element: html("div", { class: "arrays" }, drawings), update };
};
