"""What a trace is made of. Events point back to the events that gave them their values, which makes a graph."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from scanedu.source import Site

WARP = 32  # threads
GRID_SYNC = "this_grid().sync"
POISON = 0xCD  # the byte that fresh memory holds, so that a kernel that counts on zeros fails here too


@dataclass(frozen=True)
class Whereabouts:
    """Of a thread that has raised an exception, which carries this as its `whereabouts`."""

    thread: str
    site: Site | None

    def __str__(self) -> str:
        return f"In {self.thread}, at {self.site}" if self.site else f"In {self.thread}"


@dataclass(frozen=True, eq=False)
class Loop:
    """A `for` or a `while` in a kernel's source."""

    owner: str  # the name of its function
    lines: range
    deciders: tuple[str, ...] = ()  # the variables that its end depends on
    open_to_others: bool = True  # whether memory, or a call, has a say in that too
    gap: str | None = None  # an expression for how far off its end is
    is_while: bool = False

    def holds(self, site: Site) -> bool:
        return site.code.co_name == self.owner and site.line in self.lines


Lap = tuple[Loop, int]
Passes = tuple[Any, Loop, int] | None  # of the loops around a place: those outside, the innermost, and its pass
Route = tuple[tuple[Site, ...], Passes]  # the calls, innermost first, and the passes by which a thread came to a place


@dataclass(eq=False, slots=True)
class Memory:
    """One allocation. Every view of it shares this object."""

    space: str  # "global", "shared", "local" or "constant"
    data: Any  # the NumPy array that owns the bytes
    name: str = ""  # for pictures, if the kernels' own names for it won't do
    written: bytearray | None = None  # 1 for each byte that has been, if the memory began as fresh
    mixed: bool = False  # whether it has been seen as elements of another size
    dynamic: bool = False  # whether it is shared memory whose size comes from the launch
    writes: dict[int, "Access"] = field(default_factory=dict)  # the latest write to each address


@dataclass(eq=False, slots=True)
class Event:
    """Something that one thread did."""

    block: int
    thread: int
    step: int  # goes up at each barrier and warp instruction, to the same number for all who meet there
    tick: int  # the scheduler's clock, which all the blocks of a launch share
    site: Site
    call: Site  # in the kernel itself: the same, or the call of the device function that the site is in
    caller: Site  # the same, or the call of the very function that the site is in
    lap: Lap | None  # the latest pass of a loop that the thread has begun in this step
    route: Route  # lanes that come to one site by the same route are there together

    @property
    def who(self) -> str:
        return f"thread {self.thread} of block {self.block}"

    def let_go(self) -> list["Event | None"]:
        """Stop pointing to earlier events, so that those can be freed. Returns them."""
        return []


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
    rule: str = ""  # for an atomic, its name
    expected: Any = None  # for a compare-and-swap, the value that it looks for

    def let_go(self) -> list[Event | None]:
        earlier, self.origin, self.operand = [self.origin, self.operand], None, None
        return earlier

    @property
    def index(self) -> int:
        return self.address // self.value.itemsize

    @property
    def position(self) -> tuple[int, ...]:
        """Along each axis of the memory."""
        data = self.memory.data
        if not data.dtype.names and (data.ndim < 2 or data.itemsize != self.value.itemsize):
            return (self.index,)
        axes = zip(data.strides, data.shape, strict=True)
        return tuple(self.address // stride % length if stride else 0 for stride, length in axes)

    @property
    def cell(self) -> str:
        return self.cell_in(self.array)

    def cell_in(self, array: str) -> str:
        """Its name, if its array has that one."""
        position = ", ".join(map(str, self.position))
        if self.memory.data.dtype.names:  # the array's name ends in the field's
            records, _, field = array.rpartition(".")
            return f"{records}[{position}].{field}" if position else array
        return f"{array}[{position}]"


@dataclass(eq=False, slots=True)
class Apply(Event):
    """A call of an operator, or arithmetic on values that came from memory."""

    name: str
    operands: tuple[Any, Any]
    origins: tuple[Event | None, Event | None]
    value: Any
    identity: Any  # a declared operator's identity; None for plain arithmetic

    def let_go(self) -> list[Event | None]:
        earlier, self.origins = list(self.origins), (None, None)
        return earlier


@dataclass(eq=False, slots=True)
class Sync(Event):
    """A thread's arrival at something that orders accesses."""

    kind: str  # the name of the cuda function, or GRID_SYNC
    mask: int | None  # the lanes that take part in a warp instruction


def accesses_in(events: Iterable[Event], space: str = "", kind: str = "") -> list[Access]:
    """All of them, or those to one space of memory, or those of one kind."""
    found = [event for event in events if isinstance(event, Access)]
    if not space and not kind:
        return found
    return [access for access in found if space in ("", access.memory.space) and kind in ("", access.kind)]


@dataclass(frozen=True)
class Hazard:
    """Something that would go wrong on a GPU. ``str(hazard)`` says what, and where."""

    kind: str
    message: str
    sites: tuple[Site, ...] = field(compare=False, repr=False)
    events: tuple[Event, ...] = field(default=(), compare=False, repr=False)  # it shows at the last of these
    cure: str = field(default="", compare=False, repr=False)  # for a race, which has several
    loop: Loop | None = field(default=None, compare=False, repr=False)  # if that is endless
    is_from_data: bool = field(default=False, compare=False, repr=False)  # of a bad index: it may have been loaded

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(sorted({site.line for site in self.sites}))

    @property
    def cause(self) -> tuple:
        """The same for the same mistake, in whichever launch it shows."""
        return self.kind, frozenset((site.code, site.line) for site in self.sites)

    def __str__(self) -> str:
        return self.message


def hazard(kind: str, message: str, *events: Event, cure: str = "") -> Hazard:
    return Hazard(kind, message, tuple(event.site for event in events), events, cure)


class Fault(Exception):
    """Ends a launch that cannot go on."""

    def __init__(self, kind: str, message: str, *places: Event, loop: Loop | None = None) -> None:
        super().__init__(message)
        self.hazard = replace(hazard(kind, message, *places), loop=loop)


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


@dataclass(frozen=True, eq=False)
class Transfer:
    """A copy between host and device."""

    direction: str  # "up" to the device, "down" from it, or "both"
    array: Any  # on the device
    values: Any  # what that held just afterwards
    site: Site
    path: tuple[int, ...]  # tells one call of a helper from another
    after: int  # so many launches
