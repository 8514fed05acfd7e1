"""The exercises of chapter 12."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY, Sample


def _horner(c: Sample) -> tuple:
    factors, values = c.integers(-2, 4), [0]
    for a, b in zip(factors, c.x, strict=True):
        values.append(a * values[-1] + b)
    return factors, c.x, np.array(values[1:])


@exercise(
    _horner,
    lengths=range(1, 9),
    budget={"accesses": 24, "span": 10},
    values=ANY,
    hints=[
        "The earlier map is applied first, and this thread's map to its result.",
        "`a * (earlier_a * h + earlier_b) + b`: collect the terms.",
    ],
)
@cuda.jit
def compose_maps(factors: Array, terms: Array, out: Array) -> None:
    """Compose the maps.

    These are the steps of Hillis-Steele on pairs, for `h = factors[i] * h + terms[i]` from `h = 0`. Give the thread its
    new `a` and `b`.
    """
    pairs = cuda.shared.array((2, 8), np.int64)
    t = cuda.threadIdx.x
    a, b = (factors[t], terms[t]) if t < out.size else (1, 0)
    for distance in (1, 2, 4):
        pairs[0, t], pairs[1, t] = a, b
        cuda.syncthreads()
        if t >= distance:
            earlier_a, earlier_b = pairs[0, t - distance], pairs[1, t - distance]
            a, b = a * earlier_a, a * earlier_b + b  # gap
        cuda.syncthreads()
    if t < out.size:
        out[t] = b


def _runs(c: Sample) -> tuple:
    x = c.x[np.cumsum(np.append(0, c.flags()[1:]))]
    heads = np.append(True, x[1:] != x[:-1])
    return x, np.cumsum(heads) - 1, np.append(np.flatnonzero(heads), c.n)


@exercise(
    _runs,
    values=ANY,
    budget={"accesses": 12},
    hints=[
        "A head writes its own position, at its run's number.",
        "One thread must also write the last offset, `x.size`.",
    ],
)
@cuda.jit
def run_offsets(x: Array, runs: Array, out: Array) -> None:
    """Where the runs start.

    A scan of the heads has given each element the number of its run, from 0. Find the runs' offsets, in the $n + 1$
    form, whose differences are their lengths. `[5, 5, 7, 5]` gives `[0, 2, 3, 4]`.
    """
    i = cuda.grid(1)
    # Your code: this element's part, if there is such an element.
    if i < x.size and (i == 0 or x[i] != x[i - 1]):
        out[runs[i]] = i
    if i == 0:
        out[out.size - 1] = x.size


def _account(c: Sample) -> tuple:
    """The usual changes never empty the reservoir, which would cut a plain loop's chain of operations short."""
    changes, balances = c.x - c.pick(0, 5, 4, 0, 0, 0, 0, 0, 0, 0), [0]
    for change in changes:
        balances.append(max(balances[-1] + change, 0))
    return changes, np.array(balances[1:])


@exercise(
    _account,
    threads=32,
    lengths=range(1, 33),
    budget={"accesses": 56, "span": 24},
    rule=methods.in_few_steps(24),
    values=ANY,
    hints=[
        "Each step is a map of the form `max(level + shift, floor)`, with `shift = changes[i]` and `floor = 0`.",
        "Two such maps make a third: the shifts add, and the floor is `max(earlier_floor + shift, floor)`.",
        "Scan the pairs as in the first exercise, and apply each result to 0.",
    ],
)
@cuda.jit
def reservoir(changes: Array, out: Array) -> None:
    """Find the scan.

    A reservoir starts empty, and each day `level = max(level + changes[i], 0)`. That is not associative as it stands.
    Find the levels on up to 32 days, in $\\log n$ steps.
    """
    pairs = cuda.shared.array((2, 32), np.int64)
    t = cuda.threadIdx.x
    shift, floor = changes[t] if t < out.size else 0, 0
    for distance in (1, 2, 4, 8, 16):
        pairs[0, t], pairs[1, t] = shift, floor
        cuda.syncthreads()
        if t >= distance:
            floor = max(pairs[1, t - distance] + shift, floor)
            shift += pairs[0, t - distance]
        cuda.syncthreads()
    if t < out.size:
        out[t] = max(shift, floor)
