"""The standalone programs on the emulated CUDA driver: the Python's counted work, and the C++."""

import json
import os
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
import vgpu
from numba import cuda
from support import ROOT

import scanedu

pytestmark = pytest.mark.gpu
FOLDER = ROOT / "book" / "programs"


@pytest.mark.parametrize(("name", "algorithm"), [("three_phase", "scan_then_propagate"), ("look_back", "lookback")])
def test_a_long_scan_moves_what_the_packages_does(name, algorithm):
    n, scan = 2**16, runpy.run_path(str(FOLDER / f"{name}.py"))["scan"]
    x = cuda.to_device(np.random.default_rng(0).integers(0, 10, n, dtype=np.int32))
    own, theirs = cuda.device_array_like(x), cuda.device_array_like(x)
    work = vgpu.work(lambda: scan(x, own), n)
    wanted = vgpu.work(lambda: scanedu.exclusive_scan(x, dtype="int32", algorithm=algorithm, out=theirs), n)
    assert np.array_equal(own.copy_to_host(), theirs.copy_to_host())
    assert work["traffic_bytes"] == pytest.approx(wanted["traffic_bytes"], rel=0.02)


FOR_A_REPORT = [path for path in sorted(FOLDER.glob("*.cu")) if '.cuh"' in path.read_text()]


def run_cpp(path, *arguments):
    order = "forward" if path.stem in ("cub_scan", "thrust_calls") else "shuffle"  # CUB takes no tickets
    command = ["bash", Path(vgpu.__file__).parents[1] / "cu", path, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | {"VGPU_ORDER": order}, capture_output=True, text=True)


@pytest.mark.parametrize("path", sorted({*FOLDER.glob("*.cu")} - {*FOR_A_REPORT}), ids=lambda path: path.stem)
def test_the_cuda_cpp_builds_and_is_right(path):
    done = run_cpp(path)
    assert done.returncode == 0 and "The result is right" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("name", "n", "block"),
    [*((path.stem, 4097, 96) for path in FOR_A_REPORT), ("find_repeats", 1, 1), ("global_tree", 2**22, 1024)],
)
def test_a_program_for_a_report_is_right_and_prints_its_row(name, n, block):
    done = run_cpp(FOLDER / f"{name}.cu", n, block)
    assert done.returncode == 0 and "The result is right" in done.stderr, done.stderr
    rows = [line.split(",") for line in done.stdout.splitlines()]
    assert {(int(row[1]), int(row[2])) for row in rows} == {(n, 0 if name == "thrust_calls" else block)}


def test_a_length_that_is_no_whole_number_is_refused():
    done = run_cpp(FOLDER / "hillis_steele.cu", "1e6")
    assert done.returncode == 1 and "must be a whole number" in done.stderr


def test_the_fast_scan_in_cpp_has_no_more_instructions_than_cub(tmp_path):
    n, root = 2**20, Path(vgpu.__file__).parents[1]
    quiet = {"VGPU_RESIDENT": "1", "VGPU_ORDER": "forward", "VGPU_LOG": str(tmp_path / "log")}
    subprocess.run(["bash", root / "cu", FOLDER / "fast_scan.cu", str(n)], env=os.environ | quiet, check=True)
    *_, launch = (
        row for row in map(json.loads, (tmp_path / "log").read_text().splitlines()) if row["kind"] == "launch"
    )
    cub = json.loads((root / "cub" / "sm_75.json").read_bytes())["scan int32"]
    assert vgpu.per_element([launch], n)["instructions"] <= cub["instructions"]


def test_the_fast_scan_in_python_is_as_lean_as_the_last_step_and_right_in_a_crowd(monkeypatch):
    n, scan = 2**19 + 3, runpy.run_path(str(FOLDER / "fast_scan.py"))["scan"]
    x = np.random.default_rng(0).integers(-(2**31), 2**31, n, dtype=np.int32)
    on_device, out = cuda.to_device(x), cuda.device_array_like(x)
    work = vgpu.work(lambda: scan(on_device, out), n)
    assert work["instructions"] <= 13 and work["traffic_bytes"] <= 8.05 and work["local_bytes"] == 0
    monkeypatch.setenv("VGPU_RESIDENT", "80")
    scan(on_device, out := cuda.device_array_like(x))
    assert np.array_equal(out.copy_to_host(), x.cumsum(dtype=np.int32))
