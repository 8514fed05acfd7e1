"""What an answer is tried on: first the exercise's own lengths, and then whatever those are too kind to show."""

from collections.abc import Iterator

from scanedu.emulator.traces import Schedule
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.samples import IN_ORDER, PATTERNS, SCHEDULES, Trial

CROWD = 64  # blocks that run at once
FIXED_SIZE = (
    "Short inputs are right. Look for a size that is fixed but should grow: a loop's bound, a grid, a scratch array, "
    "the levels of totals, or a type that is too small for a count."
)
SHORT_WALK = "The nearest prefix can be any distance back. Walk on until you meet one."
NO_ROOM = "A block must not count on any other running, unless that one has taken an earlier ticket."
IMPATIENT = "A message can take any time to come. Never go on as if it had: wait, or total that very tile yourself."


def usual(task: Exercise) -> Iterator[Trial]:
    """The easiest to read come first."""
    lengths, plain = task.awkward_lengths(), range(len(SCHEDULES))
    yield from (Trial(n, seed=seed) for n in lengths for seed in plain)
    if task.takes_operator:
        yield from (Trial(n, "multiplication") for n in lengths)
        # Once sums are right, only blocks that wait for each other can make the schedule matter.
        yield from (Trial(n, "index ranges", seed) for n in lengths for seed in plain[: task.blocks(n)])

    patterned, several_tiles = [], task.patterned_length()
    for seed in range(len(plain), len(PATTERNS)):
        patterned += [
            Trial(n, seed=seed)
            for n in dict.fromkeys([min(lengths[seed % len(lengths)], several_tiles), several_tiles])
        ]
    if task.takes_operator:
        patterned.append(Trial(lengths[-1], "multiplication", PATTERNS.index("holes")))
    yield from filter(task.can_make, patterned)

    for schedule in task.schedules:
        circumstance = "" if schedule.starved is None else f"block {schedule.starved} starved"
        yield task.strictest(lengths[-1], schedule=schedule, circumstance=circumstance)
        yield Trial(several_tiles, "multiplication", schedule=schedule, circumstance=circumstance)


def growing(task: Exercise) -> list[Trial]:
    """They differ only in length, so whatever differs between their traces is the length's doing."""
    longer = [task.strictest(n, schedule=IN_ORDER, advice=FIXED_SIZE) for n in task.long_lengths()]
    return list(filter(task.can_make, longer))


def long_patterns(task: Exercise) -> list[Trial]:
    """Other choices of `pick`, other ends to the last tile, and the pattern in which counts are at their largest."""
    longer = []
    for n in task.long_lengths()[:1]:
        longer += [Trial(n + k * task.step, seed=seed, advice=FIXED_SIZE) for k, seed in enumerate(task.long_seeds)]
    return list(filter(task.can_make, longer))


def one_at_a_time(task: Exercise) -> Trial:
    schedule = Schedule(3, resident=1, order="reverse")
    return task.strictest(task.lengths[-1], schedule=schedule, circumstance="one block at a time", advice=NO_ROOM)


def held_up(task: Exercise, patience: int) -> Trial:
    """A block takes its ticket, and then no more turns. The last starts late, and so needs it. To wait is right."""
    schedule = Schedule(order="forward", resident=8, starved=2, first_turns=2, hurried=True, patience=patience)
    n = 8 * task.tile
    return task.strictest(n, schedule=schedule, circumstance="block 2 held up", advice=IMPATIENT)


def crowded(task: Exercise) -> Trial:
    """The last block looks back over most of the others before they have a prefix."""
    schedule = Schedule(resident=CROWD, order="forward", hurried=True)
    circumstance = "all its blocks running at once"
    return task.strictest(CROWD * task.tile, schedule=schedule, circumstance=circumstance, advice=SHORT_WALK)
