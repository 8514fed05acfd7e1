// The kernel's source, with the current step's lines lit.

function makeListing(listings) {
  const element = html("pre", { class: "listing", tabindex: 0, role: "region", "aria-label": "The kernel's source" });
  let [showing, rows] = [null, new Map()];

  function load(panel) {
    const functions = new Set([...panel.kernels, ...[...panel.frames, ...(panel.hazards ?? [])].flatMap(({ lines }) => lines)].map(([number]) => number));
    [showing, rows] = [panel, new Map()];
    for (const number of functions) {
      const { first, lines } = listings[number];
      [...lines, ""].forEach((text, k) => {
        const comment = text.search(/#|"""/);
        const parts = comment < 0 ? text : [text.slice(0, comment), html("i", {}, text.slice(comment))];
        const hanging = `--hanging: ${text.search(/\S|$/) + 2}ch`; // for a line that wraps
        rows.set(`${number},${first + k}`, html("span", { class: text.startsWith("def ") ? "def" : "", style: hanging }, parts, "\n"));
      });
    }
    element.replaceChildren(html("code", {}, [...rows.values()]));
  }

  function light(panel, lines, faultyLines) {
    if (panel !== showing) load(panel);
    const [lit, faulty] = [lines, faultyLines].map((some) => some.map((line) => rows.get(String(line))).filter(Boolean));
    for (const row of rows.values()) {
      row.classList.toggle("lit", lit.includes(row));
      row.classList.toggle("faulty", faulty.includes(row));
    }
    const first = faulty[0] ?? lit[0];
    const near = lit.filter((row) => Math.abs(row.offsetTop - first.offsetTop) < element.clientHeight / 2);
    const tops = [first ?? element, ...near].map((row) => row.offsetTop);
    element.scrollTop = first ? (Math.min(...tops) + Math.max(...tops) + first.offsetHeight - element.clientHeight) / 2 : 0;
    element.scrollLeft = first ? 7 * (first.textContent.search(/\S/) - 4) : 0; // with its `if` or `for`
  }
  return { element, light };
}
