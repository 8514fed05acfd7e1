"""Small runs of the chapters' kernels, from which "Edit and run" makes its programs."""

from collections.abc import Callable, Collection
from functools import cache, partial
from types import CodeType
from typing import Any

import numpy as np
import scanedu
from scanedu.devices.host import Emulator
from scanedu.kernels import (
    blelloch,
    blelloch_global,
    blelloch_padded,
    block,
    boxes,
    brent_kung,
    broken,
    chained,
    fallback,
    hillis_steele,
    integral,
    integral_tiles,
    ladder,
    lookback,
    matrix,
    merge_in_pairs,
    pack,
    radix_digits,
    reduce_then_scan,
    scan_then_propagate,
    selective,
    sklansky,
    thread_per_segment,
    tuned,
    warp,
)
from scanedu.kernels.ladder import moving, packing
from scanedu.kernels.ladder.kernel import make_finish
from scanedu.operators import monoid
from scanedu.tools import sort
from scanedu.uses.recurrences import COMPOSE
from scanedu.widgets.source import key_of

from edit_and_run.programs import Call, calls_of, program, timed_program

ADD, ADD_32 = monoid("add", np.int64), monoid("add", np.int32)
X = np.array([3, 1, 7, 0, 4, 1, 6, 3])
KEEP = np.array([1, 0, 1, 0, 0, 1, 1, 0], bool)
PLACES = np.array([2, 0, 2, 3, 1, 0, 2, 3])
HEADS = np.array([1, 0, 0, 1, 0, 1, 0, 0], bool)
IMAGE = np.resize(X, (3, 4)).astype(np.uint8)


def _scan(launcher: Callable, n: int = X.size, **options: Any) -> Callable[[], None]:
    return lambda: launcher(Emulator(), np.resize(X, n), _fresh(n), ADD, **options)


def _fresh(n: int, dtype: Any = np.int64) -> np.ndarray:
    return Emulator().empty(n, dtype)


def _selective_scan() -> None:
    x, delta = X.astype(np.float32).reshape(1, 1, 8), KEEP.astype(np.float32).reshape(1, 1, 8)
    decays, ones = np.array([[-1, -4]], np.float32), np.ones((1, 2, 8), np.float32)
    y = _fresh(8, np.float32).reshape(x.shape)
    selective.fused(Emulator(), monoid(COMPOSE, np.float32), x, delta, decays, ones, ones.copy(), y)


def _step(step: ladder.Step) -> None:
    step.scan(Emulator(), X.astype(np.int32), _fresh(X.size, np.int32), ADD_32)


STEPS: dict[Callable, ladder.Step] = {
    partial(_step, step): step for step in vars(ladder).values() if isinstance(step, ladder.Step)
}
# Their last launch is wrong on any other input, unless those before it are run too.
INSEPARABLE: list[Callable[[], object]] = [
    lambda: integral_tiles.fill_table(Emulator(), IMAGE.ravel(), _fresh(12, np.uint32), (3, 4, 1)),
    partial(scanedu.radix_sort, X.astype(np.uint8)),
]
EXAMPLES: list[Callable[[], object]] = [
    *(_scan(module.scan_tiles, tile_size=8) for module in (hillis_steele, blelloch, sklansky, brent_kung)),
    _scan(broken.one_barrier, tile_size=8),
    _scan(hillis_steele.scan),
    _scan(blelloch_global.scan),
    _scan(blelloch_global.scan, thread_per_element=True),
    partial(scanedu.gather, X, PLACES),
    partial(scanedu.shift, X, 3, boundary="reflect"),
    partial(scanedu.scatter, X, np.argsort(X), 8, collisions="atomic"),
    partial(scanedu.scatter, X, PLACES, 4, collisions="merge", op="add"),
    partial(scanedu.scatter, X + 1.0, PLACES, 4, collisions="merge", op="mul"),
    partial(scanedu.scatter, X, PLACES, 4, collisions="priority"),
    partial(scanedu.histogram, X.astype(float), 4, (0, 8)),
    lambda: pack.pack(Emulator(), X, KEEP, _fresh(4), blelloch.scan),
    partial(scanedu.unpack, X[KEEP], KEEP),
    partial(scanedu.split, X, KEEP),
    partial(scanedu.expand, X[:4], [2, 0, 3, 1]),
    _scan(blelloch_padded.scan_tiles, 64, tile_size=64),
    _scan(warp.scan_tiles, 32),
    _scan(block.scan_tiles, 64, tile_size=64),
    _scan(matrix.scan_tiles, 64, tile_size=64, items=2),
    *(_scan(module.scan, 12, tile_size=4) for module in (scan_then_propagate, reduce_then_scan, chained, lookback)),
    _scan(fallback.scan, 12, tile_size=4),
    _scan(merge_in_pairs.scan, 16, tile_size=4),
    _scan(broken.flag_first, 12, tile_size=4),
    partial(scanedu.segmented_scan, X, heads=HEADS, algorithm="sengupta"),
    lambda: thread_per_segment.scan(Emulator(), X, np.array([0, 3, 5, 8]), _fresh(8), ADD),
    lambda: integral.two_passes(Emulator(), IMAGE, _fresh(12, np.uint32).reshape(3, 4)),
    lambda: scanedu.box_sum(scanedu.integral_image(IMAGE), 1, 1, 2, 3),
    lambda: Emulator().launch(boxes.direct_means, 1, 12, IMAGE, np.array([1]), _fresh(12, float)),
    partial(scanedu.box_mean, IMAGE, 1),
    lambda: sort(Emulator(), X, _fresh(8), algorithm="split", bits=1),
    lambda: radix_digits.one_pass(Emulator(), X.astype(np.uint8), X, 0, _fresh(8, np.uint8), _fresh(8)),
    *STEPS,
    lambda: packing.pack(Emulator(), X.astype(np.int32), KEEP.astype(np.int32), _fresh(4, np.int32)),
    _scan(tuned.scan, 64),
    _scan(tuned.scan, 64, deterministic=True),
    _selective_scan,
    *INSEPARABLE,
]


@cache
def recorded() -> list[list[tuple[Call, set[CodeType]]]]:
    """The launches of each example, with all the code that each reaches."""
    return [[(call, call.reaches()) for call in calls_of(example)] for example in EXAMPLES]


def program_for(shown: Collection[str]) -> str:
    """One that runs those functions, or "" if they are no kernels. They are named by key_of."""

    def shown_in(number: int) -> set[CodeType]:
        return {code for _, codes in recorded()[number] for code in codes if key_of(code) in shown}

    def coverage(number: int) -> tuple[int, bool]:
        """Two steps may differ only in their items."""
        step = STEPS.get(EXAMPLES[number])
        return len(set(map(key_of, shown_in(number)))), bool(step and f"ITEMS={step.items}" in shown)

    best, *others = sorted(range(len(EXAMPLES)), key=coverage, reverse=True)
    if not shown_in(best):
        return ""
    if step := STEPS.get(EXAMPLES[best]):
        return timed_program(step.kernel(ADD_32), make_finish(ADD_32) if step.movers is moving.by_vectors else None)
    runs = [_launches_for(best, shown)]
    for number in others:
        missing = set(shown) - {_kernel_key(call) for run in runs for call in run}
        if any(_kernel_key(call) in missing for call, _ in recorded()[number]):
            runs.append(_launches_for(number, missing))
    return program(*runs)


def _kernel_key(call: Call) -> str:
    return key_of(call.kernel.py_func.__code__)


def _launches_for(number: int, shown: Collection[str]) -> list[Call]:
    """Those of an example, from the first that reaches one of the functions to the last."""
    launches = recorded()[number]
    wanted = [k for k, (_, codes) in enumerate(launches) if any(key_of(code) in shown for code in codes)]
    first = 0 if EXAMPLES[number] in INSEPARABLE else wanted[0]
    return [call for call, _ in launches[first : wanted[-1] + 1]]
