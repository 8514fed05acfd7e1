"""Answers that are right on short inputs, small values, usual blocks and kind schedules, and wrong beyond them."""

import tomllib
from pathlib import Path

import pytest
from answers import changed
from support import sampled

from scanedu.browser.judging import judge

TWO_BLOCKS = """\
            sums = cuda.device_array(2, x.dtype)
            scan_tiles[2, threads](totals, totals, sums)
            propagate[2, threads](sums, totals)
"""
WALK = "range(tile - 1, -1, -1)"
PUBLISH_PREFIX = "publish(flags, messages, tile, 2, op(prefix[0], cells[threads - 1]))"
FIXED_FLAGS = "atomic.add(flags, cuda.gridDim.x, 1)", "atomic.add(flags, -1, 1)"
LOOK = "cuda.atomic.add(flags, tile - 1, 0)"
SPIN = f"while {LOOK} == 0:"
GIVING_UP = (
    "while cuda.atomic.add(flags, tile - 1, 0) == 0:\n                pass",
    "for _ in range(500):\n                if cuda.atomic.add(flags, tile - 1, 0):\n                    break",
)
IN_PLACE = "scan_tile[1, threads](x, out)", "scan_tile[1, threads](x, out)", "out[t] =", "x[t] = out[t] ="
BAD = "sums[i] != x[i] + (sums[i - 1] if i > 0 else 0)"

WRONG = [
    ("long_scan", ["distance < x.size", "distance < 32"], "fails has n = 33."),
    ("long_scan", ["distance < x.size", "distance < min(x.size, 1024)"], "`result[1024]`"),
    ("long_scan", ["    old, new = cuda", "    x = x.astype(np.float32)\n    old, new = cuda"], "need all 64 bits"),
    ("long_scan", ["device_array_like(x)", "device_array(x.size)"], "`new` holds float64"),
    ("long_scan", ["to_device(x)", "to_device(x.astype(np.int32))"], "the input is sent as int32"),
    ("chained_tiles", ["np.zeros(tiles, np.int32)", "np.zeros(64, np.int32)"], "That helper is called at line 2"),
    ("one_tile", ["distance < threads", "distance < 8"], "n = 9, with index ranges and `threads` = 16"),
    ("one_tile", ["cuda.syncthreads()", "cuda.syncwarp()"], "takes a block to be one warp"),
    ("one_tile", IN_PLACE, "changes `x`"),
    ("any_length", ["            scan(totals, totals)\n", TWO_BLOCKS], "Short inputs are right"),
    ("single_pass", [*FIXED_FLAGS, "np.zeros(tiles + 1,", "np.zeros(64,"], "Short inputs are right"),
    ("single_pass", [*FIXED_FLAGS, "np.zeros(tiles + 1,", "np.zeros(4096,"], "however long the input is"),
    ("single_pass", ["array(1, np.int32)", "array(1, np.int16)"], "is kept as int16"),
    ("single_pass", ["(1, x.dtype)", "(1, np.int32)"], "holds int32"),
    ("chained_tiles", ["device_array(tiles, np.int64)", "device_array(tiles, np.int16)"], "holds int16"),
    ("chain", GIVING_UP, "Never go on as if it had"),
    ("chain", [GIVING_UP[0], GIVING_UP[1].replace("500", "10**6")], "gives up after very many looks"),
    ("single_pass", [SPIN, "for _ in range(900):", "    pass", f"    if {LOOK}: break"], "Never go on as if"),
    ("never_hanging", [PUBLISH_PREFIX, "pass"], "all the way back"),
    ("looking_back", [PUBLISH_PREFIX, "pass"], "all the way back"),
    ("look_back", [WALK, "range(tile - 1, max(tile - 9, -1), -1)"], "Walk on until you meet one"),
    ("look_back", [WALK, "range(tile - 1, max(tile - 33, -1), -1)"], "Walk on until you meet one"),
    ("looking_back", [WALK, "range(tile - 1, max(tile - 33, -1), -1)"], "Walk on until you meet one"),
    ("one_word", ["4 * ", "8 * ", "// 4", "// 8", "% 4", "% 8"], "which is not `4 * value + flag`"),
    ("single_pass_pack", ["word - 1", "np.int8(word - 1)"], "too small for a count"),
    ("single_pass_pack", ["word - 1", "np.uint16(word - 1)"], "is kept as uint16"),
    ("single_pass_pack", ["word - 1", "int(np.float32(word - 1))"], "is kept as float32"),
    ("verify", [BAD, "np.int32(sums[i] - x[i] - (sums[i - 1] if i > 0 else 0)) != 0"], "first wrong cell"),
    ("verify", [BAD, "float(sums[i]) != float(x[i] + (sums[i - 1] if i > 0 else 0))"], "first wrong cell"),
    ("reservoir", ["np.int64", "np.int32"], "holds int32"),
    ("number_the_findings", ["starts[worker + 1] - start", "min(starts[worker + 1] - start, 8)"], "no thread writes"),
]


@pytest.mark.parametrize(("name", "changes", "words"), sampled(WRONG, every=2))
def test_a_wrong_answer_fails_for_its_own_reason(name, changes, words):
    verdict = changed(name, *changes)
    assert verdict.status == "failed" and words in repr(verdict)


@pytest.mark.sweep
def test_a_large_fixed_grid_must_loop():
    assert "Short inputs are right" in repr(changed("table_of", "(height + 7) // 8", "160"))


def test_a_long_failure_shows_the_cells_around_it():
    verdict = changed("long_scan", "distance < x.size", "distance < min(x.size, 64)")
    index, yours = (verdict.rows[name] for name in ("index", "yours"))
    assert [number for (number, _), (_, is_wrong) in zip(index, yours, strict=True) if is_wrong] == ["64"]


def test_a_failure_on_the_scoring_input_has_its_cell_line_and_cure():
    verdict = changed("single_pass", "distance < threads", "distance < threads - 16 * (threads == 32)")
    assert "The first wrong cell is `out[16]`" in repr(verdict) and verdict.lines
    assert "should be `threads`" in repr(verdict) and "int32 and `threads` = 32" in verdict.sentences[-1]


UNSEEN = tomllib.loads(Path(__file__).with_name("unseen_answers.toml").read_text(encoding="utf-8"))
CASES = [
    pytest.param(name.rpartition("-")[0], source, label == "right", id=f"{label} {name}")
    for label, answers in UNSEEN.items()
    for name, source in answers.items()
]


@pytest.mark.sweep
@pytest.mark.parametrize(("name", "source", "is_right"), CASES)
def test_answers_in_other_styles(name, source, is_right):
    assert bool(judge(name, source)) == is_right
