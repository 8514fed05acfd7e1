"""Sets a stage of the capstone beside the book's own scans, by counts."""

from collections.abc import Callable
from functools import cache

import numpy as np

from scanedu.emulator.events import accesses_in
from scanedu.emulator.profile.waiting import waits_in_a_row
from scanedu.emulator.traces import Trace
from scanedu.exercises.kinds.stage import FIXED_THREADS
from scanedu.exercises.samples import Trial
from scanedu.kernels import chained, lookback, reduce_then_scan
from scanedu.phrases import counted
from scanedu.primitives.traced import trace_scan

SCORED, SCORED_THREADS = 512, 32  # elements, and threads a block
WAIT = 50  # points, where a word or a barrier is one. It is a rule of thumb
SCORING = Trial(
    SCORED,
    threads=SCORED_THREADS,
    dtype=np.int32,
    circumstance=f"int32 and `threads` = {SCORED_THREADS}",
    advice=FIXED_THREADS,
)
RIVALS = {"chain": chained.scan, "reduce-then-scan": reduce_then_scan.scan, "look-back": lookback.scan}


def points_of(run: Trace) -> tuple[int, str]:
    """With what they are for. A launch is a wait too, as it starts only when the one before has ended."""
    cost = run.cost
    waits = sum(1 + waits_in_a_row(launch, accesses_in(launch.events, "global", "poll")) for launch in run.launches)
    counts = f"{cost.words:,} words, {cost.barriers:,} barriers and {counted(waits, 'wait')} in a row"
    return cost.words + cost.barriers + WAIT * waits, counts


@cache
def _points_of_the_books(launcher: Callable) -> int:
    _, run = trace_scan(launcher, np.ones(SCORED, np.int32), dtype=np.int32, tile_size=2 * SCORED_THREADS)
    return points_of(run)[0]


def score(run: Trace) -> list[str]:
    """From a run of the SCORING trial."""
    points, counts = points_of(run)
    books = {name: _points_of_the_books(launcher) for name, launcher in RIVALS.items()}
    listed = ", ".join(f"{name} {each:,}" for name, each in books.items())
    return [
        f"Your score is {points:,}, and less is better. For {SCORED} int32 with `threads` = {SCORED_THREADS} it takes "
        f"{counts}, and a wait counts as {WAIT}.",
        f"The book's scans get: {listed}. A good score is within a tenth of the last of those.",
    ]
