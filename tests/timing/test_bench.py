"""The benchmark command, and the files that it writes."""

import json
import re
import shutil
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import run_python

import scanedu
from scanedu.__main__ import main
from scanedu.kernels import tuned
from scanedu.timing import bench, checks, saved
from scanedu.timing.experiments import scans
from scanedu.timing.report import saved_sweeps, time_scans
from scanedu.timing.rigs import CudaRig
from scanedu.timing.sweep import Point, sweep
from scanedu.timing.timers import Timing

N = 2**24
TORCH = "CUB (PyTorch), generic tuning"


def point(gpu, call, n=N):
    """The times are in ms."""
    times = {"": gpu, "call_": call}
    spread = {"low": 0.5e-3, "median": 1e-3, "high": 1.5e-3}
    fields = {kind + name: ms and ms * share for kind, ms in times.items() for name, share in spread.items()}
    return fields | {"elements": n, "bytes": 8 * n, "transfer": 0.5}


TIMINGS = {
    "tuned": {1024: point(0.002, 0.04, 1024), 2**16: point(0.01, 0.05), N: point(2, 7), 2 * N: point(2.5, 8)},
    "chained": {N: point(4, 9)},
    "asks": {N: point(None, 11)},
    "device copy": {1024: point(0.002, 0.01, 1024), N: point(1, 5), 2 * N: point(2, 6)},
    TORCH: {N: point(5, 5), 2 * N: point(3, 3)},
    "CUB (CuPy), in place": {N: point(3, 3), 2 * N: point(6, 6)},
    "CPU loop": {1024: point(None, 0.01, 1024), 2**16: point(None, 0.06), N: point(None, 20)},
}


def made_up_file(card="Made-up <b>card</b>", timings=TIMINGS, **changes):
    """Version 2 of the format, which every later release must read."""
    one = {"axis": "elements, n", "card": card, "timings": timings, "compiles": dict.fromkeys(timings, 1)}
    sweeps = {"Inclusive sum": one | {"notes": [], "waiting": ["asks"]}}
    whole = {"format": "scanedu-bench", "version": 2, "card": card, "hardware": True, "date": "2026-01-02"}
    return json.dumps(whole | {"versions": {}, "complete": True, "checks": {}, "sweeps": sweeps} | changes)


def file_of_version_1():
    """Which every later release must read too."""
    old = {"low": 1e-3, "median": 2e-3, "high": 3e-3, "elements": N, "bytes": 8 * N, "transfer": 0.5}
    timings = {name: {N: old} for name in ("tuned", "device copy", "CUB (PyTorch)")}
    data = json.loads(made_up_file(timings=timings, version=1))
    del data["checks"], data["sweeps"]["Inclusive sum"]["waiting"]
    return json.dumps(data)


def command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["scanedu", "bench", *map(str, arguments)])
    main()


@pytest.fixture
def shown(tmp_path, monkeypatch, capsys):
    def show(text):
        (tmp_path / "a.json").write_text(text, encoding="utf-8-sig")
        command(monkeypatch, "--show", tmp_path / "a.json")
        return " ".join(capsys.readouterr().out.split())

    return show


def test_the_report_opens_with_the_verdict_in_gpu_time(shown):
    assert shown(made_up_file()).startswith(
        "Verdict: from 2^24 elements up, the tuned scan has 50.0% to 80.0% of the copy's speed, "
        "and 120.0% to 150.0% of the fastest CUB's."
    )
    assert "CUB was not timed" in shown(
        made_up_file(timings={name: TIMINGS[name] for name in ("tuned", "device copy")})
    )
    assert shown(made_up_file(timings={"tuned": {1024: point(1, 2)}})).startswith("No verdict")
    assert shown(made_up_file(hardware=False)).startswith("Verdict, on an emulated card")


def test_rates_and_ratios_are_of_gpu_time_and_the_crossover_is_of_call_time(shown):
    text = shown(made_up_file())
    assert "tuned 2.000 1.000 to 3.000 67.1 50% 150% chained" in text
    assert "call time, ms middle half, ms tuned 7.000 3.500 to 10.500 chained" in text
    assert "tuned 0.00200 0.00100 to 0.00300" in text
    assert "ahead of the CPU from 65,536 elements up" in text
    assert "only a call time: asks." in text


def test_a_file_of_version_1_opens_whole_as_call_times(shown, tmp_path):
    text = shown(file_of_version_1())
    assert f"call time, ms middle half, ms tuned 2.000 1.000 to 3.000 device copy 2.000 1.000 to 3.000 {TORCH}" in text
    assert text.startswith("No verdict") and "GPU time, ms" not in text and "GB/s" not in text
    old = saved.load(tmp_path / "a.json")
    assert old.sweeps["Inclusive sum"].timings["tuned"] == {N: Point(None, Timing(1e-3, 2e-3, 3e-3), N, 8 * N, 0.5)}
    saved.save(old, tmp_path / "b.json")
    assert saved.load(tmp_path / "b.json") == replace(old, version=2)


def test_a_file_is_saved_as_it_was_read(tmp_path):
    (tmp_path / "a.json").write_text(made_up_file(), encoding="utf-8")
    saved.save(saved.load(tmp_path / "a.json"), tmp_path / "b.json")
    written, read = json.loads((tmp_path / "b.json").read_bytes()), json.loads(made_up_file())
    assert written["sweeps"]["Inclusive sum"].pop("title") == "Inclusive sum"
    assert written == read


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (made_up_file()[:99], "damaged"),
        ("[]", "damaged"),
        (made_up_file(timings={"tuned": {N: point(-1, 1)}}), "damaged"),
        (made_up_file(timings={"tuned": {N: point(1, None)}}), "damaged"),
        (file_of_version_1().replace("0.002", "0"), "damaged"),
        (made_up_file().replace("8192", '"x"'), "damaged"),
        (made_up_file(version=3, sweeps=None), "format 3"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, monkeypatch, text, words):
    (tmp_path / "a.json").write_text(text, encoding="utf-8")
    with pytest.raises(SystemExit, match=words):
        command(monkeypatch, "--show", tmp_path / "a.json")
    with pytest.raises(SystemExit, match="new file"):
        command(monkeypatch, "--output", tmp_path / "a.json")


def test_a_saved_file_appears_in_a_chapter_only_if_it_is_from_hardware(tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "FOLDER", tmp_path)
    monkeypatch.setenv("SCANEDU_DEVICE", "cpu")
    (tmp_path / "a.json").write_text(made_up_file(), encoding="utf-8")
    report = time_scans({"mine": tuned.scan, "chained": lambda *_: None}, seconds=0.01, counted=[])
    _, by_gpu, by_call = re.split("(?:GPU|call) time on Made-up <b>card</b>", repr(report))
    assert "mine" in by_gpu and "device copy" in by_gpu and "CPU loop" not in by_gpu and "CPU loop" in by_call
    assert "chained" not in by_gpu + by_call and "<b>" not in report._repr_html_()
    for text in (made_up_file(hardware=False), made_up_file("vgpu (CPU emulation of sm_75)"), made_up_file(None)):
        (tmp_path / "a.json").write_text(text, encoding="utf-8")
        with pytest.raises(ValueError, match="not measured on a real GPU"):
            saved.published()


def test_a_file_from_webgpu_is_shown_under_the_rivals_that_a_page_has(tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "FOLDER", tmp_path)
    timings = dict.fromkeys(("5. vectors", "tuned", "device copy"), TIMINGS["tuned"])
    (tmp_path / "a.json").write_text(made_up_file("A laptop, through WebGPU", timings), encoding="utf-8")
    ((found, _),) = saved_sweeps(scans.sums({"tuned": tuned.scan}))
    assert list(found.timings) == ["tuned, in the portable form of 13b", "device copy"]


def test_the_books_own_files_are_sound(tmp_path, monkeypatch):
    """A made-up file of each version joins them, so that this proves something however few there are."""
    folder = shutil.copytree(saved.FOLDER, tmp_path / "results")
    (folder / "made-up-1.json").write_text(file_of_version_1(), encoding="utf-8")
    (folder / "made-up-2.json").write_text(made_up_file(), encoding="utf-8")
    monkeypatch.setattr(saved, "FOLDER", folder)
    files = [path for path in folder.iterdir() if path.name != "README.md"]
    found = [sweep for sweep, _ in saved_sweeps(scans.sums({"mine": tuned.scan}))]
    assert len(found) == len(files) >= 2
    assert all({"mine", "device copy"} <= sweep.timings.keys() for sweep in found)
    assert all(results.complete and not results.failures for results in saved.published())


def test_the_checks_cover_every_public_function():
    named = {name.split(",")[0] for name, problem in checks.run_checks("emulator", shape=(5, 7)) if not problem}
    assert named == set(scanedu.__all__) - {
        "ALGORITHMS",
        "Operator",
        "animate",
        "compare",
        "profile",
        "record",
        "trace",
        "use_device",
        "use_gpu_or_emulator",
    }


def test_a_failed_check_is_the_verdict_and_nothing_is_timed(tmp_path, monkeypatch, capsys):
    def shift(x, by, **_):
        return x

    def gather(*_, **__):
        raise RuntimeError("the driver gave up")

    monkeypatch.setattr(checks, "shift", shift)
    monkeypatch.setattr(checks, "gather", gather)
    monkeypatch.setattr(CudaRig, "__init__", lambda self: setattr(self, "card", "A faulty card"))
    monkeypatch.setattr("scanedu.timing.rigs.why_no_gpu", lambda: "")
    monkeypatch.setattr(bench, "run_checks", lambda _: checks.run_checks("emulator", shape=(5, 7)))
    with pytest.raises(SystemExit, match="2 checks failed"):
        command(monkeypatch, "--output", tmp_path / "a.json")
    assert "Verdict: FAILED" in capsys.readouterr().out
    results = saved.load(tmp_path / "a.json")
    assert results.failures == {
        "gather": "RuntimeError: the driver gave up",
        "shift": "The result differs from NumPy's.",
    }
    assert not results.sweeps and not results.complete


def test_without_a_gpu_it_needs_only_numpy_and_numba(tmp_path, monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "cpu")
    blocked = "import sys; sys.modules.update(dict.fromkeys(['greenlet', 'matplotlib', 'IPython', 'nbformat', 'PIL']))"
    code = f"{blocked}; from scanedu.__main__ import main; main()"
    printed = run_python("-c", code, "bench", "--only", "scan", "sort", "--seconds", "0.01", cwd=tmp_path)
    (results,) = map(saved.load, tmp_path.iterdir())
    assert "CPU rows alone" in printed and results.complete and not results.hardware and "numba" in results.versions
    assert list(results.sweeps["Inclusive sum"].timings["NumPy"])[:2] == [1021, 1024]


def test_an_interrupt_keeps_what_there_is(tmp_path, monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "cpu")
    experiment, _ = bench.PARTS["scan"]

    def interrupted(n):
        if n > 1024:
            raise KeyboardInterrupt
        return experiment.loops["NumPy"].case(n)

    loops = {"NumPy": replace(experiment.loops["NumPy"], case=interrupted)}
    bench.run([(replace(experiment, loops=loops), 1)], None, 99, tmp_path / "a.json")
    results = saved.load(tmp_path / "a.json")
    assert not results.complete and list(results.sweeps["Inclusive sum"].timings["NumPy"]) == [1021, 1024]


@pytest.mark.gpu
def test_on_a_gpu_every_scan_is_checked_and_timed(tmp_path, monkeypatch, capsys):
    command(monkeypatch, "--only", "scan", "tiles", "--seconds", "0.01", "--output", tmp_path / "a.json")
    results = saved.load(tmp_path / "a.json")
    assert results.checks and not results.failures
    assert results.sweeps["Inclusive sum"].timings.keys() >= {*scans.WHOLE, "device copy", "NumPy"}
    assert ("no real GPU" in capsys.readouterr().out) == (not results.hardware) == ("emulat" in results.card)


@pytest.mark.gpu
def test_a_peer_is_timed_if_it_works_and_left_out_if_not(monkeypatch):
    def cumsum(x, axis, dtype, out):
        out.copy_to_device(x.copy_to_host().cumsum(axis, dtype))

    torch = SimpleNamespace(as_tensor=lambda array, device: array, cumsum=cumsum, int32="int32", __spec__=True)
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(__spec__=True))
    monkeypatch.setitem(sys.modules, "cupy.cuda.cub", None)
    experiment = replace(scans.sums({"tuned": tuned.scan}, with_peers=True), timed=[1024])
    result = sweep(experiment, CudaRig(), 1, lambda *_: None)
    assert TORCH in result.waiting and "CUB (CuPy), in place failed" in result.notes[0]
