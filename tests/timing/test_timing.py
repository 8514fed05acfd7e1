"""What a report holds. No test here judges a speed."""

from dataclasses import replace
from itertools import cycle
from math import inf, nan

import pytest

from scanedu.devices.gpu import Gpu
from scanedu.kernels import blelloch, copy, tuned
from scanedu.timing.counts import cost_plot, cost_table, experiment_table
from scanedu.timing.experiments import images, models, moving, public, recurrences, scans, segments, sorting
from scanedu.timing.experiments.definition import Experiment
from scanedu.timing.published import SINGLE_PASS
from scanedu.timing.report import time_experiment, time_scans
from scanedu.timing.rigs import CudaRig
from scanedu.timing.sweep import sweep
from scanedu.timing.timers import Timing, repeat

EVERYTHING = (
    vars(moving) | vars(segments) | vars(sorting) | vars(recurrences) | vars(images) | vars(public) | vars(models)
)
EXPERIMENTS = {name: thing for name, thing in EVERYTHING.items() if isinstance(thing, Experiment)}


def shortened(experiment):
    experiment = segments.UNEVEN.small if experiment is segments.UNEVEN else experiment  # which is large at any setting
    few = experiment.timed_without_gpu[: 1 if experiment.small or len(experiment.kernels) > 9 else 3]
    return replace(experiment, timed=few, timed_without_gpu=few, counted=experiment.counted[:1])


def sweep_scans(launchers, on_gpu=True, seconds=600):
    return sweep(
        shortened(scans.sums(launchers, per_tile=False)),
        CudaRig() if on_gpu else None,
        seconds,
        progress=lambda *_: None,
    )


def test_the_median_and_quartiles_ignore_an_outlier():
    samples = cycle([2, 1, 3, nan, 4, 1000])
    timings = repeat({"one": lambda: next(samples), "never": lambda: nan}, seconds=inf)
    assert timings == {"one": Timing(2, 3, 4)}


def test_a_rival_out_of_time_still_gets_three_runs():
    samples = iter([5, 1, 3])
    assert repeat({"one": lambda: next(samples)}, seconds=0)["one"].median == 3


def test_without_a_gpu_no_kernel_gets_a_time(monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "emulator")
    report = repr(time_scans(["blelloch"], published=SINGLE_PASS))
    assert all(words in report for words in ("T4 GPU", "launches", "Levien", "browser's GPU"))
    assert " ms" not in report.partition("Published by")[0]
    assert "Timed on this CPU" in repr(time_experiment(shortened(moving.GATHER), cpu=True))
    assert set(sweep_scans({"tuned": tuned.scan}, on_gpu=False).timings) == {"CPU loop", "NumPy"}


def test_the_time_budget_ends_a_sweep():
    result = sweep_scans({}, on_gpu=False, seconds=1e-9)
    assert list(result.timings["CPU loop"]) == [1024, 2048]
    assert "more seconds" in result.notes[0]


@pytest.mark.gpu
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_report_names_the_card_the_rivals_and_the_limit(name):
    experiment = shortened(EXPERIMENTS[name])
    report = time_experiment(experiment)
    assert all(words in repr(report) for words in (Gpu().card, "device copy", *experiment.kernels, *experiment.loops))
    assert "<img" in report._repr_html_()


@pytest.mark.gpu
@pytest.mark.parametrize("wrong", [lambda *_: None, lambda device, x, out, _: copy.copy(device, x, out)])
def test_a_wrong_kernel_is_not_timed(wrong):
    with pytest.raises(ValueError, match="cheat is wrong"):
        sweep_scans({"tuned": tuned.scan, "cheat": wrong})


@pytest.mark.gpu
def test_sizes_shrink_to_fit_memory():
    def greedy(device, x, out, monoid):
        device.scratch("more than any card has", 2**40 if x.size > 2048 else 1, "int8")
        tuned.scan(device, x, out, monoid)

    result = sweep_scans({"greedy": greedy})
    assert list(result.timings["greedy"]) == [1024, 2048]
    assert "memory" in result.notes[0]


def test_a_wrong_kernel_is_not_counted():
    with pytest.raises(ValueError, match="cheat is wrong"):
        experiment_table(scans.sums({"cheat": lambda *_: None}, per_tile=False), ["words"])


def test_labels_stay_text():
    scans = {"<b>$x^$": blelloch.scan}
    table, plot = cost_table(scans, 8, ["operations"], inclusive=False), cost_plot(scans, [4, 8], "words")
    assert repr(table).split()[-1] == "14"
    assert "<b>" not in (table + plot)._repr_html_()
