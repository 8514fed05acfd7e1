"""compare and the benchmark, through WebGPU. No test here judges a speed."""

import csv
import sys
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from numba import cuda
from support import kernel_of

from scanedu import compare
from scanedu.__main__ import main
from scanedu.emulator.launching import emulated
from scanedu.kernels.copy import copy_elements
from scanedu.timing import bench, saved
from scanedu.timing.experiments import scans
from scanedu.webgpu.choice import native_adapter
from scanedu.webgpu.device import WebGpu

pytest.importorskip("wgpu")


def mine(x, out, threads=64):
    copy_elements[x.size // threads + 1, threads](x, out)


def numbers(n):
    return np.arange(1, n + 1, dtype=np.int32)


def timed(result):
    return [(row["rival"], row["setting"]) for row in result.rows if row["rival"] != "device copy"]


@pytest.fixture
def native():
    with emulated(gpu := WebGpu(native_adapter(), lambda _: None)):
        yield gpu


def test_a_report_on_lengths_is_shown_printed_and_saved(device, tmp_path):
    result = compare({"<b>a,b": mine}, numbers, np.copy, n=[1025, 1023, 1024], seconds=0.1)
    assert timed(result) == [("<b>a,b", n) for n in (1023, 1024, 1025)]
    assert "say nothing about a GPU" in repr(result) and "<b>" not in result._repr_html_()
    result.save(tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert (rows[0]["rival"], rows[0]["bytes"], rows[1]["of the copy"]) == ("<b>a,b", str(8 * 1023), "1.0")
    with pytest.raises(ValueError, match=r"\.csv or \.html"):
        result.save(tmp_path / "a.png")


def test_a_setting_that_fails_costs_only_its_own_point(native):
    result = compare(mine, numbers, np.copy, n=100, threads=[32, 1024, 64], seconds=0.1)
    assert timed(result) == [("mine", 32), ("mine", 64), ("mine", 1024)]
    native.target = replace(native.target, most_threads=256)
    result = compare(mine, numbers, np.copy, n=100, threads=[512, 64], seconds=0.1)
    assert timed(result) == [("mine", 64)] and "At 512, mine was left out" in repr(result)


def test_a_kernel_that_webgpu_refuses_is_not_blamed_on_the_length(native):
    @cuda.jit
    def fenced(x, out):
        cuda.threadfence()

    said = repr(compare({"mine": lambda x, out: fenced[1, 1](x, out)}, numbers, np.copy, seconds=0.1))
    assert "WebGPU has none" in said and "No run of mine was timed" in said and "At 4,096" not in said


def test_a_wrong_rival_gets_no_time_and_spoils_no_other(native):
    spoil, calls = kernel_of("x[0] = 7"), []

    def spoiling(x, out):
        spoil[1, 1](x, out)

    def only_once(x, out):
        calls.append(None if calls else mine(x, out))

    result = compare([spoiling, only_once, mine], numbers, np.copy, n=99, seconds=0.1)
    assert timed(result) == [("mine", 99)]
    assert "spoiling is wrong at index 0 of 99 results: it does not write" in repr(result)
    assert "only_once is wrong" in repr(result)


def test_floats_shapes_and_several_inputs(native):
    add = kernel_of("i, j = cuda.grid(2)\nout[i, j] = x[i, j] + y[j]", "x, y, out")

    def rival(x, y, out):
        add[x.shape, 1](x, y, out)

    def inputs(n):
        return np.full((n, 3), 0.1, np.float32), np.full(3, 0.7, np.float32)

    assert timed(compare(rival, inputs, np.add, n=5, seconds=0.1)) == [("rival", 5)]
    assert not timed(compare(rival, inputs, lambda x, y: (x + y) * 1.001, n=5, seconds=0.1))


@pytest.mark.parametrize(
    ("body", "x", "reference", "is_right"),
    [
        ("out[i] = x[i]", np.float32([1, np.nan, np.inf, 2]), np.copy, True),
        ("out[i] = x[i]", np.float32([np.inf, 1, 2]), lambda x: 2 * x, False),
        ("cuda.atomic.add(out, 0, x[i])", np.ones(9, np.int32), np.sum, False),  # which counts on a zero
        ("out[0] = 0", np.ones(256, np.uint8), np.sum, False),
        ("out[0] = 256", np.ones(256, np.uint8), np.sum, True),
        ("out[0] = 16383", np.ones(16384, np.float32), np.sum, False),
    ],
)
def test_what_passes_for_right(native, body, x, reference, is_right):
    kernel = kernel_of(f"i = cuda.grid(1)\n{body}")
    result = compare(lambda x, out: kernel[x.size, 1](x, out), lambda _: x, reference, n=x.size, seconds=0.01)
    assert bool(timed(result)) == is_right


@pytest.mark.parametrize("readings", [[None], [1.0, None, 0.0]], ids=["no clock", "a clock that fails"])
def test_a_broken_clock(native, monkeypatch, readings):
    run, reading = native.adapter.run, cycle(readings)
    monkeypatch.setattr(native.adapter, "run", lambda *given: (run(*given), next(reading))[1])
    result = compare(mine, numbers, np.copy, n=99, seconds=0.5)
    assert result.kind == "gpu" and all(row["low ms"] > 0 for row in result.rows)


def test_a_phone_is_asked_for_less(native, monkeypatch):
    monkeypatch.setattr(native.adapter, "facts", replace(native.adapter.facts, is_phone=True))
    monkeypatch.setattr("scanedu.timing.comparing.SIZES", [64, 2**23])
    assert timed(compare(mine, numbers, np.copy)) == [("mine", 64)]


def test_with_no_gpu_it_only_checks(monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "emulator")
    result = compare({"mine": mine, "idle": lambda x, out: None}, numbers, np.copy)
    assert not result.rows and "mine is right" in repr(result) and "idle is wrong" in repr(result)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rivals": copy_elements}, "host function"),
        ({"rivals": {}}, "no rival"),
        ({"n": 1e6}, "whole number"),
        ({"n": 0}, "at least 1"),
        ({"n": [1, 2], "threads": [32, 64]}, "one setting"),
        ({"make_inputs": lambda n: [1] * n}, "NumPy array"),
        ({"make_inputs": lambda n: cuda.to_device(numbers(n))}, "NumPy array"),
        ({"make_inputs": numbers(9)}, "must be functions"),
        ({"make_inputs": np.ones}, "only floats are float32"),
        ({"rivals": {"device copy": mine}}, "name of the limit"),
        ({"reference": lambda x: x / 2, "dtype": np.int32}, "fractions"),
        ({"reference": lambda x: (x, 1)}, "one array"),
        ({"reference": lambda x: None}, "must return"),
    ],
)
def test_bad_arguments_are_named(native, changes, words):
    with pytest.raises((TypeError, ValueError), match=words):
        compare(**{"rivals": mine, "make_inputs": numbers, "reference": np.copy, "n": 9} | changes)


def test_the_benchmark_makes_a_file_that_is_not_taken_for_hardware(tmp_path, monkeypatch, capsys):
    short = replace(scans.VERDICT, portable=replace(scans.VERDICT.portable, timed=[4096]))
    monkeypatch.setitem(bench.PARTS, "verdict", (short, 1))
    options = ["--device", "webgpu", "--only", "verdict", "--seconds", "0.1", "--output", str(tmp_path / "a.json")]
    monkeypatch.setattr(sys, "argv", ["scanedu", "bench", *options])
    main()
    results = saved.load(tmp_path / "a.json")
    assert results.complete and results.card.endswith("through WebGPU")
    assert results.hardware != native_adapter().facts.is_software
    assert results.sweeps[scans.LAST_STEPS].timings.keys() >= {"5. vectors", "device copy"}
    assert "of the copy's speed" in capsys.readouterr().out.splitlines()[0]
