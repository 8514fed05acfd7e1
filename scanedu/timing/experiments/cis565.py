"""The two experiments of the published CIS 565 report: an exclusive sum, and a pack that drops zeros."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from scanedu.kernels import blelloch_global, hillis_steele, tuned
from scanedu.sequential.scan import compiled
from scanedu.timing import published
from scanedu.timing.experiments.definition import ADD, Case, Experiment, Job
from scanedu.timing.experiments.inputs import digits
from scanedu.timing.experiments.moving import PACK

SIZES = [2**21 - 3, 2**21]


def _exclusive(n: int) -> Case:
    x = digits(n)
    return Case((x,), np.cumsum(x, dtype=x.dtype) - x)


def _without_zeros(n: int) -> Case:
    x = digits(n)
    return Case((x, x != 0), x[x != 0], room=n)


def _scan(launcher: Callable) -> Job:
    return Job(partial(launcher, monoid=ADD, inclusive=False), _exclusive)


SCANS = Experiment(
    "Exclusive sum",
    {
        published.NAIVE: _scan(hillis_steele.scan),
        published.TREE: _scan(blelloch_global.scan),
        "the tuned kernel": _scan(tuned.scan),
    },
    {"CPU loop": Job(lambda _, x, out: compiled(ADD, False)(x, ADD.identity, out), _exclusive)},
    timed=SIZES,
    timed_without_gpu=SIZES,
)
PACKS = Experiment(
    "Pack, keeping three quarters",
    {name: replace(job, case=_without_zeros) for name, job in PACK.kernels.items()},
    {name: replace(job, case=_without_zeros) for name, job in PACK.loops.items()},
    timed=SIZES,
    timed_without_gpu=SIZES,
)
