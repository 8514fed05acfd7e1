// Sends other numbers along a recorded flow of data. Nothing here knows which algorithm made the flow.

const bitwise = (apply) => (a, b) => Number(apply(BigInt(a), BigInt(b)));
const infix = (sign) => (a, b) => `${a} ${sign} ${b.startsWith("−") ? `(${b})` : b}`;

const OPERATORS = {
  add: { identity: 0, apply: (a, b) => a + b, write: infix("+") },
  mul: { identity: 1, apply: (a, b) => a * b, write: infix("×") },
  max: { identity: -Infinity, apply: Math.max },
  min: { identity: Infinity, apply: Math.min },
  and: { identity: -1, apply: bitwise((a, b) => a & b), integers: true },
  or: { identity: 0, apply: bitwise((a, b) => a | b), integers: true },
  xor: { identity: 0, apply: bitwise((a, b) => a ^ b), integers: true },
  latest: { identity: 0, apply: (a, b) => b || a, note: "non-zero" },
  distance: { identity: 0, apply: (a, b) => Math.abs(a - b), note: "(not associative)" },
};

// The inputs are the first cells, and every other cell comes after its sources.
function replay(cells, inputs, { identity, apply, constant = recordedNumber }) {
  const values = [];
  for (const cell of cells) {
    const [a, b] = cell.from.map((source) => values[source]);
    if (cell.kind === "input") values.push(inputs[values.length]);
    else if (cell.kind === "identity") values.push(identity);
    else if (cell.kind === "constant") values.push(constant(cell.value));
    else values.push(cell.kind === "copy" ? a : apply(a, b));
  }
  return values;
}

const recordedValues = (panel) => panel.cells.map((cell) => recordedNumber(cell.value));

// Whether this page's operator of the same name gives what the kernel gave. A reader's own "add" might not.
function knowsOperator(panel) {
  const [recorded, operator] = [recordedValues(panel), OPERATORS[panel.operator]];
  if (!Object.hasOwn(OPERATORS, panel.operator) || (operator.integers && !recorded.every(Number.isInteger))) return false;
  return panel.cells.every((cell, k) => {
    if (cell.kind !== "apply") return true;
    const value = operator.apply(...cell.from.map((source) => recorded[source]));
    return Object.is(value, recorded[k]) || Math.abs(value - recorded[k]) <= 1e-5 * Math.abs(value);
  });
}

// The inputs that each cell covers, as text. Ranges join only if they touch, in the order of the scan.
function rangeLabels(panel) {
  const [EMPTY, WRONG] = ["∅", "✗"];
  const singles = Array.from({ length: panel.inputs }, (_, i) => [i, i]);
  const [forward, backward] = [1, -1].map((direction) => {
    const apply = (a, b) => {
      if (a === EMPTY || b === EMPTY) return a === EMPTY ? b : a;
      return a !== WRONG && b !== WRONG && a[1] + direction === b[0] ? [a[0], b[1]] : WRONG;
    };
    return replay(panel.cells, singles, { identity: EMPTY, apply, constant: () => EMPTY });
  });
  const ranges = forward.includes(WRONG) && !backward.includes(WRONG) ? backward : forward;
  return ranges.map((range) => (Array.isArray(range) ? [...new Set(range)].join("–") : range));
}

// "tree[1] = 3 + 1 = 4", from what the cells now show.
function equation(panel, number, shown) {
  const cell = panel.cells[number];
  const [a, b] = cell.from.map((source) => shown.labels[source]);
  const name = shown.operator ?? cell.op;
  const write = shown.ranges ? infix("then") : (OPERATORS[name]?.write ?? (() => `${name}(${a}, ${b})`));
  const how = cell.kind === "apply" ? write(a, b) : cell.source;
  return [...new Set([cell.name, how, shown.labels[number]])].filter(Boolean).join(" = ");
}
