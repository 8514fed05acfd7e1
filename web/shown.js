// Draws the tree of scanedu/display/shown.py. A program from anyone's link may have made it, so only harmless parts pass.

import { html } from "./built/dom.js";

const TAGS = ["b", "code", "details", "div", "li", "mark", "p", "pre", "summary", "table", "tbody", "td", "th", "thead", "tr", "ul"];
const ATTRIBUTES = ["aria-label", "role", "tabindex"];

// A tree is a text, or [tag, attributes, ...parts]. This gives what `html` takes as children.
export function drawShown(tree) {
  if (!Array.isArray(tree)) return String(tree);
  const [tag, attributes, ...parts] = tree;
  const children = parts.map(drawShown);
  if (!TAGS.includes(tag)) return children;
  const allowed = Object.entries(attributes).filter(([name]) => ATTRIBUTES.includes(name));
  return html(tag, Object.fromEntries(allowed), children);
}
