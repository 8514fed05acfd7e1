"""python -m scanedu run, and use_device."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from scanedu import use_device
from scanedu.emulator.host.tally import watchers
from scanedu.webgpu import choice
from scanedu.webgpu.adapters import AdapterError

PROGRAM = """
import sys
import numpy as np
from numba import cuda
@cuda.jit
def kernel(x):
    x[cuda.grid(1)] += 1
    while x[0] > 5:
        pass
x = cuda.to_device(np.full(4, int(sys.argv[1]), np.int32))
kernel[1, 1](x)
if "--show" in sys.argv:
    print(x.copy_to_host())
"""


@pytest.fixture
def native():
    try:
        return choice.native_adapter()
    except AdapterError as error:
        pytest.skip(str(error))


def command(folder, *words):
    (folder / "my program.py").write_text(PROGRAM, encoding="utf-8")
    return subprocess.run([sys.executable, "-m", "scanedu", *words], cwd=folder, capture_output=True, encoding="utf-8")


def test_it_says_where_it_runs_and_passes_the_arguments_on(native, tmp_path):
    done = command(tmp_path, "run", "--device", "webgpu", "my program.py", "2", "--show")
    assert (done.returncode, done.stdout) == (0, "[3 2 2 2]\n")
    assert f"Kernels run on {native.facts.name}, through WebGPU." in done.stderr
    assert native.facts.name in command(tmp_path, "doctor").stdout
    assert ("CPU" in native.facts.name) == native.facts.is_software


def test_a_launch_that_nothing_waits_for_is_still_refused(native, tmp_path):
    done = command(tmp_path, "run", "--device", "webgpu", "my program.py", "9")
    assert done.returncode == 1 and "line 8 of kernel" in done.stderr and "Traceback" not in done.stderr


@pytest.fixture
def no_cuda(monkeypatch):
    monkeypatch.setattr(choice, "gpu_problem", lambda: "No NVIDIA GPU was found.")
    before = list(watchers)
    yield
    watchers[:] = before


def test_cuda_comes_first(no_cuda, monkeypatch, capsys):
    use_device("emulator")
    monkeypatch.setattr(choice, "gpu_problem", lambda: None)
    monkeypatch.setattr(choice, "Gpu", lambda: SimpleNamespace(card="a T4"))
    assert use_device() == "gpu" and not watchers and "a T4, through CUDA" in capsys.readouterr().out


@pytest.mark.parametrize(("is_software", "expected"), [(False, "webgpu"), (True, "emulator")])
def test_a_software_adapter_is_taken_only_by_name(no_cuda, native, monkeypatch, capsys, is_software, expected):
    monkeypatch.setattr(native, "facts", replace(native.facts, is_software=is_software))
    assert use_device() == expected and native.facts.name in capsys.readouterr().out
    assert use_device("webgpu") == "webgpu"


def test_a_device_that_is_named_is_never_replaced(no_cuda, monkeypatch, capsys):
    monkeypatch.setattr(choice, "native_adapter", choice.NativeAdapter)
    monkeypatch.setattr("scanedu.webgpu.native.find_spec", lambda name: None)
    for name, words in [("gpu", "No NVIDIA GPU"), ("webgpu", "pip install"), ("metal", "must be 'gpu'")]:
        with pytest.raises(ValueError, match=words):
            use_device(name)
    assert use_device() == "emulator" and "pip install" in capsys.readouterr().out
