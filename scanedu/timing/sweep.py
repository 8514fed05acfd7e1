"""Times an experiment at each of its settings. Needs only NumPy and Numba."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from scanedu.devices.base import Memory
from scanedu.devices.host import Host
from scanedu.phrases import first_complaint, named
from scanedu.timing.copies import COPY
from scanedu.timing.experiments.definition import Case, Experiment, Job, Wrong
from scanedu.timing.rigs import Rig
from scanedu.timing.timers import Timing, cpu_seconds, repeat
from scanedu.webgpu.adapters import AdapterError
from scanedu.webgpu.target import Unsupported

SLOWEST = 0.3  # seconds of call time. A rival that takes longer than this sits out the later settings

Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Point:
    """One rival at one setting. Neither time includes compiling or transfers."""

    gpu: Timing | None  # None for a loop on the CPU, and for a call that waits for the GPU
    call: Timing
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
    waiting: list[str] = field(default_factory=list)  # the rivals that wait for the GPU
    wrong: list[str] = field(default_factory=list)  # a reader's rivals that were, at some setting. No file has any

    def gpu_times(self, at: int) -> dict[str, Timing]:
        """Of the rivals that have one at that setting."""
        return {name: point.gpu for name, point in self.points(at).items() if point.gpu}

    def points(self, at: int) -> dict[str, Point]:
        return {name: times[at] for name, times in self.timings.items() if at in times}

    @property
    def settings(self) -> list[int]:
        return sorted({at for times in self.timings.values() for at in times})


def sweep(experiment: Experiment, rig: Rig | None, seconds: float, progress: Progress) -> Sweep:
    *_, result = sweeping(experiment, rig, seconds, progress)
    return result


def sweeping(experiment: Experiment, rig: Rig | None, seconds: float, progress: Progress) -> Iterator[Sweep]:
    """Yields the growing result, and stops when time or memory runs short. Compiling is left out of the budget."""
    result = Sweep(experiment.title, experiment.axis, rig.card if rig else None)
    settings = experiment.timed if rig else experiment.timed_without_gpu
    rivals, copies = dict(experiment.loops), {}
    if rig:
        first = next(iter(experiment.kernels.values()))
        copies = {name: Job(launcher, first.case) for name, launcher in rig.copies.items()}
        rivals = {**experiment.kernels, **experiment.peers(), **copies, **rivals}
    spent = 0.0
    for k, setting in enumerate(settings):
        progress(k / len(settings), f"Timing {experiment.axis} = {setting:,}" + ("" if k else ", after compiling"))
        started = time.perf_counter()
        turn = _Turn(experiment, rig, setting, result)
        turn.time(rivals, seconds / len(settings) / len(rivals) / 2)
        if experiment.grows:
            rivals = {name: job for name, job in rivals.items() if name in turn.fit_to_go_on or name in copies}
        yield result
        last = time.perf_counter() - started if k else 0.0
        spent += last
        if experiment.grows and setting != settings[-1] and spent + 2 * last > seconds:
            result.notes.append(f"The rest would not fit in {seconds:.3g} seconds; pass more seconds to go on.")
            break
        if rivals.keys() <= copies.keys():
            break
    yield result


class _Turn:
    """The work at one setting. Each rival is checked, and then they take turns."""

    def __init__(self, experiment: Experiment, rig: Rig | None, setting: int, result: Sweep) -> None:
        self.experiment, self.rig, self.setting, self.result = experiment, rig, setting, result
        self.cpu, self.gpu = Host(), rig.device() if rig else Host()  # each keeps its scratch space from run to run
        self.copies = list(rig.copies) if rig else []
        self.case_of = cache(lambda make: make(setting))
        self.placed: dict[tuple, tuple[list, float]] = {}  # rivals often share their arrays
        self.facts: dict[str, tuple[int, int, float]] = {}
        self.fit_to_go_on: list[str] = []

    def time(self, rivals: dict[str, Job], seconds: float) -> None:
        calls = {name: call for name, job in rivals.items() if (call := self._tried(name, job))}
        loops = {name: partial(cpu_seconds, calls.pop(name)) for name in self.experiment.loops if name in calls}
        gpu_times, call_times = self._time_on_gpu(calls, seconds)
        call_times |= repeat(loops, seconds)  # apart, or the GPU would idle between its turns
        points = {name: Point(gpu_times.get(name), call, *self.facts[name]) for name, call in call_times.items()}
        if copies := [points.pop(name) for name in self.copies if name in points]:
            points[COPY] = min(copies, key=lambda point: (point.gpu or point.call).median)
        for name, point in points.items():
            self.result.timings.setdefault(name, {})[self.setting] = point
        self.fit_to_go_on = [name for name, point in points.items() if point.call.median <= SLOWEST]

    def _tried(self, name: str, job: Job) -> Callable | None:
        """A wrong result of the book's own is an error. Other troubles get a note."""
        try:
            return self._warmed(name, job)
        except MemoryError:
            cause = f"{name} ran out of memory."
        except (AdapterError, Unsupported) as error:
            if isinstance(error, Unsupported) and self.experiment.grows and name not in self.result.timings:
                self.result.notes.append(f"No run of {name} was timed. {error}")
                return None
            cause = f"{name} was left out. {error}"
        except Exception as error:
            if job.is_peer:  # another library's troubles are its own
                cause = f"{name} failed ({first_complaint(error)})."
            elif self.experiment.is_readers and isinstance(error, Wrong):
                cause = f"{error} So it has no time."
                self.result.wrong.append(name)
            elif self.experiment.is_readers and self.result.timings:  # which must not be lost
                cause = f"{name} raised {named(error)}"
            else:
                raise
        self.result.notes.append(f"At {self.setting:,}, {cause}")
        return None

    def _warmed(self, name: str, job: Job) -> Callable:
        """The call, after a first run that is checked. A reader's gets two, in case it leaves something behind."""
        device = self.cpu if name in self.experiment.loops else self.gpu
        case, arrays, sending = self._placed(name, job, device)
        call = job.bind(device, *arrays, **case.options)
        for _ in range(2 if self.experiment.is_readers else 1):
            device.clear(arrays[-1])
            if self.experiment.is_readers:  # who may have changed the inputs, or count on zeros
                for host, array in zip((*case.inputs, case.garbage()), arrays, strict=True):
                    device.upload(host, into=array)
            started = time.perf_counter()
            returned = call()
            if self.rig:
                self.rig.wait()
            done = time.perf_counter()
            self.result.compiles.setdefault(COPY if name in self.copies else name, done - started)
            found = device.download(returned if device.holds(returned) else arrays[-1])
            transfer = 0.0 if device is self.cpu else sending + time.perf_counter() - done
            case.check(name, found.ravel())
        self.facts[name] = case.inputs[0].size, sum(each.nbytes for each in (*case.inputs, case.expected)), transfer
        return call

    def _placed(self, name: str, job: Job, device: Memory) -> tuple[Case, list, float]:
        """With the seconds that sending took. A copy moves the first input."""
        case, started = self.case_of(job.case), time.perf_counter()
        key: tuple = job.case, device
        if name in self.copies:
            x = case.inputs[0]
            fits = len(case.inputs) == 1 and (x.size, x.dtype) == (case.out_size, case.expected.dtype)
            case, key = Case((x,), x), key if fits and not self.experiment.is_readers else (COPY,)
        if key not in self.placed:
            self.placed[key] = case.on(device), time.perf_counter() - started
        return case, *self.placed[key]

    def _time_on_gpu(self, calls: dict[str, Callable], seconds: float) -> tuple[dict, dict]:
        """GPU times and call times. A rival that is found to wait joins `waiting`, and is not held again."""
        if not self.rig:
            return {}, {}
        waiting = self.result.waiting
        held = {name: self.rig.gpu_timer(call) for name, call in calls.items() if name not in waiting}
        gpu_times = repeat(held, seconds / 2)
        waiting += [name for name in held if name not in gpu_times]
        return gpu_times, repeat({name: self.rig.call_timer(call) for name, call in calls.items()}, seconds / 2)
