"""Each player of the built book: its words agree with its picture, and it holds still on any screen."""

import html
import json
import re

import pytest
from support import ROOT, offline_page

pytestmark = [pytest.mark.browser, pytest.mark.sweep]
PAGES = sorted(path.stem for path in (ROOT / "book").glob("*.ipynb"))
SCREENS = {"phone": (390, 800), "laptop": (1280, 720), "desktop": (1920, 1080)}

# Puts the transport at the top of the screen, goes through the steps of each picture, and lists what is wrong.
INSPECTION = """async (player) => {
  player.closest("details")?.setAttribute("open", "");
  await new Promise((resolve) => setTimeout(resolve, 80));
  const one = (part, within = player.shadowRoot) => within.querySelector(part);
  const box = (part) => part.getBoundingClientRect();
  const inside = (part, frame) => box(part).top >= frame.top - 1 && box(part).bottom <= frame.bottom + 1;
  one(".transport").scrollIntoView({ behavior: "instant" });
  const layout = () => JSON.stringify([scrollY, [".transport", ".stage", ".listing"].map((part) => box(one(part)))]);
  const [atRest, screen, faults] = [layout(), { top: 0, bottom: innerHeight }, new Set()];
  const complain = (fault, isSo) => isSo && faults.add(fault);
  const hasHazards = player.panels.some(({ hazards }) => hazards.length); // whose words need the room
  player.panels.forEach(({ picture, panel, element }, k) => {
    player.showSourceOf(k);
    const scrolls = picture.scrollWidth > picture.clientWidth + 4;
    const isCut = scrolls || picture.scrollHeight > picture.clientHeight + 4;
    complain("eight elements don't fit", scrolls && panel.columns <= 8);
    complain("it is cut off on a large screen", isCut && innerWidth > 1900 && !(panel.columns > 32));
    complain("it is cut off with no sign", isCut && !element.querySelector(".more:not([hidden])"));
    complain("it is a mere strip", isCut && !scrolls && picture.clientHeight < 0.4 * innerHeight && !hasHazards);
    const every = Math.ceil(panel.frames.length / 12);
    for (let step = 0; step < panel.frames.length; step += every) {
      step ? player.transport.seek(step) : one(".forward").click();
      complain("it moves", layout() !== atRest);
      complain("the picture is off the screen", !inside(picture, screen));
      const lit = [...player.shadowRoot.querySelectorAll(".lit")];
      const isSeen = (line) => inside(line, screen) && inside(line, box(one(".listing")));
      complain("no lit line is in sight", lit.length && !lit.some(isSeen));
      complain("its rows lose their names", picture.scrollLeft > 4 && panel.rows && !one(".names span", element));
    }
  });
  return [...faults];
}"""


def panels_of(site, name):
    text = (site / f"{name}.html").read_text(encoding="utf-8")
    for data in re.findall(r"(?s)<scanedu-player data-scene='(.*?)'>", text):
        scene = json.loads(html.unescape(data))
        yield from ((scene, panel) for preset in scene["presets"] for panel in preset["panels"])


@pytest.mark.parametrize("name", PAGES)
def test_words_counts_and_cells_agree(site, name):
    for scene, panel in panels_of(site, name):
        words = " ".join([panel["summary"], *(frame["text"] for frame in panel["frames"])])
        assert not re.search(r"\b1 (lanes|threads|lane (read|write) )", words)
        bands = [band["name"] for band in panel.get("bands", [])]
        assert len(set(bands)) == len(bands)
        if scene["view"] != "network":
            continue
        operations, chain = map(int, re.findall(r"\d+", panel["summary"]))
        assert chain <= operations == sum(cell["kind"] == "apply" for cell in panel["cells"])
        for step, frame in list(enumerate(panel["frames"]))[1:]:
            new = [cell for cell in panel["cells"] if cell.get("frame") == step]
            told = {noun: int(count) for count, noun in re.findall(r"(\d+) (operation|write)", frame["text"])}
            assert told.get("operation", 0) == sum(cell["kind"] == "apply" for cell in new), frame
            if frame["title"] == "Store" and not panel["groups"]:
                assert sum(told.values()) == len(new) and len(new) in (1, len(panel["results"])), frame
            lit = [
                scene["listings"][code]["lines"][line - scene["listings"][code]["first"]]
                for code, line in frame["lines"]
            ]
            if frame["title"] == "Down-sweep" and "before, left_total" in "".join(lit) and "write" in told:
                assert "tree[left] = before" in map(str.strip, lit), frame


@pytest.mark.parametrize("name", PAGES)
def test_it_holds_still_and_hides_nothing(browser, site, name):
    with offline_page(browser, reduced_motion="reduce") as page:
        page.goto((site / f"{name}.html").as_uri())
        page.evaluate("Promise.all([document.fonts.ready, window.MathJax?.startup?.promise]).then(() => {})")
        faults = {}
        for screen, (width, height) in SCREENS.items():
            page.set_viewport_size({"width": width, "height": height})
            for k, player in enumerate(page.locator("scanedu-player").all()):
                faults[screen, k] = player.evaluate(INSPECTION)
        assert {where: found for where, found in faults.items() if found} == {}
