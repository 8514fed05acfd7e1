// The sectors view: a line from each lane to the word that it wants, in a row of sectors of which some must be moved.

/* global VIEWS, canvas, label, svg */

VIEWS.sectors = ({ frames, sectors, isRenumbered }) => {
  const [left, pitch, top, floor] = [70, 24, 14, 96];
  const x = (at) => left + pitch * at;
  const element = canvas(x(sectors) + 2, floor + (isRenumbered ? 28 : 46), "The sectors of global memory that one request of a warp touches");
  const changing = svg("g");
  element.append(label("row", 0, top, "lane"), changing);
  if (!isRenumbered) element.append(label("row", 0, floor + 37, "sector"));
  for (let k = 0; k < 32; k++) element.append(label("index", x(k + 0.5), top, k));
  for (let k = 0; k < sectors && !isRenumbered; k++) element.append(label("index", x(k + 0.5), floor + 37, k));

  function update(step) {
    const { array, lanes, moved, width } = frames[step];
    const sector = (k) => svg("rect", { class: moved.includes(k) ? "moved" : "band", x: x(k) + 0.5, y: floor, width: pitch - 1, height: 26, rx: 3 });
    const word = ([, at]) => svg("rect", { class: "wanted", x: x(at) + 0.3, y: floor, width: pitch * width - 0.6, height: 26 });
    const wire = ([lane, at]) => svg("path", { class: "wire apply thin", d: `M${x(lane + 0.5)} ${top + 10} L${x(at + width / 2)} ${floor}` });
    const row = Array.from({ length: sectors }, (_, k) => sector(k));
    changing.replaceChildren(label("heading", 0, floor + 13, array), ...row, ...lanes.map(word), ...lanes.map(wire));
  }
  return { element, update };
};
