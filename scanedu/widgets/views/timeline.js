// The timeline view: a row for each block, with time running to the right. Side by side, all share one time scale.

/* global VIEWS, canvas, hue, label, svg */
/* exported drawTimeline */

const BAR_NAMES = { working: "works", helping: "totals a late tile", waiting: "waits", starved: "is starved" };
const LETTER_NAMES = { A: "publishes an aggregate", P: "publishes a prefix", "": "publishes" };

const timelineBar = (state, x, y, width) =>
  state === "waiting"
    ? svg("path", { class: "waiting", d: `M${x} ${y} h${width}` })
    : svg("rect", { class: state, x, y: y - 7, width, height: 14, rx: 3 });

// A shape and a letter carry each kind of message, as they do in the states view.
function messageMark(letter, x, y) {
  const size = letter ? 15 : 8;
  const shape = svg("rect", { x: x - size / 2, y: y - size / 2, width: size, height: size, rx: letter === "P" ? 3 : 8 });
  return svg("g", { class: `state ${letter || "P"}` }, shape, label("", x, y, letter));
}

function timelineKey(chart, left, y) {
  const letters = [...new Set(chart.published.map(([letter]) => letter))].sort();
  const bars = Object.entries(BAR_NAMES).filter(([state]) => chart.blocks.some(({ runs }) => runs.some(([own]) => own === state)));
  const entries = [
    ...bars.map(([state, name]) => [name, (x) => timelineBar(state, x - 14, y, 20)]),
    ...letters.map((letter) => [LETTER_NAMES[letter], (x) => messageMark(letter, x, y)]),
  ];
  if (chart.messages.length) entries.push(["is read", (x) => svg("path", { class: "heard", d: `M${x - 12} ${y - 5} l16 10 m-5 0 h5 l-2 -4` })]);
  let x = left + 14;
  return entries.flatMap(([name, draw]) => {
    const parts = [draw(x), label("row", x + 12, y, name)];
    x += 46 + 6.6 * name.length;
    return parts;
  });
}

// Only the reads of the `picked` row are drawn, if there is one. Otherwise it is each row's last, which ends its wait.
function drawTimeline(chart, longest, picked = null) {
  const [top, left, width, rowHeight] = [4, 116, 830, 23];
  const x = (tick) => left + ((width - left - 14) * tick) / longest;
  const y = (row) => top + rowHeight * (row + 0.5);
  const bottom = y(chart.blocks.length - 0.5);
  const element = canvas(width, bottom + 44, "When each block works and waits");
  const story = svg("g");

  chart.blocks.forEach(({ name, block, runs }, row) => {
    if (row === picked) element.append(svg("rect", { class: "picked", x: 1, y: y(row - 0.5), width: width - 2, height: rowHeight, rx: 5 }));
    element.append(label("heading", 6, y(row), name), label("count", left - 8, y(row), block));
    const bars = svg("g", { class: hue(row) });
    let tick = 0;
    for (const [state, length] of runs) {
      if (state in BAR_NAMES) bars.append(timelineBar(state, x(tick), y(row), x(length) - left));
      if (length === chart.ticks && state === "not started") bars.append(label("row", left, y(row), "never starts"));
      tick += length;
    }
    story.append(bars);
  });

  const reads = chart.messages.map(({ from, to }) => {
    const [x0, y0, x1, y1] = [x(from[1] + 0.5), y(from[0]), x(to[1] + 0.5), y(to[0])];
    const angle = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
    const head = svg("path", { class: "heard", d: "M-7 -3.5 L0 0 L-7 3.5", transform: `translate(${x1} ${y1}) rotate(${angle})` });
    const line = svg("g", {}, svg("path", { class: "heard", d: `M${x0} ${y0} L${x1} ${y1}` }), head);
    const isLast = !chart.messages.some((other) => other.to[0] === to[0] && (other.to[1] - to[1] || other.from[0] - from[0]) > 0);
    return { line: story.appendChild(line), tick: to[1] + 1, isKept: picked === null ? isLast : to[0] === picked };
  });
  story.append(...chart.published.map(([letter, row, tick]) => messageMark(letter, x(tick + 0.5), y(row))));

  // The bars are drawn faintly, and the whole story in full up to the present.
  const future = svg("g", { "data-tense": "future" }, [...story.querySelectorAll(":scope > [class^=hue]")].map((bars) => bars.cloneNode(true)));
  const past = svg("svg", { height: bottom + 4 }, story);
  const cursor = svg("path", { class: "cursor" });
  element.append(future, past, cursor, label("count", left - 16, bottom + 11, "tick"), ...timelineKey(chart, left, bottom + 33));
  for (let tick = 0; tick <= longest; tick += longest > 120 ? 50 : longest > 30 ? 10 : 5) element.append(label("index", x(tick), bottom + 11, tick));

  function update(tick, { resting }) {
    past.setAttribute("width", resting ? width : x(tick) + 3);
    cursor.setAttribute("d", resting ? "" : `M${x(tick)} 0 V${bottom + 3}`);
    for (const read of reads) read.line.style.display = read.isKept || (picked === null && !resting && read.tick === tick) ? "" : "none";
  }
  return { element, update };
}

VIEWS.timeline = (panel, { panels }) => drawTimeline(panel, Math.max(...panels.map(({ ticks }) => ticks)));
