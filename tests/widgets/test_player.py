"""The player in Chromium, with no kernel behind it."""

import html

import numpy as np
import pytest
from support import LATEST, all_prefixes, offline_page

from scanedu import Operator, animate
from scanedu.kernels import blelloch, broken, chained, hillis_steele, lookback, reduce_then_scan, warp
from scanedu.primitives.traced import trace_scan
from scanedu.widgets.explore import explore

pytestmark = pytest.mark.browser
ANY_IN_SIGHT = """parts => parts.some(part => {
  const { x, y, width, height } = part.getBoundingClientRect();
  return part.contains(part.getRootNode().elementFromPoint(x + Math.min(width / 2, 150), y + height / 2));
})"""
X = [3, 1, 7, 0, 4, 1, 6, 3]


def tree(length=4, op="add"):
    return animate(trace_scan(blelloch.scan, X[:length], op, inclusive=False)[1])


def show(page, player):
    page.set_content(player._repr_html_())


def last_row(page):
    """The labels of the picture's lowest cells, from left to right."""
    cells = page.locator(".cell").evaluate_all(
        "cells => cells.map(cell => [cell.getCTM().f, cell.getCTM().e, cell.querySelector('text').textContent])"
    )
    return [label.replace("−", "-") for y, _, label in sorted(cells) if y == max(cells)[0]]


def test_stepping_lights_the_line_and_says_what_happens(page):
    show(page, tree())
    assert page.locator('[data-tense="future"], .lit').count() == 0  # at rest, the picture is finished
    page.get_by_label("Step forward").click()
    assert page.locator('.cell[data-tense="future"]').count() > 10
    for _ in range(2):
        page.get_by_label("Step forward").click()
    assert "Up-sweep" in page.locator(".caption").inner_text()
    assert "tree[1] = 3 + 1 = 4" in page.locator(".caption").inner_text()
    assert page.locator(".lit").inner_text().strip() == "tree[right] = op(tree[left], tree[right])"
    page.get_by_label("Step back").click()
    assert "Load" in page.locator(".caption").inner_text()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    assert page.locator(".counter").inner_text() == "6 / 7"


def test_play_runs_to_the_end_and_stops(page):
    page.clock.install()
    show(page, tree())
    page.get_by_label("Play").click()
    page.clock.run_for(30_000)
    assert page.locator(".counter").inner_text() == "7 / 7"
    assert page.get_by_label("Play").is_visible()


def test_autoplay_respects_reduced_motion(page):
    page.emulate_media(reduced_motion="reduce")
    show(page, animate(trace_scan(blelloch.scan, X)[1], autoplay=True))
    assert page.get_by_label("Play").is_visible()


@pytest.mark.parametrize("launcher", [blelloch.scan_tiles, reduce_then_scan.scan, lookback.scan])
def test_replay_gives_what_numpy_gives(page, launcher):
    show(page, animate(trace_scan(launcher, X[:7], tile_size=8 if launcher is blelloch.scan_tiles else 2)[1]))
    typed = [-5, 2, 0, -3, 6, 0, 7]
    page.get_by_label("numbers").fill(str(typed))
    for name in ("add", "mul", "max", "min", "and", "or", "xor", "latest"):
        page.get_by_label("operator").select_option(name)
        expected = all_prefixes(typed, LATEST if name == "latest" else name, "int64")[1:]
        assert last_row(page) == [str(value) for value in expected]


def test_ranges_and_pointing(page):
    show(page, tree())
    page.get_by_label("cells show").select_option("ranges")
    assert last_row(page) == ["∅", "0", "0–1", "0–2"]
    page.locator(".cell.apply").first.hover()
    assert page.locator(".cell.input.fed").count() == 2
    assert "covers inputs 0–1" in page.locator(".caption").inner_text()


def test_numbers_as_people_type_them(page):
    show(page, tree())
    for typed in [
        "1,2,-3,4",
        "1 2 −3 4",
        "[1, 2, –3, 4,]",
        "(1; 2; -3; 4)",
        "1\n2\r\n-3\n4\n",
        "[ 1.  2. -3.  4.]",
        "+1\t2e0\u00a0-3 4",
    ]:
        page.get_by_label("numbers").fill("9 9 9 9")
        page.get_by_label("numbers").fill(typed)
        assert (page.locator(".message").inner_text(), last_row(page)) == ("", ["0", "1", "3", "0"]), typed


def test_anything_else_gets_a_message_and_changes_nothing(page):
    show(page, tree())
    for typed, message in [
        ("", "Type some numbers"),
        ("1,5 2,5", "one number or several"),
        ("1,5;2,5", "one number or several"),
        ("1,234,567,890", "one number or several"),
        ("1\u00a0234 5 6", "one number or several"),
        ("1\u202f234, 5, 6", "one number or several"),
        ("1,200", "For one, write 1200"),
        ("5, 1,200, 6, 7", "For one, write 1200"),
        ("1\t\t3\t4\t5", "A cell is blank"),
        ("\t2\t3\t4\t5", "A cell is blank"),
        ("1\r\n\r\n3\r\n4\r\n5\r\n", "A cell is blank"),
        ("1 000 2 000", "longer number"),
        ("1, 2,, 3, 4", "missing"),
        ("1 2 3 four", "“four” is not a number"),
        ("[1 2 3 4", "not a number"),
        ("1 - 2 3", "not a number"),
        ("0x10 1 2 3", "not a number"),
        ("1e99 1 2 3", "too large"),
        ("1 2 3", "recorded on 4 numbers. The player under “Any length”"),
        ("<img/src=x> 1 2 3", "“<img/src=x>” is not"),
    ]:
        page.get_by_label("numbers").fill(typed)
        assert message in page.locator(".message").inner_text(), typed
        assert last_row(page) == ["0", "3", "4", "11"] and page.locator(".stale .picture").count() == 1
    page.get_by_label("numbers").fill("1 2 3 4")
    assert page.locator(".stale").count() == 0


def test_a_long_number_is_exact_in_words_and_marked_where_it_is_rounded(page):
    show(page, tree())
    page.get_by_label("numbers").fill("19999.99 5.25 0.1 0.2")
    assert [cell[0] for cell in last_row(page)] == list("0≈≈≈")
    assert page.locator(".results").inner_text().endswith("0, 19999.99, 20005.24, 20005.34.")
    page.get_by_role("slider").fill("2")
    assert "19999.99 + 5.25 = 20005.24" in page.locator(".caption").inner_text()


def test_stray_digits_are_explained(page):
    show(page, tree())
    page.get_by_label("numbers").fill("19.99, -20, 1, 1")
    assert "rounding" in page.locator(".note").inner_text()
    page.get_by_label("numbers").fill("0.5, -20, 1, 1")
    assert page.locator(".note").is_hidden()


def test_a_narrow_cell_keeps_numbers_apart(page):
    show(page, animate(trace_scan(warp.scan_tiles, np.arange(32))[1]))
    assert last_row(page) == [str(total) for total in np.arange(32).cumsum()]


def test_playing_by_itself_gives_way_to_the_reader(page):
    page.clock.install()
    show(page, animate(trace_scan(blelloch.scan, X)[1], autoplay=True))
    page.clock.run_for(7000)
    page.get_by_label("numbers").fill("1 1 1 1 1 1 1 1")
    page.clock.run_for(30_000)
    assert page.locator(".counter").inner_text() == "9 steps" and page.get_by_label("Play").is_visible()


def test_a_live_player_takes_the_other_lengths_too(page):
    show(page, explore(tree, length=range(2, 7)).picture)
    page.get_by_label("numbers").fill("1 1 1 1 1 1")
    assert last_row(page) == list("012345")


def test_a_cell_can_be_pointed_at_by_touch_and_by_keyboard(browser):
    with offline_page(browser, has_touch=True) as page:
        show(page, tree())
        page.locator(".cell.apply").first.tap()
        assert "covers inputs 0–1" in page.locator(".caption").inner_text()
        page.locator(".picture").press("ArrowUp")
        page.keyboard.press("Shift+ArrowRight")
        assert "tree[2] = x[2] = 7 covers input 2" in page.locator(".caption").inner_text()


@pytest.mark.parametrize(("motion", "travellers"), [("no-preference", ["3", "1", "7", "0"]), ("reduce", [])])
def test_values_travel_along_their_wires_unless_motion_is_reduced(page, motion, travellers):
    page.emulate_media(reduced_motion=motion)
    show(page, tree())
    page.get_by_role("slider").fill("1")
    step = (
        "button => (button.click(), [...button.getRootNode().querySelectorAll('.traveller')].map(t => t.textContent))"
    )
    assert page.get_by_label("Step forward").evaluate(step) == travellers


@pytest.mark.parametrize(("width", "height", "is_full"), [(390, 800, False), (1280, 720, False), (1280, 720, True)])
def test_the_buttons_the_active_cells_and_the_lit_line_stay_in_sight(page, width, height, is_full):
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(reduced_motion="reduce")
    show(page, animate(trace_scan(reduce_then_scan.scan, np.arange(16), tile_size=4)[1]))
    if is_full:
        page.get_by_text("Full screen").click()
        page.wait_for_function("document.fullscreenElement")
    page.get_by_label("Step forward").click()
    for _ in range(int(page.get_by_role("slider").get_attribute("max"))):
        page.keyboard.press("ArrowRight")
        for part in (".play", ".caption", '.cell[data-tense="now"]', ".lit"):
            assert page.locator(part).evaluate_all(ANY_IN_SIGHT), (part, page.locator(".counter").inner_text())
    assert page.locator(".cell text").first.bounding_box()["height"] >= 12


def test_presets_follow_the_control_and_the_count_of_numbers(page):
    show(page, explore(tree, length=range(2, 7)).presets)
    page.get_by_label("length").select_option("2")
    assert last_row(page) == ["0", "3"]
    page.get_by_label("numbers").fill("1 1 1 1 1")
    assert (page.get_by_label("length").input_value(), last_row(page)) == ("5", ["0", "1", "2", "3", "4"])


def test_an_operator_that_only_shares_a_name_is_shown_as_recorded(page):
    def add(a, b):
        return (a + b) % 5

    show(page, tree(op=Operator(add, 0)))
    assert last_row(page) == ["0", "3", "4", "1"]
    assert page.get_by_label("numbers").is_disabled()
    page.get_by_label("operator").select_option("add")
    assert last_row(page) == ["0", "3", "4", "11"]


def test_wrong_results_are_marked(page):
    right, right_run = trace_scan(hillis_steele.scan_tiles, X, tile_size=8)
    wrong, wrong_run = trace_scan(broken.one_barrier, X, tile_size=8)
    show(page, animate({"right": right_run, "wrong": wrong_run}, compare=True))
    assert page.locator(".cell.differs").count() == (right != wrong).sum() > 0


def test_it_works_in_a_sandboxed_frame_and_titles_stay_text(page):
    title = "</script><img src=x onerror=alert(1)>'\""
    markup = animate({title: trace_scan(blelloch.scan, X)[1]})._repr_html_()
    page.set_content(f'<iframe sandbox="allow-scripts" width=800 height=900 srcdoc="{html.escape(markup)}"></iframe>')
    frame = page.frame_locator("iframe")
    frame.get_by_label("Step forward").click()
    assert (frame.locator(".counter").inner_text(), frame.locator(".title").inner_text()) == ("0 / 9", title)


@pytest.mark.parametrize(
    ("launcher", "view", "options"),
    [
        (warp.scan_tiles, "network", {}),
        (reduce_then_scan.scan, "traffic", {"tile_size": 4}),
        (chained.scan, "timeline", {"tile_size": 4}),
        (blelloch.scan, "banks", {"dtype": "int32"}),
    ],
)
def test_every_view_steps_on_a_phone_without_moving_the_layout(page, launcher, view, options):
    page.set_viewport_size({"width": 390, "height": 800})
    show(page, animate(trace_scan(launcher, np.arange(32), **options)[1], view=view))
    heights, captions = set(), set()
    for step in range(1 + int(page.get_by_role("slider").get_attribute("max"))):
        page.get_by_role("slider").fill(str(step))
        heights.add(page.locator("scanedu-player").bounding_box()["height"])
        captions.add(page.locator(".caption").inner_text())
    assert len(heights) == 1 and len(captions) > 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("view", ["network", "memory"])
def test_a_player_opens_at_the_hazard_and_marks_it(page, view):
    show(page, animate(trace_scan(broken.one_barrier, X, tile_size=8)[1], view=view))
    for _ in range(2):
        assert page.locator(".counter").inner_text().startswith("2 /")
        assert "op(tile[t - distance], tile[t])" in page.locator(".faulty").inner_text()
        assert page.locator(".cell.differs text").first.text_content().startswith("!")
        assert "[object" not in page.locator(".caption").inner_text()
        page.get_by_label("Step forward").click()
        assert page.locator(".faulty, .differs").count() == 0
        page.get_by_role("button", name="step 2").click()
