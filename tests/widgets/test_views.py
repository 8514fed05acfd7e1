"""The views of tiles, states, the machine and memory, against what NumPy says they must hold."""

import numpy as np
import pytest

from scanedu import animate, exclusive_scan, gather, record, segmented_scan
from scanedu.devices.host import Emulator
from scanedu.kernels import (
    block,
    hillis_steele,
    ladder,
    lookback,
    onesweep,
    reduce_then_scan,
    scan_then_propagate,
)
from scanedu.primitives.traced import trace_scan

X = np.array([3, 1, 7, 0, 4, 1, 6, 3, 2, 5, 1, 0, 2, 4, 1, 3])
TOTALS = X.reshape(4, 4).sum(axis=1)


def panel(run, view="network"):
    return animate(run, view=view).presets[0]["panels"][0]


def bands(run):
    return [(group["name"], group["first"], group["last"]) for group in panel(run)["groups"]]


def walks(seed=0):
    return animate(trace_scan(lookback.scan, np.tile(X, 2), tile_size=4, resident=8, seed=seed)[1], view="states")


def gathered(indices):
    with record() as run:
        gather(np.arange(256, dtype=np.int32), indices.astype(np.int32))
    return run


def test_tiles_warps_and_segments_are_bands():
    assert bands(trace_scan(lookback.scan, X[:7], tile_size=4)[1]) == [("tile 0", 0, 3), ("tile 1", 4, 7)]
    assert bands(trace_scan(block.scan_tiles, np.ones(64), tile_size=64)[1]) == [("warp 0", 0, 31), ("warp 1", 32, 63)]
    with record() as run:
        segmented_scan(X[:8], lengths=[3, 5], exclusive=True, algorithm="sengupta")
    assert bands(run) == [("segment 0", 0, 2), ("segment 1", 3, 7)]


@pytest.mark.parametrize("algorithm", ["blelloch", "reduce_then_scan", "lookback"])
@pytest.mark.parametrize("options", [{}, {"include_total": True}, {"initial": 2}])
def test_64_elements_are_drawn_whatever_they_are_padded_to(algorithm, options):
    with record() as run:
        result = exclusive_scan(np.tile(X, 4).astype(np.int32), algorithm=algorithm, **options)
    drawn = panel(run)
    assert [int(drawn["cells"][k]["value"]) for k in drawn["results"]] == result.tolist()
    assert drawn["inputs"] == 64


@pytest.mark.browser
@pytest.mark.parametrize("module", [scan_then_propagate, reduce_then_scan])
def test_the_phases_show_totals_and_prefixes_and_a_tile_opens(page, module):
    run = trace_scan(module.scan, X, tile_size=4, inclusive=False)[1]
    page.set_content(animate(run, view="phases")._repr_html_())
    assert [*map(int, page.locator(".solid text").all_text_contents())] == [*TOTALS, *(TOTALS.cumsum() - TOTALS)]
    page.get_by_role("button", name="tile 1").click()
    assert {"Up-sweep", "Down-sweep"} <= set(page.locator("text.row").all_text_contents())
    assert page.locator(".cell.input text").all_text_contents() == ["4", "1", "6", "3"]


@pytest.mark.parametrize("seed", range(4))
def test_every_state_and_every_sum_of_a_walk_is_right(seed):
    totals = np.tile(TOTALS, 2)
    for tile, preset in enumerate(walks(seed).presets):
        (drawn,) = preset["panels"]
        for frame in drawn["frames"]:
            for k, (letter, value) in enumerate(frame["states"]):
                assert value == {"X": "", "A": str(totals[k]), "P": str(totals[: k + 1].sum())}[letter]
        firsts = [k if drawn["frames"][-1]["states"][k][0] == "A" else 0 for k, _ in drawn["hops"]]
        assert [int(so_far) for _, so_far in drawn["hops"]] == [totals[first:tile].sum() for first in firsts]
        assert tile == 0 or firsts[-1] == 0


@pytest.mark.browser
def test_each_digits_walk_ends_where_a_stable_sort_puts_the_tiles_keys(page):
    keys, none = np.random.default_rng(0).choice(np.uint8([9, 70, 200]), 3 * 256), np.zeros(0)
    with record() as run:
        onesweep.prepare(Emulator(), keys, none, passes=1, rows=1)(keys, none, 0, keys.copy(), none)
    player = animate(run, view="digits")
    for tile, preset in list(enumerate(player.presets))[1:]:
        starts = [(keys < digit).sum() + (keys[: 256 * tile] == digit).sum() for digit in (9, 70, 200)]
        assert [walk[-1][1] for walk in preset["panels"][0]["hops"]] == starts
    page.set_content(player._repr_html_())
    assert page.locator(".state.own text").all_text_contents() == [f"P {(keys <= d).sum()}" for d in (9, 70, 200)]


@pytest.mark.browser
def test_a_click_picks_the_tile_to_follow(page):
    page.set_content(walks()._repr_html_())
    page.locator(".state.clickable").nth(1).click()
    assert page.locator(".caption").inner_text() == "Tile 1 takes the prefix of tile 0, and publishes P 25."


def test_a_waiting_block_starts_only_when_one_ends():
    run = trace_scan(hillis_steele.scan_tiles, np.ones(6 * 64), tile_size=64, resident=4)[1]
    frames = panel(run, "machine")["frames"]
    assert [len(frame["waiting"]) for frame in frames] == [6, 2, 1, 0, 0, 0, 0, 0]
    for frame in frames:
        running = [number for number in frame["places"] if number is not None]
        assert sorted(running + frame["waiting"] + frame["ended"]) == list(range(6))


@pytest.mark.parametrize("indices", [np.arange(32), np.random.default_rng(0).permutation(256)[:32]])
def test_the_sectors_moved_are_those_that_hold_the_indices(indices):
    (source,) = (frame for frame in panel(gathered(indices), "sectors")["frames"] if frame["array"] == "source")
    assert source["moved"] == np.unique(indices // 8).tolist()


def test_striped_is_the_transpose_of_blocked():
    run = trace_scan(ladder.STRIPED._replace(threads=32, items=4).scan, np.ones(128), dtype="int32")[1]
    drawn = panel(run, "arrangement")
    assert drawn["striped"] == np.arange(128).reshape(4, 32).T.tolist()
    assert drawn["blocked"] == np.arange(128).reshape(32, 4).tolist()


@pytest.mark.parametrize("view", ["phases", "states", "digits", "machine", "arrangement"])
def test_a_view_that_does_not_suit_a_run_says_what_it_needs(view):
    with pytest.raises(ValueError, match=f"The {view} view"):
        animate(trace_scan(hillis_steele.scan_tiles, X, tile_size=128)[1], view=view)
