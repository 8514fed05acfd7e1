"""Recognises the classic mistakes from the results that they give."""

import dis
import re
from types import FunctionType

import numpy as np

from scanedu.emulator.events import Apply, accesses_in
from scanedu.exercises.attempts import Attempt
from scanedu.exercises.definition import Exercise
from scanedu.exercises.samples import Sample
from scanedu.ranges import WRONG, describe, join
from scanedu.widgets.source import listing


def first_wrong(attempt: Attempt) -> str:
    k, rows = attempt.wrong[0], {name: attempt.texts(name) for name in ("expected", "yours")}
    cell = f"{list(attempt.arguments)[-1]}[{', '.join(map(str, np.unravel_index(k, attempt.found.shape)))}]"
    if not (store := attempt.store(k)):
        return f"The first wrong cell is `{cell}`: it should be {rows['expected'][k]}, but no thread writes it."
    return (
        f"The first wrong cell is `{cell}`: it should be {rows['expected'][k]}, but thread {store.thread} of block "
        f"{store.block} makes it {rows['yours'][k]}, at {store.site}."
    )


def never_called(attempt: Attempt) -> list[str]:
    first, lines = listing(attempt.run.launches[0].code)
    bare = [(first + k, line.strip()) for k, line in enumerate(lines) if re.fullmatch(r" *cuda\.\w+ *(#.*)?", line)]
    return [f"Line {number} (`{line}`) does nothing. A call needs its brackets." for number, line in bare]


def left_over(kernel: FunctionType) -> list[str]:
    """Data that the kernel takes from the notebook. A name in capitals is a constant, and meant."""
    names = {step.argval for step in dis.get_instructions(kernel) if step.opname == "LOAD_GLOBAL"}
    return [
        f"`{name}` is not an argument of this kernel, so it holds whatever an earlier cell left there."
        for name in sorted(names)
        if isinstance(kernel.__globals__.get(name), int | list | np.number | np.ndarray) and not name.isupper()
    ]


def name_the_slip(task: Exercise, smallest: Attempt, longest: Attempt) -> str:
    """A pattern shows best in a long run, so we have one of those too, with addition."""
    stores = accesses_in(smallest.run.events, kind="store")
    for store in stores if smallest.operator != "addition" else ():
        if store.inputs and store.value.dtype != np.int64:
            return f"The values need 64 bits, but `{store.array}` holds {store.value.dtype}. Make it `np.int64`."
    if smallest.operator == "index ranges":
        return _out_of_order(smallest)
    if smallest.operator == "multiplication":
        return "Sums are right, but products are not. Combine values only with `op`, and write `identity` for 0."
    return _other_form(task, longest) or _tiles(task, smallest, longest)


def _out_of_order(attempt: Attempt) -> str:
    for event in attempt.run.events:
        if isinstance(event, Apply) and event.identity is not None and event.value == WRONG:
            earlier, later = map(int, event.operands)
            if WRONG not in (earlier, later) and join(later, earlier) != WRONG:
                first, second = describe(np.array([earlier, later]))
                return (
                    f"The operands are swapped at {event.site}, which computes op({first}, {second}). "
                    "Sums hide that, but the earlier value must come first."
                )
    return "Sums are right, but the elements are not combined in order, each with its neighbour."


def _other_form(task: Exercise, attempt: Attempt) -> str:
    other = np.asarray(task.example(Sample(attempt.n, confused=True))[-1])
    if not attempt.wrong.size or not np.array_equal(other, attempt.found):
        return ""
    if (other >= attempt.expected).all():
        return "That is the inclusive scan, where the task needs the exclusive one: leave each element's own value out."
    return "That is the exclusive scan, where the task needs the inclusive one: take each element's own value in."


def _tiles(task: Exercise, smallest: Attempt, longest: Attempt) -> str:
    wrong, size, blocks = longest.wrong, longest.found.size, task.blocks(longest.n)
    each = 1 if size == blocks else task.tile  # results a block
    if not wrong.size or size not in (longest.n, blocks) or blocks < 2:
        return ""
    if wrong[0] // each == blocks - 1:
        return (
            "On a long input only the last tile is wrong. It is partly empty: pad it, and don't drop or round it away."
        )
    if smallest.n == task.tile + 1 and wrong[0] == each:
        return (
            "The first tile is right, and the second is not. Check how a block finds its tile, and what it carries in."
        )
    if smallest.n == 2 * task.tile + 1 and wrong[0] == 2 * each:
        return "Two tiles are right, and the third is not. Its prefix must cover all the earlier tiles, once each."
    return ""
