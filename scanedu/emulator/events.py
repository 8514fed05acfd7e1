"""What a trace is made of. Events point back to the events that gave them their values, which makes a graph."""

import gc
import linecache
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

WARP = 32  # threads
POISON = 0xCD  # the byte that fresh memory holds, so that a kernel that counts on zeros fails here too


@dataclass(frozen=True, eq=False, slots=True)
class Site:
    """One expression of a kernel or device function."""

    code: CodeType
    line: int

    @property
    def whole_line(self) -> tuple[int, int]:
        """The same for all the expressions of one line."""
        return id(self.code), self.line

    @property
    def text(self) -> str:
        return linecache.getline(self.code.co_filename, self.line).partition("  #")[0].strip()

    def __str__(self) -> str:
        return f"line {self.line} of {self.code.co_name}" + (f" (`{self.text}`)" if self.text else "")


@dataclass(eq=False, slots=True)
class Memory:
    """One allocation. Every view of it shares this object."""

    space: str  # "global", "shared" or "local"
    data: Any  # the NumPy array that owns the bytes
    name: str = ""  # for pictures, if the kernels' own names for it won't do
    fresh: bool = False  # whether it was allocated, and not filled, while recording
    writes: dict[int, "Access"] = field(default_factory=dict)  # the latest write to each address


@dataclass(eq=False, slots=True)
class Event:
    """Something that one thread did."""

    block: int
    thread: int
    step: int  # goes up at each barrier and warp instruction, to the same number for all who meet there
    tick: int  # the scheduler's clock, which all the blocks of a launch share
    site: Site

    @property
    def who(self) -> str:
        return f"thread {self.thread} of block {self.block}"


@dataclass(eq=False, slots=True)
class Access(Event):
    """A load, a store or an atomic, on one element."""

    kind: str  # "load", "store", "atomic", or "poll" for an atomic that changed nothing
    array: str  # the kernel's name for it
    memory: Memory
    address: int  # in bytes from the start of the memory
    value: Any  # what the element holds afterwards
    origin: Event | None  # for a store, what made the value (None: a constant); else the write seen (None: no write)
    inputs: frozenset[Memory]  # the arrays whose first contents the value derives from
    part: int = 0  # above 0 for the later elements of one wide access
    unwritten: bool = False  # whether it read fresh memory
    operand: Event | None = None  # for an atomic, what made the value that it brings

    @property
    def index(self) -> int:
        return self.address // self.value.itemsize

    @property
    def position(self) -> tuple[int, ...]:
        """Along each axis of the memory."""
        data = self.memory.data
        if data.ndim < 2 or data.itemsize != self.value.itemsize:
            return (self.index,)
        return tuple(self.address // stride % length for stride, length in zip(data.strides, data.shape, strict=True))

    @property
    def cell(self) -> str:
        return f"{self.array}[{', '.join(map(str, self.position))}]"


@dataclass(eq=False, slots=True)
class Apply(Event):
    """A call of an operator, or arithmetic on values that came from memory."""

    name: str
    operands: tuple[Any, Any]
    origins: tuple[Event | None, Event | None]
    value: Any
    identity: Any  # a declared operator's identity; None for plain arithmetic


@dataclass(eq=False, slots=True)
class Sync(Event):
    """A thread's arrival at something that orders accesses."""

    kind: str  # the name of the cuda function
    mask: int | None  # the lanes that take part in a warp instruction


def accesses_in(events: Iterable[Event], space: str = "", kind: str = "") -> list[Access]:
    """All of them, or those to one space of memory, or those of one kind."""
    found = (event for event in events if isinstance(event, Access))
    return [access for access in found if space in ("", access.memory.space) and kind in ("", access.kind)]


@dataclass(frozen=True)
class Hazard:
    """Something that would go wrong on a GPU. ``str(hazard)`` says what, and where."""

    kind: str
    message: str
    sites: tuple[Site, ...] = field(compare=False, repr=False)
    events: tuple[Event, ...] = field(default=(), compare=False, repr=False)  # it shows at the last of these

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(sorted({site.line for site in self.sites}))

    def __str__(self) -> str:
        return self.message


def hazard(kind: str, message: str, *events: Event) -> Hazard:
    return Hazard(kind, message, tuple(event.site for event in events), events)


class Fault(Exception):
    """Ends a launch that cannot go on."""

    def __init__(self, kind: str, message: str, *sites: Site) -> None:
        super().__init__(message)
        self.hazard = Hazard(kind, message, sites)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Events are many, and none is garbage, which Python would keep stopping to look for."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
