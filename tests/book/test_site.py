"""Reads the built book in Chromium, as files, with no network."""

import re
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import numpy as np
import pytest
from PIL import Image
from support import ROOT, offline_page

from scanedu.course.cards import entries

pytestmark = [pytest.mark.browser, pytest.mark.sweep]
PAGES = re.findall(r"(?:root|file): book/(\S+)", (ROOT / "_toc.yml").read_text(encoding="utf-8"))
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
OURS = "scanedu-player, scanedu-quiz, scanedu-cards, [class^=scanedu-], [data-exercise] summary, article blockquote"
SPILLING = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).map(cell => cell.textContent)"
# Axe is slow on a large page, so the theme's parts go, and so do the insides of pictures, of which it judges only
# the label. Only the contrast depends on the theme.
SERIOUS = """async ([ours, theme]) => {
  document.documentElement.dataset.theme = theme;
  if (!document.querySelector(ours)) return [];
  for (const player of document.querySelectorAll("scanedu-player")) {
    for (const part of player.shadowRoot.querySelectorAll("svg > *, .spacer")) part.remove();
  }
  for (const theirs of document.querySelectorAll("mjx-container, .highlight, .bd-sidebar-primary")) theirs.remove();
  const options = { resultTypes: ["violations"], runOnly: theme === "dark" ? ["color-contrast"] : undefined };
  const { violations } = await axe.run(ours, options);
  return violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ nodes }) => nodes[0]);
}"""


def source_of(name):
    return next((ROOT / "book").glob(f"{name}.*")).read_text(encoding="utf-8")


def dead_links(page):
    links = page.locator("a[href]").evaluate_all("links => [...new Set(links.map(link => link.href))]")
    for link in (parts for parts in map(urlsplit, links) if parts.scheme == "file"):
        path = Path(url2pathname(link.path))
        is_anchor = link.fragment and not link.fragment.startswith("program=")  # which the playground reads
        if not path.exists() or (is_anchor and f'id="{unquote(link.fragment)}"' not in path.read_text("utf-8")):
            yield link.geturl()


@pytest.fixture(scope="module", params=PAGES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def opened(browser, site, name):
    """A page on a phone. It is slow to load, so three tests share it."""
    with offline_page(browser, viewport={"width": 390, "height": 800}, reduced_motion="reduce") as page:
        page.goto((site / f"{name}.html").as_uri())
        yield page


def test_a_page_fits_a_phone_and_works_by_keyboard(site, opened, name):
    page = opened
    for detour in page.locator(".scanedu-detour > summary").all():
        detour.press("Enter")
    players = page.locator("scanedu-player").all()
    assert len(players) == len(re.findall(r"\b(animate|drag_a_box)\(", source_of(name)))
    for player in players:
        player.get_by_role("slider").press("Home")
        before = player.locator(".caption:visible").first.inner_text()
        page.keyboard.press("ArrowRight")
        assert player.locator(".counter").inner_text().startswith("1 /")
        assert player.locator(".caption:visible").first.inner_text() != before
    if name[0].isdigit():
        exercises = source_of(name).count("# @title Solution")
        assert page.locator('[data-exercise] a[href="running.html#in-jupyterlab"]:visible').count() == exercises
        question = page.locator("scanedu-quiz form:has([type=radio])").first
        question.get_by_role("radio").first.press("Space")
        page.keyboard.press("Enter")
        assert question.get_by_role("status").inner_text()[0] in "✓✗"
        terms = [term for where, term, _ in entries("terms") if where == name.split("-")[0].lstrip("0")]
        assert page.locator('strong > a[href^="glossary.html#term-"]').count() == len(terms)
    page.wait_for_function("[...document.querySelectorAll('.math')].every(math => math.querySelector('mjx-container'))")
    assert page.locator(".stderr, mjx-merror").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("article td").evaluate_all(SPILLING) == []
    assert (site / f"{name}.html").stat().st_size < 2e6
    assert list(dead_links(page)) == []
    page.set_viewport_size({"width": 1280, "height": 800})  # on a laptop, no table hides a column
    assert page.locator("article .pst-scrollable-table-container").evaluate_all(SPILLING) == []


def test_on_a_laptop_a_page_opens_on_its_picture_and_its_kernels_fit(opened, name):
    page = opened
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("document.fonts.ready.then(() => scrollTo({ top: 0, behavior: 'instant' }))")
    if name[0].isdigit() or name == "index":
        first = page.locator("scanedu-player .transport, .cell_output img").first.bounding_box()
        assert first["y"] + min(first["height"], 100) < 800
    assert page.locator(".cell_output .highlight-diff pre").evaluate_all(SPILLING) == []
    kernels = page.locator(".cell_output .highlight-python pre")
    assert kernels.count() == source_of(name).count("show_source(")
    assert kernels.evaluate_all(SPILLING) == [] and kernels.filter(has_not=page.locator(".linenos")).count() == 0
    assert page.evaluate("[...document.fonts].some(font => font.family.includes('Serif') && font.status === 'loaded')")


@pytest.mark.skipif(not AXE.exists(), reason="needs axe: npm ci")
def test_axe_finds_nothing_serious_in_either_theme(opened):
    """This takes the page apart, so it comes last."""
    page = opened
    page.add_script_tag(path=AXE)
    page.add_style_tag(content="* { transition: none !important }")
    for theme in ("light", "dark"):
        assert page.evaluate(SERIOUS, [OURS, theme]) == []


def test_a_reader_types_numbers_into_a_built_chapter_and_shares_the_link(site, page):
    page.goto((site / "03a-up-sweep-and-down-sweep.html").as_uri())
    player = page.locator("scanedu-player").last
    player.get_by_label("numbers").fill("20 22 1")
    player.get_by_role("slider").fill("2")
    player.get_by_text("Copy link").click()
    page.goto(player.get_by_label("The link").input_value())
    assert "20 + 22 = 42" in player.locator(".caption").inner_text()


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("look-back", "look-back", "Glossary: decoupled look-back"),
        ("Ticket", "ticket", "8a. Chained scan"),
    ],
)
def test_search_puts_the_glossary_and_the_chapter_first_with_excerpts(site, page, query, first, second):
    page.goto((site.parent / "search.html").as_uri() + f"?q={query}")
    results = page.locator("#search-results li").all_inner_texts()
    assert results[0].startswith(f"Glossary: {first}") and results[1].startswith(second)
    assert all(re.search(query.replace("-", ".?"), result, re.IGNORECASE) for result in results)
    assert page.locator("#search-results li mark").count() >= len(results) - 1
    assert list(dead_links(page)) == []


@pytest.mark.parametrize(
    "chapter",
    [
        "02",
        "03a",
        "03b",
        "04a",
        "04b",
        "05",
        "06",
        "07",
        "08b",
        "08c",
        "09a",
        "09b",
        "10a",
        "10b",
        "11",
        "12",
        "13a",
        "13b",
        "14a",
    ],
)
def test_a_chapter_has_a_panel_that_times_it(site, chapter):
    text = next(site.glob(f"{chapter}-*.html")).read_text(encoding="utf-8")
    assert re.search(r"<div data-timing=''>.*Counted on the emulator.*<scanedu-timing", text)


def test_each_published_table_stands_once(site):
    book = "".join(path.read_text(encoding="utf-8") for path in site.glob("[0-9]*.html"))
    assert [book.count(figure) for figure in ("13.311", "24.973", "51.25<")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("query", "found", "marked"),
    [
        ("decoupled lookback", "Glossary: decoupled look-back", "decoupled|look-back"),
        ("look-backs", "Glossary: look-back", "look-back"),
        ("prefix sums", "(?!.*Sources)", "prefix|sum"),
        ("C%2B%2B", "", r"C\+\+"),
    ],
)
def test_search_takes_words_as_people_type_them(site, page, query, found, marked):
    page.goto((site.parent / "search.html").as_uri() + f"?q={query}")
    first = page.locator("#search-results li").first
    assert re.match(found, first.locator("a").inner_text())
    assert all(re.fullmatch(marked, word, re.IGNORECASE) for word in first.locator("mark").all_inner_texts())
    assert page.locator("#search-results mark").count()


@pytest.mark.parametrize(("name", "part"), [("revision", ".revision li p"), ("paper", ".scanedu-paper li p")])
def test_a_sheet_prints_black_from_the_dark_theme(site, page, name, part):
    page.goto((site / f"{name}.html").as_uri())
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.emulate_media(media="print")
    assert page.locator(part).first.evaluate("part => getComputedStyle(part).color") == "rgb(0, 0, 0)"


def test_the_cards_take_keys_before_any_click(site, page):
    page.goto((site / "cards.html").as_uri())
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    assert page.locator("scanedu-cards .counter").inner_text().startswith("2 /") and page.locator(".card.back").count()


def test_a_query_stays_text(site, page):
    page.goto((site.parent / "search.html").as_uri() + "?q=<b>(zzz</b>")
    assert page.locator("#search-results").inner_text() == "Nothing in the book has all the words of “<b>(zzz</b>”."


def test_a_plot_follows_the_theme(site, page):
    page.goto((site / "03b-other-trees.html").as_uri())
    brightness = {}
    for theme in ("light", "dark"):
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        shot = page.locator(".scanedu-shown img").first.screenshot()
        brightness[theme] = np.median(Image.open(BytesIO(shot)).convert("L"))
    assert brightness["dark"] < 40 and brightness["light"] > 240


def test_the_revision_sheet_has_every_point_once(site, page):
    page.goto((site / "revision.html").as_uri())
    points = sum(source_of(name).count('"> - ') for name in PAGES)
    assert page.locator(".revision li").count() == points > 50
    assert page.locator("article table").count() == 1
