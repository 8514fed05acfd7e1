"""Every kernel compiles for three generations of GPU. This needs the compiler, but no GPU."""

import ast
import re
import subprocess
from functools import partial
from importlib import import_module
from importlib.metadata import files
from inspect import signature
from pathlib import Path
from pkgutil import iter_modules

import numba
import numpy as np
import pytest
from inferred import compare, read
from numba import cuda
from support import pretend_a_card

import scanedu.kernels
from scanedu.devices import probe
from scanedu.devices.base import Device
from scanedu.devices.host import Emulator, Host
from scanedu.kernels import (
    blelloch_global,
    boxes,
    copy,
    histogram,
    integral,
    integral_tiles,
    ladder,
    onesweep,
    pack,
    radix_digits,
    selective,
    thread_per_segment,
    tuned,
)
from scanedu.kernels.ladder import packing
from scanedu.operators import monoid
from scanedu.timing import copies, timers
from scanedu.timing.checks import run_checks
from scanedu.timing.experiments import models, moving
from scanedu.timing.in_page import panel
from scanedu.uses.recurrences import COMPOSE

PACKAGE = Path(scanedu.__file__).parent
MODULES = [import_module(f"scanedu.kernels.{module.name}") for module in iter_modules(scanedu.kernels.__path__)]
SCANS = [getattr(module, name) for module in MODULES for name in ("scan", "scan_tiles") if hasattr(module, name)]
SCANS = [scan for scan in SCANS if signature(scan).parameters.keys().isdisjoint(["heads", "marks", "offsets"])]


class Compiler(Host, Device):
    """A device that compiles each kernel instead of running it."""

    def __init__(self, capability):
        super().__init__()
        self.capability, self.ptx = capability, {}

    def launch(self, kernel, blocks, threads, *args):
        if kernel not in self.ptx:
            types, bounds = tuple(map(numba.typeof, args)), kernel.targetoptions.get("launch_bounds")
            self.ptx[kernel], _ = cuda.compile_ptx(kernel.py_func, types, cc=self.capability, launch_bounds=bounds)
            if self.capability == (8, 0):
                compiled = cuda.compiler.compile_cuda(kernel.py_func, None, types, cc=self.capability)
                compare(read(kernel.py_func, args).kernel, compiled)


@pytest.fixture(params=[(7, 5), *(pytest.param(newer, marks=pytest.mark.sweep) for newer in [(8, 0), (9, 0)])], ids=str)
def compiler(request, monkeypatch):
    pretend_a_card(monkeypatch, request.param)
    return Compiler(request.param)


def kernels_in_the_source():
    """Each function that a jit decorator makes a kernel of, as its file and line. Exercises have their own test."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            for decorator in getattr(node, "decorator_list", []):
                text = ast.unparse(decorator)
                if text.startswith(("cuda.jit", "jit_with")) and "device=True" not in text and "bank" not in path.parts:
                    yield f"{path.resolve()}:{decorator.lineno}"


def launch_every_scan(device):
    x = np.zeros(3001, np.int32)
    for scan in [*SCANS, partial(blelloch_global.scan, thread_per_element=True), *ladder.LADDER.values()]:
        scan(device, x, x.copy(), monoid("add", np.int32))
    packing.pack(device, x, x, x)
    copies.by_vectors(device, x, x, items=4)
    selective.by_warps(device, monoid(COMPOSE, np.float32), *np.zeros((2, 32), np.float32), 32)
    device.launch(moving.scatter_through, 1, 1, x, x, x, x)
    device.launch(panel.mirror_warps, 1, 32, x, x)


def launch_all_the_others(device):
    x, square = np.ones(70, np.int32), np.ones((2, 2), np.uint8)
    assert not any(problem for _, problem in run_checks("emulator", shape=(35, 2)))
    scanedu.scatter(x, x, 70, collisions="merge", op="mul", fill=0)
    scanedu.radix_sort(x.astype(np.int8), x, algorithm="split")
    for algorithm in ("auto", "lifted", "sengupta"):
        scanedu.segmented_scan(x, offsets=[0, 70], exclusive=True, initial=1, algorithm=algorithm)
    scanedu.segmented_reduce(x, keys=x)
    scanedu.exclusive_scan(x / 2, algorithm="hillis_steele")
    scanedu.segmented_scan(x / 2, keys=x, exclusive=True, algorithm="sengupta")
    scanedu.box_mean(square / 2, 1)
    scanedu.inclusive_scan(np.ones((700, 2), np.int32), axis=0)
    integral.two_passes(device, square, np.ones((2, 2), np.uint32))
    integral_tiles.fill_table(device, square.ravel(), np.ones(4, np.uint32), (2, 2, 1))
    radix_digits.one_pass(device, x, x, 0, x.copy(), x.copy())
    for job in models.SELECTIVE.small.kernels.values():
        job.launcher(device, *job.case(128).on(device))
    pack.pack(device, x, x, x.copy())
    histogram.histogram(device, x, np.zeros(2, np.int64), np.arange(3.0), privatised=False)
    histogram.extremes(device, x)
    thread_per_segment.scan(device, x, np.array([0, 70]), x.copy(), monoid("add", np.int32))
    device.launch(boxes.direct_means, 1, 4, square, np.array([1]), np.zeros(4))
    device.launch(copy.copy_strided, 1, 32, x, 0, (2, 2), (1, 2), np.zeros(4, np.int32), True)
    device.launch(probe.probe, 1, 1, x)
    device.launch(timers.hold, 1, 1, 2)


def test_every_kernel_in_the_source_compiles(compiler, monkeypatch):
    """Some are also run on the emulator, since later launches depend on their results."""
    compile_only, emulate = compiler.launch, Emulator.launch
    monkeypatch.setattr(Emulator, "launch", lambda self, *args: compile_only(*args) or emulate(self, *args))
    monkeypatch.setenv("SCANEDU_DEVICE", "emulator")
    launch_every_scan(compiler)
    launch_all_the_others(Emulator())
    codes = [kernel.py_func.__code__ for kernel in compiler.ptx]
    assert set(kernels_in_the_source()) == {
        f"{Path(code.co_filename).resolve()}:{code.co_firstlineno}" for code in codes
    }
    assert all(".target sm_{}{}".format(*compiler.capability) in ptx for ptx in compiler.ptx.values())


def test_the_tuned_kernel_uses_wide_accesses_shuffles_and_registers(compiler):
    x = np.zeros(8, np.int32)
    tuned.scan(compiler, x, x, monoid("add", np.int32))
    (ptx,) = compiler.ptx.values()
    assert all(instruction in ptx for instruction in ("ld.global.v4", "st.global.v4", "shfl.sync", "ld.relaxed.gpu"))
    assert ".local" not in ptx


def test_all_of_a_threads_vectors_are_in_flight_together_as_13b_shows(compiler):
    x = np.zeros(8, np.int32)
    ladder.VECTORS.scan(compiler, x, x.copy(), monoid("add", np.int32))
    (ptx,) = compiler.ptx.values()
    assert re.findall(r"(?:ld.global|st.shared).v4", ptx)[:8] == ["ld.global.v4"] * 7 + ["st.shared.v4"]
    assert "+2048]" in ptx and ".local" not in ptx


def assert_lean(compiler, folder, registers=64):
    """No spills, and shared memory for two blocks on a T4."""
    pytest.importorskip("nvidia.cuda_nvcc", reason="needs the assembler that numba-cuda[cu12] brings")
    (ptxas,) = (file.locate() for file in files("nvidia-cuda-nvcc-cu12") if file.stem == "ptxas")
    for ptx in compiler.ptx.values():
        (folder / "a.ptx").write_text(ptx, encoding="utf-8")
        command = [ptxas, "-v", "-arch=sm_{}{}".format(*compiler.capability), "a.ptx"]
        said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
        assert "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads" in said
        assert int(re.search(r"Used (\d+) registers", said)[1]) <= registers
        assert all(int(size) <= 32 * 1024 for size in re.findall(r"(\d+) bytes smem", said))


@pytest.mark.parametrize("dtype", ["int32", "float32", "int64", "float64"])
def test_the_tuned_kernel_stays_in_64_registers(compiler, dtype, tmp_path):
    x = np.zeros(8, dtype)
    for inclusive in (True, False):
        tuned.scan(compiler, x, x, monoid("add", dtype), inclusive)
    assert_lean(compiler, tmp_path)


@pytest.mark.sweep
def test_so_do_its_options(compiler, tmp_path):
    narrow, wide = np.zeros(8, np.float32), np.zeros(8, np.float64)
    tuned.scan(compiler, narrow, narrow, monoid("add", np.float32), reverse=True)
    tuned.scan(compiler, narrow, narrow, monoid("add", np.float32), deterministic=True)
    tuned.scan(compiler, narrow, wide, monoid("add", np.float64), deterministic=True)
    assert_lean(compiler, tmp_path)


@pytest.mark.sweep
def test_the_sort_and_the_tiles_leave_room_for_other_blocks(compiler, tmp_path):
    for keys, values in [(np.zeros(999, "uint32"), np.zeros(0)), (np.zeros(999, "float64"), np.zeros(999, "int32"))]:
        onesweep.prepare(compiler, keys, values, keys.itemsize)(keys, values, 0, keys, values)
    for dtype, channels in [("uint32", 1), ("float64", 3)]:
        integral_tiles.fill_table(compiler, np.zeros(3, "uint8"), np.zeros(3, dtype), (1, 1, channels))
    assert_lean(compiler, tmp_path, registers=80)
