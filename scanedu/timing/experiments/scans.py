"""Experiments on the inclusive sum of int32."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from scanedu.kernels import (
    blelloch,
    blelloch_global,
    blelloch_padded,
    block,
    fallback,
    hillis_steele,
    lookback,
    matrix,
    merge_in_pairs,
    tuned,
)
from scanedu.kernels.ladder import LADDER, VECTORS
from scanedu.kernels.sizes import TILE_SIZE
from scanedu.operators import monoid
from scanedu.primitives.workers.algorithms import LAUNCHERS
from scanedu.sequential.scan import compiled
from scanedu.timing.experiments import peers
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe, digits

TITLE, LAST_STEPS = "Inclusive sum", "The last steps on large arrays"
LARGE = 2**24  # elements, from which on a scan is judged
PAGE_TILE_SIZE = 256  # so that a block with a thread for each element is one that WebGPU allows

BLOCK_SIZES = {f"{threads} threads": VECTORS._replace(threads=threads, items=12).scan for threads in (32, 64, 128, 256)}
# WebGPU can't run these, so it runs the nearest that it can.
STAND_INS: dict[Callable, tuple[str, Callable]] = {
    lookback.scan: ("look-back, by the Fallback of 8c", fallback.scan),
    tuned.scan: ("tuned, in the portable form of 13b", VECTORS.scan),
}

# All that the chapters time, under the names that the benchmark saves them by.
WHOLE: dict[str, Callable] = {
    **LAUNCHERS,
    "blelloch, in global memory": blelloch_global.scan,
    "blelloch, a thread per element": partial(blelloch_global.scan, thread_per_element=True),
    "merge in pairs": merge_in_pairs.scan,
    **LADDER,
    **BLOCK_SIZES,
}
PER_TILE: dict[str, Callable] = {
    module.__name__.rpartition(".")[2]: module.scan_tiles
    for module in (hillis_steele, blelloch, blelloch_padded, block, matrix)
}


def restarting_sums(x: np.ndarray, length: int) -> np.ndarray:
    """They start afresh after every so many elements."""
    return np.pad(x, (0, -x.size % length)).reshape(-1, length).cumsum(axis=1, dtype=x.dtype).ravel()[: x.size]


def _sums(n: int, tile_size: int = 0) -> Case:
    return Case.of(partial(restarting_sums, length=tile_size or n), Recipe("random", n))


_sums_in_page_tiles = partial(_sums, tile_size=PAGE_TILE_SIZE)
LOOPS = {
    "CPU loop": Job(lambda _, x, out: compiled(ADD, True)(x, ADD.identity, out), _sums),
    "NumPy": Job(lambda _, x, out: np.cumsum(x, dtype=x.dtype, out=out), _sums),
}


def _summing(launcher: Callable, *device_and_arrays: Any) -> None:
    launcher(*device_and_arrays, ADD)


def _saved_name(launcher: Any, per_tile: bool) -> str:
    """A launcher that the benchmark doesn't know gets a name that no file has."""

    def essence(each: Any) -> tuple:
        return getattr(each, "func", each), getattr(each, "keywords", {})

    known = PER_TILE if per_tile else WHOLE
    return next((name for name in known if essence(known[name]) == essence(launcher)), repr(launcher))


def small_tiles(launcher: Callable) -> Callable:
    """With tiles that a browser allows, if it takes a tile's size and has not been given one."""
    parameter = inspect.signature(launcher).parameters.get("tile_size")
    is_open = parameter and parameter.default == TILE_SIZE and "tile_size" not in getattr(launcher, "keywords", {})
    return partial(launcher, tile_size=PAGE_TILE_SIZE) if is_open else launcher


def in_page(launcher: Callable, per_tile: bool = False) -> Job:
    case = _sums_in_page_tiles if per_tile else _sums
    return Job(partial(_summing, small_tiles(launcher)), case, _saved_name(launcher, per_tile))


def _with_portable(experiment: Experiment, launchers: Mapping[str, Callable], per_tile: bool) -> Experiment:
    jobs = {}
    for name, launcher in launchers.items():
        if launcher in STAND_INS and STAND_INS[launcher][1] not in launchers.values():
            name, launcher = STAND_INS[launcher]
        jobs[name] = in_page(launcher, per_tile)
    is_smaller = any(small_tiles(each) is not each for each in launchers.values())
    note = f"The plain kernels have tiles of {PAGE_TILE_SIZE} here, as larger blocks are not allowed everywhere."
    title = f"{TITLE} of each tile" if per_tile else TITLE
    return experiment.with_portable(jobs, note if is_smaller else "", title=title)


def sums(launchers: Mapping[str, Callable], per_tile: bool = False, with_peers: bool = False) -> Experiment:
    case = partial(_sums, tile_size=TILE_SIZE) if per_tile else _sums
    experiment = Experiment(
        f"{TITLE} of each tile of {TILE_SIZE}" if per_tile else TITLE,
        {name: Job(partial(_summing, each), case, _saved_name(each, per_tile)) for name, each in launchers.items()},
        LOOPS,
        counted=[TILE_SIZE if per_tile else 8 * TILE_SIZE],
        peer_names=peers.CUB_SCANS if with_peers else {},
    )
    return _with_portable(experiment, launchers, per_tile)


# With so few rivals, this reaches sizes that the sweep of all the scans has no time for.
VERDICT = replace(
    sums({"tuned": tuned.scan}, with_peers=True),
    title="The tuned scan on large arrays",
    loops={},
    timed=[LARGE * 2**k for k in range(5)],
).with_portable(
    {name: in_page(LADDER[name]) for name in list(LADDER)[-3:]},
    title=LAST_STEPS,
    timed=[LARGE * 2**k for k in range(3)],
)


def _sums_in_reverse(n: int) -> Case:
    x = digits(n)
    return Case((x,), x[::-1].cumsum(dtype=x.dtype)[::-1])


def _wide_sums(n: int) -> Case:
    x = digits(n)
    return Case((x,), x.cumsum(dtype=np.int64))


OPTIONS = Experiment(
    "Options of the tuned scan",
    {
        "plain": Job(partial(tuned.scan, monoid=ADD), _sums),
        "reverse": Job(partial(tuned.scan, monoid=ADD, reverse=True), _sums_in_reverse),
        "deterministic": Job(partial(tuned.scan, monoid=ADD, deterministic=True), _sums),
        "widened to int64": Job(partial(tuned.scan, monoid=monoid("add", np.int64)), _wide_sums),
    },
    {},
    timed=[2**k for k in range(10, 27, 2)],
    peer_names=peers.CUB_SCANS,
)
