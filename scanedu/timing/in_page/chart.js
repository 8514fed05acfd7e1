// The plot: GB/s against size, both on log axes, with the copy as a dashed line.

/* global html, svg */
/* exported CACHE_BYTES, drawChart, speedOf */

const CACHE_BYTES = 128 * 2 ** 20; // a browser does not say how large the cache is. The largest have this much
const CHART_HEIGHT = 300;
const MARGIN = { left: 58, right: 14, top: 22, bottom: 42 };
const MARKS = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-4-4h8v8h-8z",
  "M0-5 5 4h-10z",
  "M0-5 5 0 0 5-5 0z",
  "M0 5 5-4h-10z",
  "M-4-4 4 4M-4 4 4-4",
  "M-5 0h10M0-5v10",
];

const speedOf = (bytes, ms) => bytes / ms / 1e6;

// The copy is rival 0.
const styleOf = (k) => (k ? `curve colour-${(k - 1) % MARKS.length}` : "curve limit");
const markOf = (k, x, y) => (k ? svg("path", { d: MARKS[(k - 1) % MARKS.length], transform: `translate(${x} ${y})` }) : null);

// 1, 3, 10, 30 and so on, from just below the speeds to just above them.
function speedTicks(speeds) {
  const all = Array.from({ length: 28 }, (_, k) => Number(`${k % 2 ? 3 : 1}e${Math.floor(k / 2) - 8}`));
  const [low, high] = speeds.length ? [Math.min(...speeds), Math.max(...speeds)] : [1, 1000];
  return all.slice(all.findLastIndex((tick) => tick < low), all.findIndex((tick) => tick > high) + 1);
}

function drawAxes(sizes, ticks, x, y, width) {
  const floor = CHART_HEIGHT - MARGIN.bottom;
  const text = (kind, left, top, ...words) => svg("text", { class: kind, x: left, y: top }, words);
  const cached = x(Math.min(CACHE_BYTES / 8, sizes.at(-1))) - MARGIN.left;
  const powers = sizes.map(Math.log2).filter((power) => power % 2 === 0);
  return [
    svg("rect", { class: "cached", x: MARGIN.left, y: MARGIN.top, width: cached, height: floor - MARGIN.top }),
    text("quiet", MARGIN.left + cached / 2, 10, "may fit in the GPU's cache"),
    ticks.map((tick) => svg("path", { class: "grid", d: `M${MARGIN.left} ${y(tick)} H${width - MARGIN.right}` })),
    ticks.map((tick) => text("end", MARGIN.left - 6, y(tick), tick)),
    powers.map((power) => text("", x(2 ** power), floor + 14, "2", svg("tspan", { dy: -5, "font-size": 10 }, power))),
    text("", (MARGIN.left + width) / 2, CHART_HEIGHT - 8, "elements, n"),
    text("end", MARGIN.left - 6, 8, "GB/s"),
  ];
}

function drawChart({ sizes, rivals }, points, width) {
  const timed = points.filter(({ ms }) => ms);
  const ticks = speedTicks(timed.flatMap(({ bytes, ms }) => ms.map((time) => speedOf(bytes, time))));
  const along = (value, [low, high], [from, to]) => from + ((to - from) * Math.log(value / low)) / Math.log(high / low);
  const x = (n) => along(n, [sizes[0] / 1.2, sizes.at(-1)], [MARGIN.left, width - MARGIN.right]);
  const y = (speed) => along(speed, [ticks[0], ticks.at(-1)], [CHART_HEIGHT - MARGIN.bottom, MARGIN.top]);

  function drawCurve({ name }, k) {
    const own = timed.filter((point) => point.name === name);
    const at = (quartile) => own.map(({ n, bytes, ms }) => [x(n), y(speedOf(bytes, ms[quartile]))]);
    const spread = svg("polygon", { points: [...at(0), ...at(2).reverse()].join(" ") });
    return svg("g", { class: styleOf(k) }, spread, svg("polyline", { points: at(1).join(" ") }), at(1).map((place) => markOf(k, ...place)));
  }

  function drawKey({ name }, k) {
    const sample = svg("g", { class: styleOf(k) }, svg("polyline", { points: "0,8 28,8" }), markOf(k, 14, 8));
    return html("li", {}, svg("svg", { width: 28, height: 16, "aria-hidden": true }, sample), k ? name : `${name}, the limit`);
  }

  const frame = { viewBox: `0 0 ${width} ${CHART_HEIGHT}`, role: "img", "aria-label": "Speed against size. The table below has the numbers." };
  return [svg("svg", frame, drawAxes(sizes, ticks, x, y, width), rivals.map(drawCurve)), html("ul", { class: "key" }, rivals.map(drawKey))];
}
