// Play, step both ways, and the slider. Before any of them is used the player is at rest, which is step null.

const ICONS = { back: "M5 3v10M13 3 6.5 8 13 13z", forward: "M11 3v10M3 3 9.5 8 3 13z", play: "M4 2.5 13 8 4 13.5z", pause: "M4.5 3h1.5v10h-1.5zM10 3h1.5v10H10z" };

function makeTransport(moved) {
  let timer = null;
  let step = null;
  let isByItself = false;
  const icon = (name) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
  const button = (name, label, onclick) => html("button", { type: "button", class: name, "aria-label": label, title: label, onclick }, icon(name));
  const toggle = button("play", "Play", () => (timer ? pause() : play()));
  const slider = html("input", { type: "range", min: 0, value: 0, "aria-label": "Step", oninput: () => seek(slider.valueAsNumber) });
  const counter = html("span", { class: "counter" });
  const element = html(
    "div",
    { class: "transport" },
    button("back", "Step back", () => seek(stepBy(-1))),
    toggle,
    button("forward", "Step forward", () => seek(stepBy(1))),
    slider,
    counter,
  );

  const last = () => Number(slider.max);

  // From rest, forward leads to the first step, and back to the last.
  const stepBy = (change) => (step === null ? (change > 0 ? 0 : last()) : step + change);

  function go(to) {
    step = to === null ? null : Math.max(0, Math.min(Math.trunc(to), last()));
    slider.value = step ?? last();
    counter.textContent = step === null ? `${last()} step${last() === 1 ? "" : "s"}` : `${step} / ${last()}`;
    moved(step);
  }

  function seek(to) {
    pause();
    go(to);
  }

  function setToggle(name, label) {
    fill(toggle, { "aria-label": label, title: label }, []).replaceChildren(icon(name));
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    isByItself = false;
    setToggle("play", "Play");
  }

  function start(advance) {
    timer = setInterval(advance, Math.min(1300, Math.max(450, 16000 / last())));
    setToggle("pause", "Pause");
  }

  function play() {
    const advance = () => {
      go(step === last() ? 0 : stepBy(1));
      if (step === last()) pause();
    };
    start(advance);
    advance();
  }

  // Over and over, with a long look at the finished picture first and in between.
  function playByItself() {
    let looks = 0;
    start(() => {
      if (step === null && ++looks % 4) return;
      go(step === last() ? null : stepBy(1));
    });
    isByItself = true;
  }

  // A reader who was at the last step stays at the last step.
  function setLength(frames) {
    const wasAtEnd = step === last();
    slider.max = frames - 1;
    go(wasAtEnd ? last() : step);
  }

  // A presenter's clicker sends PageDown and PageUp.
  function press(event) {
    if (event.altKey || event.metaKey || event.ctrlKey || event.target.matches("select, textarea, pre")) return;
    const [back, forward] = [stepBy(-1), stepBy(1)];
    const target = { ArrowLeft: back, PageUp: back, ArrowRight: forward, PageDown: forward, Home: 0, End: last() }[event.key];
    const isSpace = event.key === " " && !event.target.matches("button");
    if (target === undefined && !isSpace) return;
    event.preventDefault();
    if (isSpace) toggle.click();
    else seek(target);
  }
  return { element, playByItself, pause, seek, press, setLength, isPlaying: () => timer !== null, isPlayingByItself: () => isByItself };
}
