"""Times an experiment at each of its settings. Needs only NumPy and Numba."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from numba import cuda

from scanedu.devices.base import Array, Device
from scanedu.devices.gpu import Gpu
from scanedu.devices.host import Cpu
from scanedu.phrases import first_complaint
from scanedu.timing.experiments.definition import Case, Experiment, Job
from scanedu.timing.timers import Timing, cpu_seconds, gpu_seconds, repeat

COPY = "device copy"
SLOWEST = 0.3  # seconds. A rival that takes longer than this sits out the later settings

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Point(Timing):
    """One rival at one setting. The times are the kernels' alone, with the Python that launches them."""

    elements: int
    bytes: int  # of the inputs and the results, which is the least that must move
    transfer: float  # seconds to send the inputs and fetch the results


@dataclass
class Sweep:
    """Timings by name, then by setting."""

    title: str
    axis: str
    card: str | None  # None when there is no GPU
    timings: dict[str, dict[int, Point]] = field(default_factory=dict)
    compiles: dict[str, float] = field(default_factory=dict)  # seconds that each first call took
    notes: list[str] = field(default_factory=list)  # on what is missing, and why


def sweep(experiment: Experiment, on_gpu: bool, seconds: float, progress: Progress) -> Sweep:
    *_, result = sweeping(experiment, on_gpu, seconds, progress)
    return result


def sweeping(experiment: Experiment, on_gpu: bool, seconds: float, progress: Progress) -> Iterator[Sweep]:
    """Yields the growing result, and stops when time or memory runs short. Compiling is left out of the budget."""
    result = Sweep(experiment.title, experiment.axis, Gpu().card if on_gpu else None)
    settings = experiment.timed if on_gpu else experiment.timed_without_gpu
    rivals = dict(experiment.loops)
    if on_gpu:
        copy = Job(lambda _, x, out: out.copy_to_device(x), next(iter(experiment.kernels.values())).case)
        rivals = {**experiment.kernels, **experiment.peers(), COPY: copy, **rivals}
    spent = 0.0
    for k, setting in enumerate(settings):
        progress(k / len(settings), f"Timing {experiment.axis} = {setting:,}" + ("" if k else ", after compiling"))
        started = time.perf_counter()
        _time_all(experiment, rivals, setting, seconds / len(settings) / len(rivals) / 2, result)
        yield result
        last = time.perf_counter() - started if k else 0.0
        spent += last
        if setting != settings[-1] and spent + 2 * last > seconds:
            result.notes.append(f"The rest would not fit in {seconds:.3g} seconds; pass more seconds to go on.")
            break
        if rivals.keys() <= {COPY}:
            break
    yield result


def _time_all(experiment: Experiment, rivals: dict[str, Job], setting: int, seconds: float, result: Sweep) -> None:
    """Checks each rival, and then lets them take turns. Those that can't go on are taken out of `rivals`."""
    cpu, gpu = Cpu(), Gpu() if result.card else Cpu()  # each keeps its scratch space from run to run
    case_of, placed = cache(lambda make: make(setting)), {}
    runs, facts = {}, {}
    for name, job in list(rivals.items()):
        device = cpu if name in experiment.loops else gpu
        try:
            case, started = case_of(job.case), time.perf_counter()
            key: tuple = job.case, device  # rivals often share their arrays
            if name == COPY:
                x = case.inputs[0]
                fits = len(case.inputs) == 1 and (x.size, x.dtype) == (case.expected.size, case.expected.dtype)
                case, key = Case((x,), x), key if fits else (COPY,)
            if key not in placed:
                placed[key] = case.on(device), time.perf_counter() - started
            arrays, sending = placed[key]
            run = cpu_seconds if device is cpu else partial(_with_cold_cache, gpu, _cache_sized(gpu))
            call, fetching = _warmed(name, job, case, device, arrays, result)
        except Exception as error:
            if not isinstance(error, MemoryError) and not job.is_peer:  # another library's troubles are its own
                raise
            cause = "ran out of memory" if isinstance(error, MemoryError) else f"failed ({first_complaint(error)})"
            result.notes.append(f"At {setting:,}, {name} {cause}.")
            del rivals[name]
            continue
        runs[name] = partial(run, call)
        size = sum(array.nbytes for array in (*case.inputs, case.expected))
        facts[name] = case.inputs[0].size, size, 0.0 if device is cpu else sending + fetching
    on_cpu = {name: runs.pop(name) for name in experiment.loops if name in runs}  # apart, or the GPU would idle
    for name, timing in (repeat(runs, seconds) | repeat(on_cpu, seconds)).items():
        result.timings.setdefault(name, {})[setting] = Point(timing.low, timing.median, timing.high, *facts[name])
        if timing.median > SLOWEST and name != COPY:
            del rivals[name]


def _warmed(name: str, job: Job, case: Case, device: Device, arrays: list, result: Sweep) -> tuple[Callable, float]:
    """The call, after a first run that is checked, and the seconds that fetching its results took."""
    device.clear(arrays[-1])
    call, started = job.bind(device, *arrays), time.perf_counter()
    returned = call()
    if device.name == "gpu":
        cuda.synchronize()
    done = time.perf_counter()
    result.compiles.setdefault(name, done - started)
    found = device.download(returned if device.holds(returned) else arrays[-1])
    fetching = time.perf_counter() - done
    case.check(name, found.ravel())
    return call, fetching


def _cache_sized(gpu: Device) -> Array:
    return gpu.scratch("cache", 2 * cuda.get_current_device().L2_CACHE_SIZE, "uint8")


def _with_cold_cache(gpu: Device, filler: Array, call: Callable) -> float:
    """Writes over the GPU's cache first. Otherwise a run would find the last one's data there, and seem too fast."""
    gpu.clear(filler)
    cuda.synchronize()
    return gpu_seconds(call)
