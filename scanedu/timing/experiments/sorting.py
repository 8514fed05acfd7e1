"""Radix sort, by digits and by bits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scanedu.primitives.sorting import sort
from scanedu.timing.experiments import peers
from scanedu.timing.experiments.definition import Case, Experiment, Job, digits


def _sorted(n: int, dtype: type = np.int32) -> Case:
    keys: np.ndarray = digits(n, 2**31).astype(dtype, copy=False)
    return Case((keys,), np.sort(keys))


def _numpy_sort(_: Any, keys: np.ndarray, out: np.ndarray) -> None:
    out[:] = keys
    out.sort()


def _sorts(case: Callable[[int], Case]) -> dict[str, Job]:
    return {"8 bits a pass": Job(sort, case), "1 bit a pass": Job(partial(sort, algorithm="split"), case)}


SORT = Experiment(
    "Sort",
    _sorts(_sorted),
    {"CPU loop": Job(sort, _sorted), "NumPy": Job(_numpy_sort, _sorted)},
    timed_without_gpu=[2**k for k in range(10, 21)],
    small=Experiment("Sort of bytes", _sorts(partial(_sorted, dtype=np.uint8)), {}, counted=[16, 64, 256]),
    peer_names=peers.SORTS,
)
