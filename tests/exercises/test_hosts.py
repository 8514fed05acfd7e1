"""Exercises in which the reader launches, and the capstone."""

import pytest
from answers import changed, run_cell
from support import ROOT

from scanedu.exercises.definition import find
from scanedu.exercises.handout.starters import solution

PADDED = "to_device(np.append(0, x)), cuda.device_array(x.size + 1, x.dtype)"
CLEAR = """\
    @cuda.jit
    def clear(messages):
        if cuda.grid(1) < messages.shape[1]:
            messages[0, cuda.grid(1)] = messages[1, cuda.grid(1)] = 0

    def scan("""
FLAGS = "cuda.to_device(np.zeros(tiles + 1, np.int32))"
KEPT_FLAGS = f"kept.setdefault(tiles, {FLAGS})"
KEPT = "    kept = cuda.to_device(np.zeros(1, np.uint32))\n\n    def scan("
RESET = ["out, flags, messages):", "out, flags, messages, counter):", "x.dtype))\n", "x.dtype), kept)\n"]
RESET += ["add(flags, cuda.gridDim.x, 1)", "inc(counter, 0, np.uint32(cuda.gridDim.x - 1))"]
LAUNCH = "single_pass[tiles, threads](x, out, flags, cuda.device_array((2, tiles), x.dtype))"
CLEARED = """messages = cuda.device_array((2, tiles), x.dtype)
        clear[tiles // threads + 1, threads](messages)
        single_pass[tiles, threads](x, out, flags, messages)"""


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("long_scan", ["(x.size + 7) // 8", "x.size // 8"], "The grid is too small"),
        ("long_scan", ["(x.size + 7) // 8", "max(1, x.size // 8)"], "The grid is too small: `level` gets 1 block"),
        ("table_of", ["(width + 7)", "(height + 7)"], "The grid is too small: `down_columns`"),
        ("table_of", ["(height + 7)", "(width + 7)"], "The grid is too small: `along_rows`"),
        ("long_scan", ["old.copy_to_host()", "old"], "never copied back"),
        ("table_of", ["table.copy_to_host()", "image"], "never copied back"),
        ("long_scan", ["return old.copy_to_host()", "old.copy_to_host()"], "lacks its `return`"),
        (
            "three_launches",
            [
                "    add_prefixes[",
                "    early = out.copy_to_host()\n    add_prefixes[",
                "return out.copy_to_host()",
                "return early",
            ],
            "copied back too early",
        ),
        (
            "chained_tiles",
            ["to_device(np.zeros(tiles, np.int32))", "device_array(tiles, np.int32)"],
            "`flags` is not cleared",
        ),
        (
            "chained_tiles",
            ["to_device(np.zeros(1, np.uint32))", "device_array(1, np.uint32)"],
            "`counter` is not cleared",
        ),
        ("long_scan", ["distance < x.size", "distance < 2 * x.size"], "a launch too many"),
        ("long_scan", ["distance *= 2", "pass"], "Does the loop around it ever end?"),
        ("long_scan", ["old, new = new, old", "old = cuda.to_device(new.copy_to_host())"], "transfer inside a loop"),
        ("long_scan", ["old.copy_to_host()", "np.array([old[i] for i in range(x.size)])"], "transfer inside a loop"),
        ("table_of", ["cuda.to_device(image)", "image", "table.copy_to_host()", "table"], "is given a NumPy array"),
        ("long_scan", ["to_device(x)", "to_device(np.cumsum(x))", "distance < x.size", "False"], "Leave that work"),
        ("long_scan", ["old.copy_to_host()", "np.cumsum(x)", "distance < x.size", "False"], "launches no kernel"),
        ("long_scan", ["old.copy_to_host()", "new.copy_to_host()"], "copies back the wrong array"),
        ("long_scan", ["[blocks, 8]", "[1, 32]"], "blocks of 32 threads"),
        ("long_scan", ["cuda.to_device(x)", "cuda.to_device(y)"], "nothing is called `y`"),
        ("keep_positive", ["[: counts[x.size - 1]]", ""], "must have the shape"),
        ("single_pass", ["cuda.atomic.add(flags, cuda.gridDim.x, 1)", "cuda.blockIdx.x"], "by ticket"),
        ("any_length", ["array(threads, x.dtype)", "array(8, x.dtype)"], "but cells has 8 elements"),
        (
            "single_pass",
            ["    def scan(", "    kept = {}\n\n    def scan(", FLAGS, KEPT_FLAGS],
            "if this is its first call",
        ),
        (
            "looking_back",
            ["    def scan(", "    kept = {}\n\n    def scan(", FLAGS, KEPT_FLAGS],
            "if this is its first call",
        ),
        ("three_launches", ["totals, cuda.device_array(1, np.int64))", "totals, totals)"], "array of its own"),
        ("never_hanging", ["for _ in range(8):", "while True:"], "is starved"),
    ],
)
def test_a_mistake_in_host_code_is_named_first(name, changes, words):
    verdict = changed(name, *changes)
    assert verdict.status == "failed" and words in verdict.sentences[0]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("long_scan", ["return old.copy_to_host()", "old.copy_to_host(x)\n    return x"]),
        ("long_scan", ["(x.size + 7) // 8", "x.size // 8 + 2"]),
        ("long_scan", ["cuda.to_device(x), cuda.device_array_like(x)", "(cuda.to_device(y) for y in (x, 0 * x))"]),
        ("long_scan", ["to_device(x), cuda.device_array_like(x)", PADDED, "+ 7", "+ 8", "to_host()", "to_host()[1:]"]),
        ("long_scan", ["    blocks =", "    if x.size == 1:\n        return x.copy()\n    blocks ="]),
        ("table_of", ["(image)\n", "(np.pad(image, (1, 0)))\n", "+ 7", "+ 8", "to_host()", "to_host()[1:, 1:]"]),
        ("single_pass", ["np.zeros(tiles + 1,", "np.array([-1] * tiles + [0],", "0) == 0:", "0) == -1:"]),
        ("single_pass", ["np.zeros(tiles + 1,", "np.zeros(max(tiles + 1, 1024),"]),
        (
            "looking_back",
            ["    def scan(", KEPT, *RESET],
        ),
        ("chained_tiles", ["+ result, 1)", "+ result, PREFIX)"]),
        ("one_tile", ["return scan", "return __import__('functools').partial(scan)"]),
        ("single_pass", ["add(flags, cuda.gridDim.x, 1)", "add(flags, -1, 1)"]),
        ("looking_back", ["    def scan(", CLEAR, LAUNCH, CLEARED]),
        ("keep_positive", ["spare.copy_to_host()[: counts[x.size - 1]]", "spare[: counts[-1]].copy_to_host()"]),
        ("chained_tiles", ["to_device(np.zeros(1, np.uint32))", "device_array(1, np.uint32)\n    counter[0] = 0"]),
    ],
)
def test_other_right_ways_pass(name, changes):
    assert changed(name, *changes)


@pytest.mark.gpu
def test_a_stage_that_keeps_its_scratch_space_is_right_on_the_gpu_too():
    kept = "    kept = {}\n\n    def scan("
    scratch = "cuda.device_array(tiles, x.dtype)"
    changes = "    def scan(", kept, scratch, f"kept.setdefault(tiles, {scratch})"
    assert "It is right on" in repr(changed("single_pass", *changes))


@pytest.mark.parametrize(("fallback", "do_sums_hide_it"), [("pass", False), ("before = op(before, x[i])", True)])
def test_a_broken_fallback_is_blamed_on_the_operator_only_if_sums_are_right(fallback, do_sums_hide_it):
    said = repr(changed("never_hanging", "before = op(x[i], before)", fallback))
    assert "starved" in said and ("Sums hide" in said) == do_sums_hide_it


def test_each_stage_scores_better_than_the_one_before():
    said = [changed(name).sentences[1] for name in ("any_length", "single_pass", "looking_back")]
    scores = [int(sentence.split()[3].replace(",", "")) for sentence in said]
    tiles = 512 // 32
    assert scores == sorted(scores, reverse=True)
    assert f"{2 * 512 + tiles + tiles - 1:,} words" in said[1] and f"{tiles} waits in a row" in said[1]
    assert "2 waits in a row" in said[2]


@pytest.mark.sweep
def test_the_last_stage_takes_the_program_of_13b_and_finds_a_fault_in_its_fallback():
    program = (ROOT / "book" / "programs" / "fast_scan.py").read_text(encoding="utf-8").partition("def main")[0]
    source = f"{program}def make_full_speed(op, identity, threads):\n    return scan"
    verdict = run_cell(find("full_speed"), source)
    assert verdict and "starved" not in repr(verdict)
    assert not run_cell(find("full_speed"), source.replace("before = int32(before + late_total)", "pass"))


@pytest.mark.sweep
def test_the_last_stage_says_that_a_wait_with_no_limit_may_hang():
    source = solution(find("looking_back")).replace("make_looking_back", "make_full_speed")
    verdict = run_cell(find("full_speed"), source)
    assert verdict and "for a block that is starved" in repr(verdict)


@pytest.mark.sweep
def test_the_last_stage_does_not_take_a_long_wait_for_an_endless_one():
    source = solution(find("never_hanging")).replace("make_never_hanging", "make_full_speed")
    verdict = run_cell(find("full_speed"), source.replace("range(8)", "range(2000)"))
    assert verdict and "starved" not in repr(verdict)


@pytest.mark.sweep
def test_the_last_stage_tries_a_length_just_past_one_warps_share():
    assert "n = 257" in repr(changed("full_speed", "strips > 1", "strips > 2"))


def test_the_last_stage_names_a_fault_that_only_a_long_input_meets():
    verdict = changed("full_speed", "strip, total = cuda.grid(1)", "strip, total = cuda.grid(2)")
    assert "Numba would not compile" in verdict.sentences[0] and verdict.lines


def test_the_last_stage_gives_the_profiles_finding_and_refuses_the_hosts_work():
    blocked = "i = strip * strip_size + 32 * row + cuda.laneid\n            total"
    verdict = changed("full_speed", blocked, blocked.replace("32 * row + cuda.laneid", "rows * cuda.laneid + row"))
    assert verdict and "To try next: Uncoalesced access" in repr(verdict)
    on_the_host = "return lambda x, out: out.copy_to_device(x.copy_to_host().cumsum(dtype=np.int32))"
    assert "to the host" in repr(run_cell(find("full_speed"), f"def make_full_speed(*_):\n    {on_the_host}"))


@pytest.mark.sweep
def test_the_last_stage_finds_totals_that_outgrow_their_block():
    one_level = "scan_strips[1, threads](totals, totals[:0], totals)"
    assert "with many blocks running at once" in repr(
        changed("full_speed", "rows = 8", "rows = 1", "scan(totals, totals)", one_level)
    )


def test_dots_in_a_kernel_beside_the_host_function_are_found():
    verdict = changed("long_scan", "old[i - distance] + old[i] if i >= distance else old[i]", "...")
    assert verdict.sentences == ["Replace the `...` at line 5 of level (`new[i] = ...`) with your code."]
    assert run_cell(find("one_tile"), "def make_one_tile(op, identity, threads):\n    return 1").status == "failed"
