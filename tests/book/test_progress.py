"""What the browser keeps, and the reader's work as a file."""

import base64
import csv
import io
import re
import zipfile

import pytest
from serving import editor_of, submit
from support import run_python

from scanedu.exercises.definition import find
from scanedu.exercises.handout.starters import solution

nbformat = pytest.importorskip("nbformat")
expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.sweep]

ANSWERS = {"rotate": solution(find("rotate")) + "  # é\n", "fused_stencil": "def unfinished(:"}


def answer(page, server, answers):
    page.goto(f"{server.book}/04a-gather.html")
    for name, text in answers.items():
        editor_of(page.locator(f"[data-exercise={name}]")).fill(text)
    page.goto(f"{server.book}/progress.html")


def stored(page, server):
    page.goto(f"{server.book}/04a-gather.html")
    return {name: editor_of(page.locator(f"[data-exercise={name}]")).input_value() for name in ANSWERS}


def load(page, path):
    page.get_by_label("A notebook").set_input_files(path)
    expect(page.locator("[data-progress] > [role=status]")).not_to_be_empty()
    return page.locator("[data-progress] > [role=status]").inner_text()


def test_work_is_downloaded_marked_and_loaded_back(reader, server, tmp_path):
    answer(reader, server, ANSWERS)
    with reader.expect_download() as download:
        reader.get_by_role("button", name="Download my work").click()
    download.value.save_as(work := tmp_path / "returned" / "work.ipynb")
    notebook = nbformat.read(work, 4)
    nbformat.validate(notebook)
    package = base64.b64decode(re.search('PACKAGE = "(.*)"', notebook.cells[1].source)[1])
    assert "scanedu/exercises/checker.py" in zipfile.ZipFile(io.BytesIO(package)).namelist()
    (row,) = csv.DictReader(io.StringIO(run_python("-m", "scanedu", "grade", str(work.parent), "4a")))
    assert (row["rotate"], row["fused_stencil"]) == ("passed", "failed")

    reader.evaluate("localStorage.clear()")
    answer(reader, server, {"rotate": "newer"})
    reader.once("dialog", lambda dialog: dialog.dismiss())
    assert "Loaded 1 answer, and kept 1 of yours" in load(reader, work)
    assert stored(reader, server) == ANSWERS | {"rotate": "newer"}
    reader.goto(f"{server.book}/progress.html")
    reader.once("dialog", lambda dialog: dialog.accept())
    assert "Loaded 2 answers" in load(reader, work)
    assert stored(reader, server) == ANSWERS


def test_a_notebook_that_was_edited_loads_its_answers_and_says_what_it_left(reader, server, tmp_path):
    sources = ["SIZE = 8", "one", 'check("rotate", rotate)', 'two\n\ncheck("fused_stencil", f)\nprint("done")']
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    nbformat.write(notebook, work := tmp_path / "work.ipynb")
    reader.goto(f"{server.book}/progress.html")
    assert load(reader, work).startswith("Loaded 2 answers. Left out: 1 cell ")
    assert stored(reader, server) == {"rotate": "one", "fused_stencil": 'two\nprint("done")'}


def test_the_file_also_holds_the_answer_that_passed(reader, server, tmp_path):
    reader.goto(f"{server.book}/04a-gather.html")
    submit(reader.locator("[data-exercise=rotate]"), ANSWERS["rotate"])
    answer(reader, server, {"rotate": "spoilt"})
    with reader.expect_download() as download:
        reader.get_by_role("button", name="Download my work").click()
    expect(reader.locator("[data-progress]")).to_contain_text("not the one that passed: Rotate.")
    download.value.save_as(work := tmp_path / "work.ipynb")
    reader.evaluate("localStorage.clear()")
    reader.reload()
    load(reader, work)
    assert stored(reader, server)["rotate"] == "spoilt"
    reader.get_by_role("button", name="Bring back my passed answer").click()
    expect(editor_of(reader.locator("[data-exercise=rotate]"))).to_have_value(ANSWERS["rotate"])


@pytest.mark.parametrize(("text", "words"), [("hello", "not a notebook"), ('{"cells": []}', "has no answer")])
def test_another_file_changes_nothing(reader, server, tmp_path, text, words):
    answer(reader, server, ANSWERS)
    (tmp_path / "other.ipynb").write_text(text)
    assert words in load(reader, tmp_path / "other.ipynb")
    assert stored(reader, server) == ANSWERS


def test_a_quiz_and_a_tick_are_kept_and_come_back_from_the_file(reader, server, tmp_path):
    reader.goto(f"{server.book}/04a-gather.html")
    submit(reader.locator("[data-exercise=rotate]"), ANSWERS["rotate"])
    question = reader.locator("scanedu-quiz form:has([type=radio])").first
    for option in question.get_by_role("radio").all():
        option.check()
        question.get_by_role("button", name="Check").click()
        if "Right" in question.get_by_role("status").inner_text():
            break
    reader.reload()
    expect(question.get_by_role("status")).to_contain_text("Right")
    reader.goto(f"{server.book}/progress.html")
    expect(reader.locator(".chapter", has_text="4a. Gather")).to_contain_text("Quiz: 1 of")

    with reader.expect_download() as download:
        reader.get_by_role("button", name="Download my work").click()
    download.value.save_as(work := tmp_path / "work.ipynb")
    reader.evaluate("localStorage.clear()")
    reader.reload()
    reader.requested.clear()
    assert load(reader, work) == "Loaded 1 answer and 1 quiz."
    expect(reader.locator(".total")).to_contain_text("1 of")
    expect(reader.locator(".chapter", has_text="4a. Gather")).to_contain_text("Quiz: 1 of")
    assert not any("runtime" in address for address in reader.requested)

    notebook = nbformat.read(work, 4)
    del notebook.metadata["scanedu"]  # as in a file of the last release
    nbformat.write(notebook, work)
    reader.evaluate("localStorage.clear()")
    reader.reload()
    assert load(reader, work) == "Loaded 1 answer."
    expect(reader.locator("[data-status=passed]")).to_have_count(1, timeout=60_000)


def test_the_site_offers_the_notebooks_with_the_package_beside_them(reader, server):
    reader.goto(f"{server.book}/running.html")
    with reader.expect_download() as download:
        reader.get_by_role("link", name="scanedu-notebooks.zip").click()
    names = zipfile.ZipFile(download.value.path()).namelist()
    assert {"scan/04a-gather.ipynb", "scan/scanedu/tools.py"} <= {*names}
