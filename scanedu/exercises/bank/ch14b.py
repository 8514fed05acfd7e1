"""The exercises of chapter 14b."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise
from scanedu.exercises.samples import ANY, Sample


def _nucleus(c: Sample) -> tuple:
    sums = c.inclusive(np.sort(c.x)[::-1])
    target = c.pick(sums[-1] // 2 + 1, 1, sums[-1], sums[c.n // 2], sums[0] + (c.n > 1))
    return sums, int(target), np.array([np.searchsorted(sums, target) + 1])


@exercise(
    _nucleus,
    values=range(1, ANY.stop),
    budget={"accesses": 6},
    hints=[
        "Exactly one element's sum reaches the target while the sum before it does not.",
        "Before the first element, the sum is 0.",
    ],
)
@cuda.jit
def nucleus(sums: Array, target: int, out: Array) -> None:
    """How many tokens stay?

    `sums` is the inclusive scan of some positive weights. Let `out[0]` be the fewest of them that add up to `target` or
    more. The target is at least 1, and at most the total.
    """
    i = cuda.grid(1)
    if i < sums.size:
        before = sums[i - 1] if i > 0 else 0
        if before < target <= sums[i]:  # gap
            out[0] = i + 1


def _routed(c: Sample) -> tuple:
    experts = c.integers(0, c.pick(3, 1, 2, 5, 40))
    chosen = experts[:, None] == np.arange(experts.max() + 1)
    starts = c.exclusive(chosen.sum(axis=0))
    return c.x, experts, np.cumsum(chosen, axis=0) - chosen, starts, c.x[np.argsort(experts, kind="stable")]


@exercise(
    _routed,
    budget={"accesses": 8},
    values=ANY,
    hints=[
        "A token's place is where its expert's queue starts, plus how many tokens are ahead of it there.",
        "Only one entry of `ahead[i]` matters: that of the token's own expert.",
    ],
)
@cuda.jit
def route(tokens: Array, experts: Array, ahead: Array, starts: Array, out: Array) -> None:
    """Send the tokens to their experts.

    `ahead[i, e]` counts the tokens before `i` that chose expert `e`, and `starts[e]` those that chose a lower expert.
    Group the tokens by expert, keeping their order.
    """
    i = cuda.grid(1)
    # Your code: send token i to its place, if there is such a token.
    if i < tokens.size:
        expert = experts[i]
        out[starts[expert] + ahead[i, expert]] = tokens[i]


def _attention(c: Sample) -> tuple:
    queries, keys = c.random.integers(-9, 10, (2, c.n))
    return queries, keys, c.x, c.exclusive(c.totals(keys * c.x, 8)), queries * c.inclusive(keys * c.x)


@exercise(
    _attention,
    budget={"accesses": 28},
    values=ANY,
    hints=[
        "The result is the query times the sum of `keys[j] * values[j]`, over every `j` up to and including `i`.",
        "The part of that sum from earlier chunks is in `before`. Loop over the rest, from the chunk's start.",
    ],
)
@cuda.jit
def chunk_attention(queries: Array, keys: Array, values: Array, before: Array, out: Array) -> None:
    """The third phase of attention.

    Here queries, keys and values are single numbers, and a chunk has 8 tokens. `before[chunk]` is the sum of key times
    value over all the earlier chunks. Find each token's linear attention.
    """
    i, chunk = cuda.grid(1), cuda.blockIdx.x
    if i < out.size:
        state = before[chunk]
        for j in range(8 * chunk, i + 1):
            state += keys[j] * values[j]
        out[i] = queries[i] * state
