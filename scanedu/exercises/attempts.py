"""One run of an answer on the emulator."""

import inspect
import io
import math
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from traceback import walk_tb
from typing import Any

import numpy as np

from scanedu.emulator.allocation import allocate, owner_of
from scanedu.emulator.events import Access, Site
from scanedu.emulator.launching import launch, recorded_in
from scanedu.emulator.scheduler import KERNEL_MARK
from scanedu.emulator.stand_in import DeviceArray, to_device
from scanedu.emulator.traces import Schedule
from scanedu.exercises import hosts
from scanedu.exercises.definition import Exercise
from scanedu.exercises.errors import in_words
from scanedu.exercises.methods import Run
from scanedu.exercises.samples import Trial
from scanedu.exercises.verdicts import Printout
from scanedu.ranges import describe

SCHEDULES = [Schedule(0), Schedule(1, resident=2, order="reverse"), Schedule(2, resident=8, order="forward")]
MOST_LAUNCHES = 40  # beyond those allowed, after which a host function is stopped
APART = "An answer stands by itself: it sees no name from the chapter's cells, or from another answer."
MOST_SHOWN, MOST_ROWS = 40, 8  # of an array


def wrong_places(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    if expected.dtype.kind == "f":
        return np.flatnonzero(~np.isclose(found, expected))
    return np.flatnonzero(found.astype(object) != expected.astype(object))  # NumPy would compare them as floats


@dataclass
class Attempt:
    """The arguments are as they were before the launch."""

    trial: Trial
    arguments: dict[str, Any]
    as_ranges: set[str]
    expected: np.ndarray
    found: np.ndarray
    run: Run
    printed: str
    complaint: str = ""  # about its host code

    @cached_property
    def wrong(self) -> np.ndarray:
        """The flat indices of the wrong results."""
        return wrong_places(self.found, self.expected)

    @property
    def failed(self) -> bool:
        return bool(self.wrong.size or self.run.hazards or self.complaint)

    def store(self, index: int) -> Access | None:
        """The last write to one result."""
        start = self.found.ctypes.data - owner_of(self.found).ctypes.data
        offset = np.dot(np.unravel_index(index, self.found.shape), self.found.strides)
        return self.run.memory_of(self.found).writes.get(start + int(offset))

    def cell(self, index: int) -> str:
        """The name of one result."""
        return f"{list(self.arguments)[-1]}[{', '.join(map(str, np.unravel_index(index, self.found.shape)))}]"

    def printout(self) -> Printout | None:
        return _printout(self.printed, self.trial)

    def is_blank(self, index: int) -> bool:
        return self.run.memory_of(self.found).written is not None and not self.store(index)

    def texts(self, name: str) -> list[str]:
        """An argument's elements. "expected" and "yours" are the results."""
        flat = np.ravel((self.arguments | {"expected": self.expected, "yours": self.found})[name])
        texts = describe(flat) if name in self.as_ranges else [*map(str, flat.tolist())]
        return ["·" if name == "yours" and self.is_blank(k) else text for k, text in enumerate(texts)]

    def rows(self) -> dict[str, list[tuple[str, bool]]]:
        """The inputs and the results, a row for each row of theirs, with whether each number is wrong."""
        rows: dict[str, list[tuple[str, bool]]] = {}
        wrong = set(self.wrong.tolist())
        first = min(wrong, default=0)
        skipped = first - 2 if first >= MOST_SHOWN else 0  # a long row is shown from near its first wrong cell
        if skipped:
            rows["index"] = _excerpt([(str(k), False) for k in range(self.expected.size)], skipped)
        for name, value in [*list(self.arguments.items())[:-1], ("expected", self.expected), ("yours", self.found)]:
            cells = [(text, name == "yours" and k in wrong) for k, text in enumerate(self.texts(name))]
            if np.ndim(value) == 2 and len(value) <= MOST_ROWS and not skipped and value.shape[1] <= MOST_SHOWN:
                rows |= {f"{name}[{r}]": cells[r * len(row) :][: len(row)] for r, row in enumerate(value)}
            else:
                rows[name] = _excerpt(cells, skipped if len(cells) >= self.expected.size else 0)
        return rows


def _excerpt(cells: list[tuple[str, bool]], skipped: int) -> list[tuple[str, bool]]:
    shown = cells[skipped : skipped + MOST_SHOWN]
    if skipped:
        shown.insert(0, ("…", False))
    if len(cells) > skipped + MOST_SHOWN:
        shown.append(("…", False))
    return shown


def described(trial: Trial, names_operator: bool) -> str:
    """Such as "n = 5, with addition"."""
    details = " and ".join(filter(None, [trial.operator if names_operator else "", trial.circumstance]))
    return f"n = {trial.n:,}, with {details}" if details else f"n = {trial.n:,}"


class Raised(Exception):
    """The reader's code has raised an exception."""

    def __init__(self, error: Exception, trial: Trial, printout: Printout | None, host_file: str = "") -> None:
        places = [place for place in walk_tb(error.__traceback__) if KERNEL_MARK in place[0].f_globals]
        self.lines, self.printout = [line for _, line in places[:1]], printout
        self.advice = APART if type(error) is NameError else trial.advice
        where = " ".join(getattr(error, "__notes__", [])).removesuffix(".")
        on_host = [Site(frame.f_code, line) for frame, line in walk_tb(error.__traceback__)]
        on_host = [site for site in on_host if site.code.co_filename == host_file]
        if on_host and not where:
            where, self.lines = f"At {on_host[-1]}", [on_host[-1].line]
        if where:
            self.sentence = f"{where}, {in_words(error, f' for {described(trial, names_operator=False)}')}"
        elif isinstance(error, TypeError):
            self.sentence = f"{str(error).rstrip('.')}."
        else:
            self.sentence = f"Before the kernel is launched, {in_words(error)}"


def shortened(printed: str) -> str:
    lines = printed.splitlines()
    if len(lines) > MOST_SHOWN:
        lines[MOST_SHOWN:] = [f"… and {len(lines) - MOST_SHOWN:,} more lines"]
    return "\n".join(lines)


def _printout(printed: str, trial: Trial) -> Printout | None:
    label = f"It printed this in one run, for {described(trial, trial.operator != 'addition')}:"
    return Printout(label, shortened(printed)) if printed else None


def attempt(
    task: Exercise, kernel_for: Callable, trial: Trial, runs_kernels: bool = True, most_events: float = math.inf
) -> Attempt:
    *inputs, expected = task.arguments(trial)
    if task.is_stage:
        inputs, expected = [each.astype(trial.dtype) for each in inputs], expected.astype(trial.dtype)
    expected = np.asarray(expected)
    schedule = trial.schedule or replace(SCHEDULES[trial.seed % len(SCHEDULES)], seed=trial.seed)
    run = Run(schedule, runs_kernels=runs_kernels)
    out = np.zeros(expected.shape, expected.dtype) if task.zeroed else allocate(expected.shape, expected.dtype)
    copies = [value.copy() if isinstance(value, np.ndarray) else value for value in inputs]
    host_file, complaint = "", ""
    with redirect_stdout(io.StringIO()) as printed, recorded_in(run):
        try:
            kernel = kernel_for(trial)
            if task.launches:
                host_file = _file_of(kernel)
                out, complaint = _run_host(task, kernel, copies, out, expected, run)
            else:
                run.arguments = [*copies, out]
                launch(kernel, task.blocks(trial.n), task.threads, *run.arguments, most_events=most_events)
        except Exception as error:  # whatever the reader's code raises
            raise Raised(error, trial, _printout(printed.getvalue(), trial), host_file) from None
    names = [*inspect.signature(getattr(kernel, "py_func", kernel)).parameters, "result"]
    arguments = dict(zip(names, [*inputs, out], strict=False))
    as_ranges = set()
    if trial.operator == "index ranges":  # flags and counts are the same under any operator
        plain = zip(arguments, inputs, task.arguments(replace(trial, operator="addition")), strict=False)
        as_ranges = {"expected", "yours"} | {name for name, ours, theirs in plain if not np.array_equal(ours, theirs)}
    return Attempt(trial, arguments, as_ranges, expected, out, run, printed.getvalue(), complaint)


def _file_of(host: Any) -> str:
    """It may be a function, a partial one, or an object that can be called."""
    function = getattr(host, "func", host)
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)
    return code.co_filename if code else ""


def _run_host(
    task: Exercise, host: Callable, inputs: list, out: np.ndarray, expected: np.ndarray, run: Run
) -> tuple[np.ndarray, str]:
    """Gives the results as they lie on the device, and what is wrong with the host code, if anything is."""
    given = np.array(inputs[0])
    if task.is_stage:
        inputs = [to_device(given), out.view(DeviceArray)]
    run.transfers, run.most_launches = [], MOST_LAUNCHES + task.launches
    returned = host(*inputs)
    if task.is_stage:
        run.arguments = inputs
        complaint = hosts.changed_input(inputs[0], given, run)
    else:
        complaint = hosts.bad_result(getattr(host, "__name__", "scan"), returned, expected, run)
        out = out if complaint else hosts.on_device(returned, run)
        run.arguments = [hosts.sent_as(given, run), out]
    if complaint or run.hazards or wrong_places(out, expected).size:
        sizes = [np.size(each) for each in [*inputs, expected]]
        too_few = "" if task.is_stage and not task.any_length else hosts.small_grid(run, sizes)
        cause = hosts.narrowed(given, run) or hosts.not_cleared(run) or too_few
        complaint = cause or ("" if run.hazards else complaint)
    return out, complaint
