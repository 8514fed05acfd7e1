"""Runs submitted notebooks, and gathers the checker's verdicts on their kernels."""

import json
import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from scanedu.course.session import Lost, session_in
from scanedu.exercises.handout.cells import SOLUTION_TITLE
from scanedu.exercises.notebooks import checks_in
from scanedu.phrases import named

STATUSES = ("not started", "failed", "passed")  # from worst to best
UNMARKED = "not marked, as the run was interrupted"

_FIRST_CELL = """\
from sys import exit, exit as quit  # IPython's own would end the kernel
from scanedu.course.listening import begin as _begin

_begin({definitions!r}, {asked!r}, {log!r})
"""


@dataclass(frozen=True)
class Scheme:
    """How to mark."""

    asked: list[str]  # the exercises
    definitions: str  # the source of the private ones
    seconds: int  # for a cell, before it gets a last allowance of work


@dataclass(frozen=True)
class Mark:
    note: str
    verdicts: dict[str, str] = field(default_factory=dict)  # each exercise's best
    found: set[str] = field(default_factory=set)  # the exercises that the notebook checks, asked for or not


@dataclass(frozen=True)
class Cell:
    number: int
    source: str
    checks: set[str]


def _code_of(path: Path) -> list[str]:
    """Only the code counts, so that lost metadata, repeated ids and saved outputs make no difference."""
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(cell.get("source", "")) for cell in cells if cell["cell_type"] == "code"]


def _is_the_books_solution(source: str) -> bool:
    """A chapter has them."""
    return source.startswith(SOLUTION_TITLE) and "solution" in checks_in(source).values()


def mark(path: Path, scheme: Scheme) -> Mark:
    try:
        code = _code_of(path)
    except (OSError, ValueError, KeyError, TypeError):
        return Mark("not a notebook")
    whole = [source.encode(errors="replace").decode() for source in code]  # JSON can hold half a character
    troubles = [f"code cell {k} holds a broken character" for k, source in enumerate(code, 1) if source not in whole]
    cells = [Cell(number, source, set(checks_in(source))) for number, source in enumerate(whole, 1)]
    cells = [cell for cell in cells if not _is_the_books_solution(cell.source)]
    wanted = [cell for cell in cells if not cell.checks or cell.checks.intersection(scheme.asked)]

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "verdicts")
        log.touch()
        troubles += dict.fromkeys(_run(wanted, scheme, log))
        lines = _verdicts_in(log)
    best = {name: (status, why) for rank in STATUSES for name, status, why in lines if status == rank}
    reasons = [f"in {name}: {why}" for name, (status, why) in best.items() if status == "failed"]
    verdicts = {name: status for name, (status, _) in best.items()}
    return Mark("; ".join(troubles + reasons), verdicts, set(best).union(*(cell.checks for cell in cells)))


def _run(cells: list[Cell], scheme: Scheme, log: Path) -> Iterator[str]:
    """Yields what goes wrong. If a cell loses us the kernel, a new one goes on without that cell."""

    def judged() -> int:
        return len({name for name, _, _ in _verdicts_in(log)})

    first = _FIRST_CELL.format(definitions=scheme.definitions, asked=scheme.asked, log=str(log))
    with session_in(str(log.parent)) as session:
        if trouble := session.run(first, math.inf, judged):
            raise RuntimeError(f"the marker's own first cell {trouble}")
        for k, cell in enumerate(cells):
            try:
                if trouble := session.run(cell.source, scheme.seconds, judged):
                    yield f"code cell {cell.number} {trouble}"
            except Lost as lost:
                yield f"code cell {cell.number} {lost}"
                remaining = [earlier for earlier in cells[:k] if not earlier.checks] + cells[k + 1 :]
                break
        else:
            return
    yield from _run(remaining, scheme, log)


def _verdicts_in(log: Path) -> list[list[str]]:
    """A notebook that is stopped may leave half a line."""
    lines = []
    for line in log.read_bytes().splitlines():
        with suppress(ValueError):
            lines.append(json.loads(line))
    return lines


def _mark_or_say_why_not(path: Path, scheme: Scheme) -> Mark:
    try:
        return mark(path, scheme)
    except Exception as error:  # whatever goes wrong with one file stays in its row
        return Mark(f"not marked: {named(error)}")


def mark_all(paths: Sequence[Path], scheme: Scheme, progress: Callable[[float, str], None]) -> list[Mark]:
    """Ctrl-C lets the running notebooks finish, and leaves the others unmarked."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    jobs = [pool.submit(_mark_or_say_why_not, path, scheme) for path in paths]
    with suppress(KeyboardInterrupt):
        progress(0, f"Marking {len(paths)} files")
        for done, _ in enumerate(as_completed(jobs), 1):
            progress(done / len(paths), f"Marked {done} of {len(paths)}")
    pool.shutdown(cancel_futures=True)
    return [Mark(UNMARKED) if job.cancelled() else job.result() for job in jobs]
