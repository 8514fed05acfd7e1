// What a panel's sweep has found, in words and as a file.

/* global CACHE_BYTES, COPY, inFigures, speedOf */
/* exported asCsv, crossoverSentence, warnings */

function warnings({ points, tooSlow, withoutWarps }, { isSoftware }) {
  const wrong = points.filter(({ ms }) => !ms);
  const sentences = wrong.map(({ name, at }) => `“${name}” is wrong at ${inFigures(at, 10)}, and so has no time.`);
  if (tooSlow.length) sentences.push(`Too slow here to go further: ${tooSlow.join("; ")}.`);
  if (withoutWarps.length) sentences.push(`Left out, as this browser offers no warps of 32 lanes: ${withoutWarps.join("; ")}.`);
  if (isSoftware) sentences.unshift("This is no real GPU, so these times say nothing about a GPU.");
  return sentences;
}

// Time is about a fixed cost plus a cost for each element. The loop has only the second.
function crossoverSentence({ rivals }, { points, host }) {
  const [copies, scans] = [COPY, rivals.at(-1).name].map((name) => points.filter((point) => point.name === name && point.ms));
  if (!host || copies.length < 2 || scans.length < 2) return "";
  const [latency, bandwidth] = [copies[0].ms[1], speedOf(copies.at(-1).bytes, copies.at(-1).ms[1])];
  const saved = host.loop - scans.at(-1).ms[1] / scans.at(-1).at;
  const rate = copies.at(-1).bytes > CACHE_BYTES ? "which is the bandwidth" : "which may be the cache's speed and not the memory's";
  const verdict = saved > 0 ? `So the scan beats the loop from about ${inFigures(host.call / saved, 2)} elements up.` : "So here the scan never beats the loop.";
  return (
    `The smallest copy takes ${inFigures(1000 * latency, 2)} µs, which is the latency, and the largest moves ${inFigures(bandwidth)} GB/s, ` +
    `${rate}. Latency and traffic cost the same at ${inFigures((latency * bandwidth * 1e6) / 8, 2)} elements. ` +
    `This page waits ${inFigures(1000 * host.call, 2)} µs for the smallest scan, and its own loop scans ${inFigures(1e-3 / host.loop, 2)} ` +
    `million elements a second. ${verdict}`
  );
}

function asCsv({ title, axis }, { points }, gpu) {
  const header = ["experiment", "timed by", "adapter", "rival", axis, "bytes", "may fit in cache", "result", "low ms", "median ms", "high ms", "GB/s"];
  const rows = points.map(({ name, at, bytes, ms }) => {
    const measured = ms ? [bytes, bytes <= CACHE_BYTES, "right", ...ms, speedOf(bytes, ms[1])] : ["", "", "wrong", "", "", "", ""];
    return [title, "WebGPU", gpu.name, name, at, ...measured];
  });
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  return [header, ...rows].map((row) => `${row.map(quoted).join(",")}\r\n`).join("");
}
