"""The checker on right, wrong and untouched answers. nbval runs the book's solutions."""

import numpy as np
import pytest
from answers import changed, defined_by, run_cell
from numba import cuda

from scanedu import record
from scanedu.devices.gpu import Gpu, is_real
from scanedu.emulator.launching import emulated
from scanedu.exercises import check, checker, exercise
from scanedu.exercises.definition import DEFINED, find
from scanedu.exercises.exam import timed
from scanedu.exercises.exam.examination import kernels_of
from scanedu.exercises.handout import cells
from scanedu.exercises.handout.starters import solution, starter
from scanedu.exercises.samples import Trial
from scanedu.kernels import hillis_steele
from scanedu.kernels.copy import fill_elements

SCATTER = "out[i % width * height + i // width] = x[i]"
ONE_STEP_AT_A_TIME = "in (1, 2, 4, 8)", "in range(1, 16)", ">= distance", "== distance", "- distance", "- 1"
LOOPS = {
    "rotate": """
@cuda.jit
def rotate(x, by, out):
    for i in range(out.size * (cuda.grid(1) == 0)):
        out[i] = x[(i - by) % x.size]
""",
    "compose_maps": """
@cuda.jit
def compose_maps(factors, terms, out):
    if cuda.threadIdx.x == 0:
        y = 0
        for i in range(out.size):
            y = factors[i] * y + terms[i]
            out[i] = y
""",
    "exclusive": """
def make_exclusive(op, identity):
    @cuda.jit
    def one_thread(inclusive, out):
        for i in range(out.size if cuda.grid(1) == 0 else 0):
            out[i] = inclusive[i - 1] if i > 0 else identity
    return one_thread
""",
    "one_launch": """
def make_one_launch(op, identity):
    @cuda.jit
    def one_thread(x, out):
        running = identity
        for i in range(x.size if cuda.grid(1) == 0 else 0):
            out[i] = running = op(running, x[i])
    return one_thread
""",
    "reservoir": """
@cuda.jit
def reservoir(changes, out):
    t, level = cuda.grid(1), 0
    if t < out.size:
        for i in range(t + 1):
            level = max(level + changes[i], 0)
        out[t] = level
""",
    "two_buffers": """
def make_two_buffers(op, identity):
    @cuda.jit
    def serial(x, out):
        if cuda.threadIdx.x == 0:
            running = identity
            for i in range(x.size):
                running = op(running, x[i])
                out[i] = running
    return serial
""",
}


@pytest.mark.parametrize("task", list(DEFINED.values()), ids=lambda task: task.name)
def test_an_untouched_exercise_is_not_started(task):
    verdict = run_cell(task, starter(task))
    assert (verdict.status, verdict.hints) == ("not started", task.hints) and task.hints
    with pytest.raises(AssertionError, match="Not started"):
        run_cell(task, starter(task), raises=True)


@pytest.mark.parametrize(
    ("name", "changes", "n", "words"),
    [
        ("exclusive", ["inclusive[i - 1] if i > 0 else identity", "inclusive[i]"], 1, "`out[0]`: it should be 0"),
        ("exclusive", ["else identity", "else 0"], 1, "write `identity` for 0"),
        ("undo_a_scan", [" if i > 0 else sums[0]", ""], 1, "Negative index"),
        ("undo_a_scan", ["i < out.size", "i < out.size - 1"], 1, "no thread writes it"),
        ("reverse_a_tile", ["cuda.syncthreads()", "pass"], 2, "race on tile"),
        ("two_buffers", ["(1, 2, 4, 8)", "(1, 2, 4)"], 9, "`out[8]`"),
        ("suffixes", ["op(tile[t], later)", "op(later, tile[t])"], 2, "swapped at line 11 of suffixes"),
        ("suffixes", ["op(tile[t], later)", "tile[t] + later"], 1, "only with `op`"),
        ("way_down", ["interval //= 2", "pass"], 2, "Endless loop"),
        ("way_down", ["op(before, left_total)", "op(left_total, before)"], 4, "op([2,2], [0,1])"),
        ("warp_prefixes", ["value = earlier if lane > 0 else identity", "pass"], 1, "That is the inclusive scan"),
        ("lifted_steps", ["out[t] = value", "out[t] = value - x[t]"], 1, "That is the exclusive scan"),
        ("tile_totals", ["if t == 0", "if t == 0 and 8 * cuda.blockIdx.x + 8 <= x.size"], 1, "only the last tile"),
        ("scan_from_prefix", ["op(prefixes[cuda.blockIdx.x], tile[t])", "tile[t]"], 9, "the second is not"),
        ("message", ["value = op(before, x[tile])", "value = x[tile]"], 3, "the third is not"),
        ("chain", ["tile = cuda.atomic.add(counter, 0, 1)", "tile = cuda.blockIdx.x"], 3, "by ticket"),
        ("chain", ["cuda.threadfence()\n        cuda.atomic.exch", "cuda.atomic.exch"], 2, "The sender needs"),
        ("look_back", ["op(totals[earlier], before)", "op(before, totals[earlier])"], None, "operands are swapped"),
        ("chain", ["cuda.threadfence()\n            before", "before"], 2, "The receiver needs"),
        ("suffixes", ["np.int64", "np.int32"], None, "need 64 bits"),
        ("padded_transpose", ["np.int32", "np.int16"], None, "Make it `np.int32`"),
        ("reverse_a_tile", ["cuda.syncthreads()", "cuda.syncthreads"], 2, "needs its brackets"),
        (
            "propagate",
            ["prefixes[cuda.blockIdx.x], scanned[i]", "scanned[i], prefixes[cuda.blockIdx.x]"],
            9,
            "op([8,8], [0,7])",
        ),
        ("multiscan", ["distance < width", "distance < min(width, 8)"], 9, "`out[8]`"),
        ("column_pass", ["running +=", "running ="], 2, "yours[1]"),
        ("count_digits", ["private[t] = 0", "pass"], 1, "Uninitialised"),
        ("best_scores", ["cuda.atomic.max(out, teams[i], scores[i])", "out[teams[i]] = scores[i]"], None, "Race"),
    ],
)
def test_a_mistake_is_named_on_its_smallest_input(name, changes, n, words):
    verdict = changed(name, *changes)
    assert verdict.status == "failed" and words in repr(verdict)
    assert n is None or f"has n = {n}" in verdict.sentences[-1]
    if "no thread writes it" not in repr(verdict):
        assert verdict.player.presets[0]["panels"][0]["hazards"] and "<scanedu-player" in verdict._repr_html_()


def test_a_run_that_stops_before_it_touches_memory_is_named_and_has_nothing_to_animate():
    verdict = changed("undo_a_scan", "i < out.size", "i <= out.size")
    assert verdict.status == "failed" and "Out of bounds" in repr(verdict) and "has n = 1" in verdict.sentences[-1]
    assert verdict.player is None and "<scanedu-player" not in verdict._repr_html_()


def test_right_results_can_cost_too_much():
    assert "as in a loop" in repr(changed("two_buffers", *ONE_STEP_AT_A_TIME))
    assert "different banks" in repr(changed("padded_transpose", "(32, 33)", "(32, 32)"))
    assert "neighbouring addresses" in repr(changed("the_limit", "32 * k + t", "4 * t + k"))


@pytest.mark.parametrize(("name", "source"), LOOPS.items(), ids=LOOPS)
def test_a_plain_loop_fails(name, source):
    verdict = run_cell(find(name), source)
    assert not verdict and ("not log n steps" if name == "reservoir" else "One thread does all") in repr(verdict)


@pytest.mark.parametrize("counting", ["tries += 1", "tries = min(2 * tries + 1, 64); cuda.nanosleep(tries)"])
def test_a_wait_may_count_its_tries_if_it_never_gives_up(counting):
    assert changed("chain", "before = identity", "before, tries = identity, 0", "    pass", f"    {counting}")


def test_a_carry_may_be_read_back_from_the_output():
    read_back = "cuda.syncthreads(); carry = out[min(start + 8, x.size) - 1]"
    assert changed("one_launch", "carry = op(carry, tile[7])", read_back).status == "passed"


def test_a_variable_left_by_another_cell_is_named():
    changes = "@cuda.jit", "n, TILE, size = 100, 8, 3\n@cuda.jit", "i < out.size", "i < n + TILE + out.size"
    assert [s.split()[0] for s in changed("rotate", *changes).sentences if "not an argument" in s] == ["`n`,"]


def test_an_attribute_is_not_taken_for_a_variable_of_its_name():
    verdict = changed("reverse_a_tile", "@cuda.jit", "x = size = np.arange(3)\n@cuda.jit", "- 1 - t", "- 1")
    assert verdict.status == "failed" and "not an argument" not in repr(verdict)


def test_a_shape_that_is_no_constant_is_named_before_what_it_causes():
    assert "must be a constant" in repr(changed("suffixes", "array(16,", "array(x.size,"))


def test_right_results_can_come_by_the_wrong_method():
    assert "a scatter" in repr(changed("transpose_by_gather", "out[i] = x[column * width + row]", SCATTER))
    assert "all the way back" in repr(changed("one_word", "4 * (before + total) + 2", "4 * total + 1"))
    assert "all the way back" in repr(changed("look_back", "flags, earlier) == 2", "flags, earlier) == 3"))
    assert "looks past" in repr(changed("one_word", "while word == 0", "while word % 4 != 2"))


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("rotate", ["(i - by)", "(i - 3)"]),
        ("rotate", ["(i - by) % x.size", "i - by if i >= by else i - by + x.size"]),
        ("transpose_by_gather", ["column * width", "column * 3"]),
        ("count_digits", ["if i < digits.size", "if i < digits.size and digits[i]"]),
        ("lifted_steps", ["(heads[t], x[t])", "(heads[t] * (t < 6), x[t])"]),
        ("undo_a_scan", ["sums[i] - sums[i - 1]", "abs(sums[i] - sums[i - 1])"]),
        ("unique", ["(i == 0 or x[i] != x[i - 1])", "x[i] != (x[i - 1] if i else 0)"]),
        ("unique", ["(i == 0 or x[i] != x[i - 1])", "x[i] != (x[i - 1] if i else -1)"]),
        ("propagate", ["scanned[i])", "scanned[i]) if prefixes[cuda.blockIdx.x] else scanned[i]"]),
        ("window", ["prefixes >> lane > 1", "prefixes >> (lane + 1) & 0xFFFF"]),
        ("unique", ["x[i] != x[i - 1]", "x[i] > max(x[i - 1], 0)"]),
    ],
)
def test_an_answer_that_suits_only_some_inputs_fails(name, changes):
    assert changed(name, *changes).status == "failed"


def test_shared_memory_is_refused_where_the_task_says_registers():
    by_way_of_shared = "s = cuda.shared.array(32, np.int64); s[lane] = total; cuda.syncwarp()"
    by_way_of_shared += "; earlier = s[max(lane - 1, 0)]"
    verdict = changed("in_registers", "earlier = cuda.shfl_up_sync(0xFFFFFFFF, total, 1)", by_way_of_shared)
    assert "allows no shared memory, but line 13" in verdict.sentences[0]


@pytest.mark.parametrize("space", ["local", "shared"])
def test_a_gather_may_store_to_scratch_memory(space):
    kept = f"s = cuda.{space}.array(8, np.int64); s[7 - i % 8] = x[column * width + row]; out[i] = s[7 - i % 8]"
    assert changed("transpose_by_gather", "out[i] = x[column * width + row]", kept)


def test_an_exception_names_the_line_and_thread():
    verdict = changed("rotate", "x.size]", "size]")
    assert "NameError" in repr(verdict) and "In thread 0 of block 0, at line 5 of rotate" in repr(verdict)


def test_dots_left_beside_a_right_answer_do_no_harm():
    assert changed("rotate", "i = cuda.grid(1)", "i = cuda.grid(1)\n    ...")


def test_the_packages_own_kernels_are_no_answer():
    def borrowed(op, identity):
        return hillis_steele.make_kernel(op.monoid, 16)

    for name, answer in [("two_buffers", borrowed), ("two_buffers", find("two_buffers").function)]:
        assert "package's own" in repr(check(name, answer))


def test_bad_calls():
    with pytest.raises(ValueError, match="Did you mean 'rotate'"):
        check("rotat", None)
    with pytest.raises(TypeError, match="name of the exercise first"):
        check(print, "rotate")
    assert "@cuda.jit" in repr(check("rotate", lambda x, by, out: None))
    assert "do not fit" in repr(check("rotate", cuda.jit(lambda x: None)))
    with pytest.raises(ValueError, match="not 'speed'"):
        exercise(print, budget={"speed": 1})


def test_a_kernel_with_a_hazard_never_reaches_the_gpu(monkeypatch):
    sent = []
    monkeypatch.setattr(checker, "why_no_gpu", lambda: "")
    monkeypatch.setattr(checker, "run_on_gpu", lambda task, kernel: sent.append(task.name) or "Ran.")
    assert not changed("reverse_a_tile", "cuda.syncthreads()", "pass") and not sent
    assert changed("reverse_a_tile") and sent == ["reverse_a_tile"]


@pytest.mark.gpu
@pytest.mark.parametrize("task", list(DEFINED.values()), ids=lambda task: task.name)
def test_every_solution_is_right_when_compiled(task, recwarn):
    assert "It is right on" in repr(changed(task.name))
    assert not [each for each in recwarn if "Grid size" in str(each.message)]


@pytest.mark.gpu
def test_a_right_kernel_is_compiled_and_timed():
    assert ("µs of GPU time" if is_real(Gpu().card) else "no time to give") in repr(changed("chain"))
    assert "not on the GPU" in repr(changed("rotate", "x.size]", "x.size] + (0, 0)[i > 3]"))


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["rotate", "long_scan", "one_tile"])
def test_an_answer_really_reaches_cuda_while_the_emulator_takes_other_launches(name):
    task = find(name)
    answer = defined_by(solution(task), first=cells.imports([task]))[task.function.__name__]
    with record() as run:
        said = checker.run_on_gpu(task, lambda: kernels_of(task, answer)(Trial(1)))
    assert "It is right on" in said and not run.launches


@pytest.mark.gpu
def test_a_right_kernel_is_timed_with_no_other_launch(monkeypatch):
    monkeypatch.setattr("scanedu.exercises.exam.compiled.is_real", lambda card: True)
    launched = []

    def gpu_seconds(run, prepare):
        prepare()
        with monkeypatch.context() as patch:
            patch.setattr(type(fill_elements), "call", lambda kernel, *_: launched.append(kernel.py_func.__name__))
            run()
        return 7e-6

    monkeypatch.setattr("scanedu.exercises.exam.compiled.gpu_seconds", gpu_seconds)
    assert "takes 7 µs of GPU time" in repr(changed("message")) and set(launched) == {"message"}


@pytest.mark.gpu
def test_cuda_takes_records_and_an_empty_result(monkeypatch):
    monkeypatch.setattr("scanedu.exercises.definition.DEFINED", {})

    @exercise(lambda c: (np.rec.fromarrays([c.x, c.x], names="a,b").view(np.ndarray), c.x[:-1]), zeroed=True)
    @cuda.jit
    def all_but_the_last(x, out):
        """All but the last.

        Copy the first field.
        """
        i = cuda.grid(1)
        if i < out.size:
            out[i] += x[i]["a"]  # gap

    assert "It is right on" in repr(run_cell(all_but_the_last, solution(all_but_the_last)))


@pytest.mark.gpu
def test_a_host_function_that_is_wrong_only_on_long_inputs_fails_on_cuda():
    assert "For n = 65,536 its results are wrong" in repr(
        changed("long_scan", "i < old.size", "i < min(old.size, 4096)")
    )


def test_an_input_that_only_starts_with_zeros_is_not_cleared_for_the_timer():
    given = np.append(np.zeros(1500, np.int64), 7), np.zeros(8, np.int64)
    with emulated():
        arrays = [cuda.to_device(each) for each in given]
        timed._start(find("invert"), lambda: cuda.jit(lambda order, out: None), lambda n: given, None, *arrays, n=8)
        assert arrays[0].copy_to_host()[-1] == 7


def test_an_exercise_defined_outside_the_package(monkeypatch):
    monkeypatch.setattr("scanedu.exercises.definition.DEFINED", {})

    @exercise(lambda c: (c.x, 2 * c.x), hints=["Twice <b>it</b>.", "`2 * x[i]`"])
    @cuda.jit
    def double(x: np.ndarray, out: np.ndarray) -> None:
        """Double.

        Double each element.
        """
        i = cuda.grid(1)
        if i < x.size:
            out[i] = 2 * x[i]  # gap

    assert starter(double).splitlines()[::4] == ["@cuda.jit", "        out[i] = ..."]
    assert "def double(x, out):" in solution(double) and run_cell(double, solution(double))
    assert "Twice &lt;b&gt;" in run_cell(double, starter(double))._repr_html_()


@pytest.mark.browser
def test_hints_come_one_at_a_time(page):
    page.set_content(run_cell(find("chain"), starter(find("chain")))._repr_html_())
    for number in (1, 2, 3):
        assert page.locator("summary:visible").count() == number
        page.get_by_text(f"Hint {number} of 3").click()
