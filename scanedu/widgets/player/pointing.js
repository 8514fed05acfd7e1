// Pointing at a cell: by mouse, by touch, or with the up and down keys and Shift with left and right.

/* exported makePointer */

const MOVES = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

function centreOf({ element }) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

// The nearest target that lies in that direction.
function neighbour(from, targets, [across, down]) {
  const [x, y] = centreOf(from);
  const distance = (target) => {
    const [toX, toY] = centreOf(target);
    const ahead = (toX - x) * across + (toY - y) * down;
    const aside = Math.abs((toX - x) * down) + Math.abs((toY - y) * across);
    return ahead > 2 ? ahead + (across ? 9 : 0.5) * aside : Infinity;
  };
  return targets.filter((target) => distance(target) < Infinity).sort((a, b) => distance(a) - distance(b))[0] ?? from;
}

function makePointer(picture, view) {
  let current = null;
  const reachable = () => (view.targets ?? []).filter(({ element }) => element.dataset.tense !== "future");
  const under = (event) => reachable().find(({ element }) => element.contains(event.target)) ?? null;

  function pointAt(target) {
    current?.element.classList.remove("pointed");
    current?.light(false);
    current = target;
    current?.element.classList.add("pointed");
    current?.light(true);
  }

  picture.addEventListener("pointerover", (event) => event.pointerType === "mouse" && pointAt(under(event)));
  picture.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && pointAt(null));
  picture.addEventListener("pointerup", (event) => event.pointerType !== "mouse" && pointAt(under(event) === current ? null : under(event)));
  picture.addEventListener("blur", () => pointAt(null));
  picture.addEventListener("keydown", (event) => {
    const move = MOVES[event.key];
    if (event.key === "Escape") pointAt(null);
    if (!move || !reachable().length || (move[0] && !event.shiftKey)) return;
    event.preventDefault();
    event.stopPropagation();
    pointAt(current ? neighbour(current, reachable(), move) : reachable()[0]);
    current.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  return { clear: () => pointAt(null) };
}
