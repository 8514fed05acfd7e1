"""What an answer is tried on: first the exercise's own lengths, and then whatever those are too kind to show."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from scanedu.emulator.traces import Schedule
from scanedu.exercises.attempts import SCHEDULES
from scanedu.exercises.definition import Exercise
from scanedu.exercises.samples import PATTERNS, SPREAD, Trial

CROWD = 64  # blocks that run at once
IN_ORDER = SCHEDULES[2]  # in which an answer that never waits has little to do twice

FIXED_SIZE = (
    "Short inputs are right. Look for a size that is fixed but should grow: a loop's bound, a grid, a scratch array, "
    "the levels of totals, or a type that is too small for a count."
)
FIXED_THREADS = (
    "With `threads` = 8 it is right. Look for a number that should be `threads`, or for code that takes a block to be "
    "one warp."
)
FIXED_TYPE = "With int64 it is right. Look for a type that should be `x.dtype`."
SHORT_WALK = "The nearest prefix can be any distance back. Walk on until you meet one."
NO_ROOM = "A block must not count on any other running, unless that one has taken an earlier ticket."
IMPATIENT = "A message can take any time to come. Never go on as if it had."


def usual(task: Exercise) -> Iterator[Trial]:
    """The easiest to read come first."""
    lengths, plain = task.awkward_lengths(), range(len(SCHEDULES))
    yield from (Trial(n, seed=seed) for n in lengths for seed in plain)
    if task.takes_operator:
        yield from (Trial(n, "multiplication") for n in lengths)
        # Once sums are right, only blocks that wait for each other can make the schedule matter.
        yield from (Trial(n, "index ranges", seed) for n in lengths for seed in plain[: task.blocks(n)])

    patterned, several_tiles = [], lengths[-2 if task.is_stage and task.any_length else -1]  # a stage is slow to run
    for seed in range(len(plain), len(PATTERNS)):
        patterned += [
            Trial(n, seed=seed)
            for n in dict.fromkeys([min(lengths[seed % len(lengths)], several_tiles), several_tiles])
        ]
    if task.takes_operator:
        patterned.append(Trial(lengths[-1], "multiplication", PATTERNS.index("holes")))
    yield from filter(task.can_make, patterned)

    for schedule in task.schedules:
        yield _strictest(task, lengths[-1], schedule=schedule)
        yield Trial(several_tiles, "multiplication", schedule=schedule)


def _strictest(task: Exercise, n: int, **how: Any) -> Trial:
    """Index ranges stand for every operator, and need 64 bits."""
    trial = Trial(n, "index ranges") if task.takes_operator else Trial(n, seed=SPREAD)
    return replace(trial, **how)


def growing(task: Exercise) -> list[Trial]:
    """They differ only in length, so whatever differs between their traces is the length's doing."""
    longer = [_strictest(task, n, schedule=IN_ORDER, advice=FIXED_SIZE) for n in task.long_lengths()]
    return list(filter(task.can_make, longer))


def long_patterns(task: Exercise) -> list[Trial]:
    """Other choices of `pick`, other ends to the last tile, and the pattern in which counts are at their largest."""
    seeds = [] if task.is_stage else [1, 2, PATTERNS.index("highest"), 0]
    longer = []
    for n in task.long_lengths()[:1]:
        longer += [Trial(n + k * task.step, seed=seed, advice=FIXED_SIZE) for k, seed in enumerate(seeds)]
    return list(filter(task.can_make, longer))


def other_blocks(task: Exercise) -> Iterator[Trial]:
    """For a stage, which is told its threads and its type."""

    def with_threads(threads: int, n: int, schedule: Schedule = IN_ORDER) -> Trial:
        how = {"circumstance": f"`threads` = {threads}", "advice": FIXED_THREADS}
        return _strictest(task, n, threads=threads, schedule=schedule, **how)

    if task.any_length:
        yield from (with_threads(16, 5 * 16 - 3, schedule) for schedule in task.schedules[:3])
        yield from (with_threads(64, 2 * 64 + 1), with_threads(256, 200))
    else:
        yield from (with_threads(threads, n) for threads in (16, 32, 64, 256) for n in (threads // 2 + 1, threads))
    yield Trial(
        task.awkward_lengths()[-2],
        dtype=np.int32,
        seed=PATTERNS.index("small"),
        circumstance="int32",
        advice=FIXED_TYPE,
    )


def one_at_a_time(task: Exercise) -> Trial:
    schedule = Schedule(3, resident=1, order="reverse")
    return _strictest(task, task.lengths[-1], schedule=schedule, circumstance="one block at a time", advice=NO_ROOM)


def held_up(task: Exercise, patience: int) -> Trial:
    """A block takes its ticket, and then no more turns. The last starts late, and so needs it. To wait is right."""
    schedule = Schedule(order="forward", resident=8, starved=2, first_turns=2, hurried=True, patience=patience)
    n = 8 * task.tile
    return _strictest(task, n, schedule=schedule, circumstance="block 2 held up", advice=IMPATIENT)


def crowded(task: Exercise) -> Trial:
    """The last block looks back over most of the others before they have a prefix."""
    schedule = Schedule(resident=CROWD, order="forward", hurried=True)
    circumstance = "all its blocks running at once"
    return _strictest(task, CROWD * task.tile, schedule=schedule, circumstance=circumstance, advice=SHORT_WALK)
