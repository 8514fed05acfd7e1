"""Follows the data through a trace. The result is a graph of cells: inputs, constants, copies and operations."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from scanedu.emulator.events import Access, Apply, Event, Memory, accesses_in
from scanedu.emulator.traces import Trace
from scanedu.widgets.scenes.frames import MOST_ELEMENTS, TOO_LARGE, TooLarge, as_text
from scanedu.widgets.scenes.steps import Step

MOST_COLUMNS = MOST_ELEMENTS + 8  # with the nodes of a larger tree that lie above the input
_PLAIN_IDENTITIES = {"add": 0, "mul": 1, "or": 0, "xor": 0}  # for kernels that write + where ours write op


@dataclass(eq=False)
class Cell:
    """One value, in one place."""

    kind: str  # "input", "constant", "copy" or "apply"
    value: Any
    sources: list["Cell"] = field(default_factory=list)
    event: Event | None = None  # what made it. An input has none, nor has a constant that is only an operand
    place: Access | None = None  # where it is kept. A value in a register has none
    launch: int = -1
    loads: tuple[Access, ...] = ()  # in the same function, that fetched its sources
    column: int = -1

    @property
    def name(self) -> str:
        return Step(self.place).cell_name() if self.place else ""

    @property
    def events(self) -> list[Event]:
        """All that went into making it: its loads, its operation and its store."""
        origins = self.event.origins if isinstance(self.event, Apply) else [getattr(self.event, "origin", None)]
        loads = [origin for origin in origins if isinstance(origin, Access)]
        return [event for event in (*loads, self.event, self.place) if event] if self.event else []


class Flow:
    """The cells that matter to a run's results, each with a column, in an order in which they can be computed."""

    def __init__(self, trace: Trace) -> None:
        accesses = accesses_in(trace.events, "global")
        self.accesses, self.inputs = set(accesses), _inputs(accesses)
        if len(self.inputs) > MOST_ELEMENTS:
            raise TooLarge(TOO_LARGE.format(f"reads {len(self.inputs):,}"))
        self.output = _output(accesses, len(self.inputs))
        self.cells: list[Cell] = list(self.inputs.values())
        self.made: dict[Event | None, Cell] = {}  # the cell that an event read, wrote or computed
        for number, launch in enumerate(trace.launches):
            self._follow(launch.events, number)

        finals = {a.address: a for a in accesses if a.kind == "store" and a.memory is self.output}
        self.results = [self.made[finals[address]] for address in sorted(finals)]
        self._prune()
        self._place_in_columns()
        self.operators = {cell.event.name: cell.event for cell in self.cells if isinstance(cell.event, Apply)}
        behind = {memory for cell in self.inputs.values() if cell.place for memory in cell.place.inputs}
        self.replayable = len(self.operators) == 1 and not any(behind & launch.deciders for launch in trace.launches)

    def _follow(self, events: list[Event], launch: int) -> None:
        previous: dict[tuple[int, int], Event] = {}
        for event in events:
            if isinstance(event, Apply):
                sources = [self._source(*operand) for operand in zip(event.origins, event.operands, strict=True)]
                self._add(Cell("apply", event.value, sources, event, launch=launch), event.origins)
            elif isinstance(event, Access) and event.kind == "load":
                written = self.made.get(event.origin) or self.inputs.get((event.memory, event.address))
                if written and (event.origin in self.made or event.origin not in self.accesses):
                    self.made[event] = written
            elif isinstance(event, Access) and event.kind == "store":
                self._store(event, launch, at_once=previous.get((event.block, event.thread)) is event.origin)
            previous[event.block, event.thread] = event

    def _store(self, store: Access, launch: int, at_once: bool) -> None:
        source, made_by = self.made.get(store.origin), store.origin
        if source and store.memory.space == "local":  # as good as a register
            self.made[store] = source
        elif (
            source
            and isinstance(made_by, Apply)
            and not source.place
            and (made_by.site.line == store.site.line or (at_once and store.memory is not self.output))
        ):  # computed and stored in one go
            source.place, self.made[store] = store, source
        else:
            kind, sources = ("copy", [source]) if source else ("constant", [])
            self._add(Cell(kind, store.value, sources, store, store, launch), (store.origin,))

    def _source(self, origin: Event | None, value: Any) -> Cell:
        if origin not in self.made:
            self.cells.append(Cell("constant", value))
        return self.made.get(origin, self.cells[-1])

    def _add(self, cell: Cell, origins: tuple[Event | None, ...]) -> None:
        assert cell.event
        loads = [origin for origin in origins if isinstance(origin, Access)]
        cell.loads = tuple(load for load in loads if Step(load).site.code is Step(cell.event).site.code)
        self.cells.append(cell)
        self.made[cell.event] = cell

    def _from_input(self) -> set[Cell]:
        found = set(self.inputs.values())
        for cell in self.cells:
            if found.intersection(cell.sources):
                found.add(cell)
        return found

    def _prune(self) -> None:
        """Keep the results, whatever was stored that derives from the input, and all that led to those."""
        kept = {cell for cell in self._from_input() if cell.place} | set(self.results)
        for cell in reversed(self.cells):
            if cell in kept:
                kept.update(cell.sources)
        self.cells = [cell for cell in self.cells if cell in kept]

    def _place_in_columns(self) -> None:
        """An array as long as the input goes by its index. Any other cell stands below what first went into it."""
        places = [cell.place for cell in self.cells if cell.place]
        first = {place.memory: place.index for place in sorted(places, key=lambda place: -place.index)}
        columns: dict[tuple[Memory, int], int] = {}
        for cell in self.cells:
            if place := cell.place:
                if place.memory.space == "global" and place.memory.data.size == len(self.inputs):
                    columns[place.memory, place.index] = place.index
                elif place.memory.space == "global" and place.memory.data.size > len(self.inputs):
                    columns[place.memory, place.index] = place.index - first[place.memory]
                elif cell.kind == "copy" and cell.sources[0].kind == "input":
                    columns.setdefault((place.memory, place.index), cell.sources[0].column)
                cell.column = columns.get((place.memory, place.index), -1)
        for cell in self.cells:
            below = max((source.column for source in cell.sources), default=-1)
            if place := cell.place:
                if below < 0:  # padding goes beside the rest of its array
                    known = [(index, column) for (memory, index), column in columns.items() if memory is place.memory]
                    index, column = min(known, key=lambda pair: abs(pair[0] - place.index), default=(0, 0))
                    below = column + place.index - index
                below = columns.setdefault((place.memory, place.index), below)
            cell.column = below
        self.indices = list(range(1 + max(cell.column for cell in self.cells)))
        if self.width > MOST_ELEMENTS + 1:  # a total may stand beside them
            self._leave_out_padding()
        if self.width > MOST_COLUMNS:
            raise TooLarge(TOO_LARGE.format(f"spreads over {self.width:,}"))

    @property
    def width(self) -> int:
        return len(self.indices)

    def _leave_out_padding(self) -> None:
        """A short input in a large tile. Only the cells that carry it to the results stay, and the columns close up."""
        from_input, needed = self._from_input(), set(self.inputs.values()) | set(self.results)
        for cell in reversed(self.cells):
            is_padding = cell not in from_input and cell not in self.results and cell.column >= len(self.inputs)
            if cell in needed and is_padding:
                cell.kind, cell.sources, cell.event, cell.column = "constant", [], None, -1
            if cell in needed:
                needed.update(cell.sources)
        self.cells = [cell for cell in self.cells if cell in needed]
        self.indices = sorted({cell.column for cell in self.cells} - {-1})
        for cell in self.cells:
            if cell.column >= 0:
                cell.column = self.indices.index(cell.column)

    def scene(self) -> dict[str, Any]:
        """What the page needs to label the cells, and to compute them again from other numbers."""
        operator = next(iter(self.operators.values()), None)
        identity = operator and (
            _PLAIN_IDENTITIES.get(operator.name) if operator.identity is None else operator.identity
        )
        numbers = {cell: number for number, cell in enumerate(self.cells)}
        cells = [
            {
                "kind": "identity" if cell.kind == "constant" and cell.value == identity else cell.kind,
                "value": as_text(cell.value),
                "from": [numbers[source] for source in cell.sources],
                "column": cell.column,
                "name": cell.name,
                "source": Step(cell.loads[0]).cell_name() if cell.kind == "copy" and cell.loads else "",
                "events": cell.events,
            }
            | ({"op": cell.event.name} if isinstance(cell.event, Apply) else {})
            for cell in self.cells
        ]
        return {
            "cells": cells,
            "inputs": len(self.inputs),
            "results": [numbers[cell] for cell in self.results],
            "columns": self.width,
            "indices": self.indices,
            "operator": operator.name if operator else "",
            "replayable": self.replayable,
        }


def _inputs(accesses: list[Access]) -> dict[tuple[Memory, int], Cell]:
    """The input is the array with the most cells that were read before anything in the trace wrote them."""
    ours = set(accesses)
    fresh = {(a.memory, a.address): a for a in accesses if a.kind == "load" and a.origin not in ours}
    sizes = Counter(memory for memory, _ in fresh)
    memory = max(sizes, key=sizes.__getitem__, default=None)
    loads = sorted((load for load in fresh.values() if load.memory is memory), key=lambda load: load.address)
    return {(load.memory, load.address): Cell("input", load.value, place=load) for load in loads}


def _output(accesses: list[Access], inputs: int) -> Memory:
    """The output is the last array to be stored to that is long enough for a result an input."""
    stored = [access.memory for access in reversed(accesses) if access.kind == "store"]
    if not stored:
        raise ValueError("This trace stores nothing in global memory, so there is nothing to draw.")
    return next((memory for memory in stored if memory.data.size >= inputs), stored[0])
