// What a lecturer needs of a player: the full screen, the present step as an SVG file, and a link to it.

const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin", "opacity", "display", "visibility"];
const TYPE = ["font-size", "font-weight", "text-anchor"];

// A copy that needs no style sheet, with its colours in the form that slide programs read.
function frozen(drawing) {
  const copy = drawing.cloneNode(true);
  const twins = copy.querySelectorAll("*");
  drawing.querySelectorAll("*").forEach((original, k) => {
    const [style, twin, isText] = [getComputedStyle(original), twins[k], original.matches("text")];
    for (const name of isText ? [...PAINT, ...TYPE] : PAINT) {
      const value = style.getPropertyValue(name);
      const [red, green, blue, alpha = 1] = (value.match(/[\d.]+/g) ?? []).map(Number);
      const scale = value.startsWith("color(") ? 255 : 1;
      const isColour = /^(color|rgba?)\(/.test(value);
      twin.setAttribute(name, isColour ? `rgb(${[red, green, blue].map((part) => Math.round(part * scale))})` : value);
      if (isColour) twin.setAttribute(`${name}-opacity`, alpha);
    }
    if (isText) twin.setAttribute("dy", "0.35em");
    if (twin.getAttribute("width") === "100%") twin.setAttribute("width", drawing.viewBox.baseVal.width);
    for (const name of ["class", "style", "data-tense"]) twin.removeAttribute(name);
  });
  return [...copy.children];
}

// SVG does not wrap text.
function textLines(element, width) {
  const lines = element.textContent.match(new RegExp(`\\S.{0,${Math.floor(width / 7.6)}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const weight = element.matches(".title") ? 700 : 400;
  return lines.map((line, k) => svg("text", { y: 14 + 19 * k, "font-size": 14, "font-weight": weight, fill: "#1b1b1b" }, line));
}

// All the drawings of the present step, one under another, in dark ink on white.
function stepAsSvg(stage) {
  stage.classList.add("printing");
  for (const traveller of stage.querySelectorAll(".traveller")) traveller.remove();
  for (const animation of stage.getAnimations({ subtree: true })) animation.finish();
  const width = 16 + Math.max(...[...stage.querySelectorAll(".picture svg[viewBox]")].map(({ viewBox }) => viewBox.baseVal.width));
  let height = 8;
  const parts = [...stage.querySelectorAll(".title, .caption, .picture svg[viewBox], .sum")].map((part) => {
    const content = part.viewBox ? frozen(part) : textLines(part, width - 16);
    const group = svg("g", { transform: `translate(8 ${height})` }, content);
    height += (part.viewBox?.baseVal.height ?? 19 * content.length) + 8;
    return group;
  });
  stage.classList.remove("printing");
  const [title, paper] = [svg("title", {}, stage.querySelector(".caption").textContent), svg("rect", { width, height, fill: "white" })];
  return new XMLSerializer().serializeToString(svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, "font-family": "sans-serif" }, title, paper, parts));
}

// A link names a player by its place in the page, and holds the values of its fields. So that a new player moves no
// old link, a cell's tag "link-NAME" gives its player a name, and leaves it out of the count.
function makeLink(player) {
  const nameOf = (each) => each.closest("[class*=tag_link-]")?.className.match(/tag_link-(\S+)/)[1];
  const unnamed = () => [...document.querySelectorAll("scanedu-player")].filter((each) => !nameOf(each));
  const place = () => nameOf(player) ?? String(unnamed().indexOf(player));
  const fields = () => [...player.form.element.querySelectorAll("select, textarea")];

  function address() {
    const own = player.panels[0].view.state?.() ?? "";
    const query = new URLSearchParams([["player", place()], ["step", player.step ?? "rest"], ["view", own], ["source", player.sourceOf], ...fields().map(({ value }) => ["f", value])]);
    return Object.assign(new URL(location), { search: query, hash: "" }).href;
  }

  function follow() {
    const query = new URLSearchParams(location.search);
    if (query.get("player") !== place()) return;
    // The numbers come last, as choosing a run or an operator can reset them.
    const pairs = fields().map((field, k) => [field, query.getAll("f")[k] ?? field.value]);
    for (const [field, value] of pairs.sort(([a], [b]) => a.matches("textarea") - b.matches("textarea"))) {
      if (field.value === value || (field.options && ![...field.options].some((option) => option.value === value))) continue;
      field.value = value;
      field.dispatchEvent(new Event(field.options ? "change" : "input"));
    }
    player.restoreView(query.get("view"));
    player.showSourceOf(Number(query.get("source") ?? player.sourceOf));
    player.transport.seek(query.get("step") === "rest" ? null : Number(query.get("step")) || 0);
    addEventListener("load", async () => {
      await Promise.all([document.fonts.ready, window.MathJax?.startup?.promise]); // both move what lies below them
      player.closest("details")?.setAttribute("open", "");
      player.fit();
      player.transport.element.scrollIntoView({ block: "start", behavior: "instant" });
    });
  }
  return { address, follow };
}

function makeTools(player) {
  const link = makeLink(player);
  const shown = html("input", { type: "text", readonly: "", hidden: "", "aria-label": "The link" });

  const focusPicture = () => player.panels[0].picture.focus({ preventScroll: true });

  const fullScreen = () => (document.fullscreenElement ? leaveSlides() : showAsSlide(player));

  function copyLink() {
    Object.assign(shown, { hidden: false, value: link.address() }).select();
    document.execCommand("copy"); // unlike navigator.clipboard, it works on a page served without https
    focusPicture();
  }

  const save = () => download(`scan-step-${player.step ?? "all"}.svg`, "image/svg+xml", stepAsSvg(player.stage));
  const inNotebook = window !== top || "jpThemeName" in document.body.dataset; // whose address can't lead back here
  const actions = [["Full screen", fullScreen, document.fullscreenEnabled], ["Save SVG", save, true], ["Copy link", copyLink, !inNotebook && !player.scene.isOwn]];
  const buttons = actions.filter(([, , possible]) => possible).map(([name, onclick]) => html("button", { type: "button", onclick }, name));
  player.addEventListener("fullscreenchange", () => (buttons[0].textContent = player.matches(":fullscreen") ? "Leave full screen" : "Full screen"));
  return { element: html("div", { class: "tools" }, shown, buttons), follow: link.follow };
}
