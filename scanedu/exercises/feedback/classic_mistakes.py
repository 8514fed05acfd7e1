"""Recognises the classic mistakes from the results that they give."""

from dataclasses import dataclass

import numpy as np

from scanedu.emulator.events import Access, Apply, Site, accesses_in
from scanedu.exercises.exam.attempts import Attempt
from scanedu.exercises.feedback.causes import history
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.samples import PATTERNS, Trial


@dataclass(frozen=True)
class Slip:
    sentence: str  # empty if it is no classic
    site: Site | None = None  # the line that the sentence names
    is_certain: bool = False  # whether it is the cause itself, and not only a sign of it


def name_the_slip(task: Exercise, smallest: Attempt, longest: Attempt) -> Slip:
    """A pattern shows best in a long run, so we have one of those too, with addition."""
    for store in accesses_in(smallest.run.events, kind="store"):
        brought = getattr(store.origin, "value", store.value)
        if (
            store.inputs
            and store.value.dtype != np.int64
            and store.value.item() != np.asarray(brought).item()
            and brought % 1 == 0
        ):
            bits = 32 if _fits_32_bits(task) and store.value.dtype != np.int32 else 64
            holder = f"at {store.call}, `{store.array}` holds {store.value.dtype}"
            sentence = f"The values need {bits} bits and a sign, but {holder}."
            return Slip(f"{sentence} Make it `{task.type_with(bits)}`.", store.call, is_certain=True)
    if smallest.trial.advice:
        return Slip("")
    if smallest.trial.operator == "multiplication":
        return _not_for_any_operator(smallest)
    if smallest.trial.operator == "index ranges":
        return Slip("Sums hide this mistake, which matters to an operator that does not commute.")
    if other_form := _other_form(task, longest):
        return Slip(other_form, is_certain=True)
    if not longest.failed and _has_lost_bits(smallest):
        return Slip(
            "These values need all 64 bits. Look for a cast or an array of a narrower type, or for a float: `/` gives "
            "one, and so does an array with no type named."
        )
    return Slip(_tiles(task, smallest, longest))


def _has_lost_bits(attempt: Attempt) -> bool:
    """Whether the first wrong result is what a float, or a narrow integer, would have made of the right one."""
    k = attempt.wrong[0]
    found, expected = attempt.found.flat[k].item(), attempt.expected.flat[k].item()
    largest = max(np.abs(value).max(initial=0) for value in list(attempt.arguments.values())[:-1])
    is_rounded, has_wrapped = abs(found - expected) < largest / 2**20, (found - expected) % 2**16 == 0
    return largest > 2**24 and not attempt.is_blank(k) and (is_rounded or has_wrapped)


def _fits_32_bits(task: Exercise) -> bool:
    trials = [Trial(task.lengths[-1], seed=seed) for seed in range(len(PATTERNS))]
    values = [value for trial in filter(task.can_make, trials) for value in task.arguments(trial)]
    return all(np.array_equal(value, np.asarray(value).astype(np.int32)) for value in values)


def _not_for_any_operator(attempt: Attempt) -> Slip:
    """Sums are right, and products are not."""
    for event in history(attempt.store(attempt.wrong[0])):
        if isinstance(event, Apply) and event.identity is None:
            return Slip(f"Combine values only with `op`: {event.call} is right only for sums.", event.call, True)
        stored_zero = isinstance(event, Access) and event.kind == "store" and not event.origin and event.value == 0
        zero_operand = isinstance(event, Apply) and (None, 0) in zip(event.origins, event.operands, strict=True)
        if stored_zero or zero_operand:
            return Slip(f"A 0 at {event.call} is right only for sums: write `identity` for 0.", event.call, True)
    return Slip("Sums are right, but products are not. Combine values only with `op`, and write `identity` for 0.")


def _other_form(task: Exercise, attempt: Attempt) -> str:
    other = np.asarray(task.arguments(attempt.trial, confused=True)[-1])
    if not attempt.wrong.size or not np.array_equal(other, attempt.found):
        return ""
    if (other >= attempt.expected).all():
        return "That is the inclusive scan, where the task needs the exclusive one: leave each element's own value out."
    return "That is the exclusive scan, where the task needs the inclusive one: take each element's own value in."


def _tiles(task: Exercise, smallest: Attempt, longest: Attempt) -> str:
    wrong, size, blocks = longest.wrong, longest.found.size, task.blocks(longest.trial.n)
    each = 1 if size == blocks else task.tile  # results a block
    if not wrong.size or size not in (longest.trial.n, blocks) or blocks < 2:
        return ""
    if wrong[0] // each == blocks - 1:
        return (
            "On a long input only the last tile is wrong. It is partly empty: pad it, and don't drop or round it away."
        )
    if smallest.trial.n == task.tile + 1 and wrong[0] == each:
        return (
            "The first tile is right, and the second is not. Check how a block finds its tile, and what it carries in."
        )
    if smallest.trial.n == 2 * task.tile + 1 and wrong[0] == 2 * each:
        return "Two tiles are right, and the third is not. Its prefix must cover all the earlier tiles, once each."
    return ""
