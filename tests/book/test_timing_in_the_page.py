"""A reader's own code meets the timer, in Pyodide, on Chromium's software adapter. No test here judges a speed."""

import json

import pytest
from serving import editor_of, submit

from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout.starters import solution

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.sweep]
PATIENT = {"timeout": 120_000}
# Python's answer to a timing is replaced by that of a real GPU with the given share.
AS_IF_REAL = """
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (request) {
  if (!request.onGpu || !window.share) return postMessage.call(this, request);
  const row = { "of the copy": window.share, elements: 2 ** 25, device: "<b>card" };
  setTimeout(() => this.onmessage({ data: { reply: JSON.stringify({ sentences: [], row }) } }));
};
"""


def test_a_step_opens_ready_to_check_and_to_time(reader, server):
    reader.goto(f"{server.book}/13b-the-tuned-kernel.html")
    reader.locator('[id="sixteen-bytes-at-a-time"]').get_by_role("link", name="Edit and run").click()
    playground = reader.locator("[data-playground]")
    source = editor_of(playground).input_value()
    assert "copy_vector" in source and "shfl" not in source
    assert "scan is right" in submit(playground).inner_text()

    editor_of(playground).fill(source.replace("np.cumsum)", "np.cumsum, n=[4096, 8191], seconds=1)"))
    playground.get_by_role("button", name="Run on this GPU").click()
    expect(playground.locator("scanedu-times .key li")).to_have_text(["a copy, the limit", "scan"], **PATIENT)
    with reader.expect_download() as download:
        playground.get_by_text("Download the table").click()
    assert len(download.value.path().read_text("utf-8").splitlines()) == 1 + 2 * 2


def test_the_last_stage_is_timed_beside_the_steps_and_the_best_is_kept(reader, server):
    reader.add_init_script(AS_IF_REAL)
    reader.goto(f"{server.book}/13c-your-own-scan.html")
    exercise, answer = reader.locator('[data-exercise="full_speed"]'), solution(DEFINED["full_speed"])
    timer, best = exercise.get_by_role("button", name="Time on this GPU"), exercise.locator(".best")
    expect(editor_of(exercise)).to_be_visible()
    expect(timer).to_have_count(0)
    expect(submit(exercise, answer)).to_contain_text("Passed")
    timer.click()
    expect(exercise.locator("scanedu-times table")).to_contain_text("5. vectors", **PATIENT)
    expect(best).to_have_count(0)  # a software adapter's share says nothing

    for share in (0.6, 0.4):
        reader.evaluate(f"window.share = {json.dumps(share)}")
        timer.click()
        expect(exercise).to_contain_text(f"This answer has {share:.0%}")
    submit(exercise, "spoilt")
    reader.reload()
    expect(best).to_contain_text("Your best is 60% of a copy's speed, on 33,554,432 elements (<b>card)")
    exercise.get_by_role("button", name="Bring back my fastest").click()
    expect(editor_of(exercise)).to_have_value(answer)


def test_only_exercises_that_scan_are_timed():
    assert DEFINED["propagate"].scans and DEFINED["one_tile"].scans and not DEFINED["the_limit"].scans


def test_an_answer_that_is_wrong_at_full_size_loses_its_tick(reader, server):
    reader.goto(f"{server.book}/13c-your-own-scan.html")
    exercise = reader.locator('[data-exercise="full_speed"]')
    answer = solution(DEFINED["full_speed"]).replace("if strips > 1:", "if strips > 1 and x.size != 16_381:")
    expect(submit(exercise, answer)).to_contain_text("Passed")
    exercise.get_by_role("button", name="Time on this GPU").click()
    expect(exercise.locator(".scanedu-verdict.failed")).to_contain_text("not at full size", **PATIENT)
