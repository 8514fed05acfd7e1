"""Works out why threads race, and so what would mend it."""

import ast
from dataclasses import dataclass
from types import CodeType

from scanedu.emulator.events import Access, Apply, Event, Hazard, Site, Sync, accesses_in, hazard
from scanedu.emulator.hazards.races import Pair, Race, in_different_passes
from scanedu.source import functions_at

_VERBS = {"load": "reads", "store": "writes", "atomic": "updates", "poll": "reads"}

ATOMIC = (
    "If the threads are meant to share the cell, use an atomic such as cuda.atomic.add or cuda.atomic.max. "
    "If not, mend the index or the launch's shape."
)
OWN_STATE = "Give each thread a random state of its own: make one for each, and pass cuda.grid(1) as the index."
RETURNED = (
    "To learn the cell's value before an atomic, use what the atomic returns: place = cuda.atomic.add(...). If a stale "
    "value will do, read it with cuda.atomic.add(array, i, 0)."
)
OWN_CELL = "Give each thread a cell of its own, or let only one of them write."
OWN_ARRAY = "The kernel writes to both, so give each an array of its own."
BETWEEN = "Put cuda.syncthreads() between the two, where every thread reaches it."
PASSES = (
    "They are in different passes of a loop. Put cuda.syncthreads() between the passes, where every thread reaches it."
)
READ_FIRST = "Read into a variable first, put cuda.syncthreads() where every thread reaches it, and only then write."
LAUNCHES = "Use two launches, or a flag: a fence and then an atomic to send it, an atomic and a fence to receive it."
NO_BARRIER = "cuda.syncthreads() can't help here: it waits only for the threads of its own block."
LOCK = (
    "A lock orders nothing without fences. Put cuda.threadfence() just after taking it, and again just before "
    "releasing it with an atomic."
)
SENDER = "The sender needs cuda.threadfence() between its write and its flag."
RECEIVER = "The receiver needs cuda.threadfence() between seeing the flag and reading the value."


def explain(found: list["Diagnosis"]) -> list[Hazard]:
    """An update that is spread over two lines races in two ways, with one cure. That is said once."""
    kept = [one for one in found if not any(one.is_part_of(other) for other in found)]
    return list({found.cause: found for found in map(Diagnosis.as_hazard, kept)}.values())


@dataclass
class Diagnosis:
    earlier: Access
    later: Access
    cure: str

    @property
    def lines(self) -> set[tuple]:
        return {self.earlier.site.whole_line, self.later.site.whole_line}

    def is_part_of(self, other: "Diagnosis") -> bool:
        return self.cure == other.cure and self.later.array == other.later.array and self.lines < other.lines

    def as_hazard(self) -> Hazard:
        earlier, later = self.earlier, self.later
        if self.cure == OWN_STATE:  # the lines that race are Numba's own
            message = f"Race on a random state: {earlier.who} and {later.who} use the same, at {later.call}."
            return Hazard("race", f"{message} {self.cure}", (earlier.call, later.call), (earlier, later), self.cure)
        first = f"{earlier.who} {_VERBS[earlier.kind]} it at {earlier.site}"
        second = f"{later.who} {_VERBS[later.kind]} it at {later.site if len(self.lines) > 1 else 'the same line'}"
        message = f"Race on {later.cell}: {first}, and {second}, with nothing to keep them in order."
        if _has_two_names(earlier, later):
            message += f" This launch is given one array as both {earlier.array} and {later.array}."
        return hazard("race", f"{message} {self.cure}", earlier, later, cure=self.cure)


def diagnose(race: Race, events: list[Event]) -> Diagnosis:
    """By the pair that is hardest to mend: no barrier helps across blocks, nor between two stores of one pass."""

    def hardness(pair: Pair) -> tuple[bool, ...]:
        earlier, later = pair
        return earlier.block != later.block, not in_different_passes(*pair), earlier.kind == later.kind

    earlier, later = max(race.pairs.values(), key=hardness)
    if earlier not in events:  # it was in an earlier stretch of the launch
        events = [earlier, *events]
    cure = _cure(earlier, later, events)
    barriers = any(isinstance(event, Sync) and event.kind.startswith("syncthreads") for event in events)
    if earlier.block != later.block and barriers and cure not in (SENDER, RECEIVER, f"{SENDER} {RECEIVER}", LOCK):
        cure = f"{NO_BARRIER} {cure}"
    if cure == READ_FIRST and any(in_different_passes(*pair) for pair in race.pairs.values()):
        cure += " Put another between the passes of the loop."
    if (
        earlier.block == later.block
        and cure in (BETWEEN, PASSES)
        and (bare := _barrier_without_brackets(earlier, later))
    ):
        cure = f"A call needs its brackets: {bare} does nothing. Write cuda.syncthreads()."
    return Diagnosis(earlier, later, cure)


def _nodes_around(access: Access) -> list[tuple[CodeType, ast.AST]]:
    """Of the function that it is in, and of the kernel."""
    codes = dict.fromkeys([access.site.code, access.call.code])
    return [(code, node) for code in codes for function in functions_at(code) for node in ast.walk(function)]


def _barrier_without_brackets(earlier: Access, later: Access) -> Site | None:
    """The nearest to the two."""
    found = []
    for code, node in _nodes_around(later):
        match node:
            case ast.Expr(ast.Attribute(attr="syncthreads") | ast.Name("syncthreads")):
                found.append(Site(code, node.lineno))
    return min(found, key=lambda site: abs(2 * site.line - earlier.site.line - later.site.line), default=None)


def _a_barrier_parts(first: "_Life", second: "_Life") -> bool:
    """Tries that cure on the trace: whether one thread is done with the cell above the line where the other starts."""
    upper, lower = sorted([first.places(), second.places()])
    if first.access.block != second.access.block or upper[-1] >= lower[0]:
        return False
    lines = upper[-1][0], lower[0][0]
    branches = [(node.body, node.orelse) for _, node in _nodes_around(first.access) if isinstance(node, ast.If)]
    return not any(all(map(_holds, pair, lines)) for pair in branches)  # no barrier fits between an if and its else


def _holds(block: list[ast.stmt], line: int) -> bool:
    return any(statement.lineno <= line <= (statement.end_lineno or 0) for statement in block)


def _has_two_names(earlier: Access, later: Access) -> bool:
    return earlier.array != later.array and earlier.memory.space == "global"


def _cure(earlier: Access, later: Access, events: list[Event]) -> str:
    kinds, across = {earlier.kind, later.kind}, earlier.block != later.block
    if kinds & {"atomic", "poll"}:
        return _beside_an_atomic(earlier, later, events)
    if later.site.code.co_name.startswith("xoroshiro"):
        return OWN_STATE
    if kinds == {"store"} and _has_two_names(earlier, later):
        return OWN_ARRAY
    first, second = (_Life(access, events) for access in (earlier, later))
    if first.locks() & second.locks():
        return LOCK
    passes = not across and in_different_passes(earlier, later)
    is_a_tree = passes and (first.combines() or second.combines())
    if _both_update(first, second) and not is_a_tree and not _a_barrier_parts(first, second):
        return ATOMIC
    if passes:
        return PASSES
    if across and (fences := _missing_fences(earlier, later, events)):
        return fences
    if kinds == {"store"} and earlier.site.whole_line == later.site.whole_line:
        return OWN_CELL
    if across:
        return OWN_CELL if kinds == {"store"} else LAUNCHES
    return READ_FIRST if earlier.site.whole_line == later.site.whole_line else BETWEEN


def _beside_an_atomic(earlier: Access, later: Access, events: list[Event]) -> str:
    """To make the plain access an atomic too suits a flag or a lock. For a total it would only hide the race."""
    atomic, plain = (earlier, later) if earlier.rule else (later, earlier)
    wait = "a launch" if earlier.block != later.block else "cuda.syncthreads()"
    if atomic.kind == "poll" or atomic.rule in ("exch", "cas"):
        cure = "Read it with cuda.atomic.add(array, i, 0)" if plain.kind == "load" else "Write it with cuda.atomic.exch"
        return f"{cure}, or put {wait} between the two."
    if plain.kind == "store":
        return f"Give the cell its value before any atomic can reach it: put {wait} between the two."
    afterwards = events[events.index(plain) :]
    if any(event.site is atomic.site and event.who == plain.who for event in afterwards):
        return RETURNED
    cure = f"To read the total, put {wait} between the two."
    if earlier.block != later.block or sum(event.site is plain.site and event.who == plain.who for event in events) > 1:
        cure += " To wait for it, read it with cuda.atomic.add(array, i, 0)."
    return cure


class _Life:
    """What the thread behind one access did, before and after it."""

    def __init__(self, access: Access, events: list[Event]) -> None:
        own = [event for event in events if event.thread == access.thread and event.block == access.block]
        self.access, self.before = access, accesses_in(own[: own.index(access)])
        cell = access.memory, access.address, access.step, access.lap
        self.on_the_cell = [a for a in accesses_in(own) if (a.memory, a.address, a.step, a.lap) == cell]

    def places(self) -> list[tuple[int, int]]:
        """Where it uses the cell, from the top down: the kernel's line, and then that of any helper."""
        return sorted((access.call.line, access.site.line) for access in self.on_the_cell)

    def locks(self) -> set[tuple]:
        """The cells that it holds: it has changed each by a swap, and has not changed it again."""
        held: set[tuple] = set()
        for access in self.before:
            cell = access.memory, access.address
            if access.kind in ("atomic", "store") and cell in held:
                held.remove(cell)
            elif access.kind == "atomic" and access.rule in ("cas", "exch"):
                held.add(cell)
        return held

    def feeding(self) -> list[Access]:
        """Its reads of the cell that it goes on to write, as in `cell += value`."""
        kinds = [access.kind for access in self.on_the_cell]
        return [each for k, each in enumerate(self.on_the_cell) if each.kind == "load" and "store" in kinds[k:]]

    def updates(self) -> bool:
        """Whether the access is a part of that."""
        return self.access in self.feeding() if self.access.kind == "load" else bool(self.feeding())

    def combines(self) -> bool:
        """Whether what it writes there comes from another cell of the same array too, as in a tree."""
        origins = [access.origin for access in self.on_the_cell if access.kind == "store"]
        cells = set()
        while origins:
            origin = origins.pop()
            if isinstance(origin, Apply) and origin.lap == self.access.lap:
                origins += origin.origins
            elif isinstance(origin, Access) and origin.memory is self.access.memory:
                cells.add(origin.address)
        return bool(cells - {self.access.address})


def _both_update(first: _Life, second: _Life) -> bool:
    """Or one does, and the other makes the same read, but finds no cause to write: `if value > cell: cell = value`."""
    if first.updates() == second.updates():
        return first.updates()
    writer, reader = (first, second) if first.updates() else (second, first)
    return reader.access.kind == "load" and any(access.site is reader.access.site for access in writer.feeding())


def _missing_fences(earlier: Access, later: Access, events: list[Event]) -> str:
    """If the one block sets a flag between the two, and the other reads it."""
    between = events[events.index(earlier) : events.index(later)]
    sent, heard = ([event for event in between if event.block == access.block] for access in (earlier, later))
    read = {(access.memory, access.address): access for access in accesses_in(heard) if access.rule}
    for flag in accesses_in(sent, kind="atomic"):
        if (flag.memory, flag.address) in read:
            stretches = {
                SENDER: sent[: sent.index(flag)],
                RECEIVER: heard[heard.index(read[flag.memory, flag.address]) :],
            }
            return " ".join(cure for cure, stretch in stretches.items() if not any(map(_is_fence, stretch)))
    return ""


def _is_fence(event: Event) -> bool:
    return isinstance(event, Sync) and event.kind in ("threadfence", "threadfence_system")
