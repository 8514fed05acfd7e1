"""Whole programs, with their own host code: under record(), under `debug`, and in a notebook."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
from numba import cuda
from support import run_python, sampled

from scanedu import animate, record, trace


def add(x, amount):
    i = cuda.grid(1)
    if i < x.size:
        x[i] += amount


def test_signatures_cast_numbers_and_refuse_other_arrays():
    with record() as run:
        kernel, x = cuda.jit("void(float64[:], float32)")(add), np.zeros(3)
        kernel.forall(x.size)(x, 0.1)
        with pytest.raises(TypeError, match=r"No matching definition.*1-D array of int64"):
            kernel[1, 1](np.zeros(3, int), 1)
    assert x.tolist() == [float(np.float32(0.1))] * 3 and not run.hazards


def test_streams_events_and_every_kind_of_array():
    kernel = cuda.jit(add)
    with record() as run:
        assert cuda.is_available() and cuda.get_current_device().MAX_THREADS_PER_BLOCK == 1024 and len(cuda.gpus) == 1
        stream, start, end = cuda.stream(), cuda.event(), cuda.event()
        pinned, managed = cuda.pinned_array(4, np.int32), cuda.managed_array(4, np.int32)
        pinned[:], managed[:] = 1, 2
        there = cuda.to_device(pinned, stream=stream, copy=False)
        assert cuda.to_device(pinned, to=there) is there
        start.record(stream)
        with stream.auto_synchronize(), cuda.pinned(pinned):
            kernel[1, 4, stream](there, 10)
            kernel[1, 4](managed, 10)
            kernel[1, 4](cuda.In(pinned), 10)
        end.record(stream)
        end.synchronize()
        assert (there.copy_to_host(stream=stream).tolist(), managed[0], pinned[0]) == ([11] * 4, 12, 1)
        with pytest.warns(RuntimeWarning, match="no GPU time"):
            assert math.isnan(cuda.event_elapsed_time(start, end)) and math.isnan(start.elapsed_time(end))
        with pytest.raises(TypeError, match="same type"):
            there.copy_to_device(np.zeros(4))
        with pytest.raises(ValueError, match="contiguous"):
            cuda.to_device(pinned[::2])
        with pytest.raises(ValueError, match="smaller input"):
            cuda.device_array(2**40)
    assert not run.hazards


def test_a_byte_that_looks_like_poison_is_no_hazard_once_written():
    with record():
        by_host, by_kernel = cuda.device_array(2, np.uint8), cuda.device_array(2, np.uint8)
        by_host[:1] = 0xCD
        cuda.jit(lambda x: x.fill(0xCD))[1, 1](by_kernel)
    assert not trace(cuda.jit(add), 1, 1, by_host, 1).hazards and not trace(cuda.jit(add), 1, 2, by_kernel, 1).hazards
    assert [hazard.kind for hazard in trace(cuda.jit(add), 1, 2, by_host, 1).hazards] == ["uninitialised"]


def test_numbas_own_reduction_is_clean():
    x = np.arange(300.0)
    with record() as run:
        assert cuda.reduce(lambda a, b: a + b)(x) == x.sum()
    assert not run.hazards


@cuda.jit
def faulty(x, mistake):
    i = cuda.grid(1)
    for _ in range(40):
        x[i] += 1
        cuda.syncthreads()
    if i == 777 and mistake == 0:
        x[i] = x[i + 1] + 1
    if i == 777 and mistake == 1:
        x[i] = x[i + 2000]
    if i == 777 and mistake == 2:
        return
    x[i] += 1
    for _ in range(40):
        cuda.syncthreads()
        x[i] += 1


@pytest.mark.parametrize(("mistake", "kind"), [(0, "race"), (1, "bounds"), (2, "barrier")])
@pytest.mark.parametrize("view", sampled([None, "network"], every=2))
def test_a_large_launch_opens_on_its_first_hazard(mistake, kind, view):
    run = trace(faulty, 100, 8, np.zeros(800, int), mistake)
    (panel,) = animate(run, view=view).presets[0]["panels"]
    assert run.hazards[0].kind == kind
    title = panel["frames"][panel["hazards"][0]["frame"]]["title"]
    assert title in ("Block 97, round 40", "Block 97, round 41")
    assert 768 in panel["arrays"][0]["down"]


PROGRAM = """\
import sys
import numpy as np
from numba import cuda
from helper import SIZE

@cuda.jit("void(int64[:])")
def reverse(x):
    t = cuda.threadIdx.x
    mine = x[SIZE - 1 - t]
    if CAREFUL:
        cuda.syncthreads()
    x[t] = mine

CAREFUL = "careful" in sys.argv
if __name__ == "__main__":
    x = cuda.to_device(np.arange(SIZE))
    for _ in range(3):
        reverse[1, SIZE](x)
    print(sys.argv[1:], x.copy_to_host().sum() if CAREFUL else "")
    if "fail" in sys.argv:
        raise ValueError("<mine>")
    sys.exit(7 if "seven" in sys.argv else 0)
"""


@pytest.fixture
def debug(tmp_path):
    (tmp_path / "my program.py").write_text(PROGRAM, encoding="utf-8")
    (tmp_path / "helper.py").write_text("SIZE = 8", encoding="utf-8")

    def debug(*words):
        command = [sys.executable, "-m", "scanedu", "debug", str(tmp_path / "my program.py"), *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout + done.stderr

    return debug


def test_debug_passes_arguments_and_the_status_on(debug):
    status, said = debug("careful", "--seed", "3", "seven", "--", "--html", "theirs")
    assert status == 7
    assert "['careful', '--seed', '3', 'seven', '--html', 'theirs'] 28" in said and "No hazard in 3 launches" in said
    assert debug("careful")[0] == 0


def test_debug_shows_an_exception_without_our_frames(debug):
    status, said = debug("fail")
    assert status == 1 and "1 hazard in 3 launches" in said and "ValueError: <mine>" in said
    assert said.count('File "') == 1


@pytest.mark.browser
def test_debug_names_the_lines_and_saves_a_page_that_opens_on_the_hazard(debug, tmp_path, page):
    status, said = debug("--html", tmp_path / "run.html")
    assert status == 1 and said.count("Race on x[") == 1
    assert "my program.py:9: mine = x[SIZE - 1 - t]" in said and "my program.py:12: x[t] = mine" in said
    page.goto((tmp_path / "run.html").as_uri())
    assert page.locator(".differs").count() and "Race on x[" in page.locator(".hazards").inner_text()


@pytest.mark.parametrize("command", ["debug", "profile", "run"])
def test_a_program_in_cpp_is_told_what_the_command_takes(tmp_path, command):
    (tmp_path / "x.cu").write_text("__global__ void k() {}", encoding="utf-8")
    done = subprocess.run([sys.executable, "-m", "scanedu", command, tmp_path / "x.cu"], capture_output=True, text=True)
    assert done.returncode and f"{command} takes a Python program" in done.stderr and "SyntaxError" not in done.stderr


def test_debug_will_not_save_over_a_program(debug, tmp_path):
    status, said = debug("--html", tmp_path / "helper.py")
    assert status == 1 and "would replace" in said and (tmp_path / "helper.py").read_text("utf-8") == "SIZE = 8"


NOTEBOOK = '''
from IPython.core.interactiveshell import InteractiveShell
run = lambda cell: InteractiveShell.instance().run_cell(cell).raise_error()
run("import warnings, scanedu; warnings.showwarning = lambda text, *_, **__: print('WARNED', str(text)[:12])")
run("print(scanedu.use_gpu_or_emulator())")
run("""
import numpy as np
from numba import cuda
@cuda.jit("void(int64[:])")
def count(x):
    x[0] += 1
""")
for _ in range(2):
    run("x = cuda.to_device(np.zeros(1, np.int64))\\nfor _ in range(3): count[1, THREADS](x)")
run("print(x.copy_to_host(), scanedu.inclusive_scan([1, 2]))")
'''


def test_in_a_notebook_each_run_of_a_cell_warns_once():
    said = run_python("-c", NOTEBOOK.replace("THREADS", "2"), env=os.environ | {"SCANEDU_DEVICE": "emulator"})
    assert said.splitlines() == ["emulator", "WARNED Race on x[0]", "WARNED Race on x[0]", "[6] [1 3]"]


@pytest.mark.gpu
def test_in_a_notebook_a_gpu_is_used_if_there_is_one():
    said = run_python("-c", NOTEBOOK.replace("THREADS", "1")).splitlines()
    assert (said[0], said[-1]) == ("gpu", "[3] [1 3]") and not any("Race" in line for line in said)


def test_a_kernel_keeps_the_globals_of_its_first_launch():
    step, weights, x = 1, np.ones(1), np.zeros(1)

    @cuda.jit
    def advance(x):
        x[0] += step * weights[0]

    with record():
        advance[1, 1](x)
        step, weights[0] = 10, 5
        with pytest.warns(RuntimeWarning, match="(step|weights) has changed since advance was compiled"):
            advance[1, 1](x)
    assert x[0] == 2


def test_a_shared_random_state_is_blamed_on_the_readers_line():
    from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32

    @cuda.jit
    def draw(states, out):
        out[cuda.grid(1)] = xoroshiro128p_uniform_float32(states, cuda.threadIdx.x)

    with record() as run:
        draw[2, 4](create_xoroshiro128p_states(8, seed=1), np.zeros(8))
    (hazard,) = run.hazards
    assert "a random state of its own" in str(hazard) and {site.code.co_name for site in hazard.sites} == {"draw"}
