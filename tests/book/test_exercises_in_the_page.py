"""The exercises, in a book that is served from a subfolder."""

import json
import shutil
import subprocess

import pytest
from answers import wrong
from serving import editor_of, submit
from support import ROOT

from scanedu.browser.judging import judge
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.handout.starters import solution, starter

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.sweep]

GATHER = "04a-gather.html"
RIGHT = solution(find("rotate"))
WRONG = RIGHT.replace("i - by", "i + by")
ENDLESS = RIGHT.replace("    i = ", "    for _ in range(10**15):\n        pass\n    i = ")
MISTAKES = [
    ("rotate", WRONG),
    ("rotate", RIGHT.replace("    i = ", "    if by > 2**40:\n        spare = [by]\n    i = ")),
    ("way_down", solution(find("way_down")).replace("16, np.int64", "shape=4, dtype=np.int64")),
    ("rotate", RIGHT.replace("out.size", "size")),
    ("way_down", solution(find("way_down")).replace("op(before, left_total)", "op(left_total, before)")),
    ("chain", solution(find("chain")).replace("cuda.threadfence()", "pass")),
    ("count_digits", solution(find("count_digits")).replace("private[t] = 0", "pass")),
    ("in_registers", solution(find("in_registers")).replace("np.int64", "np.int32")),
]
SCRATCH = "cuda.device_array(tiles, x.dtype)"
HABITS = [
    ("single_pass", solution(find("single_pass")).replace(SCRATCH, "cuda.to_device(np.zeros(tiles, dtype=int))")),
    ("any_length", solution(find("any_length")).replace(SCRATCH, "cuda.to_device(np.array([0] * tiles))")),
    ("long_scan", solution(find("long_scan")).replace("to_device(x)", "to_device(x.astype(int))")),
    ("rotate", RIGHT.replace("jit", 'jit("void(int64[:], int64, int64[:])")')),
    ("rotate", RIGHT + "\nrotate[1, 8](np.arange(4), 1, np.zeros(4, int))"),
]
ASK_ALL = """async ([module, requests]) => {
  const { ask } = await import(module);
  const replies = requests.map((request) => ask(request, { onStart() {}, onPrint() {} }).reply);
  return (await Promise.all(replies)).map(JSON.parse).map(({ status, body, lines }) => [status, body, lines]);
}"""


def open_rotate(page, server):
    page.goto(f"{server.book}/{GATHER}")
    return page.locator("[data-exercise=rotate]")


def as_in_cpython(answers):
    verdicts = [judge(name, source) for name, source in answers]
    return [[verdict.status, verdict.body().data, list(verdict.lines)] for verdict in verdicts]


def test_every_verdict_is_the_one_that_cpython_gives(reader, server, monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "emulator")
    answers = [(name, text(task)) for text in (solution, starter, wrong) for name, task in DEFINED.items()]
    answers += MISTAKES + HABITS
    reader.goto(f"{server.book}/progress.html")
    requests = [{"exercise": name, "source": source} for name, source in answers]
    found = reader.evaluate(ASK_ALL, ["/course/_static/web/python.js", requests])
    assert found == as_in_cpython(answers)
    statuses = [status for status in ("passed", "not started", "failed") for _ in DEFINED]
    statuses += ["failed"] * len(MISTAKES) + ["passed"] * len(HABITS)
    assert [status for status, *_ in found] == statuses


def test_every_editor_holds_its_starter_and_reading_fetches_no_python(reader, server):
    found = {}
    for path in sorted((ROOT / "book").glob("[0-9]*.ipynb")):
        reader.goto(f"{server.book}/{path.stem}.html")
        for element in reader.locator("[data-exercise]").all():
            found[element.get_attribute("data-exercise")] = editor_of(element).input_value()
    assert found == {name: starter(task) for name, task in DEFINED.items()}
    assert not any("runtime" in address or "worker" in address for address in reader.requested)


def test_from_wrong_to_right_and_back_after_a_reload(reader, server):
    exercise = open_rotate(reader, server)
    assert "Failed." in submit(exercise, WRONG).inner_text()
    expect(exercise.locator(".scanedu-marked")).to_contain_text("i + by")
    expect(exercise.locator("scanedu-player .counter")).to_be_visible()

    editor_of(exercise).fill(RIGHT)
    expect(exercise.get_by_text("earlier version")).to_be_visible()
    expect(exercise.locator(".scanedu-marked")).to_have_count(0)
    assert "Passed." in submit(exercise).inner_text()

    reader.reload()
    expect(editor_of(exercise)).to_have_value(RIGHT)
    expect(exercise.locator(".scanedu-verdict.passed")).to_be_visible()
    expect(reader.locator(".scanedu-tick:visible")).to_have_text("1/4")
    exercise.get_by_role("button", name="Reset").click()
    expect(editor_of(exercise)).to_have_value(starter(find("rotate")))
    expect(reader.locator(".scanedu-tick:visible")).to_have_count(0)
    reader.keyboard.press("Control+z")
    expect(editor_of(exercise)).to_have_value(RIGHT)

    reader.goto(f"{server.origin}/another/book/{GATHER}")
    expect(editor_of(exercise)).to_have_value(starter(find("rotate")))


def test_reset_and_a_reload_lose_nothing(reader, server):
    exercise = open_rotate(reader, server)
    submit(exercise, RIGHT)
    submit(exercise, WRONG)
    exercise.get_by_role("button", name="Reset").click()
    submit(exercise, "a second try")
    exercise.get_by_role("button", name="Reset").click()
    reader.reload()
    exercise.get_by_role("button", name="Bring back my passed answer").click()
    expect(editor_of(exercise)).to_have_value(RIGHT)
    expect(exercise.locator(".result:not(.old) .scanedu-verdict.passed")).to_be_visible()
    expect(reader.locator(".scanedu-tick:visible")).to_have_text("1/4")
    for version in ("a second try", WRONG, "a second try"):
        exercise.get_by_role("button", name="Bring back my version").click()
        expect(editor_of(exercise)).to_have_value(version)


def test_a_slow_check_leaves_another_tabs_tick_alone(reader, server):
    held = []
    reader.context.route("**/pyodide.asm.wasm", lambda route: held.append(route), times=1)
    slow = open_rotate(reader, server)
    editor_of(slow).fill(WRONG)
    slow.get_by_role("button", name="Check").click()
    while not held:
        reader.wait_for_timeout(50)
    other = reader.context.new_page()
    assert "Passed." in submit(open_rotate(other, server), RIGHT).inner_text()
    held[0].continue_()
    expect(slow.locator(".result.old .scanedu-verdict.failed")).to_be_visible(timeout=60_000)
    other.reload()
    expect(other.locator(".scanedu-tick:visible")).to_have_text("1/4")


@pytest.mark.parametrize("is_granted", [False, True])
def test_storage_that_may_be_cleared_brings_a_reminder(reader, server, is_granted):
    reader.add_init_script(f"navigator.storage.persist = async () => (window.asked = true) && {json.dumps(is_granted)}")
    exercise = open_rotate(reader, server)
    expect(editor_of(exercise)).to_be_visible()
    assert not reader.evaluate("window.asked") and not reader.locator(".scanedu-reminder:visible").count()
    editor_of(exercise).fill(RIGHT)
    reader.wait_for_function("window.asked")
    line = exercise.locator(".scanedu-reminder")
    expect(line).to_be_visible(visible=not is_granted)
    if not is_granted:
        expect(line).to_contain_text("not downloaded it yet")
        with reader.expect_download():
            line.get_by_role("button", name="Download my work").click()
        reader.reload()
        expect(line).to_contain_text("Last downloaded")


def test_scripts_that_are_served_as_text_are_explained(reader, server):
    reader.route("**/web/main.js", lambda route: route.fulfill(body="", content_type="text/plain"))
    expect(open_rotate(reader, server)).to_contain_text("must send .js files as text/javascript")


def test_tabbing_past_an_editor_leaves_its_text_alone(reader, server):
    exercise = open_rotate(reader, server)
    before = editor_of(exercise).input_value()
    exercise.get_by_role("button", name="Check").focus()
    for key in ("Shift+Tab", "Shift+Tab", "Tab", "Tab"):
        reader.keyboard.press(key)
    expect(exercise.get_by_role("button", name="Check")).to_be_focused()
    expect(editor_of(exercise)).to_have_value(before)
    editor_of(exercise).click()
    reader.keyboard.press("Tab")
    expect(editor_of(exercise)).not_to_have_value(before)


def test_by_keyboard_alone_on_a_phone(reader, server):
    reader.set_viewport_size({"width": 390, "height": 800})
    exercise = open_rotate(reader, server)
    editor_of(exercise).focus()
    reader.keyboard.press("Control+a")
    reader.keyboard.type("@cuda.jit\ndef rotate(x, by, out):\ni = cuda.grid(1)\nif i < x.size:\n")
    reader.keyboard.type("out[i] = x[(i - by) % x.size]")
    for key in ("Escape", "Tab", "Enter"):
        reader.keyboard.press(key)
    expect(exercise.locator(".scanedu-verdict.passed")).to_be_visible(timeout=60_000)
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # past Reset, the profile and the reminder, to the first hint
        reader.keyboard.press(key)
    expect(exercise.locator("summary:visible")).to_contain_text(
        ["Profile", "Hint 1 of 2", "Hint 2 of 2", "Show the solution"]
    )
    assert reader.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_a_failed_exercise(reader, server, theme):
    reader.emulate_media(color_scheme=theme)
    exercise = open_rotate(reader, server)
    submit(exercise, WRONG.replace("x.size]", "x.size]  # 'a comment'"))
    if not (axe := ROOT / "node_modules" / "axe-core" / "axe.min.js").exists():
        pytest.skip("needs axe: npm ci")
    reader.add_script_tag(path=axe)
    violations = reader.evaluate("async () => (await axe.run('[data-exercise=rotate] .scanedu-workbench')).violations")
    assert [each["nodes"][0] for each in violations if each["impact"] in ("serious", "critical")] == []


def test_an_endless_answer_can_be_stopped(reader, server):
    exercise = open_rotate(reader, server)
    editor_of(exercise).fill(ENDLESS)
    exercise.get_by_role("button", name="Check").click()
    exercise.get_by_text("Running…").wait_for()
    exercise.get_by_role("button", name="Stop").click()
    expect(exercise.get_by_text("Stopped.")).to_be_visible()
    assert "Passed." in submit(exercise, RIGHT).inner_text()


def test_a_failed_download_can_be_tried_again_and_blocked_storage_is_said(reader, server):
    reader.add_init_script(
        "Storage.prototype.setItem = new Proxy(Storage.prototype.setItem, {apply(set, on, args) {"
        "if (args[0].startsWith('scanedu')) throw new Error('full'); set.apply(on, args); }})"
    )
    reader.context.route("**/pyodide.asm.wasm", lambda route: route.abort())
    exercise = open_rotate(reader, server)
    submit(exercise, RIGHT)
    expect(exercise.get_by_text("Python could not be loaded")).to_be_visible()
    reader.context.unroute("**/pyodide.asm.wasm")
    assert "Passed." in submit(exercise).inner_text()
    expect(exercise.get_by_text("storage is full or blocked")).to_be_visible()


IN_FIREFOX = """<!doctype html><iframe src="book/%s" width="1200" height="800"></iframe><script type="module">
const until = async (find) => { while (!find()) await new Promise((done) => setTimeout(done, 100)); return find(); };
const inside = (selector) => frames[0].document.querySelector(`[data-exercise=rotate] ${selector}`);
const editor = await until(() => inside(".editor textarea"));
editor.focus();
editor.value = %s;
editor.dispatchEvent(new Event("input"));
inside("button").click();
const said = (await until(() => inside(".scanedu-verdict"))).textContent;
const drawn = Boolean(inside("scanedu-player").shadowRoot.querySelector("svg"));
const verdicts = await (%s)(["./_static/web/python.js", %s]);
await fetch("result", { method: "POST", body: JSON.stringify({ said, drawn, verdicts }) });
</script>"""


def test_in_firefox(server, tmp_path, monkeypatch):
    """Playwright can't drive a stock Firefox, so a page of our own works the exercise and posts what it saw."""
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    monkeypatch.setenv("SCANEDU_DEVICE", "emulator")
    answers = [(name, solution(task)) for name, task in list(DEFINED.items())[::8]] + MISTAKES
    requests = json.dumps([{"exercise": name, "source": source} for name, source in answers])
    server.own_pages["/course/firefox.html"] = IN_FIREFOX % (GATHER, json.dumps(WRONG), ASK_ALL, requests)
    command = [firefox, "--headless", "--no-remote", "--profile", tmp_path, f"{server.origin}/course/firefox.html"]
    with subprocess.Popen(command) as running:
        try:
            seen = json.loads(server.posted.get(timeout=240))
        finally:
            running.terminate()
    assert "Failed." in seen["said"] and seen["drawn"] and seen["verdicts"] == as_in_cpython(answers)
