// The machine view: blocks on their SMs, with their warps and three kinds of memory, and those that wait their turn.

/* global VIEWS, arrow, canvas, hue, label, svg */

const BLOCK_WIDTH = 156;

function drawBlock(block, warps, x, y, height) {
  const parts = [svg("rect", { class: "tint outlined", x, y, width: BLOCK_WIDTH, height, rx: 8 })];
  parts.push(label("band-name", x + BLOCK_WIDTH / 2, y + 14, `block ${block}`));
  for (let warp = 0; warp < warps; warp++) {
    const top = y + 30 + 24 * warp;
    const lanes = Array.from({ length: 32 }, (_, lane) => `M${x + 48 + 3.2 * lane} ${top} v15`);
    parts.push(label("row", x + 8, top + 7, "warp"), svg("path", { class: "lanes", d: lanes.join(" ") }));
  }
  parts.push(label("index", x + BLOCK_WIDTH / 2, y + height - 50, "registers, in each thread"));
  parts.push(svg("rect", { class: "outlined", x: x + 8, y: y + height - 36, width: BLOCK_WIDTH - 16, height: 28, rx: 6 }));
  parts.push(label("plain", x + BLOCK_WIDTH / 2, y + height - 22, "shared memory"));
  return svg("g", { class: hue(block) }, parts);
}

function drawQueue(title, blocks, x, y, kind) {
  const entry = (block, k) => [
    svg("rect", { class: kind, x, y: y + 14 + 26 * k, width: 78, height: 22, rx: 6 }),
    label("plain", x + 39, y + 25 + 26 * k, `block ${block}`),
  ];
  return [label("tile", x + 39, y, title), blocks.map(entry)];
}

VIEWS.machine = ({ blocks, warps, frames }) => {
  const sms = frames[0].places.length / 2;
  const blockHeight = 92 + 24 * warps;
  const smWidth = 2 * BLOCK_WIDTH + 24;
  const smX = (sm) => 92 + sm * (smWidth + 10);
  const [left, right, floor] = [smX(0), smX(sms) - 10, blockHeight + 40];
  const element = canvas(right + 92, floor + 102, "Blocks on the SMs of a GPU, with shared and global memory");
  const placeX = (place) => smX(Math.floor(place / 2)) + 8 + (place % 2) * (BLOCK_WIDTH + 8);

  for (let sm = 0; sm < sms; sm++) {
    const middle = smX(sm) + smWidth / 2;
    element.append(svg("rect", { class: "band outlined", x: smX(sm), y: 1, width: smWidth, height: floor, rx: 10 }));
    element.append(label("heading", smX(sm) + 10, 17, `SM ${sm}`));
    element.append(arrow(`M${middle - 12} ${floor + 4} v24`, "strong"), arrow(`M${middle + 12} ${floor + 28} v-24`, "strong", true));
  }
  element.append(svg("rect", { class: "band outlined", x: left, y: floor + 32, width: right - left, height: 68, rx: 10 }));
  element.append(label("heading", left + 10, floor + 48, "global memory: large, slow, and open to every block"));
  const changing = element.appendChild(svg("g"));

  function drawTile(block, { places, ended }) {
    const width = (right - left - 16) / blocks;
    const state = ended.includes(block) ? "done" : places.includes(block) ? "in use" : "";
    const ground = svg("rect", { class: state ? "tint outlined" : "vacant", x: left + 10 + width * block, y: floor + 64, width: width - 4, height: 28, rx: 6 });
    const name = label("plain", left + 8 + width * (block + 0.5), floor + 78, `tile ${block}${state === "done" ? " ✓" : ""}`);
    return svg("g", { class: hue(block) }, ground, name);
  }

  function update(step) {
    const frame = frames[step];
    const vacancy = (x) => svg("rect", { class: "vacant", x, y: 32, width: BLOCK_WIDTH, height: blockHeight, rx: 8 });
    const running = frame.places.map((block, place) => (block === null ? vacancy(placeX(place)) : drawBlock(block, warps, placeX(place), 32, blockHeight)));
    const queues = [drawQueue("waiting", frame.waiting, 2, 17, "vacant"), drawQueue("ended", frame.ended, right + 12, 17, "band")];
    const tiles = Array.from({ length: blocks }, (_, block) => drawTile(block, frame));
    changing.replaceChildren(...[running, queues, tiles].flat(Infinity));
  }
  return { element, update };
};
