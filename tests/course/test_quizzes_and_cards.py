import html
import re
from argparse import Namespace

import numpy as np
import pytest
from support import sampled

from scanedu.commands import paper
from scanedu.course.cards import cards_html, entries
from scanedu.course.paper import paper_html, problems
from scanedu.course.quiz import PAGES, questions_of, quiz


@pytest.mark.parametrize("name", sampled(PAGES, every=3))
def test_a_quiz_has_one_right_answer_and_a_reason_for_each_wrong_one(name):
    questions = questions_of(name)
    assert len(questions) >= 4 and any("options" in question for question in questions)
    for question in questions:
        if "options" in question:
            assert sum(option["right"] for option in question["options"]) == 1
            assert all(option["why"] for option in question["options"])
        else:
            answers = [question["answer"], *(trap["answer"] for trap in question["traps"])]
            assert len({tuple(answer) for answer in answers}) == len(answers)


@pytest.mark.browser
def test_each_kind_of_question_by_keyboard(page):
    page.set_content(quiz("3a")._repr_html_())

    def replies(k, *keys):
        page.locator("form").nth(k).locator("input").first.focus()
        for key in [*keys, "Enter"]:
            (page.keyboard.press if key.isalpha() else page.keyboard.type)(key)
        return page.get_by_role("status").nth(k).inner_text()

    assert "Type some numbers" in replies(0)
    assert "Right" in replies(0, "10", "Tab", "8")  # 2 + 4 + 1 + 3, and 0 + 5 + 2 + 1
    assert "Your number 2, 7," in replies(1, "0", "Tab", "7", "Tab", "10", "Tab", "15")
    assert "one sweep" in replies(2, "31")
    assert "Choose an answer" in replies(3)
    page.get_by_label("The largest value").check()
    page.get_by_label("The largest value").press("Enter")
    assert "Right" in page.get_by_role("status").last.inner_text()
    page.get_by_label("Your answer").fill("<b>62</b>")
    assert "“<b>62</b>” is not a number" in replies(2)


@pytest.mark.browser
def test_a_reply_goes_when_the_answer_changes_and_the_wrong_box_is_marked(page):
    page.set_content(quiz("3a")._repr_html_())
    form = page.locator("form").first
    first, second = form.locator("input").all()
    first.fill("10")
    second.fill("8")
    second.press("Enter")
    assert "Right" in form.get_by_role("status").inner_text()
    second.fill("9")
    assert form.locator("[role=status]").inner_text() == ""
    second.press("Enter")
    assert [box.get_attribute("aria-invalid") for box in (first, second)] == [None, "true"]


@pytest.mark.browser
def test_a_multiple_of_n_may_be_written_with_its_n(page):
    page.set_content(quiz("7")._repr_html_())
    form = page.locator("form").nth(next(k for k, each in enumerate(questions_of("7")) if each.get("unit")))
    for typed in ("4n, 3n", "4 n 3*n", "4, 3"):
        form.locator("input").fill(typed)
        form.locator("input").press("Enter")
        assert "Right" in form.get_by_role("status").inner_text()


@pytest.mark.browser
def test_space_flips_the_next_card_and_a_reload_keeps_the_place(page, tmp_path):
    (tmp_path / "cards.html").write_text(f"<meta charset=utf-8>{cards_html()}", encoding="utf-8")
    page.goto((tmp_path / "cards.html").as_uri())
    _, front, back = entries("cards")[1]
    page.get_by_text("Next", exact=True).click()
    page.keyboard.press("Space")
    assert page.locator(".card span").inner_text() == back
    page.reload()
    assert page.locator(".card span").inner_text() == front


@pytest.mark.browser
def test_cards_flip_shuffle_filter_and_export(page):
    page.set_content(cards_html())
    card, total = page.locator(".card span"), len(entries("cards") + entries("terms"))
    assert total >= 50 and page.locator(".counter").inner_text() == f"1 / {total}"
    page.locator(".card").press("Space")
    assert card.inner_text() == entries("cards")[0][2]
    page.keyboard.press("ArrowRight")
    assert card.inner_text() == entries("cards")[1][1]
    chapters = {name.rstrip("abc") for name in PAGES}
    assert page.get_by_label("Chapter", exact=True).locator("option").count() == 1 + len(chapters)

    def exported():
        with page.expect_download() as download:
            page.get_by_text("Export for Anki").click()
        return [line.split("\t") for line in download.value.path().read_text("utf-8").splitlines()[3:]]

    page.get_by_label("Chapter", exact=True).select_option("2")
    in_order = exported()
    page.get_by_text("Shuffle").click()
    assert {tag for _, _, tag in in_order} == {"scan::chapter-2"} and in_order != exported()
    assert sorted(in_order) == sorted(exported())


@pytest.mark.parametrize("seed", sampled(range(4), every=4))
def test_the_papers_key_agrees_with_numpy(seed):
    sweeps, packed, segments, scattered, box, traffic, walk, banks, sectors = (
        {name: np.array(cells) for name, cells in given + answer} | {"task": task}
        for task, given, answer in problems(seed)
    )
    assert (sweeps["down-sweep"] == sweeps["x"].cumsum() - sweeps["x"]).all()
    assert [cell for cell in packed["result"] if cell] == [str(value) for value in packed["x"] if value % 2]
    pieces = np.split(segments["x"], np.flatnonzero(segments["heads"]))
    assert (segments["inclusive"] == np.concatenate([piece.cumsum() for piece in pieces])).all()
    assert (segments["exclusive"] == segments["inclusive"] - segments["x"]).all()
    for slot in range(5):
        sent = scattered["values"][scattered["indices"] == slot].tolist() or [0]
        assert (scattered["priority"][slot], scattered["merge"][slot]) == (sent[-1], sum(sent))
        assert scattered["atomic"][slot] == " or ".join(map(str, sorted(sent)))
    top, _, left, right, _ = map(int, re.findall(r"\d", box["task"]))
    assert box["the sum"] == sum(box[f"image row {k}"][left : right + 1].sum() for k in range(top, 3))

    n, tile = map(int, re.findall(r"\d+", traffic["task"]))
    tiles = n // tile
    assert traffic["scan, propagate"].tolist() == [2 * n + tiles, 2 * tiles, 2 * n + tiles]
    assert traffic["reduce, scan"].tolist() == [n + tiles, 2 * tiles, 2 * n + tiles]
    nearest = np.flatnonzero(walk["flag"] == "P")[-1]
    assert np.flatnonzero(walk["it reads"] == "✓").tolist() == [*range(nearest, 6)]
    assert walk["exclusive prefix"] == walk["value"][nearest:].sum() == np.diff(walk["its A, then P"])
    assert (banks["plain"] == np.gcd(banks["stride"], 32)).all()
    lanes = np.arange(32)
    assert banks["padded"].tolist() == [np.bincount((i + i // 32) % 32).max() for i in np.outer(banks["stride"], lanes)]
    cells = sectors["first"][:, None] + np.outer(sectors["stride"], lanes)
    assert sectors["sectors"].tolist() == [len(set(row // 8)) for row in cells]


def test_a_seed_gives_one_sheet():
    assert paper_html(1) == paper_html(1) != paper_html(2).replace("sheet 2", "sheet 1")
    assert html.escape(problems(1)[0][0]) in paper_html(1)


@pytest.mark.parametrize(("given", "written"), [("week.1", "week.1.html"), ("week.html", "week.html")])
def test_a_sheet_keeps_its_name(tmp_path, given, written):
    paper.run(Namespace(seed=1, output=tmp_path / given))
    assert "<title>Sheet 1</title>" in (tmp_path / written).read_text(encoding="utf-8")


@pytest.mark.browser
@pytest.mark.parametrize(
    ("chapter", "asked", "form", "is_right"),
    [
        ("13a", "GB/s", "{0} GB/s", True),
        ("13a", "GB/s", "{0}gb/s", True),
        ("13a", "GB/s", "{0} MB/s", False),
        ("8a", "which tile", "Tile {0}", True),
        ("8a", "which tile", "not tile {0}", False),
        ("9b", "axis=0", "[[{0}, {1}, {2}], [{3}, {4}, {5}]]", True),
        ("9b", "axis=0", "[[{0} {1} {2}]\n [{3} {4} {5}]]", True),
    ],
)
def test_an_answer_may_have_the_questions_words_and_brackets(page, chapter, asked, form, is_right):
    k, question = next((k, each) for k, each in enumerate(questions_of(chapter)) if asked in each["text"])
    page.set_content(quiz(chapter)._repr_html_())
    field = page.locator("form").nth(k).locator("input")
    field.fill(form.format(*(f"{number:g}" for number in question["answer"])))
    field.press("Enter")
    assert ("Right" in page.get_by_role("status").nth(k).inner_text()) == is_right
