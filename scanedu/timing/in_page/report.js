// The results in words, as a table, and as a file.

/* global CACHE_BYTES, html, speedOf */
/* exported asCsv, crossoverSentence, remarks, summaryTable */

const inFigures = (number, digits = 3) => number.toLocaleString("en", { maximumSignificantDigits: digits });

// Rivals are compared at one size: the largest that all the right ones reached. A wrong one is shown where it failed.
function summaryTable({ rivals }, points) {
  const lasts = rivals.map(({ name }) => points.findLast((point) => point.name === name)).filter((point) => point?.ms);
  const common = Math.min(...lasts.map(({ n }) => n));

  function cells({ name }) {
    const own = points.filter((point) => point.name === name);
    const { n, bytes, ms } = own.find((point) => !point.ms) ?? own.find((point) => point.n === common) ?? {};
    if (!ms) return n ? [inFigures(n, 9), "wrong", "", "", ""] : null;
    const copy = points.find((point) => point.name === rivals[0].name && point.n === n && point.ms);
    const share = copy ? `${inFigures((100 * speedOf(bytes, ms[1])) / speedOf(copy.bytes, copy.ms[1]), 2)}%` : "";
    return [inFigures(n, 9), inFigures(ms[1]), `${inFigures(ms[0])} to ${inFigures(ms[2])}`, inFigures(speedOf(bytes, ms[1])), share];
  }
  const row = (rival) => html("tr", {}, html("th", { scope: "row" }, rival.name), cells(rival).map((cell) => html("td", {}, cell)));
  const headings = ["rival", "n", "median, ms", "middle half, ms", "GB/s", "of the copy"];
  return html("table", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading))), rivals.filter(cells).map(row));
}

function remarks({ points, tooSlow }) {
  const wrong = points.filter(({ ms }) => !ms);
  const sentences = wrong.map(({ name, n }) => `“${name}” is wrong on ${inFigures(n, 9)} elements, and so has no time.`);
  if (tooSlow.length) sentences.push(`Too slow here for the larger sizes: ${tooSlow.join("; ")}.`);
  return sentences;
}

// Time is about a fixed cost plus a cost for each element. The loop has only the second.
function crossoverSentence({ rivals }, { points, host }) {
  const [copies, scans] = [rivals[0], rivals.at(-1)].map(({ name }) => points.filter((point) => point.name === name && point.ms));
  if (!host || copies.length < 2 || scans.length < 2) return "";
  const [latency, bandwidth] = [copies[0].ms[1], speedOf(copies.at(-1).bytes, copies.at(-1).ms[1])];
  const saved = host.loop - scans.at(-1).ms[1] / scans.at(-1).n;
  const rate = copies.at(-1).bytes > CACHE_BYTES ? "which is the bandwidth" : "which may be the cache's speed and not the memory's";
  const verdict = saved > 0 ? `So the scan beats the loop from about ${inFigures(host.call / saved, 2)} elements up.` : "So here the scan never beats the loop.";
  return (
    `The smallest copy takes ${inFigures(1000 * latency, 2)} µs, which is the latency, and the largest moves ${inFigures(bandwidth)} GB/s, ` +
    `${rate}. Latency and traffic cost the same at ${inFigures((latency * bandwidth * 1e6) / 8, 2)} elements. ` +
    `This page waits ${inFigures(1000 * host.call, 2)} µs for the smallest scan, and its own loop scans ${inFigures(1e-3 / host.loop, 2)} ` +
    `million elements a second. ${verdict}`
  );
}

function asCsv({ title }, { points }, gpu) {
  const header = ["experiment", "timed by", "adapter", "rival", "elements", "bytes", "may fit in cache", "result", "low ms", "median ms", "high ms", "GB/s"];
  const rows = points.map(({ name, n, bytes, ms }) => {
    const measured = ms ? [bytes, bytes <= CACHE_BYTES, "right", ...ms, speedOf(bytes, ms[1])] : ["", "", "wrong", "", "", "", ""];
    return [title, "WebGPU", gpu.name, name, n, ...measured];
  });
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  return [header, ...rows].map((row) => `${row.map(quoted).join(",")}\r\n`).join("");
}
