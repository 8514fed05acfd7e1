// Fits the pictures to the room that there is, keeps the present step in sight, and moves values along their wires.

/* global label, svg */
/* exported fitPictures, followStep, travel */

const LEAST_SCALE = 0.9; // below this the digits can't be read, so a picture scrolls instead
const LEAST_HEIGHT = 150;
const PAGE_HEADER = 64;
const MOST_JOURNEYS = 40;
const JOURNEY_MILLISECONDS = 420;

const drawingsIn = (picture) => [...picture.querySelectorAll("svg[viewBox]")];

// A frame such as Colab's is as tall as its content, so it says nothing of the screen.
const screenHeight = () => (window === top ? innerHeight : 0.8 * screen.availHeight);

function scale(picture, height, most) {
  const drawings = drawingsIn(picture);
  const boxes = drawings.map((drawing) => drawing.viewBox.baseVal);
  const widest = Math.max(...boxes.map(({ width }) => width));
  const abreast = picture.querySelector(".grids, .arrays") && picture.clientWidth >= 2 * LEAST_SCALE * widest ? 2 : 1;
  const total = boxes.reduce((sum, box) => sum + box.height, 0) / abreast;
  const factor = Math.max(LEAST_SCALE, Math.min(most, (picture.clientWidth - 2) / abreast / widest, height / total));
  drawings.forEach((drawing, k) => (drawing.style.width = `${factor * boxes[k].width}px`));
}

// At rest in a page, a picture is as tall as it likes. Otherwise the controls, the words and the source must fit too.
function fitPictures(player, pictures) {
  const isFullScreen = player.matches(":fullscreen");
  for (const picture of pictures) {
    picture.style.maxHeight = "";
    scale(picture, Infinity, isFullScreen ? 2.4 : 1.1);
  }
  if (player.isResting && !isFullScreen) return;

  const boxes = pictures.map((picture) => picture.getBoundingClientRect());
  const rows = new Map(boxes.map((box) => [Math.round(box.top), 0]));
  for (const box of boxes) rows.set(Math.round(box.top), Math.max(box.height, rows.get(Math.round(box.top))));
  const drawn = [...rows.values()].reduce((sum, height) => sum + height, 0);
  const start = (isFullScreen ? player : player.transport.element).getBoundingClientRect().top - (isFullScreen ? player.scrollTop + 24 : PAGE_HEADER);
  const end = Math.max(...[player.stage, player.listing.element].map((part) => part.getBoundingClientRect().bottom));
  const isBeside = player.listing.element.getBoundingClientRect().left > player.stage.getBoundingClientRect().left;
  const others = (isBeside ? player.stage.getBoundingClientRect().bottom : end) - start - drawn;
  const height = Math.max(LEAST_HEIGHT, (screenHeight() - others) / rows.size);
  for (const picture of pictures) {
    picture.style.maxHeight = `${height}px`;
    scale(picture, height - (picture.firstChild.querySelector(".sum, .opener")?.offsetHeight ?? 0) - 8, isFullScreen ? 2.4 : 1.1);
  }
}

// Scrolls a picture that does not fit. If its active cells don't either, it goes to the one that the caption is about.
function followStep(picture, example) {
  const active = [...picture.querySelectorAll('.cell[data-tense="now"]:not(.echo), [data-tense="now"] > .cell, .cursor, .own')];
  const boxes = active.map((element) => element.getBoundingClientRect());
  if (!boxes.length) return;
  const frame = picture.getBoundingClientRect();
  const chosen = example?.getBoundingClientRect() ?? boxes[0];

  function offset(near, far, size) {
    const [first, last] = [Math.min(...boxes.map((box) => box[near])), Math.max(...boxes.map((box) => box[far]))];
    const [from, to] = last - first <= size ? [first, last] : [chosen[near], chosen[far]];
    return from >= frame[near] && to <= frame[near] + size ? 0 : (from + to) / 2 - (frame[near] + size / 2);
  }
  picture.scrollBy({ left: offset("left", "right", picture.clientWidth), top: offset("top", "bottom", picture.clientHeight), behavior: "instant" });
}

// Each journey is {route, text}.
function travel(picture, journeys) {
  for (const old of picture.querySelectorAll(".traveller")) old.remove();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches || journeys.length > MOST_JOURNEYS) return;
  const timing = { duration: JOURNEY_MILLISECONDS, easing: "ease-in-out" };
  for (const { route, text } of journeys) {
    const width = 8 + 7.5 * text.length;
    const pill = svg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 9 });
    const traveller = svg("g", { class: "traveller", style: `offset-path: path("${route}")` }, pill, label("", 0, 0, text));
    drawingsIn(picture)[0].append(traveller);
    traveller.animate({ offsetDistance: ["0%", "100%"] }, timing).onfinish = () => traveller.remove();
  }
  if (!journeys.length) return;
  for (const text of picture.querySelectorAll('.cell[data-tense="now"]:not(.echo) text')) text.animate({ opacity: [0, 0, 0, 1] }, timing);
}
