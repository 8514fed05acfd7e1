"""Sets a stage of the capstone beside the book's own scans: by counts, and on a CUDA card by time."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from scanedu.devices.gpu import Gpu, is_real
from scanedu.emulator.cost import Cost
from scanedu.exercises.kinds.stage import FIXED_THREADS
from scanedu.exercises.rules.methods import Run
from scanedu.exercises.samples import Trial
from scanedu.kernels import lookback, reduce_then_scan, tuned
from scanedu.operators import monoid
from scanedu.primitives.traced import trace_scan

SCORED, SCORED_THREADS = 512, 32  # elements, and threads a block
SCORING = Trial(
    SCORED,
    threads=SCORED_THREADS,
    dtype=np.int32,
    circumstance=f"int32 and `threads` = {SCORED_THREADS}",
    advice=FIXED_THREADS,
)
TIMED, TIMED_THREADS = 2**24, 256
RIVALS: dict[str, tuple[Callable, dict[str, Any]]] = {
    "reduce-then-scan": (reduce_then_scan.scan, {"tile_size": 2 * SCORED_THREADS}),
    "look-back": (lookback.scan, {"tile_size": 2 * SCORED_THREADS}),
    "the tuned kernel": (tuned.scan, {"threads": SCORED_THREADS}),
}


@cache
def _books(name: str) -> Cost:
    launcher, options = RIVALS[name]
    return trace_scan(launcher, np.ones(SCORED, np.int32), dtype=np.int32, **options)[1].cost


def score(run: Run) -> list[str]:
    """From a run of the SCORING trial, which it uses up."""
    cost = run.cost
    run.discard()
    costs = {"Yours": cost} | {f"The book's {name.removeprefix('the ')}": _books(name) for name in RIVALS}
    return [f"Your score, for {SCORED:,} int32 with `threads` = {SCORED_THREADS}. Less is better."] + [
        f"{name}: {cost.words:,} words, {cost.requests:,} requests and {cost.barriers:,} barriers."
        for name, cost in costs.items()
    ]


def race_on_gpu(answer: Callable) -> str:
    """It raises ValueError if the results are wrong."""
    from scanedu.timing.experiments.scans import sums
    from scanedu.timing.report import measure
    from scanedu.timing.tables import ms

    def yours(device: Any, x: Any, out: Any, _: Any) -> None:
        scan(x, out)

    add = monoid("add", np.int32)
    scan, card = answer(add.op, add.identity, TIMED_THREADS), Gpu().card
    n = TIMED if is_real(card) else 2**13
    result, _ = measure(replace(sums({"yours": yours}, with_peers=True), loops={}, timed=[n]), seconds=2)
    if not is_real(card):
        return f"It is right on {card} too. That is no real GPU, so it has no time to give."
    points = result.points(n)
    has_gpu_time = all(point.gpu for point in points.values())
    times = {name: point.gpu if has_gpu_time and point.gpu else point.call for name, point in points.items()}
    listed = "; ".join(f"{name}, {ms(timing.median)} ms" for name, timing in times.items())
    kind = "GPU time" if has_gpu_time else "call time (yours waits for the GPU, as a copy from the host does)"
    return f"On {card}, with blocks of {TIMED_THREADS} threads, {n:,} int32 take this much {kind}: {listed}."
