"""The network view: a row for each step, a column for each element, and a line from each value to its uses."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from scanedu.emulator.events import Event
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.flow import Cell, Flow
from scanedu.widgets.scenes.frames import TOO_LARGE, TooLarge, frame
from scanedu.widgets.scenes.groups import groups
from scanedu.widgets.scenes.steps import Step

MOST_ROWS = 72

Moment = tuple[int, int, int]  # the launch, the step, and the turn within that step


def scene(trace: Trace) -> dict[str, Any]:
    return laid_out(Flow(trace), trace)


def laid_out(flow: Flow, trace: Trace) -> dict[str, Any]:
    read = {source for cell in flow.cells for source in cell.sources}
    for k, result in enumerate(flow.results):
        if result in read:  # it stays in its own row, so the row of results gets a copy
            flow.results[k] = replace(result, kind="copy", sources=[result], event=None)
            flow.cells.append(flow.results[k])
    results = set(flow.results)
    moments, races = _moments(flow.cells, results)

    name = flow.cells[0].place.array if flow.inputs and flow.cells[0].place else ""
    rows, frames = (
        [name],
        [frame("The input", "the values below it are hidden until their step, so you can predict them.")],
    )
    where = dict.fromkeys(flow.inputs.values(), (0, 0))  # each cell's frame and row
    numbers = {cell: number for number, cell in enumerate(flow.cells)}
    for cells in _in_steps(moments, results):
        above = [cell for cell in cells if cell not in results]
        frames.append(_frame(above or cells, cells, races, numbers))
        if above:
            rows.append(frames[-1]["title"])
        where |= dict.fromkeys(cells, (len(frames) - 1, len(rows) - 1))
    rows.append(flow.results[0].place.array if flow.results[0].place else "")
    if len(rows) > MOST_ROWS:
        raise TooLarge(TOO_LARGE.format(f"takes {len(rows):,} rows"))
    for cell in results:
        where[cell] = (where.get(cell) or where[cell.sources[0]])[0], len(rows) - 1

    picture = flow.scene()
    for cell, drawn in zip(flow.cells, picture["cells"], strict=True):
        if cell in where and cell.column >= 0:
            drawn["frame"], drawn["row"] = where[cell]
    return picture | {"rows": rows, "groups": groups(flow), "frames": frames, "summary": _summary(flow)}


def _summary(flow: Flow) -> str:
    """Of the cells that are drawn. An operation whose result nobody uses is not."""
    depths: dict[Cell, int] = {}
    for cell in flow.cells:
        depths[cell] = max((depths[source] for source in cell.sources), default=0) + (cell.kind == "apply")
    operations = counted(sum(cell.kind == "apply" for cell in flow.cells), "operation")
    return (
        f"Time runs downwards. Blue cells are the {operations}, of which the longest chain has {max(depths.values())}."
    )


def _in_steps(moments: dict[Cell, Moment], results: set[Cell]) -> list[list[Cell]]:
    """Results that one instruction stores appear together, and no step mixes two phases of the kernel."""

    def instruction(cell: Cell) -> tuple:
        assert cell.place
        return cell.launch, cell.place.block, cell.place.step, cell.place.site, cell.place.route

    latest: dict[tuple, Moment] = {}
    for cell in results & moments.keys():
        latest[instruction(cell)] = max(moments[cell], latest.get(instruction(cell), moments[cell]))
    steps: dict[tuple[Moment, str], list[Cell]] = defaultdict(list)
    for cell, moment in moments.items():
        assert cell.event
        steps[latest[instruction(cell)] if cell in results else moment, Step(cell.event).title].append(cell)
    return [steps[key] for key in sorted(steps, key=lambda key: key[0])]


def _moments(cells: list[Cell], results: set[Cell]) -> tuple[dict[Cell, Moment], set[Cell]]:
    """When each cell appears, and which cells used what another thread of their block wrote in the same step."""
    moments: dict[Cell, Moment] = {}
    taken: dict[tuple[Moment, int], Cell] = {}
    races = set()
    for cell in cells:
        if not (event := cell.event):
            continue
        moment = cell.launch, event.step, 0
        for source in cell.sources:
            if source.event and moments[source] >= (cell.launch, event.step, 0):
                launch, step, turn = moments[source]
                racing = source.event.block == event.block and source.event.thread != event.thread
                if racing:
                    races.add(cell)
                along = racing or (cell in results and cell.kind == "copy" and _at_once(cell, source))
                moment = max(moment, (launch, step, turn + (not along)))
        while cell not in results and taken.setdefault((moment, cell.column), cell).sources is not cell.sources:
            if cell.sources and taken[moment, cell.column].sources == cell.sources:
                break  # many threads work out the same thing
            moment = moment[0], moment[1], moment[2] + 1
        moments[cell] = moment
    return moments, races


def _at_once(cell: Cell, source: Cell) -> bool:
    """Whether a value is stored in the phase that made it, and not only on a later pass through a loop."""
    assert cell.event and source.event
    is_same_phase = Step(cell.event).title == Step(source.event).title
    return is_same_phase and cell.event.site.line >= source.event.site.line


def _telling(cell: Cell, races: set[Cell]) -> tuple:
    """How well it shows the point of its step. Adding nothing, or a value to itself, shows little."""
    values = [source.value for source in cell.sources]
    is_plain = all(source.kind != "constant" and source.value for source in cell.sources)
    return cell in races, cell.kind == "apply", is_plain, len(set(values)), -cell.column


def _frame(examples: list[Cell], cells: list[Cell], races: set[Cell], numbers: dict[Cell, int]) -> dict[str, Any]:
    applied = [cell for cell in cells if cell.kind == "apply"]
    example = max(examples, key=lambda cell: _telling(cell, races))
    assert example.event
    threads = len({(cell.event.block, cell.event.thread) for cell in cells if cell.event})
    counts = {"operation": len(applied), "write": len(cells) - len(applied)}
    work = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    facts = f"{counted(threads, 'thread')}, {work}."
    if racing := len(races.intersection(cells)):
        facts += f" A race: {counted(racing, 'thread')} read a cell that had already been overwritten in this step."
    return Step(example.event).frame(
        facts + _aliases(example),
        example.place.array if example.place else "Step",
        also=(*example.loads, *filter(None, [example.place]), *_one_of_each_line(cells)),
        example=numbers[example],
        events=[event for cell in cells for event in cell.events],
    )


def _one_of_each_line(cells: list[Cell]) -> list[Event]:
    return list({Step(cell.event).site: cell.event for cell in cells if cell.event}.values())


def _aliases(cell: Cell) -> str:
    """A kernel that is launched on scratch space has a name of its own for that."""
    for access in filter(None, [cell.place, *cell.loads]):
        own = Step(access).array
        if access.memory.name not in ("", own):
            return f" Here, `{own}` is `{access.memory.name}`."
    return ""
