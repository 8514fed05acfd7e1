// The arrangement view: the elements that each lane holds, and where those lie in memory, striped and then blocked.

/* global VIEWS, canvas, hue, label, setTense, svg, valueBox */

const COLOURED_LANES = 4;

VIEWS.arrangement = ({ striped, blocked, frames }) => {
  const [left, width, pitch, rowHeight, shownLanes] = [130, 700, 58, 24, 10];
  const size = striped.flat().length;
  const items = striped[0].length;
  const height = 96 + rowHeight * items;
  const element = canvas(left + width + 2, 2 * height - 8, "Which elements each lane holds, striped and blocked");
  const tint = (lane) => (lane < COLOURED_LANES ? hue(lane) : "");
  const parts = [];

  function drawOne(name, note, lanes, top, frameOf) {
    const x = (column) => left + pitch * (column + 0.5);
    const columns = [...lanes.keys()].slice(0, shownLanes).map((lane) => [lane, lane]);
    if (lanes.length > shownLanes) columns.push([lanes.length - 1, shownLanes + 1]);
    element.append(label("heading", 0, top + 10, name), label("row", 0, top + 30, note), label("row", 0, top + height - 42, "in memory"));
    if (lanes.length > shownLanes + 1) element.append(label("plain", x(shownLanes), top + 20 + (rowHeight * items) / 2, "…"));
    for (const [lane, column] of columns) {
      element.append(label("index", x(column), top + 8, `lane ${lane}`));
      lanes[lane].forEach((index, k) => {
        const box = valueBox(x(column), top + 30 + rowHeight * k, pitch - 6, rowHeight - 3, `${tint(lane) ? "solid" : "copy"} ${tint(lane)}`);
        box.write(String(index));
        parts.push({ element: box.element, frame: frameOf(k) });
      });
    }
    lanes.forEach((own, lane) =>
      own.forEach((index, k) => {
        const slot = { x: left + (width * index) / size, y: top + height - 54, width: width / size - 0.8, height: 24 };
        parts.push({ element: svg("rect", { class: `slot ${tint(lane)}`, ...slot }), frame: frameOf(k) });
      }),
    );
    for (let index = 0; index < size; index += 32) element.append(label("row", left + (width * index) / size, top + height - 20, index));
  }

  drawOne("striped", "as it is loaded", striped, 0, (k) => k + 1);
  drawOne("blocked", "as it is scanned", blocked, height, () => frames.length - 1);
  element.append(...parts.map((part) => part.element));
  return { element, update: (step) => parts.forEach((part) => setTense(part.element, part.frame, step)) };
};
