// The plot: GB/s against a setting, usually the size, with the copy as a dashed line.

/* global html, svg */
/* exported CACHE_BYTES, COPY, drawChart, speedOf */

const CACHE_BYTES = 128 * 2 ** 20; // a browser does not say how large the cache is. The largest have this much
const COPY = "device copy";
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
  "M-4-5 5 0-4 5z",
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

// Such as 96, 2^20, or 2^20 + 1.
function labelOf(setting) {
  const power = Math.round(Math.log2(setting));
  const rest = setting - 2 ** power;
  if (!(setting > 2000 && Math.abs(rest) < 100)) return [setting.toLocaleString("en")];
  const after = rest ? `${rest > 0 ? "+" : "−"}${Math.abs(rest)}` : "";
  return ["2", svg("tspan", { dy: -5, "font-size": 10 }, power), svg("tspan", { dy: 5 }, after)];
}

// From 0 to 1. Settings lie on a log axis, unless some would then be too close to tell apart.
function placesOf(settings) {
  const areApart = settings[0] > 0 && settings.slice(1).every((setting, k) => setting >= 1.4 * settings[k]);
  const raw = settings.map((setting, k) => (areApart ? Math.log2(setting) : k));
  return new Map(settings.map((setting, k) => [setting, (raw[k] - raw[0] + 0.5) / (raw.at(-1) - raw[0] + 1)]));
}

function drawAxes({ axis, settings }, ticks, x, y, width) {
  const text = (kind, left, top, ...words) => svg("text", { class: kind, x: left, y: top }, words);
  const labelled = [];
  for (const setting of settings.toReversed()) {
    if (!labelled.length || x(labelled.at(-1)) - x(setting) >= 44) labelled.push(setting);
  }
  return [
    ticks.map((tick) => svg("path", { class: "grid", d: `M${MARGIN.left} ${y(tick)} H${width - MARGIN.right}` })),
    ticks.map((tick) => text("end", MARGIN.left - 6, y(tick), tick)),
    labelled.map((setting) => text("", x(setting), CHART_HEIGHT - MARGIN.bottom + 14, labelOf(setting))),
    text("", (MARGIN.left + width) / 2, CHART_HEIGHT - 8, axis),
    text("end", MARGIN.left - 6, 8, "GB/s"),
  ];
}

// It reaches halfway to the first setting whose copy is larger than any cache.
function drawShade({ settings, isCacheWarm }, timed, x, width) {
  const cached = timed.findLast(({ name, bytes }) => name === COPY && bytes <= CACHE_BYTES);
  if (!isCacheWarm || !cached) return null;
  const next = settings[settings.indexOf(cached.at) + 1];
  const shaded = (next === undefined ? width - MARGIN.right : (x(cached.at) + x(next)) / 2) - MARGIN.left;
  return [
    svg("rect", { class: "cached", x: MARGIN.left, y: MARGIN.top, width: shaded, height: CHART_HEIGHT - MARGIN.bottom - MARGIN.top }),
    svg("text", { class: "quiet", x: MARGIN.left + Math.max(shaded / 2, 90), y: 10 }, "may fit in the GPU's cache"),
  ];
}

// A point is {name, at, bytes, ms}, where ms is the quartiles. A wrong result has no ms.
function drawChart(results, width) {
  const timed = results.points.filter(({ ms }) => ms);
  const ticks = speedTicks(timed.flatMap(({ bytes, ms }) => ms.map((time) => speedOf(bytes, time))));
  const places = placesOf(results.settings);
  const x = (setting) => MARGIN.left + places.get(setting) * (width - MARGIN.left - MARGIN.right);
  const height = (speed) => Math.log(speed / ticks[0]) / Math.log(ticks.at(-1) / ticks[0]);
  const y = (speed) => MARGIN.top + (1 - height(speed)) * (CHART_HEIGHT - MARGIN.top - MARGIN.bottom);

  function drawCurve(name, k) {
    const own = timed.filter((point) => point.name === name);
    const line = (quartile) => own.map(({ at, bytes, ms }) => [x(at), y(speedOf(bytes, ms[quartile]))]);
    const spread = svg("polygon", { points: [...line(0), ...line(2).reverse()].join(" ") });
    const middle = own.length === 1 ? [-20, 20].map((dx) => [line(1)[0][0] + (k ? 0 : dx), line(1)[0][1]]) : line(1);
    return svg("g", { class: styleOf(k) }, spread, svg("polyline", { points: middle.join(" ") }), line(1).map((place) => markOf(k, ...place)));
  }

  function drawKey(name, k) {
    const sample = svg("g", { class: styleOf(k) }, svg("polyline", { points: "0,8 28,8" }), markOf(k, 14, 8));
    return html("li", {}, svg("svg", { width: 28, height: 16, "aria-hidden": true }, sample), k ? name : "a copy, the limit");
  }

  const names = [COPY, ...results.names];
  const frame = { viewBox: `0 0 ${width} ${CHART_HEIGHT}`, role: "img", "aria-label": "Speed at each setting. The table below has the numbers." };
  const parts = [drawShade(results, timed, x, width), drawAxes(results, ticks, x, y, width), names.map(drawCurve)];
  return [svg("svg", frame, parts), html("ul", { class: "key" }, names.map(drawKey))];
}
