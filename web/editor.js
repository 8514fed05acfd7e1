// A code editor: prism-code-editor, with a way out by keyboard and marks on lines.

import { createEditor } from "./editor/index.js";
import { defaultKeymap, editHistory, editorCommands } from "./editor/extensions/commands/index.js";
import "./editor/languages/python.js";
import "./editor/prism/languages/python.js";
import { insertText } from "./editor/utils/index.js";

export function makeEditor(place, { value, label, onEdit, onSubmit }) {
  const options = { language: "python", value, tabSize: 4 };
  const editor = createEditor(place, options, editorCommands(defaultKeymap), editHistory());
  editor.textarea.ariaLabel = label;
  editor.on("update", onEdit);

  // Tab indents only once the reader has clicked or typed here. So tabbing through a page changes no text.
  let isLeaving = true;
  place.addEventListener("focusout", () => (isLeaving = true));
  for (const kind of ["pointerdown", "input"]) place.addEventListener(kind, () => (isLeaving = false));
  const onKey = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.stopPropagation();
      onSubmit();
    }
    if (event.key === "Tab" && isLeaving) event.stopPropagation(); // so the browser moves the focus
    if (!["Shift", "Tab"].includes(event.key)) isLeaving = event.key === "Escape";
  };
  place.addEventListener("keydown", onKey, { capture: true });

  return {
    text: () => editor.value,
    // As an edit, so that Undo brings the old text back.
    replace: (text) => insertText(editor, text, 0, editor.value.length, 0, 0),
    // Without the focus, and with a new history.
    load: (text) => editor.setOptions({ value: text }),
    mark(numbers) {
      // The first of the editor's lines holds its overlays, so the others are at their own numbers.
      [...editor.lines].forEach((line, number) => line.classList.toggle("scanedu-marked", numbers.includes(number)));
    },
  };
}
