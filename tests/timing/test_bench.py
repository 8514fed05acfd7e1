"""The benchmark command, and the files that it writes."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support import run_python

from scanedu.__main__ import main
from scanedu.kernels import tuned
from scanedu.timing import bench, saved
from scanedu.timing.experiments import scans
from scanedu.timing.report import time_scans
from scanedu.timing.sweep import sweep

POINT = {"low": 1e-3, "median": 2e-3, "high": 3e-3, "elements": 1024, "bytes": 8192, "transfer": 0.5}
ROWS = {
    "tuned": POINT,
    "chained": POINT,
    "device copy": POINT | {"median": 1e-3},
    "CUB (CuPy)": POINT | {"median": 3e-3},
}


def made_up_file(card="Made-up <b>card</b>", **changes):
    """Version 1 of the format, which every later release must read."""
    timings = {name: {"1024": point} for name, point in ROWS.items()}
    one = {"axis": "elements, n", "card": card, "timings": timings, "compiles": dict.fromkeys(ROWS, 1), "notes": []}
    whole = {"format": "scanedu-bench", "version": 1, "card": card, "hardware": True, "date": "2026-01-02"}
    return json.dumps(whole | {"versions": {}, "complete": True, "sweeps": {"Inclusive sum": one}} | changes)


def command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["scanedu", "bench", *map(str, arguments)])
    main()


def test_a_table_has_the_rate_and_both_ratios(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.json").write_text(made_up_file(), encoding="utf-8-sig")
    command(monkeypatch, "--show", tmp_path / "a.json")
    assert "tuned 2.000 1.000 to 3.000 0.0 50% 150%" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (made_up_file()[:99], "damaged"),
        ("[]", "damaged"),
        (made_up_file().replace("0.002", "0"), "damaged"),
        (made_up_file().replace("8192", '"x"'), "damaged"),
        (made_up_file(version=2, sweeps=None), "format 2"),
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
    ends = repr(report).rpartition("timed on Made-up <b>card</b>")[2]
    assert "mine" in ends and "device copy" in ends and "chained" not in ends and "<b>" not in report._repr_html_()
    for text in (made_up_file(hardware=False), made_up_file("vgpu (CPU emulation of sm_75)"), made_up_file(None)):
        (tmp_path / "a.json").write_text(text, encoding="utf-8")
        with pytest.raises(ValueError, match="not measured on a real GPU"):
            saved.published()


def test_the_books_own_files_are_sound():
    assert len(saved.published()) == len(list(saved.FOLDER.glob("*.json")))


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
    bench.run([(replace(experiment, loops=loops), 1)], 99, tmp_path / "a.json")
    results = saved.load(tmp_path / "a.json")
    assert not results.complete and list(results.sweeps["Inclusive sum"].timings["NumPy"]) == [1021, 1024]


@pytest.mark.gpu
def test_on_a_gpu_every_scan_is_checked_and_timed(tmp_path, monkeypatch, capsys):
    command(monkeypatch, "--only", "scan", "tiles", "--seconds", "0.01", "--output", tmp_path / "a.json")
    results = saved.load(tmp_path / "a.json")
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
    result = sweep(experiment, True, 1, lambda *_: None)
    assert "CUB (PyTorch)" in result.timings and "CUB (CuPy), in place failed" in result.notes[0]
