"""Follows a wrong result back through its trace, to the line on which it went wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scanedu.emulator.events import Access, Apply, Event, Site, accesses_in
from scanedu.exercises.exam.attempts import Attempt
from scanedu.ranges import EMPTY, WRONG, describe, join


@dataclass(frozen=True)
class Cause:
    sentence: str
    sites: tuple[Site, ...] = ()  # those that it names


def history(event: Event | None) -> Iterator[Event]:
    """The event, and all that its value was made from, nearest first."""
    waiting, seen = [event], set()
    for each in waiting:
        if each and each not in seen:
            seen.add(each)
            yield each
            waiting += each.origins if isinstance(each, Apply) else [getattr(each, "origin", None)]


def read_twice(attempt: Attempt) -> Cause | None:
    """A thread has waited for a flag, and then looks at it again on another line."""
    racing = {event for hazard in attempt.run.hazards for event in hazard.events}
    seen: dict[tuple, Access] = {}
    for again in accesses_in(attempt.run.events, "global"):
        key = again.block, again.thread, again.memory, again.address
        first = seen.get(key)
        is_second_look = first and again.kind in ("poll", "load") and again.call is not first.call
        if first and is_second_look and (again.value != first.value or again in racing):
            return _second_look(first, again)
        if again.kind == "poll" and again.value:
            seen[key] = again
    return None


def _second_look(first: Access, again: Access) -> Cause:
    change = "it can change in between"
    if again.value != first.value:
        change = f"it was {first.value} then, and is {again.value} now"
    sentence = f"`{again.cell}` is read twice, at {first.call} and again at {again.call}: {change}."
    return Cause(f"{sentence} Read it once, into a variable, and go by that.", (first.call, again.call))


def by_ranges(attempt: Attempt) -> Cause | None:
    """For a run on index ranges: the first operation behind the first wrong result that can be no part of it."""
    k = attempt.wrong[0]
    expected = int(attempt.expected.flat[k])
    behind = set(history(attempt.store(k)))
    for event in attempt.run.events:
        if event in behind and isinstance(event, Apply) and event.identity is not None:
            earlier, later = map(int, event.operands)
            if WRONG in (earlier, later):
                return None  # it went wrong outside any operation
            if complaint := _complaint(earlier, later, expected, flagged="heads" in attempt.arguments):
                call = "op({}, {})".format(*describe(np.array([earlier, later])))
                return Cause(complaint.format(site=event.call, call=call, cell=attempt.cell(k)), (event.call,))
    return None


def _complaint(earlier: int, later: int, expected: int, flagged: bool) -> str:
    joined = join(earlier, later)
    if joined == WRONG and join(later, earlier) != WRONG:
        return "The operands are swapped at {site}, which computes {call}. The earlier value must come first."
    if joined == WRONG:
        overlap = max(earlier >> 32, later >> 32) < min(earlier & 0xFFFFFFFF, later & 0xFFFFFFFF)
        how = "counts some elements twice" if overlap else "skips the elements in between"
        return f"At {{site}}, {{call}} {how}. Each operand is written as the range of inputs that it covers."
    if EMPTY not in (joined, expected) and joined >> 32 < expected >> 32:
        (wanted,) = describe(np.array([expected]))
        cause = f"At {{site}}, {{call}} reaches too far back: `{{cell}}` must cover only inputs {wanted}."
        cure = "A cell that takes in an earlier value must take in its flag too, so that it stops at the head."
        return f"{cause} {cure}" if flagged else cause
    return ""


def first_wrong(attempt: Attempt, own_lines: list[Site]) -> Cause:
    """It names the store, and the nearest of the reader's own lines that the value came through."""
    k, rows = attempt.wrong[0], {name: attempt.texts(name) for name in ("expected", "yours")}
    start = f"The first wrong cell is `{attempt.cell(k)}`: it should be {rows['expected'][k]}, but"
    store = attempt.store(k)
    if not store:
        return Cause(f"{start} no thread writes it.")
    own = {site.line for site in own_lines}
    source = next((event.call for event in history(store) if event.call.line in own), store.call)
    sentence = f"{start} {store.who} makes it {rows['yours'][k]}"
    if source.line == store.call.line:
        return Cause(f"{sentence}, at {store.call}.", (store.call,))
    return Cause(f"{sentence}, with a value from {source}.", (source,))
