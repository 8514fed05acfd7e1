// What a panel's cells show, and the words above and below its picture.

/* global OPERATORS, equation, exactNumber, exactRecorded, html, rangeLabels, recordedValues, replay, withCode */
/* exported caption, markDifferences, pointedAt, resultsLine, roundingNote, shownValues */

// Given what the reader has chosen.
function shownValues(panel, { numbers, operator, ranges }) {
  if (!panel.cells) return {};
  const values = numbers ? replay(panel.cells, numbers, OPERATORS[operator]) : recordedValues(panel);
  const asRecorded = ({ value }) => panel.labels?.[value] ?? exactRecorded(value);
  const exact = numbers ? values.map(exactNumber) : panel.cells.map(asRecorded);
  return { labels: ranges ? rangeLabels(panel) : exact, values, operator, ranges, differing: new Set() };
}

function markDifferences([reference, ...others]) {
  for (const { panel, shown } of others) {
    panel.results.forEach((number, k) => {
      const expected = reference.panel.results[k];
      const [a, b] = [shown.values[number], reference.shown.values[expected]];
      const isClose = !shown.ranges && Math.abs(a - b) <= 1e-6 * Math.abs(a) && !Number.isInteger(a);
      if (shown.labels[number] !== reference.shown.labels[expected] && !isClose) shown.differing.add(number);
    });
  }
}

// A step of null is the picture at rest.
function caption({ panel, shown }, step) {
  const last = panel.frames.length - 1;
  const wrong = shown.differing?.size ? [" ", html("strong", {}, `${shown.differing.size} of ${panel.results.length} results wrong (✗).`)] : [];
  if (step === null) return [...withCode(panel.summary), ...wrong];
  if (step > last) return [html("b", {}, panel.stopped ? "Stopped." : "Finished."), ...wrong];

  const { title, text, told = [], example } = panel.frames[step];
  const inWords = (part) => (typeof part === "string" ? withCode(part) : (panel.labels?.[part.value] ?? exactRecorded(part.value)));
  const parts = [html("b", {}, `${title}: `), ...withCode(text), " ", ...told.flatMap(inWords)];
  if (example !== undefined) parts.push(html("code", {}, equation(panel, example, shown)));
  return step === last ? [...parts, ...wrong] : parts;
}

function pointedAt({ panel, shown }, number) {
  const range = rangeLabels(panel)[number];
  const odd = { "∅": "covers no input", "✗": "does not cover a run of inputs once each and in order" };
  const text = odd[range] ?? `covers input${range.includes("–") ? "s" : ""} ${range}`;
  return [html("code", {}, equation(panel, number, shown)), ` ${text}.`];
}

// For a picture in which some cell is too narrow for its number.
const resultsLine = ({ panel, shown }) => `≈ marks a rounded cell. The results are ${panel.results.map((number) => shown.labels[number]).join(", ")}.`;

// For typed numbers whose results have grown digits that exact arithmetic would not give.
function roundingNote(typed, panels) {
  const isNoisy = (label) => /\.\d*(0{6}|9{6})\d/.test(label);
  if (!typed || !panels.some(({ shown }) => shown.labels.some(isNoisy))) return "";
  return "The stray last digits are rounding: a float holds most decimals only nearly.";
}
