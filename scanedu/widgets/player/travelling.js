// Moves values along their wires, as a step is taken.

/* global drawingsIn, label, svg */
/* exported travel */

const MOST_JOURNEYS = 40;
const JOURNEY_MILLISECONDS = 420;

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
