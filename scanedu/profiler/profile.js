// A profile: for one kernel at a time, its findings, and its source with the counts of each line.

/* global VIEWS, defineElement, html, select, withCode */

const SECTION = /^[\w-]+\.html#[\w-]+$/;
const PICTURES = ["sectors", "banks", "lanes"];

// Only a page of the book has the chapters beside it.
function chapterOf({ chapter, address }) {
  const canLink = document.querySelector(".bd-article") && SECTION.test(address);
  return canLink ? html("a", { href: address }, chapter) : chapter;
}

function drawPicture(name, panel) {
  const view = VIEWS[name](panel);
  view.update(0, { resting: true });
  const picture = html("div", { class: "picture settled", tabindex: 0, role: "group", "aria-label": name }, view.element);
  return [html("p", {}, withCode(String(panel.caption))), picture];
}

// The pictures behind one line, with a button for each if there are several.
function drawPictures(pictures, wanted) {
  const names = PICTURES.filter((name) => name in pictures);
  const costliest = Object.keys(pictures).find((name) => names.includes(name));
  const place = html("div");
  const buttons = names.map((name) => html("button", { type: "button", onclick: () => choose(name) }, name));

  function choose(name) {
    place.replaceChildren(...drawPicture(name, pictures[name]));
    buttons.forEach((button, k) => button.setAttribute("aria-pressed", names[k] === name));
  }
  choose(names.includes(wanted) ? wanted : costliest);
  return html("div", { class: "behind" }, names.length > 1 ? html("div", { class: "choices" }, buttons) : null, place);
}

// Gives {element, open(row, picture), scrollTo(row)}. One line is open at a time.
function makeSource({ rows, columns, findings }) {
  const drawer = html("td", { colspan: columns.length + 3 });
  const drawerRow = html("tr", { class: "drawer" }, drawer);
  const elements = rows.map(drawRow);
  let opened = null;

  function open(number, picture) {
    opened = number;
    drawerRow.remove();
    elements.forEach((row, k) => row.querySelector("button")?.setAttribute("aria-expanded", k === number));
    if (number === null) return;
    drawer.replaceChildren(drawPictures(rows[number].pictures, picture));
    elements[number].after(drawerRow);
  }

  function drawRow({ line, text, opens, heat, counts, pictures }, number) {
    const canOpen = Object.keys(pictures ?? {}).length > 0;
    const name = canOpen ? html("button", { type: "button", "aria-expanded": false, "aria-label": `Line ${line}` }, line) : line;
    const bar = heat ? html("div", { class: "bar", style: `width: ${Math.max(3, 100 * Number(heat))}%` }) : null;
    const indent = String(text).search(/\S|$/);
    const source = html("td", { class: "source", style: `--indent: ${indent}` }, String(text).slice(indent));
    const cells = columns.map((_, k) => html("td", { class: "count" }, counts?.[k] ?? ""));
    const row = html("tr", {}, html("th", { scope: "row" }, name), html("td", { class: "heat" }, bar), source, cells);
    row.classList.toggle("opens", Boolean(opens));
    row.classList.toggle("unrun", counts === undefined);
    row.classList.toggle("found", findings.some((finding) => finding.row === number));
    if (canOpen) row.addEventListener("click", () => open(opened === number ? null : number));
    return row;
  }

  const titles = ["line", "work", "source", ...columns].map((title) => html("th", { scope: "col" }, title));
  const table = html("table", {}, html("thead", {}, html("tr", {}, titles)), html("tbody", {}, elements));
  const element = html("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": "The source, with its counts" }, table);
  const scrollTo = (number) => (element.scrollTop = elements[number].offsetTop - element.clientHeight / 3);
  return { element, open, scrollTo };
}

function drawFinding(finding, source) {
  const { title, line, counts, cure, row, picture } = finding;
  const onclick = () => {
    source.open(row, picture);
    source.scrollTo(row);
    source.element.scrollIntoView({ block: "nearest" });
  };
  const place = row === null ? `line ${line}` : html("button", { type: "button", onclick }, `line ${line}`);
  return html("li", {}, html("b", {}, title), ", at ", place, `: ${counts} `, withCode(String(cure)), " ", chapterOf(finding));
}

function drawKernel(kernel, none) {
  const source = makeSource(kernel);
  const [first] = kernel.findings;
  const drawn = kernel.findings.find(({ picture, row }) => picture && row !== null);
  if (drawn) source.open(drawn.row, drawn.picture);
  if (drawn) requestAnimationFrame(() => source.scrollTo(drawn.row));
  const findings = first ? html("ol", {}, kernel.findings.map((finding) => drawFinding(finding, source))) : html("p", { class: "none" }, none);
  return [html("p", { class: "facts" }, withCode(kernel.facts.join(" "))), findings, source.element];
}

defineElement("scanedu-profile", ({ kernels, chosen, caution, none }) => {
  if (!kernels.length) return html("p", {}, "No kernel was launched, so there is nothing to profile.");
  const place = html("div", { class: "kernel" });
  const show = (number) => place.replaceChildren(...drawKernel(kernels[number], none));
  const choice = select(kernels.map(({ name }, k) => [k, name]), chosen, () => show(Number(choice.value)));
  const name = kernels.length > 1 ? html("label", {}, "Profile of ", choice) : ["Profile of ", html("var", {}, kernels[0].name)];
  show(chosen);
  const hint = html("p", { class: "caution" }, `Click a line to see its worst request. ${caution}`);
  return html("div", { class: "frame", role: "group", "aria-label": "Profile" }, html("div", { class: "name" }, name), place, hint);
});
