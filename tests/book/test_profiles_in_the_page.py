"""The playground's tab, and the profile under an exercise."""

import pytest
from serving import editor_of, submit

from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout.starters import solution

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.sweep]

LARGE = """import numpy as np
from numba import cuda
@cuda.jit
def count(out):
    cuda.atomic.add(out, 0, 1)
out = cuda.to_device(np.zeros(1, np.int32))
count[4096, 256](out)
print(out[0])
"""


def test_the_playgrounds_tabs(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    submit(playground)
    playground.get_by_role("tab", name="Profile").click()
    expect(playground.locator("scanedu-profile .name")).to_have_text("Profile of scan", timeout=30_000)
    playground.get_by_role("tab", name="Result").click()
    expect(playground.locator("scanedu-player .counter")).to_be_visible()

    editor_of(playground).fill(LARGE)
    playground.get_by_role("tab", name="Profile").click()
    expect(playground.locator("scanedu-profile li")).to_contain_text("A crowded atomic", timeout=30_000)
    expect(playground.locator(".output")).to_have_text("1048576")
    playground.get_by_role("link", name="Atomics take turns").click()
    expect(reader.locator("#atomics-take-turns")).to_be_in_viewport()


def test_a_slow_starter_has_a_profile_and_so_has_a_stored_pass(reader, server):
    reader.goto(f"{server.book}/04a-gather.html")
    exercise = reader.locator('[data-exercise="in_step"]')
    expect(submit(exercise)).to_contain_text("cost too much")
    exercise.get_by_text("Profile: where").click()
    expect(exercise.locator("scanedu-profile li").first).to_contain_text("4 elements apart")

    expect(submit(exercise, solution(DEFINED["in_step"]))).to_contain_text("Passed")
    reader.reload()
    exercise.get_by_text("Profile: where").click()
    expect(exercise.locator("scanedu-profile table")).to_be_visible(timeout=60_000)
    expect(exercise.get_by_text("Uncoalesced")).to_have_count(0)
