"""The timer under VGPU_QUEUE=1, where a launch or a copy takes exactly 2 us plus its bytes at 320 GB/s.

That clock is simulated, so nothing here depends on how fast this machine is.
"""

import json
import math
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numba import cuda

import scanedu
from scanedu.devices.gpu import Gpu
from scanedu.kernels import copy, hillis_steele, tuned
from scanedu.timing import timers
from scanedu.timing.experiments import scans
from scanedu.timing.experiments.definition import ADD
from scanedu.timing.experiments.moving import PACK
from scanedu.timing.rigs import CudaRig
from scanedu.timing.sweep import COPY, sweep
from scanedu.timing.tables import notes


def toy_seconds(n, launches=1):
    return launches * (2e-6 + 8 * n / 320e9)


def measured(experiment, sizes):
    return sweep(replace(experiment, timed=sizes, loops={}), CudaRig(), math.inf, lambda *_: None)


@pytest.fixture(autouse=True)
def few_runs(monkeypatch):
    monkeypatch.setattr(timers, "MOST_RUNS", 3)
    monkeypatch.setattr("scanedu.timing.sweep.SLOWEST", math.inf)


def test_the_copy_and_the_tuned_scan_read_what_the_clock_says():
    sizes = [2**k - short for k in range(10, 23) for short in (3, 0)]
    result = measured(scans.sums({"tuned": tuned.scan}), sizes)
    assert all(timing.high < 3e-6 for timing in result.gpu_times(1024).values())
    for n in sizes:
        times = result.gpu_times(n)
        assert times[COPY].median == pytest.approx(toy_seconds(n), rel=0.005)
        assert times["tuned"].median == pytest.approx(times[COPY].median, rel=0.02)


def test_many_launches_run_back_to_back():
    result = measured(scans.sums({"levels": hillis_steele.scan}), [1024])
    assert result.gpu_times(1024)["levels"].median == pytest.approx(toy_seconds(1024, launches=10), rel=0.01)


def test_slow_python_gets_a_longer_hold_and_counts_only_in_call_time():
    x = cuda.to_device(np.ones(1024, np.int32))
    scan, prepared = partial(tuned.scan, Gpu(), x, x, ADD), []
    scan()

    def dawdle():
        scan()
        time.sleep(0.005)
        scan()

    seconds = timers.gpu_seconds(dawdle, prepare=lambda: prepared.append(True))
    assert seconds == pytest.approx(toy_seconds(1024, launches=2), rel=0.01)
    assert len(prepared) >= 3  # the first two holds are too short
    assert timers.call_seconds(dawdle) > 0.005


def test_a_call_that_waits_has_only_a_call_time_and_says_so():
    result = measured(PACK, [1024, 2048])
    assert result.gpu_times(2048).keys() == {COPY}
    assert result.points(2048)["fused"].call.median > 0
    assert "only a call time: flag, scan, scatter; fused." in repr(notes(result))


def test_one_command_checks_the_card_and_gives_the_verdict(tmp_path):
    command = [sys.executable, "-m", "scanedu", "bench", "--only", "verdict", "--output", tmp_path / "card.json"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert report.startswith("Verdict, on an emulated card: from 2^24 elements up, the tuned scan has 99.")
    data = json.loads((tmp_path / "card.json").read_bytes())
    assert data["version"] == 2 and data["checks"] and not any(data["checks"].values())
    assert np.lib.NumpyVersion(data["versions"]["numpy"]) >= "2.5.0"
    point = data["sweeps"][scans.VERDICT.title]["timings"][COPY][str(2**24)]
    assert point["median"] == pytest.approx(toy_seconds(2**24), rel=0.005)


def test_a_readers_rivals_get_the_same_timer():
    def mine(x, out, threads):
        copy.copy_elements[x.size // threads, threads](x, out)

    rows = scanedu.compare(mine, lambda n: np.ones(n, np.int32), np.copy, n=2**18, threads=[64, 256]).rows
    assert [(row["rival"], row["setting"]) for row in rows] == [("mine", 64), (COPY, 64), ("mine", 256), (COPY, 256)]
    assert [row["median ms"] for row in rows] == pytest.approx([1000 * toy_seconds(2**18)] * 4, rel=0.005)
