"""The record of one or more launches."""

import math
from collections import Counter
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from types import CodeType

import numpy as np

from scanedu.emulator.cost import Cost, count
from scanedu.emulator.events import Event, Hazard, Memory, Route, Site, Transfer
from scanedu.emulator.hazards.advice import summary
from scanedu.emulator.hazards.finding import Inspection
from scanedu.emulator.host.allocation import owner_of, written_bytes
from scanedu.emulator.profile.kernels import Profile


@dataclass(frozen=True)
class Schedule:
    """How the emulator takes turns. The same schedule always gives the same run."""

    seed: int = 0
    resident: int = 6  # blocks in flight
    order: str = "shuffle"  # in which blocks start
    starved: int | None = None  # a block that starts, and is then left without turns while any other is running
    first_turns: int = 3  # that the starved block gets: enough to take a ticket and to load a tile
    hurried: bool = False  # whether the last block starts late, and then runs far faster than the others
    patience: int = 50_000  # fruitless looks, for waiting loops that change a variable, such as a count of their tries

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral):
            raise TypeError(f"seed must be a whole number, not {self.seed!r}.")
        if not isinstance(self.resident, Integral) or self.resident < 1:
            raise ValueError(f"resident counts the blocks in flight, so it must be 1 or more, not {self.resident!r}.")
        if self.order not in ("shuffle", "forward", "reverse"):
            raise ValueError(f"order must be 'shuffle', 'forward' or 'reverse', not {self.order!r}.")
        if self.starved is not None and (not isinstance(self.starved, Integral) or self.starved < 0):
            raise ValueError(f"starved must be the number of a block, or None, not {self.starved!r}.")


@dataclass(eq=False)
class Launch:
    """One run of one kernel."""

    code: CodeType
    blocks: int
    threads: int  # in a block
    events: list[Event] = field(default_factory=list, repr=False)
    fault: Hazard | None = None  # what stopped it early
    noted: dict[tuple, Hazard] = field(default_factory=dict)  # the hazards seen while it ran, by their cause
    raised: bool = False  # whether an exception stopped it
    counts_its_looks: bool = False  # of a deadlock: whether a waiting loop would give up, after too long for us
    starved_ticks: list[int] = field(default_factory=list, repr=False)  # in which the starved block got no turn
    deciders: set[Memory] = field(default_factory=set)  # inputs that decided a branch or an index, or left our sight
    narrowed: list[tuple[Site, np.generic]] = field(default_factory=list, repr=False)  # integers, cast to small types
    passed_on: int = 0  # the events that it has not kept, if it was too large for that
    to_draw: list[Event] = field(default_factory=list, repr=False)  # the first stretch of those with a hazard, if any
    draws_a_hazard: bool = False
    shared_bytes: int = 0  # of a block
    stretches: dict[Site, tuple[int, ...]] = field(default_factory=dict, repr=False)  # their lines, by their starts
    # A bit for each thread of a block that came to the start of a stretch by one route.
    crews: Counter[tuple[int, Site, Route]] = field(default_factory=Counter, repr=False)
    blocks_run: int = 0
    was_cut: bool = False  # whether threads of a sample were ended early
    work: int = 0  # that a sample took, in events

    @cached_property
    def inspection(self) -> Inspection:
        return Inspection(self.threads)

    @cached_property
    def hazards(self) -> list[Hazard]:
        if not self.passed_on:
            self.inspection.read(self.events)
        found = self.inspection.hazards(not (self.fault or self.raised), list(self.noted.values()))
        del self.inspection
        if not self.fault:
            return found
        causes = [each for each in found if _leads_to(each, self.fault)]
        return [
            *causes,
            self.fault,
            *(each for each in found if not (each in causes or _follows_from(self.fault, each))),
        ]

    def pass_on(self, running: set[int]) -> None:
        """Have the events so far inspected, and keep them only if they are the best to draw. Those blocks go on."""
        stretch, self.events = self.events, []
        self.inspection.read(stretch, is_last=False)
        self.inspection.forget(stretch, running)
        self.passed_on += len(stretch)
        self.narrowed.clear()
        shows_a_hazard = bool(self.inspection.has_found_something or self.noted or self.fault)
        if not self.to_draw or (shows_a_hazard and not self.draws_a_hazard):
            stretch, self.to_draw, self.draws_a_hazard = self.to_draw, stretch, shows_a_hazard
        for event in stretch:
            event.let_go()

    def end(self) -> None:
        """If it has passed events on, only one stretch of them is left."""
        if self.passed_on:
            self.pass_on(set())
            self.events, self.to_draw = self.to_draw, []

    @property
    def cost(self) -> Cost:
        return count([self.events], self.blocks * self.threads)


def _leads_to(other: Hazard, fault: Hazard) -> bool:
    """A thread that has read garbage may make a wild index of it."""
    return other.kind == "uninitialised" and fault.is_from_data and other.events[-1].who == fault.events[-1].who


def _follows_from(fault: Hazard, other: Hazard) -> bool:
    """A loop that has run past its end makes indices and races that are no mistakes of their own."""
    return fault.loop is not None and any(map(fault.loop.holds, (other.events[-1].site, other.events[-1].call)))


@dataclass(eq=False)
class Trace:
    """Everything that the threads of one or more launches did, in order. ``trace`` and ``record`` make one.

    Its ``launches`` has an entry for each launch, with that launch's own ``hazards`` and ``cost``. ``run[0]`` and
    ``run[1:3]`` are traces of only some launches.
    """

    schedule: Schedule
    launches: list[Launch] = field(default_factory=list)
    memories: dict[int, Memory] = field(default_factory=dict)  # global memory, by the id of the array that owns it
    transfers: list[Transfer] | None = None  # they are noted only for whoever puts a list here
    most_launches: float = math.inf  # which stops a host loop that never ends
    runs_kernels: bool = True  # if not, it has only each launch's shape and arrays
    notes: dict[str, None] = field(default_factory=dict)  # on what may be a mistake, but is no hazard
    follows_threads: bool = True  # if not, it has no events
    most_events: float = math.inf  # that a launch keeps. All are checked for hazards
    counts_lines: bool = True  # for its profile
    sample: int = 0  # the events after which a launch starts no more blocks, or 0 to run it whole

    @property
    def events(self) -> list[Event]:
        """Each access, operator call and synchronisation, with its block, thread, step and source line."""
        return [event for launch in self.launches for event in launch.events]

    @property
    def hazards(self) -> list[Hazard]:
        """What could go wrong on a GPU. Each has a ``kind``, the source ``lines``, and a sentence as its ``str``."""
        causes: dict[tuple, Hazard] = {}
        for launch in self.launches:
            for found in launch.hazards:
                causes.setdefault(found.cause, found)
        return list(causes.values())

    @property
    def cost(self) -> Cost:
        """The counted work of all the launches together."""
        threads = sum(launch.blocks * launch.threads for launch in self.launches)
        return count([launch.events for launch in self.launches], threads)

    @property
    def profile(self) -> Profile:
        """Where the work goes. Its ``lines`` have each source line's counts, and ``findings`` say what to change."""
        return Profile(self.launches)

    def report(self) -> str:
        """How the launches went, each hazard, and any note on cells that were left unwritten."""
        raised = any(launch.raised for launch in self.launches)
        return "\n".join([summary(len(self.launches), len(self.hazards), raised), *map(str, self.hazards), *self.notes])

    def note(self, remark: str) -> None:
        self.notes[remark] = None

    def memory_of(self, array: np.ndarray) -> Memory:
        owner = owner_of(array)
        return self.memories.setdefault(id(owner), Memory("global", owner, written=written_bytes(owner)))

    def name(self, **arrays: np.ndarray) -> None:
        """Say what pictures should call these arrays."""
        for name, array in arrays.items():
            self.memory_of(array).name = name

    def __getitem__(self, which: int | slice) -> "Trace":
        """One or more of the launches, as a trace of their own."""
        return replace(self, launches=self.launches[which] if isinstance(which, slice) else [self.launches[which]])

    def __repr__(self) -> str:
        kernels = ", ".join(dict.fromkeys(launch.code.co_name for launch in self.launches)) or "no launch"
        return "\n".join([f"<Trace of {kernels}: {len(self.events)} events>", *map(str, self.hazards)])


recording: ContextVar[Trace | None] = ContextVar("recording", default=None)
