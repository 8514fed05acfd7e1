"""One run of an answer on the emulator."""

import inspect
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from scanedu.emulator.events import Access
from scanedu.emulator.host.allocation import allocate, owner_of
from scanedu.emulator.launching import recorded_in
from scanedu.exercises.feedback.exceptions import blame
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.rules.methods import Run
from scanedu.exercises.samples import SCHEDULES, Trial, wrong_places
from scanedu.exercises.verdicts import Printout
from scanedu.ranges import describe

APART = "An answer stands by itself: it sees no name from the chapter's cells, or from another answer."
MOST_SHOWN, MOST_ROWS = 40, 8  # of an array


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

    def __init__(self, error: Exception, trial: Trial, printout: Printout | None, own_file: str) -> None:
        circumstance = f" for {described(trial, names_operator=False)}"
        self.sentence, self.lines = blame(error, own_file, "Before the kernel is launched", circumstance)
        if isinstance(error, TypeError) and not self.lines and not hasattr(error, "whereabouts"):  # one of ours
            self.sentence = f"{str(error).rstrip('.')}."
        self.printout = printout
        self.advice = APART if type(error) is NameError else trial.advice


def shortened(printed: str) -> str:
    lines = printed.splitlines()
    if len(lines) > MOST_SHOWN:
        lines[MOST_SHOWN:] = [f"… and {len(lines) - MOST_SHOWN:,} more lines"]
    return "\n".join(lines)


def _printout(printed: str, trial: Trial) -> Printout | None:
    label = f"It printed this in one run, for {described(trial, trial.operator != 'addition')}:"
    return Printout(label, shortened(printed)) if printed else None


def attempt(
    task: Exercise, kernel_for: Callable, trial: Trial, runs_kernels: bool = True, follows_threads: bool = True
) -> Attempt:
    *inputs, expected = task.arguments(trial)
    expected = np.asarray(expected)
    schedule = trial.schedule or replace(SCHEDULES[trial.seed % len(SCHEDULES)], seed=trial.seed)
    run = Run(schedule, runs_kernels=runs_kernels, n=trial.n, follows_threads=follows_threads)
    run.counts_lines = trial == task.usual_trial or trial.is_profiled
    out = np.zeros(expected.shape, expected.dtype) if task.zeroed else allocate(expected.shape, expected.dtype)
    copies = [value.copy() if isinstance(value, np.ndarray) else value for value in inputs]
    own_file = ""
    with redirect_stdout(io.StringIO()) as printed, recorded_in(run):
        try:
            kernel = kernel_for(trial)
            own_file = _file_of(kernel)
            out, complaint = task.run(kernel, [*copies, out], expected, run)
        except Exception as error:  # whatever the reader's code raises
            raise Raised(error, trial, _printout(printed.getvalue(), trial), own_file) from None
    names = [*inspect.signature(getattr(kernel, "py_func", kernel)).parameters, "result"]
    arguments = dict(zip(names, [*inputs, out], strict=False))
    as_ranges = set()
    if trial.operator == "index ranges":  # flags and counts are the same under any operator
        plain = zip(arguments, inputs, task.arguments(replace(trial, operator="addition")), strict=False)
        as_ranges = {"expected", "yours"} | {name for name, ours, theirs in plain if not np.array_equal(ours, theirs)}
    return Attempt(trial, arguments, as_ranges, expected, out, run, printed.getvalue(), complaint)


def _file_of(answer: Any) -> str:
    """It may be a kernel, a function, a partial one, or an object that can be called."""
    function = getattr(answer, "py_func", None) or getattr(answer, "func", answer)
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return code.co_filename if code else ""
