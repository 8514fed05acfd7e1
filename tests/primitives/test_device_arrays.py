import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from numba import cuda
from support import LATEST, all_prefixes, assert_same, sample

import scanedu
from scanedu import Operator, exclusive_scan, inclusive_scan, record
from scanedu.devices import gpu, streams
from scanedu.devices.gpu import Gpu
from scanedu.kernels import status

pytestmark = pytest.mark.gpu
X = sample(6000, "int32", LATEST)


class Foreign:
    """What CuPy or PyTorch would hand over."""

    def __init__(self, array, **changes):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__ | changes


def expected(x):
    return all_prefixes(x, LATEST, "int32")[1:]


@pytest.mark.parametrize("algorithm", ["tuned", "chained"])
@pytest.mark.parametrize("part", [slice(None), slice(1, None), slice(None, None, 3), slice(None, None, -2), slice(0)])
@pytest.mark.parametrize("reverse", [False, True])
def test_views_are_used_where_they_lie(algorithm, part, reverse):
    flip = slice(None, None, -1 if reverse else 1)
    found = inclusive_scan(Foreign(cuda.to_device(X)[part]), LATEST, reverse=reverse, algorithm=algorithm)
    assert_same(found.copy_to_host(), expected(X[part][flip])[flip])


def test_a_stride_of_zero():
    repeated = cuda.as_cuda_array(Foreign(cuda.to_device(np.int32([3])), shape=(4,), strides=(0,)))
    assert inclusive_scan(repeated).copy_to_host().tolist() == [3, 6, 9, 12]


@pytest.mark.parametrize("algorithm", ["tuned", "chained"])
@pytest.mark.parametrize(
    "place", [slice(1, 3001), slice(0, 3000), slice(2, 3002), slice(3000, 0, -1), slice(0, None, 2)]
)
def test_out_may_overlap_the_input(algorithm, place):
    buffer, after = cuda.to_device(X), X.copy()
    after[place] = expected(X[1:3001])
    out = Foreign(buffer[place])
    assert inclusive_scan(buffer[1:3001], LATEST, out=out, algorithm=algorithm) is out
    assert_same(buffer.copy_to_host(), after)


@pytest.mark.parametrize("device", ["gpu", "emulator", "cpu"])
def test_host_and_device_arrays_mix_on_any_device(device):
    x, on_host, on_device = X[:99], np.empty(50, "int32"), cuda.device_array(50, "int32")
    assert_same(inclusive_scan(cuda.to_device(x)[::2], LATEST, device=device).copy_to_host(), expected(x[::2]))
    assert_same(inclusive_scan(cuda.to_device(x)[::2], LATEST, out=on_host, device=device), expected(x[::2]))
    assert_same(inclusive_scan(x[::2], LATEST, out=on_device, device=device).copy_to_host(), expected(x[::2]))


@pytest.fixture
def journal(monkeypatch):
    """Each launch, and each time that one stream is made to wait for another, in order."""
    entries, event = [], cuda.cudadrv.driver.Event

    def spy(owner, name, entry):
        usual = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda self, *args: entries.append(entry(*args)) or usual(self, *args))

    spy(event, "record", lambda stream: ("after", int(stream)))
    spy(event, "wait", lambda stream: ("comes", int(stream)))
    spy(Gpu, "launch", lambda *_: "launch")
    return entries


@pytest.mark.parametrize("wrap", [Foreign, lambda array: array], ids=["foreign", "numba"])
@pytest.mark.parametrize("role", ["x", "out"])
def test_work_keeps_in_order_with_the_stream_that_an_array_names(journal, wrap, role):
    stream = cuda.stream()
    arrays = {"x": cuda.to_device(X), "out": cuda.device_array_like(X)}
    inclusive_scan(op=LATEST, **arrays | {role: wrap(arrays[role].bind(stream))})
    assert journal == [("after", int(stream)), ("comes", 0), "launch", ("after", 0), ("comes", int(stream))]
    assert_same(arrays["out"].copy_to_host(), expected(X))


class Tensor(Foreign):
    """PyTorch's names no stream."""

    device = "cuda:0"

    def __init__(self, array):
        super().__init__(array, version=2)
        del self.__cuda_array_interface__["stream"]


@pytest.fixture
def side_stream(monkeypatch):
    """The current stream of a stand-in for torch."""
    stream = cuda.stream()
    current = {Tensor.device: SimpleNamespace(cuda_stream=int(stream))}
    torch = SimpleNamespace(Tensor=Tensor, cuda=SimpleNamespace(current_stream=current.get))
    monkeypatch.setitem(sys.modules, "torch", torch)
    return stream


@pytest.mark.parametrize("role", ["x", "out"])
def test_work_keeps_in_order_with_pytorchs_current_stream(journal, side_stream, role):
    arrays = {"x": cuda.to_device(X), "out": cuda.device_array_like(X)}
    inclusive_scan(op=LATEST, **arrays | {role: Tensor(arrays[role])})
    assert journal == [("after", int(side_stream)), ("comes", 0), "launch", ("after", 0), ("comes", int(side_stream))]
    assert_same(arrays["out"].copy_to_host(), expected(X))


def test_a_call_during_a_capture_is_refused_before_it_touches_the_gpu(journal, side_stream, monkeypatch):
    x, binding = cuda.to_device(X), cuda.cudadrv.driver.binding
    active = binding.CUresult.CUDA_SUCCESS, binding.CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE
    monkeypatch.setattr(binding, "cuStreamIsCapturing", {int(side_stream): active}.get)
    monkeypatch.delattr(streams, "gpu_problem")  # its first call allocates, which would break the capture
    for captured in (Tensor(x), Foreign(x.bind(side_stream))):
        with pytest.raises(ValueError, match="inclusive_scan cannot be captured in a CUDA graph"):
            inclusive_scan(captured)
    assert journal == []


def test_every_function_follows_the_rules_of_streams(journal):
    stream = cuda.stream()
    x = Foreign(cuda.to_device(np.int32([1, 0, 1]), stream=stream))
    image = Foreign(x.array.reshape(1, 3).bind(stream))
    arguments = {
        **dict.fromkeys(["inclusive_scan", "exclusive_scan", "histogram"], (x,)),
        **dict.fromkeys(["gather", "pack", "split", "expand", "radix_sort"], (x, x)),
        **dict.fromkeys(["segmented_scan", "segmented_reduce"], (x,)),
        "shift": [x, 1],
        "scatter": [x, x, 2],
        "unpack": [[7, 8], x],
        "integral_image": [image],
        "box_sum": [image, 0, 0, 0, x],
        "box_mean": [image, 1],
    }
    assert arguments.keys() == {*scanedu.__all__} - {
        "ALGORITHMS",
        "Operator",
        "animate",
        "record",
        "trace",
        "use_gpu_or_emulator",
        "use_device",
        "compare",
        "profile",
        "scan_in_chunks",
    }
    for name, given in arguments.items():
        journal.clear()
        found = getattr(scanedu, name)(*given, **({"heads": x} if name.startswith("segmented") else {}))
        assert (journal[0], journal[-1]) == (("after", int(stream)), ("comes", int(stream))), name
        results = [part for part in (found if isinstance(found, tuple) else [found]) if not isinstance(part, int)]
        assert {part[:1].__cuda_array_interface__["stream"] for part in results} == {1}, name


def test_a_result_is_fetched_and_used_again_with_no_stream_of_its_own(journal):
    result = inclusive_scan(inclusive_scan(cuda.to_device(X), LATEST), LATEST)
    assert journal == ["launch", "launch"] and result.stream == 0
    assert_same(result.copy_to_host(cuda.pinned_array_like(X)).view(np.ndarray), expected(X))


def test_an_array_on_another_gpu_is_refused_by_name(monkeypatch):
    x, managed = cuda.to_device(X), cuda.managed_array(4, np.int32)
    managed[:], usual = 1, gpu._about
    told = {"DEVICE_ORDINAL": 3}
    monkeypatch.setattr(gpu, "_about", lambda pointer, what: told.get(what) or usual(pointer, what))
    with pytest.raises(ValueError, match="indices lies on GPU 3, but this call runs on GPU 0"):
        scanedu.gather([1, 2], Foreign(x))
    told["IS_MANAGED"] = True
    assert inclusive_scan(managed).copy_to_host().tolist() == [1, 2, 3, 4]


def test_layouts_that_cannot_be_read_are_refused():
    x = cuda.to_device(X)
    start = x.__cuda_array_interface__["data"][0]
    for changes, message in [
        ({"typestr": ">i4"}, "byte order"),
        ({"typestr": "<f2"}, "float16"),
        ({"data": (64, False)}, "driver does not know"),
        ({"mask": x}, "masked"),
        ({"shape": (9,), "strides": (6,)}, "multiples"),
        ({"shape": (9,), "data": (start + 1, False)}, "multiples"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            inclusive_scan(Foreign(x, **changes))
    with pytest.raises(ValueError, match="read-only"):
        inclusive_scan(x, out=Foreign(x, data=(start, True)))


def test_running_out_of_memory_names_the_way_out():
    with pytest.raises(ValueError, match=r"out of memory.*scan_in_chunks"):
        Gpu().empty(2**40, np.int8)


def test_calls_from_several_threads():
    inputs = [sample(3000 * k + 1, "int32", LATEST, seed=k) for k in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for x, found in zip(inputs, pool.map(lambda x: inclusive_scan(x, LATEST, device="gpu"), inputs), strict=True):
            assert_same(found, expected(x))


def test_scratch_is_small_and_survives_its_flags_running_out(monkeypatch):
    monkeypatch.setattr(status, "LAST_FLAG", 4)
    Gpu().lasting.clear()
    for seed in range(6):
        x = sample(30_000 - 4000 * (seed % 2), "int32", LATEST, seed)
        assert_same(exclusive_scan(x, LATEST, device="gpu")[1:], expected(x)[:-1])
    counter, words, _ = Gpu().lasting["status"]
    assert counter.nbytes + words.nbytes < x.nbytes / 100


def test_recording_takes_device_arrays():
    made_before = cuda.to_device(X[:8])
    for argument in (lambda: made_before, lambda: cuda.to_device(X[:8])):
        with record() as run:
            found = inclusive_scan(argument(), LATEST, algorithm="blelloch")
        assert_same(found.copy_to_host(), expected(X[:8]))
        assert run.cost.launches == 1


def test_an_operator_that_only_the_cpu_can_compile():
    with pytest.raises(TypeError, match="cannot compile tuned for the GPU"):
        inclusive_scan(X, Operator(lambda a, b: np.sort(np.array([a, b]))[1], 0), device="gpu")


def test_entries_of_backward_views_are_read_and_named():
    def backward(*values):
        return cuda.to_device(np.array(values[::-1]))[::-1]

    assert scanedu.segmented_reduce([1, 2, 3], offsets=backward(0, 1, 3)).copy_to_host().tolist() == [1, 5]
    for call, message in [
        (lambda: scanedu.gather([1, 2], backward(9, 0, 1)), r"indices\[0\] is 9"),
        (lambda: scanedu.expand([1, 2], backward(1, -1)), r"counts\[1\] is -1"),
        (lambda: scanedu.scatter([1, 2], backward(1, 1), 2, collisions="permutation"), "slot 1"),
        (lambda: scanedu.segmented_scan([1], offsets=backward(0, 2, 1)), r"offsets\[2\] is 1"),
        (lambda: scanedu.box_sum([[1]], 0, 0, 0, backward(0, 5)), r"right\[1\] is 5"),
    ]:
        with pytest.raises((ValueError, IndexError), match=message):
            call()
