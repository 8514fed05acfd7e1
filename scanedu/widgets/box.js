// The box view: a rectangle to drag, with the table cells that the kernel read for it.

VIEWS.box = ({ shape, image, table, answers, box: start, frames }, { changed }) => {
  const whenRead = frames.map((frame) => ({ ...frame }));
  const [height, width] = shape;
  const [source, sums] = [makeGrid("image, with how often each pixel counts", shape), makeGrid("table", shape)];
  source.boxes.forEach((cell, i) => cell.write(image[i]));
  sums.boxes.forEach((cell, i) => cell.write(table[i]));
  const sentence = html("p", { class: "sum", "aria-live": "polite" });
  let [box, step, anchor, resting] = [start, 0, null, true];

  function update(to, shown) {
    [step, resting] = [to, shown.resting];
    const all = answers[box].map(([frame, index, sign, total]) => ({ frame, index, sign, total, row: Math.floor(index / width), column: index % width }));
    const reads = all.filter(({ frame }) => frame <= step);
    const whenSkipped = { text: "this corner lies outside the table, so it is not read.", lines: [] };
    frames.forEach((frame, k) => Object.assign(frame, k && !all.some((read) => read.frame === k) ? whenSkipped : whenRead[k]));
    const signOf = ({ sign }) => (sign > 0 ? "+" : "−");

    // Each corner stands for the region above it and to its left.
    const badges = source.boxes.map((cell, i) => {
      const [row, column] = [Math.floor(i / width), i % width];
      const times = reads.filter((read) => row <= read.row && column <= read.column).reduce((sum, { sign }) => sum + sign, 0);
      cell.element.classList.toggle("apply", times > 0);
      cell.element.classList.toggle("negative", times < 0);
      return times ? svg("text", { class: "badge", x: source.at(column + 0.5), y: source.at(row + 0.8) }, `×${exactNumber(times)}`) : null;
    });
    const region = reads.filter(({ frame }) => frame === step && !resting).map(({ row, column }) => source.outline("region", 0, 0, row, column));
    source.over.replaceChildren(...badges.filter(Boolean), ...region, source.outline("chosen", ...box));

    sums.boxes.forEach((cell, i) => cell.element.classList.toggle("conflict", reads.some(({ index }) => index === i)));
    const signs = all.map((read) => svg("text", { class: "badge sign", x: sums.at(read.column + 0.5), y: sums.at(read.row + 0.17) }, signOf(read)));
    sums.over.replaceChildren(sums.outline("chosen faint", ...box), ...signs);

    const terms = reads.map((read, k) => (k ? `${signOf(read)} ` : "") + exactRecorded(table[read.index]));
    const skipped = frames.length - 1 - all.length;
    const border = skipped ? ` The box touches the border, so ${skipped} corners lie outside the table and are skipped.` : " It needs all four corners.";
    const soFar = reads.length < all.length ? " so far" : "";
    const total = reads.length ? html("code", {}, `${terms.join(" ")} = ${exactRecorded(reads.at(-1).total)}${soFar}`) : "";
    sentence.replaceChildren(`Rows ${box[0]} to ${box[2]}, columns ${box[1]} to ${box[3]}. `, total, border);
  }

  function cellAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(source.element.getScreenCTM().inverse());
    const index = (along, count) => Math.max(0, Math.min(count - 1, Math.floor((along - source.at(0)) / GRID_PITCH)));
    return [index(y, height), index(x, width)];
  }

  function drag(event) {
    if (!anchor) return;
    const [row, column] = cellAt(event);
    box = [Math.min(anchor[0], row), Math.min(anchor[1], column), Math.max(anchor[0], row), Math.max(anchor[1], column)];
    changed();
  }

  function onpointerdown(event) {
    source.element.setPointerCapture(event.pointerId);
    anchor = cellAt(event);
    drag(event);
  }

  function onkeydown(event) {
    const by = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!by) return;
    event.preventDefault();
    event.stopPropagation();
    const moved = box.map((edge, k) => edge + (event.shiftKey && k < 2 ? 0 : by[k % 2]));
    if (moved in answers) box = moved;
    changed();
  }

  const label = "The image. The arrow keys move the box, and with Shift they resize it.";
  const release = () => (anchor = null);
  const listeners = { onpointerdown, onkeydown, onpointermove: drag, onpointerup: release, onpointercancel: release };
  fill(source.element, { class: "draggable", tabindex: 0, role: "application", "aria-label": label, ...listeners }, []);
  const restore = (text) => Object.hasOwn(answers, text) && (box = text.split(",").map(Number));
  const element = html("div", {}, html("div", { class: "grids" }, source.element, sums.element), sentence);
  return { element, update, state: () => String(box), restore };
};
