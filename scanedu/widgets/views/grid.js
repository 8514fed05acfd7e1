// The grid view: an image and its table, side by side.

const GRID_PITCH = 40;

// A titled grid of boxes, with row and column numbers. Two of them wrap onto two lines on a phone.
function makeGrid(title, [height, width]) {
  const at = (k) => 44 + GRID_PITCH * k; // the near edge of row or column k
  const element = canvas(at(width) + 4, at(height) + 4, title);
  const over = svg("g");
  element.append(svg("text", { class: "heading", x: at(0), y: 10 }, title));
  for (let k = 0; k < width; k++) element.append(svg("text", { class: "index", x: at(k + 0.5), y: 32 }, k));
  for (let k = 0; k < height; k++) element.append(svg("text", { class: "index", x: 32, y: at(k + 0.5) }, k));
  const boxes = Array.from({ length: height * width }, (_, i) => {
    const box = valueBox(at((i % width) + 0.5), at(Math.floor(i / width) + 0.5), GRID_PITCH - 4, GRID_PITCH - 4, "copy");
    element.append(box.element);
    return { element: box.element, write: (value) => box.write(exactRecorded(value)) };
  });
  element.append(over);
  const outline = (kind, top, left, bottom, right) =>
    svg("rect", { class: kind, x: at(left), y: at(top), width: at(right + 1) - at(left), height: at(bottom + 1) - at(top), rx: 6 });
  return { element, boxes, over, at, outline };
}

VIEWS.grid = ({ shape, image, frames }) => {
  const [source, table] = [makeGrid("image", shape), makeGrid("table", shape)];
  source.boxes.forEach((box, i) => box.write(image[i]));
  const writes = frames.flatMap((frame, step) => frame.writes.map(([index, value]) => ({ index, value, step })));

  function update(step) {
    source.boxes.forEach((box, i) => setTense(box.element, frames[step].reads.includes(i) ? step : -1, step));
    table.boxes.forEach((box, i) => {
      const own = writes.filter(({ index }) => index === i);
      const shown = own.findLast((write) => write.step <= step) ?? own[0];
      if (!shown) return;
      box.write(shown.value);
      setTense(box.element, shown.step, step);
      box.element.classList.toggle("apply", shown === own.at(-1)); // finished
    });
  }
  return { element: html("div", { class: "grids" }, source.element, table.element), update };
};
