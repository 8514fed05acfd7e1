"""The playground, and the ways into it."""

import re

import pytest
from serving import editor_of, submit
from support import ROOT

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.browser, pytest.mark.sweep]

MARKUP = "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>"
FORGER = f"""
import json, js
from pyodide.ffi import to_js
print({MARKUP!r})
image = ["img", {{"src": "x", "onerror": "window.ran = 1"}}]
parts = [["p", {{"style": "display: none"}}, {MARKUP!r}], ["script", {{}}, "window.ran = 1"], image]
said = {{"status": "failed", "body": ["", {{}}, *parts], "lines": []}}
js.postMessage(to_js({{"reply": json.dumps(said)}}, dict_converter=js.Object.fromEntries))
"""
DEFAULT_INTEGERS = """
import numpy as np
small = np.int32([2**30, 2**30, 3])
wide = [np.zeros(2, int), np.empty(2, dtype="int"), np.ones(2, np.int_), np.array([[1], [2]]), np.arange(3)]
wide += [np.random.randint(0, 9, 2), np.asarray([1])]
wide += [np.full(2, 7), small.astype(int), np.zeros_like(small, int), np.cumsum(small), np.where(small > 3, 1, 0)]
assert all(array.dtype == int and array.dtype == np.int64 for array in wide), [array.dtype for array in wide]
assert np.sum(small) == 2**31 + 3 and np.array(small).dtype == np.arange(3, dtype=np.int32).dtype == np.int32
assert type(3) is int and isinstance(3, int | float) and isinstance(str, type) and int("12") == 12
class Flag(int, __import__("enum").Enum):
    TOTAL = 1
index = np.array([Flag.TOTAL, 1, 2])
assert np.bincount(index).tolist() == [0, 2, 1] and np.repeat(index, index).tolist() == [1, 1, 2, 2]
assert np.take(small, index)[2] == small[index][2] == 3 and np.pad(index, 1).size == 5
assert np.delete(index, np.arange(2)).tolist() == [2] and np.unique(index, return_counts=True)[1].tolist() == [2, 1]
assert np.random.default_rng(0).permutation(5).size == 5 and np.histogram(index, 2)[0].tolist() == [2, 1]
assert np.add.reduceat(index, np.array([0, 2])).tolist() == [2, 2] and np.median(index) == 1
"""
ARGUMENT_TYPES = """
import numpy as np
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.samples import Trial
arguments = {name: task.arguments(Trial(task.lengths[-1])) for name, task in DEFINED.items()}
types = {name: [str(np.asarray(each).dtype) for each in arguments[name]] for name in DEFINED}
"""
LONG_CHAIN = """
import gc
import numpy as np
from numba import cuda
from numba.cuda.cudadrv.devicearray import DeviceNDArray
from scanedu import trace
@cuda.jit
def total(x):
    running = 0
    for i in range(60_000):
        running += x[0]
    x[1] = running
x = cuda.to_device(np.ones(2, int))
trace(total, 1, 1, x)
gc.collect()
assert x[1] == 60_000 and isinstance(x, DeviceNDArray) and not isinstance(x, np.ndarray)
"""
NAMED_IN_MARKUP = f"""
import numpy as np
from numba import cuda
@cuda.jit
def race(x):
    # Title: {MARKUP}
    x[0] += 1  # {MARKUP}
race[1, 2](np.zeros(1))
raise ValueError({MARKUP!r})
"""


def test_a_chapters_kernel_opens_ready_to_run_and_to_break(reader, server):
    reader.goto(f"{server.book}/02-scan-in-log-n-steps.html")
    reader.get_by_role("link", name="Edit and run").first.click()
    playground = reader.locator("[data-playground]")
    source = editor_of(playground).input_value()
    expect(playground.get_by_text("Read it before you run it")).to_be_visible()
    assert "def hillis_steele" in source and not any("runtime" in address for address in reader.requested)

    assert "No hazard in 1 launch" in submit(playground).inner_text()
    expect(playground.locator(".output")).to_have_text("out = [ 3  4 11 11 15 16 22 25]")
    broken = re.sub(r" *cuda.syncthreads\(\)  # all have read them\n", "", source)
    assert "Race on tile" in submit(playground, broken).inner_text()
    expect(playground.locator(".scanedu-marked")).to_have_count(2)
    expect(playground.locator("scanedu-player .counter")).to_be_visible()


def test_a_link_shares_a_program_and_replaces_no_draft(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    editor_of(playground).fill("print('café ⊕')")
    playground.get_by_role("button", name="Copy link").click()
    expect(playground.get_by_label("The link")).to_have_value(re.compile("#program="))
    link = playground.get_by_label("The link").input_value()
    editor_of(playground).fill("my draft")

    reader.goto(link)
    expect(editor_of(playground)).to_have_value("print('café ⊕')")
    editor_of(playground).fill("changed")
    reader.goto(link[:-6])
    expect(playground.get_by_text("damaged or cut short")).to_contain_text("Below is your own program")
    expect(editor_of(playground)).to_have_value("my draft")


def test_a_link_carries_its_schedule_and_every_way_back_leads_to_ones_own(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    editor_of(playground).fill("theirs")
    playground.get_by_label("schedule").fill("12")
    playground.get_by_role("button", name="Copy link").click()
    expect(playground.get_by_label("The link")).to_have_value(re.compile("program="))
    link = playground.get_by_label("The link").input_value()
    editor_of(playground).fill("mine")

    sidebar = reader.locator(".bd-sidebar-primary").get_by_role("link", name="Playground")
    for go_back in (reader.go_back, sidebar.click, playground.get_by_role("link", name="Back to your own").click):
        reader.goto(link + ").")
        expect(editor_of(playground)).to_have_value("theirs")
        expect(playground.get_by_label("schedule")).to_have_value("12")
        go_back()
        expect(editor_of(playground)).to_have_value("mine")

    reader.goto(link)
    expect(editor_of(playground)).to_have_value("theirs")
    reader.locator("#things-to-know .headerlink").dispatch_event("click")
    expect(reader).to_have_url(link)
    editor_of(playground).fill("theirs, edited")
    reader.reload()
    expect(editor_of(playground)).to_have_value("theirs, edited")


def test_numpys_default_integer_has_64_bits(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    assert "Finished." in submit(playground, DEFAULT_INTEGERS).inner_text()
    exec(DEFAULT_INTEGERS, {})  # which shows that it asks for nothing but what NumPy does elsewhere
    exec(ARGUMENT_TYPES, elsewhere := {})
    the_same = f"{ARGUMENT_TYPES}\nassert types == {elsewhere['types']}, types"
    assert "Finished." in submit(playground, the_same).inner_text()


def test_long_chains_are_freed_and_device_arrays_are_numbas(reader, server):
    reader.goto(f"{server.book}/playground.html")
    assert "Finished." in submit(reader.locator("[data-playground]"), LONG_CHAIN).inner_text()


def test_a_program_cannot_put_script_in_the_page(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    for source in (NAMED_IN_MARKUP, FORGER):
        assert MARKUP in submit(playground, source).inner_text()
        assert playground.locator("img, script").count() == 0 and reader.evaluate("window.ran") is None


def test_the_usual_program_and_a_flood_of_output(reader, server):
    reader.goto(f"{server.book}/playground.html")
    playground = reader.locator("[data-playground]")
    expect(editor_of(playground)).to_have_value((ROOT / "book" / "programs" / "playground.py").read_text())
    assert "Finished." in submit(playground).inner_text()
    submit(playground, "for k in range(50_000):\n    print(k)")
    expect(playground.locator(".output")).to_contain_text("and more, which is not shown")
