"""What a trace becomes, before any browser sees it."""

import numpy as np
import pytest
from numba import cuda

from scanedu import animate, inclusive_scan, record, trace
from scanedu.kernels import blelloch, broken, chained, reduce_then_scan, scan_then_propagate
from scanedu.primitives.traced import trace_scan
from scanedu.uses.text import read_csv
from scanedu.widgets.explore import explore
from scanedu.widgets.pasting import PasteBox

X = [3, 1, 7, 0, 4, 1, 6, 3]


def panel(launcher, x=X, view="network", **options):
    return animate(trace_scan(launcher, x, **options)[1], view=view).presets[0]["panels"][0]


def test_the_tree_is_drawn_as_in_a_textbook():
    tree = panel(blelloch.scan, inclusive=False)
    assert tree["rows"] == ["x", "Load", *["Up-sweep"] * 3, "Root", *["Down-sweep"] * 3, "out"]
    rows = [{c["column"]: int(c["value"]) for c in tree["cells"] if c.get("row") == row} for row in range(2, 8)]
    assert rows == [
        {1: 4, 3: 7, 5: 5, 7: 9},
        {3: 11, 7: 14},
        {7: 25},
        {7: 0},
        {3: 0, 7: 11},
        {1: 0, 3: 4, 5: 11, 7: 16},
    ]


def test_a_race_is_called_one():
    assert any("A race" in frame["text"] for frame in panel(broken.one_barrier, tile_size=8)["frames"])
    assert not any("A race" in frame["text"] for frame in panel(chained.scan, tile_size=2)["frames"])


@pytest.mark.parametrize(("module", "words"), [(scan_then_propagate, 4 * 8 + 8), (reduce_then_scan, 3 * 8 + 8)])
def test_the_traffic_counter_ends_at_the_cost(module, words):
    assert panel(module.scan, view="traffic", tile_size=4, inclusive=False)["frames"][-1]["words"] == words


def test_a_block_spans_its_tile_whichever_slots_it_reads():
    (launch,) = panel(chained.scan, view="traffic", tile_size=4)["launches"]
    assert sorted(span for _, *span in launch["blocks"]) == [[0, 3], [4, 7]]


def test_the_timeline_shows_who_never_starts():
    blocks = panel(broken.no_ticket, view="timeline", tile_size=2, resident=2, order="reverse")["blocks"]
    assert [block["runs"][-1][0] for block in blocks] == ["not started", "not started", "waiting", "waiting"]


def test_banks():
    frames = panel(blelloch.scan_tiles, np.ones(512), view="banks", dtype="int32")["frames"]
    assert [frame["passes"] for frame in frames[:6]] == [1, 2, 4, 8, 16, 16]


def test_a_readers_own_kernel_is_replayable_only_if_its_flow_ignores_the_data():
    @cuda.jit
    def kernel(x, careful):
        for i in range(1, x.size):
            if not careful or x[i] > 0:
                x[i] += x[i - 1]

    for careful in (False, True):
        (drawn,) = animate(trace(kernel, 1, 1, np.array([1, 2, 3]), careful)).presets[0]["panels"]
        assert [drawn["cells"][k]["value"] for k in drawn["results"]] == ["3", "6"]
        assert drawn["replayable"] != careful


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="at most 64"):
        panel(blelloch.scan, np.ones(65))
    with record() as empty:
        pass
    with record() as tuned:
        inclusive_scan(X)
    for bad, error, message in [
        (empty, ValueError, "no launch"),
        (tuned, ValueError, "'blelloch'"),
        (X, TypeError, "trace"),
    ]:
        with pytest.raises(error, match=message):
            animate(bad)


def test_live_controls_run_the_kernel_again():
    lengths = []

    def draw(length=3):
        lengths.append(length)
        return animate(trace_scan(blelloch.scan, X[:length])[1])

    explorer = explore(draw, length=range(2, 5))
    assert [preset["panels"][0]["inputs"] for preset in explorer.presets.presets] == [2, 3, 4]
    explorer.controls["length"].value = 4
    assert [preset["panels"][0]["inputs"] for preset in explorer._player().presets] == [4, 2, 3]
    assert sorted(lengths) == [2, 3, 4]  # each was run once


def test_a_paste_box_shows_text_as_text():
    box = PasteBox(lambda text: read_csv(text, device="cpu"), "<b>a,b\n1")
    assert "&lt;b&gt;a" in box.picture.markup and "<b>" not in box.for_built_page()
    box.text.value = '<i>"'
    box.update()
    assert "stray quote" in box.picture.markup and "<i>" not in box.picture.markup
