// The full screen, which goes from player to player through a page, as slides do.

/* global html */
/* exported leaveSlides, makeSlides, showAsSlide */

async function showAsSlide(player) {
  const [red] = getComputedStyle(player).color.match(/[\d.]+/);
  player.style.setProperty("--ground", red > 128 ? "#14181e" : "white");
  player.closest("details")?.setAttribute("open", "");
  await player.requestFullscreen();
  player.panels[player.sourceOf].picture.focus({ preventScroll: true }); // or Space would press a button again
}

// Each slide has opened over the one before.
async function leaveSlides() {
  const last = document.fullscreenElement;
  while (document.fullscreenElement) await document.exitFullscreen();
  last.scrollIntoView({ block: "nearest", behavior: "instant" });
}

// Gives {element, press(event)}. A key that leads beyond a player's first or last step turns the slide.
function makeSlides(player) {
  const all = () => [...document.querySelectorAll("scanedu-player")];
  const neighbour = (by) => all()[all().indexOf(player) + by];
  const turn = (by) => neighbour(by) && showAsSlide(neighbour(by));
  const button = (name, by) => html("button", { type: "button", onclick: () => turn(by) }, name);
  const [title, before, after] = [html("b"), button("Previous picture", -1), button("Next picture", 1)];

  player.addEventListener("fullscreenchange", () => {
    const heading = player.closest("section")?.querySelector("h1, h2, h3")?.textContent.replace(/#$/, "") ?? "";
    title.textContent = `${heading} (${all().indexOf(player) + 1} of ${all().length})`;
    [before.disabled, after.disabled] = [!neighbour(-1), !neighbour(1)];
  });

  function press(event) {
    const by = { PageDown: 1, PageUp: -1 }[event.key];
    const end = by > 0 ? player.frames - 1 : 0;
    if (!by || !player.matches(":fullscreen") || player.step !== end) return false;
    const hasHiddenPicture = player.frame.dataset.panels === "single" && player.panels[player.sourceOf + by];
    if (hasHiddenPicture) {
      player.showSourceOf(player.sourceOf + by);
      player.transport.seek(player.frames - 1 - end);
      player.panels[player.sourceOf].picture.focus({ preventScroll: true });
    } else if (neighbour(by)) turn(by);
    else return false;
    event.preventDefault();
    return true;
  }
  return { element: html("div", { class: "slides" }, title, before, after), press };
}
