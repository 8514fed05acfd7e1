"""A step's words and its lit lines come from one record, and agree."""

import linecache
import re
from collections import Counter

import numpy as np
import pytest

from scanedu import animate, record, scatter
from scanedu.kernels import block, brent_kung, chained, fallback, hillis_steele, lookback, scan_then_propagate, sklansky
from scanedu.primitives.traced import trace_scan

X = [3, 1, 7, 0, 4, 1, 6, 3]


def panels(runs, view=None):
    return animate(runs, view=view).presets[0]["panels"]


def lit(frame):
    return "".join(linecache.getline(site.code.co_filename, site.line) for site in frame["lines"])


@pytest.mark.parametrize(
    "launcher", [sklansky.scan_tiles, brent_kung.scan_tiles, scan_then_propagate.scan, chained.scan, lookback.scan]
)
def test_the_arrays_in_a_sentence_are_those_of_the_lit_line(launcher):
    (panel,) = panels(trace_scan(launcher, X * 2, tile_size=4)[1])
    for frame in panel["frames"][1:]:
        example = panel["cells"][frame["example"]]
        for array in re.findall(r"\w+\[", example["name"] + example["source"]):
            assert array in lit(frame), frame["title"]


def test_a_launch_on_the_totals_says_which_array_they_are():
    (panel,) = panels(trace_scan(scan_then_propagate.scan, X * 2, tile_size=4, inclusive=False)[1])
    assert "`out` is `totals`" in panel["frames"][15]["text"]


def test_a_helper_is_told_of_at_the_kernels_line_with_an_example_that_shows_something():
    (panel,) = panels(trace_scan(block.scan_tiles, np.arange(64) % 3 == 2, tile_size=64)[1])
    for frame in panel["frames"][1:]:
        assert frame["text"][0].islower() and int(panel["cells"][frame["example"]]["value"]) > 0
    assert lit(panel["frames"][6]).strip() == "put(warp_totals, warp, through_lane)"
    with record() as run:
        scatter([5, 6, 7, 8], [2, 0, 2, 2], 3, collisions="merge")
    assert all("atomic_op(out" in lit(frame) for frame in panels(run, "arrows")[0]["frames"][1:])


def test_networks_of_the_same_depth_end_together():
    runs = {each.__name__: trace_scan(each.scan_tiles, X, tile_size=8)[1] for each in (hillis_steele, sklansky)}
    assert [len(panel["frames"]) for panel in panels(runs)] == [6, 6]


@pytest.mark.parametrize("seed", range(4))
def test_a_timeline_names_every_read_and_explains_a_slower_look_back(seed):
    for tile_size in (4, 8):
        options = {"tile_size": tile_size, "resident": 8, "seed": seed}
        runs = {each.__name__: trace_scan(each.scan, X * 4, **options)[1] for each in (chained, lookback)}
        chain, look = panels(runs, "timeline")
        told = re.findall(r"Tile (\d) reads the (?:aggregate|prefix) of tile (\d)", str(look["frames"]))
        assert sorted(told) == sorted((str(each["to"][0]), str(each["from"][0])) for each in look["messages"])
        assert ("no quicker" in look["summary"]) == (look["ticks"] >= chain["ticks"])
        assert ("fewer, but" in look["summary"]) == ("no quicker" in look["summary"] and look["waits"] < chain["waits"])


def test_a_helpers_message_is_told_as_the_late_tiles():
    run = trace_scan(fallback.scan, X * 2, dtype="int32", tile_size=4, starved=1, seed=6)[1]
    (panel,) = panels(run, "timeline")
    late = next(row for row, block in enumerate(panel["blocks"]) if "starved" in dict(block["runs"]))
    helps = str(panel["frames"]).count(f"publishes the aggregate of late tile {late}")
    assert helps and Counter(letter for letter, _, _ in panel["published"]) == {"A": 4 + helps, "P": 4}
    assert re.search(rf"reads the aggregate of tile {late}, which tile \d published", str(panel["frames"]))
