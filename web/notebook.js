// The reader's answers as a notebook, of the kind that `python -m scanedu assign` writes, and back again.

const checkLine = (name, functionName) => `check("${name}", ${functionName})`;
const CHECK_LINE = /\n{0,3}^check\(\s*["'](\w+)["']\s*,[^\n]*\s*(?![^])/m;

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

// An answer is a cell that ends in its `check` line. Those of the book's solutions don't.
export function readNotebook(text) {
  const { cells, metadata } = JSON.parse(text);
  const answers = new Map();
  for (const cell of cells) {
    const source = [cell.source].flat().join("").replace(/\r\n?/g, "\n");
    const found = cell.cell_type === "code" && CHECK_LINE.exec(source);
    if (found && source.slice(0, found.index).trim()) answers.set(found[1], source.slice(0, found.index));
  }
  return { answers, progress: metadata?.scanedu };
}
