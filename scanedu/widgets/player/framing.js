// Lays the pictures out for the room that there is. That never depends on the step, so nothing moves as a reader steps.

/* exported drawingsIn, fitPictures, paneOf, roomFor */

const LEAST_SCALE = 0.72; // below this the digits can't be read, so a picture scrolls instead
const FAIR_SCALE = 0.78; // several pictures are shown together only if none gets smaller
const LEAST_HEIGHT = 200;
const PHONE_SHARE = 0.44; // of the screen's height, which a picture always gets
const PAGE_HEADER = 64;
const WIDE = 840; // a player with room for the source beside its picture

const drawingsIn = (picture) => [...picture.querySelectorAll("svg[viewBox]")];

const paneOf = (player) => player.closest(".jp-WindowedPanel-outer") ?? player.closest(".jp-Notebook");

// The height of what a reader can see at once. A frame such as Colab's is as tall as its content, so it says nothing.
function roomFor(player) {
  if (player.matches(":fullscreen")) return innerHeight - 36;
  if (paneOf(player)) return paneOf(player).clientHeight - 16;
  return (window === top ? innerHeight : 0.8 * screen.availHeight) - PAGE_HEADER;
}

// Gives the scale at which all of it would fit, which may be less than it gets.
function scale(picture, height, most) {
  const drawings = drawingsIn(picture);
  const boxes = drawings.map((drawing) => drawing.viewBox.baseVal);
  const widest = Math.max(...boxes.map(({ width }) => width));
  const words = picture.querySelector(".sum, .opener")?.offsetHeight ?? 0;
  const total = boxes.reduce((sum, box) => sum + box.height, 0);
  const fitting = (abreast) => Math.min((picture.offsetWidth - 12) / abreast / widest, (height - words - 8) / (total / abreast));
  const mayPair = picture.querySelector(".grids") && drawings.length === 2;
  const wanted = Math.min(most, Math.max(fitting(1), mayPair ? fitting(2) : 0));
  drawings.forEach((drawing, k) => (drawing.style.width = `${Math.max(LEAST_SCALE, wanted) * boxes[k].width}px`));
  picture.style.maxHeight = `${height}px`;
  return wanted;
}

// `panels` is "pairs", "stacked" or "single". Gives the least of the pictures' scales.
function layOut(player, pictures, panels, isBeside) {
  const { frame, stage, listing } = player;
  const isFullScreen = player.matches(":fullscreen");
  Object.assign(frame.dataset, { panels, source: isBeside ? "beside" : "below" });
  const rows = { single: 1, pairs: Math.ceil(pictures.length / 2), stacked: pictures.length }[panels];

  // With pictures of no height, all that is left is what else must be seen.
  for (const picture of pictures) picture.style.maxHeight = "0";
  const start = frame.getBoundingClientRect().top;
  const ends = [...stage.querySelectorAll("figure")].map((figure) => figure.querySelector(".hazards").getBoundingClientRect().bottom);
  const end = isBeside ? Math.max(...ends) : listing.element.getBoundingClientRect().bottom;
  const height = (roomFor(player) - (end - start)) / rows;
  const hasHazards = player.panels.some(({ hazards }) => hazards.length);
  const lowest = player.isNarrow && !hasHazards ? PHONE_SHARE * roomFor(player) : LEAST_HEIGHT; // the form may scroll off
  const least = Math.min(...pictures.map((picture) => scale(picture, Math.max(lowest, height), isFullScreen ? 2.4 : 1.1)));
  return rows > 1 && height < LEAST_HEIGHT ? 0 : least;
}

// All the pictures together if they fit, and otherwise one at a time. The source goes wherever leaves them larger.
function fitPictures(player, pictures) {
  const isFullScreen = player.matches(":fullscreen");
  const sides = player.clientWidth < WIDE ? [false] : [false, true];
  const best = (panels) => {
    const tried = sides.map((isBeside) => ({ panels, isBeside, least: layOut(player, pictures, panels, isBeside) }));
    return tried.length > 1 && tried[1].least > 1.08 * tried[0].least ? tried[1] : tried[0];
  };
  const together = pictures.length > 1 ? [best("pairs"), best("stacked")].sort((a, b) => b.least - a.least)[0] : null;
  const { panels, isBeside } = together?.least >= FAIR_SCALE * (isFullScreen ? 1.3 : 1) ? together : best("single");
  layOut(player, pictures, panels, isBeside);
}
