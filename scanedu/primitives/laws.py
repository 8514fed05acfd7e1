"""Looks for values on which an operator breaks the laws that a scan relies on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Any

import numpy as np

from scanedu.operators import Monoid, Operator, monoid
from scanedu.primitives.inputs.arguments import whole_number

SMALL = [0, 1, 2, 3, -1, -2]


@dataclass(frozen=True, repr=False)
class Finding:
    """kind is "associativity", "identity" or "commutativity" for a broken law, else "rounding" or "none found"."""

    kind: str
    values: tuple
    text: str

    def __repr__(self) -> str:
        return self.text


def check_operator(
    op: Any, dtype: Any = np.int64, *, values: Sequence | None = None, tries: int = 2000, seed: int = 0
) -> Finding:
    """Try an operator, as compiled for that type, on small values and then on random ones.

    If it is meant only for some values, such as those that aren't negative, give a list of them.
    """
    m, tries = monoid(op, dtype), whole_number(tries, "tries", lowest=1)
    if values is not None and not (isinstance(values, Sequence | np.ndarray) and len(values)):
        raise ValueError(f"values must be a list of values to try, not {values!r}.")
    triples = list(islice(_triples(m, values, np.random.default_rng(whole_number(seed, "seed", lowest=0))), tries))

    def f(earlier: Any, later: Any) -> Any:
        return m.held(m.on_cpu(earlier, later), "A result")

    rounded = None
    for a, b, c in triples:
        left, right = f(f(a, b), c), f(a, f(b, c))
        if not _close(left, right):
            text = f"with a, b, c = {_text(a, b, c)}, (a ⊕ b) ⊕ c is {_text(left)} but a ⊕ (b ⊕ c) is {_text(right)}."
            if not _close(left, right, a, b, c, f(a, b), f(b, c)):
                return Finding("associativity", (a, b, c), f"Not associative: {text}")
            rounded = rounded or Finding("rounding", (a, b, c), text)
    for a, b, _ in triples:
        for x, y in [(m.identity, b), (b, m.identity)]:
            if not _close(f(x, y), b, b, digits_lost=0.05):
                return Finding("identity", (b,), f"Wrong identity: {_text(x)} ⊕ {_text(y)} is {_text(f(x, y))}.")
        if isinstance(op, Operator) and op.commutative and not _close(f(a, b), f(b, a), a, b):
            text = f"{_text(a)} ⊕ {_text(b)} is {_text(f(a, b))}, but swapped it is {_text(f(b, a))}."
            return Finding("commutativity", (a, b), f"Not commutative: {text}")
    if rounded:
        return Finding("rounding", rounded.values, f"Only rounding differs, in {len(triples):,} tries: {rounded.text}")
    return Finding("none found", (), f"No broken law was found in {len(triples):,} tries. That is evidence, not proof.")


def _triples(m: Monoid, values: Sequence | None, random: np.random.Generator) -> Iterator[tuple]:
    """Small ones first, so that a counterexample is easy to check in one's head."""
    if values is not None:
        pool = [m.held(value, "Each of values") for value in values]
        small = pool[:6]
    else:
        numbers = [*np.array(SMALL).astype(m.dtype), *_random_numbers(m.dtype, random)]
        small = numbers[:6] if m.width == 1 else list(product(numbers[:2], numbers[:3]))
        pool = numbers if m.width == 1 else list(zip(numbers, random.permutation(numbers), strict=True))
    exhausted = values is not None and len(pool) <= 6
    drawn = iter(lambda: tuple(pool[k] for k in random.integers(len(pool), size=3)), None)
    return chain(product(small, repeat=3), () if exhausted else drawn)


def _random_numbers(dtype: np.dtype, random: np.random.Generator) -> np.ndarray:
    """Of many sizes."""
    sizes = 10.0 ** random.uniform(-1, 3 if dtype.kind == "f" else min(9, 2 * dtype.itemsize), 200)
    numbers = sizes * random.choice([-1, 1], sizes.size)
    return (numbers if dtype.kind == "f" else numbers.astype(np.int64)).astype(dtype)


def _close(x: Any, y: Any, *involved: Any, digits_lost: float = 0.3) -> bool:
    """Equal or, for floats, differing only in that share of the digits of the largest value involved."""
    x, y = np.asarray(x), np.asarray(y)
    if x.dtype.kind != "f" or not involved:
        return np.array_equal(x, y, equal_nan=True)
    sizes = np.abs(np.array([x, y, *involved]))
    tolerance = np.finfo(x.dtype).eps ** (1 - digits_lost) * sizes[np.isfinite(sizes)].max(initial=0)
    return bool(np.allclose(x, y, rtol=0, atol=tolerance, equal_nan=True))


def _text(*values: Any) -> str:
    return ", ".join(f"({_text(*value)})" if isinstance(value, tuple) else str(value) for value in values)
