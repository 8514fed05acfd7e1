"""Hears of the hazards of a whole program, or of a whole notebook, without keeping all that its threads did."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

from scanedu.emulator.events import Hazard
from scanedu.emulator.hazards.advice import summary
from scanedu.emulator.traces import Launch, Schedule, Trace, recording

MOST_KEPT = 200_000  # events of earlier launches, and of one stretch of a launch


class Watcher:
    """Launches gather in one trace until that is large, and then in a new one."""

    def __init__(self, schedule: Schedule) -> None:
        self.run = Trace(schedule, most_events=MOST_KEPT, counts_lines=False)

    def ended(self, launch: Launch) -> None:
        """Called after each launch, which is then the last of `run`."""

    def note(self, remark: str) -> None:
        """Called with what may be a mistake, but is no hazard."""

    @contextmanager
    def recording(self) -> Iterator[None]:
        if sum(len(launch.events) + 1 for launch in self.run.launches) > MOST_KEPT:
            self.run = replace(self.run, launches=[], memories={}, notes={})
        before, token = len(self.run.launches), recording.set(self.run)
        try:
            yield
        finally:
            recording.reset(token)
            for launch in self.run.launches[before:]:
                self.ended(launch)
            while self.run.notes:
                self.note(self.run.notes.popitem()[0])


class Tally(Watcher):
    """Keeps each hazard once, and a trace that is worth showing."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        self.launches = 0
        self.hazards: dict[tuple, Hazard] = {}
        self.notes: dict[str, None] = {}  # on what may be a mistake, but is no hazard
        self.raised = False
        self.worth_showing = self.run  # the first trace with a hazard, or else the first

    def ended(self, launch: Launch) -> None:
        self.launches += 1
        self.raised |= launch.raised
        if launch.hazards and not self.hazards:
            self.worth_showing = self.run
        for found in launch.hazards:
            if self.hazards.setdefault(found.cause, found) is found:
                self.on_hazard(found)

    def note(self, remark: str) -> None:
        self.notes[remark] = None

    def on_hazard(self, found: Hazard) -> None:
        """Called when it first shows."""

    def summary(self) -> str:
        return summary(self.launches, len(self.hazards), self.raised)


watchers: list[Watcher] = []  # one, or none
_for_real = ContextVar("for_real", default=False)


def is_emulating() -> bool:
    return bool(watchers) or recording.get() is not None


def is_diverted() -> bool:
    """Whether numba.cuda's host functions, and launches, go to the emulator."""
    return is_emulating() and not _for_real.get()


@contextmanager
def for_real() -> Iterator[None]:
    """Lets Numba be itself for a moment."""
    token = _for_real.set(True)
    try:
        yield
    finally:
        _for_real.reset(token)
