"""What the profiler says of each step of chapter 13b."""

from functools import cache

import numpy as np

from scanedu.display.shown import Shown, folded, node, table, with_code
from scanedu.emulator.profile.findings import KINDS
from scanedu.emulator.profile.kernels import NO_FINDING, Profile
from scanedu.kernels.ladder import LADDER
from scanedu.kernels.sizes import TILE_SIZE
from scanedu.primitives.traced import trace_scan
from scanedu.profiler.drawing import Drawing

FIGURES = "barriers", "requests", "sectors", "bank_conflicts"


@cache
def _profiled(number: int) -> tuple[list[str], Profile, int]:
    """Of whole tiles, one block at a time, so that no tile is late."""
    name, launcher = list(LADDER.items())[number]
    step = getattr(launcher, "__self__", None)
    n = 2 * step.threads * step.items if step else 4 * TILE_SIZE
    _, run = trace_scan(launcher, np.ones(n, np.int32), dtype=np.int32, resident=1)
    cost = run.cost
    return [name, *(f"{1000 * getattr(cost, figure) / n:,.1f}" for figure in FIGURES)], run.profile, n


def profile_step(number: int) -> Shown:
    """Its counts beside those of the step before, its first finding, and its whole profile, folded."""
    rows = [_profiled(each)[0] for each in range(max(number - 1, 0), number + 1)]
    shown = table(["for 1,000 elements", *(figure.replace("_", " ") for figure in FIGURES)], rows)
    _, profile, n = _profiled(number)
    lines = folded("Line by line", Drawing(profile).shown())
    words = [
        f"{KINDS[each.kind].title}, at `{each.site.text}`. For n = {n:,}: {each.counts}"
        for each in profile.findings[:1]
    ]
    return shown + node("p", *with_code(words[0] if words else NO_FINDING)) + lines
