"""Full screen, SVG and links."""

from xml.etree import ElementTree

import numpy as np
import pytest

from scanedu import animate
from scanedu.kernels import blelloch, sklansky
from scanedu.primitives.traced import trace_scan
from scanedu.widgets.box import drag_a_box
from scanedu.widgets.explore import explore

pytestmark = pytest.mark.browser


def tree(length=4):
    return animate(trace_scan(blelloch.scan, [3, 1, 7, 0, 4][:length], inclusive=False)[1])


@pytest.fixture
def players(page, tmp_path):
    shown = [explore(tree, length=[4, 5]).presets, drag_a_box(np.arange(12).reshape(3, 4), start=(1, 1, 1, 1))]
    (tmp_path / "a.html").write_text("<meta charset=utf-8>" + "".join(each._repr_html_() for each in shown), "utf-8")
    page.goto((tmp_path / "a.html").as_uri())
    return page.locator("scanedu-player").all()


def follow_link(page, player):
    player.get_by_text("Copy link").click()
    page.goto(player.get_by_label("The link").input_value())


def test_a_link_opens_at_that_step_with_those_numbers(page, players):
    players[0].get_by_label("numbers").fill("5 -2 9 4 1")
    players[0].get_by_label("operator").select_option("max")
    players[0].get_by_role("slider").fill("2")
    follow_link(page, players[0])
    assert "max(5, −2) = 5" in players[0].locator(".caption").inner_text()
    assert players[0].get_by_label("length").input_value() == "5"
    players[1].get_by_role("application").press("Shift+ArrowRight")
    follow_link(page, players[1])
    assert "columns 1 to 2" in players[1].locator(".sum").inner_text()
    assert players[0].locator(".counter").inner_text() == "7 steps"
    page.goto(page.url.partition("?")[0] + "?player=0&step=x&f=9&f=<b>&f=nothing")
    assert "“<b>” is not a number" in players[0].locator(".message").inner_text()


def test_a_step_is_saved_as_svg_that_needs_no_style_sheet(page, players):
    players[0].get_by_role("slider").fill("2")
    with page.expect_download() as download:
        players[0].get_by_text("Save SVG").click()
    text = download.value.path().read_text(encoding="utf-8")
    bold = [each.text for each in ElementTree.fromstring(text).iter() if each.get("font-weight") == "700"]
    assert bold == ["4", "7"] and "color(" not in text and "class=" not in text
    words = [each.text for each in ElementTree.fromstring(text).iter() if each.tag.endswith("text")]
    assert words[0].startswith("Up-sweep: ")


def test_full_screen_enlarges_the_type(page, players):
    def sizes():
        return [players[0].locator(part).first.bounding_box()["height"] for part in (".cell", ".caption b")]

    page.set_viewport_size({"width": 1920, "height": 1080})  # a projector's: the whole picture must still fit
    players[0].get_by_role("slider").fill("2")
    before = sizes()
    players[0].get_by_text("Full screen").click()
    players[0].get_by_text("(1 of 2)").wait_for()  # which comes with the new layout
    assert all(after > 1.4 * size for size, after in zip(before, sizes(), strict=True)), (before, sizes())


def test_the_keys_work_after_each_button_and_a_clicker_steps(page, players):
    counter = players[0].locator(".counter")
    players[0].get_by_role("slider").fill("1")
    players[0].get_by_text("Copy link").click()
    for key, step in [("ArrowRight", 2), ("PageDown", 3), ("PageUp", 2)]:
        page.keyboard.press(key)
        assert counter.inner_text() == f"{step} / 7"
    players[0].get_by_text("Full screen").click()
    page.wait_for_function("document.fullscreenElement")
    page.keyboard.press("Space")
    assert players[0].get_by_label("Pause").is_visible() and page.evaluate("Boolean(document.fullscreenElement)")


def test_a_link_lands_on_the_controls_and_keeps_whose_source_is_shown(page, tmp_path):
    runs = {each.__name__: trace_scan(each.scan_tiles, [3, 1, 7, 0], tile_size=4)[1] for each in (blelloch, sklansky)}
    named = f'<div class="tag_link-new">{tree()._repr_html_()}</div>'
    gap = '<div style="height: 2000px"></div>'
    (tmp_path / "a.html").write_text(f"<meta charset=utf-8>{named}{gap}{animate(runs)._repr_html_()}{gap}", "utf-8")
    page.goto((tmp_path / "a.html").as_uri())
    new, old = page.locator("scanedu-player").all()
    old.get_by_role("button", name="sklansky").click()
    old.get_by_role("slider").fill("2")
    follow_link(page, old)
    page.wait_for_function("scrollY > 2000")
    assert "player=0" in page.url and "def sklansky" in old.locator(".listing").inner_text()
    assert 0 <= old.locator(".transport").bounding_box()["y"] < 100
    new.get_by_role("slider").fill("3")
    follow_link(page, new)
    assert "player=new" in page.url and new.locator(".counter").inner_text() == "3 / 7"


def test_a_clicker_goes_from_player_to_player_in_full_screen(page, players):
    is_full = "player => player === document.fullscreenElement"
    players[0].get_by_text("Full screen").click()
    page.wait_for_function(is_full, arg=players[0].element_handle())
    for key in ("End", "PageDown"):
        page.keyboard.press(key)
    page.wait_for_function(is_full, arg=players[1].element_handle())
    page.keyboard.press("PageDown")
    assert (
        players[1].locator(".counter").inner_text() == "0 / 4"
        and "2 of 2" in players[1].locator(".slides").inner_text()
    )
    players[1].get_by_text("Previous picture").click()
    page.wait_for_function(is_full, arg=players[0].element_handle())
    players[0].get_by_text("Full screen").click()
    page.wait_for_function("!document.fullscreenElement")


def test_a_new_length_keeps_the_readers_numbers_and_enter_adds_no_line(players):
    numbers = players[0].get_by_label("numbers")
    numbers.fill("9, 8, 7, 6")
    numbers.press("Enter")
    assert numbers.input_value() == "9, 8, 7, 6"
    players[0].get_by_label("length").select_option("5")
    assert numbers.input_value() == "9, 8, 7, 6, 4"


def test_a_clicker_reaches_a_picture_that_is_behind_a_tab(page):
    runs = {name: trace_scan(blelloch.scan, np.ones(16))[1] for name in ("One", "Two")}
    page.set_content(animate(runs)._repr_html_())
    page.get_by_text("Full screen").click()
    page.get_by_text("Leave full screen").wait_for()
    page.keyboard.press("End")
    page.keyboard.press("PageDown")
    assert page.get_by_role("button", name="Two").get_attribute("aria-pressed") == "true"
    assert page.locator(".counter").inner_text().startswith("0 /")
