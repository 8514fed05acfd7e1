// Cards for revision: flip, step, shuffle, filter by chapter, and export.

function makeDeck(all) {
  let [cards, at, flipped] = [all, 0, false];
  const face = html("button", { type: "button", class: "card", "aria-live": "polite", onclick: () => show(at, !flipped) });
  const counter = html("span", { class: "counter" });

  function show(k, back = false) {
    [at, flipped] = [(k + cards.length) % cards.length, back];
    const card = cards[at];
    face.replaceChildren(html("small", {}, back ? card.front : `Chapter ${card.chapter}. Press to flip.`), html("span", {}, back ? card.back : card.front));
    face.classList.toggle("back", back);
    counter.textContent = `${at + 1} / ${cards.length}`;
    const place = { chapter: filter.value, order: cards.map((each) => all.indexOf(each)), at, of: all.length };
    history.replaceState({ ...history.state, cards: place }, ""); // which a reload keeps
  }

  const chapters = [...new Set(all.map(({ chapter }) => chapter))].map((chapter) => [chapter, `Chapter ${chapter}`]);
  const filter = select([["", "All chapters"], ...chapters], "", () => {
    cards = all.filter(({ chapter }) => !filter.value || String(chapter) === filter.value);
    show(0);
  });
  filter.setAttribute("aria-label", "Chapter");

  function shuffle() {
    cards = cards.map((card) => [Math.random(), card]).sort(([a], [b]) => a - b).map(([, card]) => card);
    move(-at);
  }

  function exportForAnki() {
    const lines = cards.map(({ front, back, chapter }) => [front, back, `scan::chapter-${chapter}`].join("\t"));
    download("parallel-scan-cards.txt", "text/plain", ["#separator:tab", "#html:false", "#tags column:3", ...lines, ""].join("\n"));
  }

  // The card takes the focus, so that Space flips it.
  function move(by) {
    show(at + by);
    face.focus();
  }

  const actions = { Previous: () => move(-1), Next: () => move(1), Shuffle: shuffle, "Export for Anki": exportForAnki };
  const buttons = Object.entries(actions).map(([name, onclick]) => html("button", { type: "button", onclick }, name));
  const onkeydown = ({ key, target }) => target !== filter && { ArrowLeft: actions.Previous, ArrowRight: actions.Next }[key]?.();
  // Before anything has the focus, too. In a notebook, those keys are the notebook's.
  addEventListener("keydown", (event) => {
    const action = { ArrowLeft: actions.Previous, ArrowRight: actions.Next, " ": () => show(at, !flipped) }[event.key];
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
    if (!action || !isPlain || event.target !== document.body || "jpThemeName" in document.body.dataset) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }, { capture: true });
  const kept = history.state?.cards;
  if (kept?.of === all.length) [filter.value, cards, at] = [kept.chapter, kept.order.map((k) => all[k]), kept.at];
  show(at);
  return html("div", { class: "frame", onkeydown }, face, html("div", { class: "buttons" }, buttons, filter, counter));
}

defineElement("scanedu-cards", makeDeck);
