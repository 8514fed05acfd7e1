import os
import sys
import warnings

import numpy as np
import pytest
from support import run_python

import scanedu
from scanedu import inclusive_scan
from scanedu.commands import doctor
from scanedu.devices import choice
from scanedu.devices.probe import Problem, diagnose

UNUSABLE = [
    (RuntimeError("CUDA_ERROR_UNSUPPORTED_PTX_VERSION"), "Update the NVIDIA driver"),
    (OSError("libNVVM cannot be found"), "Install the compiler"),
]


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(choice, "gpu_problem", lambda: Problem("No GPU.", "Get one.", gpu_is_present=False))


def test_without_a_gpu_the_emulator_is_chosen_quietly(no_gpu):
    with warnings.catch_warnings(action="error"):
        assert choice.choose(None, 65_536, "auto").name == "emulator"
        assert choice.choose(None, 65_537, "tuned").name == "emulator"
        assert choice.choose("emulator", 65_537, "auto").name == "emulator"


def test_a_large_input_goes_to_the_loop_with_a_warning_on_the_callers_line(no_gpu):
    with pytest.warns(RuntimeWarning, match="sequential loop") as caught:
        assert inclusive_scan(np.ones(65_537, int))[-1] == 65_537
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "call",
    [
        lambda: scanedu.radix_sort(np.arange(8192)),
        lambda: scanedu.scan_in_chunks(np.ones(4096, int), chunk_size=8),
        lambda: scanedu.box_mean(np.ones((200, 200)), 1),
        lambda: inclusive_scan(np.ones((200, 200), int)),
    ],
)
def test_the_choice_goes_by_the_work_and_not_the_length(no_gpu, monkeypatch, call):
    monkeypatch.delattr(choice, "Emulator")
    with pytest.warns(RuntimeWarning, match="sequential loop") as caught:
        call()
    assert caught[0].filename == __file__


def test_a_small_sort_still_runs_its_kernels(no_gpu):
    with warnings.catch_warnings(action="error"):
        assert scanedu.radix_sort([5, -1, 2]).tolist() == [-1, 2, 5]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's memory")
def test_a_request_too_large_for_the_host_gets_our_error():
    script = """
import resource, numpy as np, pytest, scanedu
from scanedu.uses.recurrences import recurrence
long = np.broadcast_to(np.int64(1), 2**31 - 1)
resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
for call in [
    lambda **how: scanedu.inclusive_scan(long, **how),
    lambda **how: scanedu.inclusive_scan(range(2**40), **how),
    lambda **how: scanedu.scan_in_chunks(long, **how),
    lambda **how: scanedu.expand([1], [long.size], **how),
    lambda **how: scanedu.scatter([1], [0], long.size, **how),
    lambda **how: scanedu.histogram([1], long.size, **how),
    lambda **how: scanedu.radix_sort(long, **how),
    lambda **how: scanedu.box_mean(long[None], 1, **how),
    lambda **how: recurrence(0.5, long, **how),
]:
    with pytest.raises(ValueError, match="more memory than the host has free"):
        call(device="cpu")
"""
    run_python("-c", script)


def test_a_named_device_is_never_replaced(no_gpu, monkeypatch):
    with pytest.raises(ValueError, match=r"No GPU\. Get one\."):
        inclusive_scan([1], device="gpu")
    monkeypatch.setenv("SCANEDU_DEVICE", "gpu")
    with pytest.raises(ValueError, match="cannot be used"):
        inclusive_scan([1])


def test_the_environment_sets_the_default(monkeypatch):
    monkeypatch.setenv("SCANEDU_DEVICE", "cpu")
    assert (choice.choose(None, 1, "auto").name, choice.choose("emulator", 1, "auto").name) == ("cpu", "emulator")
    monkeypatch.setenv("SCANEDU_DEVICE", "tpu")
    with pytest.raises(ValueError, match="SCANEDU_DEVICE must be"):
        inclusive_scan([1])


@pytest.mark.parametrize(("error", "cure"), UNUSABLE)
def test_an_unusable_gpu_is_reported_with_cause_and_cure(monkeypatch, error, cure):
    monkeypatch.setattr(choice, "gpu_problem", lambda: diagnose(error))
    with pytest.warns(RuntimeWarning, match=f"{error}.*{cure}"):
        assert inclusive_scan([1, 2]).tolist() == [1, 3]


@pytest.mark.gpu
def test_a_working_gpu_is_the_default():
    assert choice.choose(None, 1, "auto").name == "gpu"


def test_numbas_simulator_is_no_gpu_and_breaks_nothing():
    script = """
import numpy as np, scanedu
from numba import cuda
from scanedu.devices.probe import gpu_problem
assert "NUMBA_ENABLE_CUDASIM" in str(gpu_problem())
for algorithm in scanedu.ALGORITHMS:
    assert scanedu.inclusive_scan(np.ones(1500, int), algorithm=algorithm)[-1] == 1500
@cuda.jit
def double(x):
    x[cuda.grid(1)] *= 2
with scanedu.record() as run:
    double[1, 4](np.ones(4))
print(run.cost.operations, "scanedu-player" in scanedu.animate(run)._repr_html_())
"""
    assert run_python("-c", script, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}).split() == ["4", "True"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_scanning_and_timing_need_only_numpy_and_numba(device):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["greenlet", "IPython", "ipywidgets", "matplotlib"]))
import scanedu, scanedu.timing.report
from scanedu.timing.experiments.moving import GATHER
from scanedu.timing.rigs import CudaRig
from scanedu.timing.sweep import sweep
sweep(GATHER, {"CudaRig()" if device == "gpu" else None}, seconds=0.01, progress=lambda *_: None)
print(scanedu.inclusive_scan([1, 2], device={device!r}))
"""
    assert run_python("-c", script).strip() == "[1 3]"


@pytest.mark.parametrize(("error", "cure"), [(OSError("CUDA driver library cannot be found"), "T4 GPU"), *UNUSABLE])
def test_the_doctor_gives_the_device_and_the_cure(monkeypatch, capsys, error, cure):
    monkeypatch.setattr(doctor, "gpu_problem", lambda: diagnose(error))
    doctor.run(None)
    monkeypatch.setenv("SCANEDU_DEVICE", "gpu")
    doctor.run(None)
    said = capsys.readouterr().out
    assert all(words in said for words in (cure, "Device: emulator", "Every call will fail", "numpy"))


@pytest.mark.gpu
def test_the_doctor_finds_a_gpu():
    assert "Device: gpu" in run_python("-m", "scanedu", "doctor")
