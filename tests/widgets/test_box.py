"""The rectangle follows the mouse, a finger and the keys."""

import numpy as np
import pytest

from scanedu.widgets.box import drag_a_box

pytestmark = pytest.mark.browser
IMAGE = np.random.default_rng(0).integers(1, 10, (4, 5))


@pytest.fixture
def centre(page):
    page.set_content(drag_a_box(IMAGE, (1, 1, 2, 2))._repr_html_())

    def centre(row, column):
        box = page.locator(".draggable .cell").nth(5 * row + column).bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    return centre


def shows(page, pixels, corners):
    assert page.locator(".sum code").inner_text().endswith(f"= {pixels.sum()}")
    assert page.locator(".draggable .cell.apply").count() == pixels.size
    assert page.locator(".sign").all_text_contents() == list(corners)
    return True


def test_mouse(page, centre):
    assert shows(page, IMAGE[1:3, 1:3], "+−−+")
    page.mouse.move(**centre(3, 4))
    page.mouse.down()
    page.mouse.move(**centre(0, 2))
    page.mouse.up()
    page.mouse.move(**centre(1, 1))
    assert shows(page, IMAGE[:, 2:], "+−")
    assert "border" in page.locator(".sum").inner_text()


def test_touch(page, centre):
    devtools = page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [centre(2, 1)]), ("touchMove", [centre(3, 3)]), ("touchEnd", [])]:
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert shows(page, IMAGE[2:, 1:4], "+−−+")


def test_keys_and_steps(page, centre):
    page.get_by_role("application").focus()
    for key in ("ArrowUp", "ArrowUp", "ArrowLeft", "Shift+ArrowRight"):
        page.keyboard.press(key)
    assert shows(page, IMAGE[:2, :3], "+")
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    page.get_by_role("slider").fill("3")
    assert page.locator(".cell.negative").count() == 1  # taken away twice, until the last step


def test_a_drag_after_stepping_back_does_not_pass_off_a_part_as_the_sum(page, centre):
    page.get_by_role("slider").fill("1")
    page.mouse.click(**centre(2, 2))
    assert page.locator(".sum code").inner_text().endswith(f"= {IMAGE[:3, :3].sum()} so far")
    page.get_by_role("slider").fill("4")
    assert page.locator(".sum code").inner_text().endswith(f"= {IMAGE[2, 2]}")


@pytest.mark.browser
def test_a_corner_that_is_skipped_is_not_told_as_read(page):
    page.set_content(drag_a_box(np.arange(12).reshape(3, 4), start=(1, 1, 1, 2))._repr_html_())
    page.get_by_role("slider").fill("4")
    assert page.locator(".lit").count() == 1
    page.get_by_role("application").press("ArrowUp")
    assert "not read" in page.locator(".caption").inner_text() and page.locator(".lit").count() == 0
