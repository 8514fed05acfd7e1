"""Hears of the hazards of a whole program, or of a whole notebook, without keeping all that its threads did."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from scanedu.emulator.events import Hazard
from scanedu.emulator.traces import Launch, Schedule, Trace, recording
from scanedu.phrases import counted

MOST_KEPT = 200_000  # events of earlier launches


def too_large(launch: Launch) -> str:
    return (
        f"A launch of {launch.code.co_name} is too large to check whole. Only its first {len(launch.events):,} reads, "
        "writes and operations were checked for hazards. Use a smaller input to check it all."
    )


class Watcher:
    """Launches gather in one trace until that is large, and then in a new one."""

    most_events = 2_000_000  # of one launch, which take about a gigabyte. The rest of it runs untraced

    def __init__(self, schedule: Schedule) -> None:
        self.run = Trace(schedule)

    def ended(self, launch: Launch) -> None:
        """Called after each launch, which is then the last of `run`."""

    @contextmanager
    def recording(self) -> Iterator[None]:
        if sum(len(launch.events) + 1 for launch in self.run.launches) > MOST_KEPT:
            self.run = Trace(self.run.schedule)
        before, token = len(self.run.launches), recording.set(self.run)
        try:
            yield
        finally:
            recording.reset(token)
            for launch in self.run.launches[before:]:
                self.ended(launch)


class Tally(Watcher):
    """Keeps each hazard once, and a trace that is worth showing."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule)
        self.launches = 0
        self.hazards: dict[tuple, Hazard] = {}
        self.partly_checked: dict[str, str] = {}  # a sentence for each kernel that was too large
        self.worth_showing = self.run  # the first trace with a hazard, or else the first

    def ended(self, launch: Launch) -> None:
        self.launches += 1
        if launch.hazards and not self.hazards:
            self.worth_showing = self.run
        for found in launch.hazards:
            if self.hazards.setdefault(found.cause, found) is found:
                self.on_hazard(found)
        if launch.cut_short and launch.code.co_name not in self.partly_checked:
            self.partly_checked[launch.code.co_name] = too_large(launch)
            self.on_too_large(too_large(launch))

    def on_hazard(self, found: Hazard) -> None:
        """Called when it first shows."""

    def on_too_large(self, message: str) -> None:
        """Called once for a kernel."""

    def summary(self) -> str:
        if not self.launches:
            return "No kernel was launched."
        found = counted(len(self.hazards), "hazard") if self.hazards else "No hazard"
        partly = ", as far as they were checked" if self.partly_checked else ""
        return f"{found} in {counted(self.launches, 'launch')} on the emulator{partly}."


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
