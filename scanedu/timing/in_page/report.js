// Times as a figure: a plot, a table, and a file to download.

/* global COPY, download, drawChart, html, speedOf, withCode */
/* exported drawFigure, inFigures */

const inFigures = (number, digits = 3) => number.toLocaleString("en", { maximumSignificantDigits: digits });

// Rivals are compared at one setting: the last that all the right ones reached. A wrong one is shown where it failed.
function compared({ names, points }) {
  const byRival = [COPY, ...names].map((name) => points.filter((point) => point.name === name));
  const common = Math.min(...byRival.filter((own) => own.at(-1)?.ms).map((own) => own.at(-1).at));
  return byRival.flatMap((own) => own.find((point) => !point.ms) ?? own.find((point) => point.at === common) ?? []);
}

function drawTable(results) {
  function cells({ at, bytes, ms }) {
    if (!ms) return ["wrong", inFigures(at, 10), "", "", ""];
    const copy = results.points.find((point) => point.name === COPY && point.at === at && point.ms);
    const share = copy ? `${inFigures((100 * speedOf(bytes, ms[1])) / speedOf(copy.bytes, copy.ms[1]), 2)}%` : "";
    return [share, inFigures(at, 10), inFigures(speedOf(bytes, ms[1])), inFigures(ms[1]), `${inFigures(ms[0])} to ${inFigures(ms[2])}`];
  }
  const row = (point) => html("tr", {}, html("th", { scope: "row" }, point.name), cells(point).map((cell) => html("td", {}, cell)));
  const headings = ["rival", "of the copy", results.axis, "GB/s", "median, ms", "middle half, ms"];
  const listed = results.listsAll ? results.points : compared(results);
  return html("table", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading))), listed.map(row));
}

// `results` is {caption, axis, settings, names, points, isCacheWarm, listsAll, warnings, remarks, csv}.
function drawFigure(results, room) {
  return [
    html("figcaption", {}, results.caption),
    html("p", { class: "warnings" }, withCode(String(results.warnings))),
    ...drawChart(results, Math.max(320, Math.min(760, room - 24))),
    html("div", { class: "scrolls", tabindex: 0 }, drawTable(results)),
    html("p", { class: "remarks" }, results.remarks ?? ""),
    html("button", { type: "button", onclick: () => download("times.csv", "text/csv", results.csv) }, "Download the table"),
  ];
}
