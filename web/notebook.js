// The reader's answers as a notebook, of the kind that `python -m scanedu assign` writes, and back again.

const checkLine = (name, functionName) => `check("${name}", ${functionName})`;
const CHECK_LINE = /\n{0,3}^check\(\s*["'](\w+)["']\s*,[^\n]*(\s*(?![^]))?/m;
const OURS = /^# (@title|Installs the book's package)|^from scanedu\.exercises import/m; // how our other cells go

async function fetchParts() {
  const response = await fetch(new URL("built/homework.json", import.meta.url));
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

// `answers` maps an exercise's name to its text. `progress` travels in the metadata, which the marker never reads.
export async function notebookOf(answers, progress) {
  const { notebook, exercises } = await fetchParts();
  notebook.metadata.scanedu = progress;
  for (const { name, functionName, task, cell } of exercises) {
    if (!answers.has(name)) continue;
    const source = `${answers.get(name)}\n\n\n${checkLine(name, functionName)}`;
    notebook.cells.push(task, { ...cell, source });
  }
  return JSON.stringify(notebook, null, 1);
}

// An answer is a cell with a `check` line, less that line. If the line stands alone, it is the cell before.
// `others` counts the cells of the reader's own that are no answer.
export function readNotebook(text) {
  const { cells, metadata } = JSON.parse(text);
  const answers = new Map();
  const loose = [];
  for (const cell of cells.filter((each) => each.cell_type === "code")) {
    const source = [cell.source].flat().join("").replace(/\r\n?/g, "\n");
    const found = CHECK_LINE.exec(source);
    const answer = source.replace(CHECK_LINE, "");
    if (found && answer.trim()) answers.set(found[1], answer);
    else if (found && loose.length) answers.set(found[1], loose.pop());
    else if (!found && source.trim() && !OURS.test(source)) loose.push(source);
  }
  return { answers, others: loose.length, progress: metadata?.scanedu };
}
