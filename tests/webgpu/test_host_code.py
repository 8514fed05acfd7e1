"""A program's host code, with WebGPU behind it."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numba import cuda
from support import ROOT, defined_by, kernel_of, sampled

from scanedu import inclusive_scan, trace
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.exam.examination import solution_kernel
from scanedu.exercises.kinds.kernel import KernelExercise
from scanedu.exercises.kinds.stage import Stage
from scanedu.exercises.samples import OPERATORS, wrong_places
from scanedu.operators import monoid
from scanedu.webgpu.adapters import AdapterError
from scanedu.webgpu.page import PageAdapter
from scanedu.webgpu.target import Unsupported

ADD = kernel_of("i = cuda.grid(1)\nif i < x.size:\n    out[i] += x[i]")


@pytest.mark.parametrize("dtype", ["int8", "int16", "float32", "int64"])
def test_slices_and_elements_are_read_and_written_where_they_lie(device, dtype):
    host = np.arange(23, dtype=dtype)
    there = cuda.to_device(host)
    for array, add in [(there, ADD[1, 32]), (host, lambda x, out: np.add(out, x, out))]:
        add(array[1:6], array[9:19:2])
        array[10] = 50
        array[19:22] = array[9:12]
        add(array[20:17:-1], array[:3])
        array[4:8:3] = array[0]
    assert there[9] == host[9] and there[1::7].copy_to_host().tolist() == host[1::7].tolist()
    assert there.copy_to_host().tolist() == host.tolist()


def test_rows_columns_and_copies(device):
    host = np.arange(12, dtype=np.int32).reshape(3, 4)
    there, spare = cuda.to_device(host), cuda.device_array_like(host)
    ADD[1, 4](there[0, :3], there[:, 3])
    host[:, 3] += host[0, :3]
    spare.copy_to_device(there)
    assert spare.T.copy_to_host().tolist() == host.T.tolist()
    assert spare.ravel()[5:].copy_to_host(np.empty(7, np.int32)).tolist() == host.ravel()[5:].tolist()


def test_arrays_from_the_host_go_there_and_back(device):
    x, managed = np.arange(8, dtype=np.int16), cuda.managed_array(8, np.int16)
    managed[:] = 1
    ADD[1, 8](x, x)
    ADD[1, 8](x[1:4], x[5:])
    ADD[1, 8](x, managed)
    ADD[1, 8](managed, cuda.In(x))
    ADD[1, 8](x[:0], cuda.device_array(0, np.int16))
    assert x.tolist() == [0, 2, 4, 6, 8, 12, 16, 20] and managed.tolist() == (x + 1).tolist()


def test_numbers_of_every_kind_and_size(device):
    kernel = kernel_of("out[0] = (a * b[0] >> 1) + (b[1] if c else 0) + d * 4", "out, a, b, c, d")
    out = np.zeros(1, np.int64)
    for a in [0, 1, -5, 2**15, 2**15 + 1, 2**31 - 1, -(2**31), 2**40, np.uint32(2**32 - 1), np.int8(-128)]:
        kernel[1, 1](out, a, (np.int32(1000), 3), True, np.uint8(2))
        assert out[0] == (int(a) * 1000 >> 1) + 11


def test_a_signature_casts_and_globals_are_fixed_at_the_first_launch(device):
    names = defined_by('N = 1\n@cuda.jit("void(int32[:], int8)")\ndef kernel(out, k):\n    out[0] = k + N')
    out = np.zeros(1, np.int32)
    names["N"] = 100
    with pytest.warns(RuntimeWarning, match="N has changed"):
        names["kernel"][1, 1](out, 258)
    assert out[0] == 3
    with pytest.raises(TypeError, match="No matching definition"):
        names["kernel"][1, 1](np.zeros(1, np.int64), 1)


def test_the_emulator_and_the_array_functions_see_what_the_gpu_has_done(device):
    x, out = cuda.to_device(np.ones(4, np.int64)), cuda.to_device(np.zeros(4, np.int64))
    ADD[1, 4](x, out)
    trace(ADD, 1, 4, x, out)
    ADD[1, 4](x, out)
    inclusive_scan(out, out=out, device="cpu")
    ADD[1, 4](x, out)
    assert out.copy_to_host().tolist() == [4, 7, 10, 13]


def test_many_launches_keep_their_order_and_their_arrays(device):
    out = cuda.to_device(np.zeros(1, np.int32))
    for k in range(300):
        ADD[1, 1](cuda.to_device(np.int32([k])), out)
    assert out[0] == sum(range(300))


def test_an_array_that_is_dropped_is_freed(device, monkeypatch):
    if isinstance(device.adapter, PageAdapter):
        pytest.skip("Playwright keeps the frames of its callers, and so their arrays")
    freed, free = [], device.adapter.free
    monkeypatch.setattr(device.adapter, "free", lambda buffer: freed.append(free(buffer)))
    part = cuda.to_device(np.ones(8, np.int32))[2:4]
    ADD[1, 2](part, part)
    assert part[0] == 2 and not freed
    del part
    assert len(freed) == 1


def test_events_add_up_the_devices_own_times(device, monkeypatch):
    run, times = device.adapter.run, iter([1.0, 2.0, 4.0, 0.0, None])
    monkeypatch.setattr(device.adapter, "run", lambda *work: (run(*work), next(times))[1])
    x, events = cuda.to_device(np.ones(4, np.int32)), [cuda.event() for _ in range(5)]
    ADD[1, 4](x, x)
    events[0].record()
    ADD[1, 4](x, x)
    assert x[0] == 4
    for event in events[1:4]:
        ADD[1, 4](x, x)
        event.record()
    events[4].record()
    assert events[0].elapsed_time(events[1]) == 6.0
    assert any("nothing about a GPU" in remark for remark in device.remarks) == device.adapter.facts.is_software
    assert cuda.event_elapsed_time(events[1], events[2]) == 0 and "too short" in device.remarks[-1]
    assert events[2].elapsed_time(events[3]) > 0 and "the host's" in device.remarks[-1]
    assert math.isnan(events[3].elapsed_time(events[4])) and "only kernels" in device.remarks[-1]
    with pytest.raises(ValueError, match=r"record\(\)"):
        events[0].elapsed_time(cuda.event())


def test_the_adapter_has_a_clock(device):
    x, start, end = cuda.to_device(np.ones(2**16, np.int32)), cuda.event(), cuda.event()
    start.record()
    ADD[256, 256](x, x)
    end.record()
    assert start.elapsed_time(end) >= 0 and not any("the host's" in remark for remark in device.remarks)


def test_an_array_too_large_for_the_adapter(device, monkeypatch):
    monkeypatch.setattr(device.adapter, "facts", replace(device.adapter.facts, most_bytes=1000))
    with pytest.raises(AdapterError, match=r"1,000 bytes.*smaller"):
        cuda.device_array(251, np.int32)


def test_memory_that_the_adapter_refuses(device):
    with pytest.raises(AdapterError, match=r"no memory left.*smaller input"):
        device.adapter.allocate(2**40)


NOT_IN_WGSL = "fence across|atomics of 64 bits|holds float64"
WITH_A_FENCE = "message chain last_one_out chained_tiles look_back single_pass looking_back never_hanging"
WITH_WIDE_ATOMICS = "best_scores count_digits one_word never_wait verify single_pass_pack"
LEFT_OUT = {*WITH_A_FENCE.split(), *WITH_WIDE_ATOMICS.split(), "gated_maps"}


def result_of(task, trial):
    *inputs, expected = task.arguments(trial)
    out = np.zeros_like(expected)
    add = monoid(OPERATORS[trial.operator][0], np.int64)
    if isinstance(task, KernelExercise):
        kernel = task.make(task.function, add, task.threads) if task.takes_operator else solution_kernel(task)
        kernel[task.blocks(trial.n), task.threads](*(np.array(x) if np.ndim(x) else x for x in inputs), out)
        return out, expected
    host = task.make(task.function, add, task.threads) if task.takes_operator else task.function
    if not isinstance(task, Stage):
        return np.asarray(host(*inputs)), expected
    out = cuda.to_device(out)
    host(*map(cuda.to_device, inputs), out)
    return out.copy_to_host(), expected


@pytest.mark.parametrize("name", sampled([name for name, task in DEFINED.items() if task.page], every=6))
def test_each_solution(device, name):
    task = DEFINED[name]
    trials = [task.strictest(n) for n in [task.lengths[-1], *task.long_lengths()[:1]]]
    if name == "full_speed":  # which has only sums
        trials = [replace(trial, operator="addition") for trial in trials]
    if name in LEFT_OUT:
        with pytest.raises(Unsupported, match=NOT_IN_WGSL):
            result_of(task, trials[0])
        return
    for trial in filter(task.can_make, trials):
        assert not wrong_places(*result_of(task, trial)).size


@pytest.mark.parametrize("name", [path.name for path in sorted((ROOT / "book" / "programs").glob("*.py"))])
def test_each_program_at_a_size_beyond_the_emulator(device, name, capsys):
    source = (ROOT / "book" / "programs" / name).read_text(encoding="utf-8")
    names = defined_by(
        source.replace("N = 600", "N = 300_000").replace("N = 200", "N = 100_000").replace("N = 8_003", "N = 150_003"),
        first="",
    )
    if name == "look_back.py":
        with pytest.raises(Unsupported, match="fence across"):
            names["main"]()
    elif "main" in names:
        names["main"]()
        printed = capsys.readouterr().out
        assert "The result is right" in printed and "nan" not in printed
    else:
        assert names["out_on_gpu"].copy_to_host().tolist() == np.cumsum(names["x"]).tolist()
