// The picture of lanes: a row for each warp of a block, in which the lanes that run a line are filled.

/* global VIEWS, canvas, label, svg */

VIEWS.lanes = ({ warps }) => {
  const [left, pitch, top, level] = [70, 24, 26, 20];
  const element = canvas(left + 32 * pitch + 2, top + level * warps.length, "The lanes of each warp that run the line");
  element.append(label("row", 0, 12, "lane"));
  for (let lane = 0; lane < 32; lane++) element.append(label("index", left + pitch * (lane + 0.5), 12, lane));
  warps.forEach(([number, lanes], row) => {
    const y = top + level * row;
    element.append(label("row", 0, y + level / 2, `warp ${number}`));
    for (let lane = 0; lane < 32; lane++) {
      const kind = (lanes >>> lane) & 1 ? "wanted" : "band";
      element.append(svg("rect", { class: kind, x: left + pitch * lane + 1, y: y + 1, width: pitch - 2, height: level - 2, rx: 3 }));
    }
  });
  return { element, update() {} };
};
