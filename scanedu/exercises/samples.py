"""The inputs that an answer is tried on, and the definitions that its results are held against."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from scanedu.emulator.traces import Schedule
from scanedu.ranges import EMPTY, JOIN, join, singles

OPERATORS: dict[str, tuple[Any, Any, int]] = {  # for kernels, for NumPy, and the identity
    "addition": ("add", np.add, 0),
    "multiplication": ("mul", np.multiply, 1),
    "index ranges": (JOIN, np.frompyfunc(join, 2, 1), EMPTY),
}
DIGITS = range(1, 10)
LARGE = range(-(2**40), 2**40)  # these need 64 bits, and leave room for the sum of a long input
ANY = range(-(2**54), 2**54)  # not even a float64 holds these

# A sample's seed chooses its pattern. The plain ones come first, since a failure on those is the easiest to read.
PATTERNS: tuple[str, ...] = (
    "plain",
    "plain",
    "plain",
    "small",
    "runs",
    "edges",
    "lowest",
    "highest",
    "rising",
    "spread",
)
PATTERNS += ("zeros", "minus ones", "holes", "one minus one")  # which an answer may mistake for "nothing there"
SPREAD = PATTERNS.index("spread")
SMALL = 256  # values, in a range that is as easy to read as digits are

SCHEDULES = [Schedule(0), Schedule(1, resident=2, order="reverse"), Schedule(2, resident=8, order="forward")]
IN_ORDER = SCHEDULES[2]  # in which an answer that never waits has little to do twice


@dataclass(frozen=True)
class Trial:
    """Says how to make one input, and how to run an answer on it."""

    n: int
    operator: str = "addition"
    seed: int = 0  # chooses the pattern, and the schedule unless that is given
    draw: int = 0  # another gives other numbers, in the same pattern
    schedule: Schedule | None = None
    threads: int | None = None  # for a stage of the capstone, if not the usual
    dtype: type = np.int64  # likewise
    circumstance: str = ""  # what is unusual in it, to go after "with"
    advice: str = ""  # for an answer that fails it, after passing the usual ones
    is_profiled: bool = False  # as the usual one always is


class Sample:
    """What an exercise's ``example`` makes its arguments from. All arrays are ``int64``.

    The checker asks for each length in several patterns. Arguments that are made by ``x``, ``integers``, ``flags`` and
    ``pick`` then meet their edge cases, which chance alone would seldom bring.

    Attributes:
        n: The length.
        x: That many values to combine. They are the exercise's ``values``, or index ranges.
        random: A seeded NumPy generator, for any other input.
        identity: The identity of the operator being tried.
    """

    def __init__(self, trial: Trial, values: range = DIGITS, confused: bool = False) -> None:
        self.n, self.random = trial.n, np.random.default_rng([trial.n, trial.seed, trial.draw])
        self._seed, self._pattern, self._confused = trial.seed, PATTERNS[trial.seed % len(PATTERNS)], confused
        _, self._ufunc, self.identity = OPERATORS[trial.operator]
        numbers = self.integers(values.start, values.stop)
        self.x = singles(trial.n) if trial.operator == "index ranges" else numbers

    def integers(self, low: int, high: int, shape: Any = None) -> np.ndarray:
        """``n`` numbers, or that shape of them, from ``low`` up to but not including ``high``.

        By turns they are small, repeated, extreme, all alike, rising, and spread over the whole range.
        """
        shape = self.n if shape is None else shape
        size, pattern = int(np.prod(shape)), self._pattern
        alike = {"lowest": low, "highest": high - 1, "zeros": 0, "minus ones": -1}
        if pattern == "edges":
            numbers = self.random.choice([k for k in (low, -1, 0, 1, high - 1) if low <= k < high], size)
        elif pattern in alike:
            numbers = np.full(size, min(max(alike[pattern], low), high - 1))
        elif pattern == "spread" or high - low <= SMALL:
            numbers = self.random.integers(low, high, size)
        else:
            numbers = self.random.integers(*_nearest(DIGITS if pattern == "plain" else range(-9, 10), low, high), size)
        if pattern == "runs":
            numbers = numbers[np.cumsum(self.random.random(size) < 0.3).clip(max=size - 1)]
        if pattern == "holes" and low <= 0 < high:
            numbers[::5] = 0
        if pattern == "one minus one" and low < 0 < high:  # so that every prefix is -1
            numbers = np.where(np.arange(size) == 0, -1, 0)
        if pattern == "rising":
            numbers = np.sort(numbers)
        return numbers.astype(np.int64).reshape(shape)

    def flags(self, chance: float = 0.5) -> np.ndarray:
        """``n`` zeros and ones. Usually a one has that chance. By turns there are none, all, or the last."""
        if self._pattern in ("plain", "spread"):
            return (self.random.random(self.n) < chance).astype(np.int64)
        return self.integers(0, 2)

    def pick(self, usual: Any, *others: Any) -> Any:
        """One of these, for an argument such as a width. The budget is held against the first."""
        return others[(self._seed - 1) % len(others)] if self._seed and others else usual

    def inclusive(self, values: Any, restart: Any = None) -> np.ndarray:
        """The scan, which starts afresh every ``restart`` elements, or wherever an array of heads says."""
        return np.concatenate([both[:-1] if self._confused else both[1:] for both in self._scans(values, restart)])

    def exclusive(self, values: Any, restart: Any = None) -> np.ndarray:
        """The same, for the exclusive scan."""
        return np.concatenate([both[1:] if self._confused else both[:-1] for both in self._scans(values, restart)])

    def totals(self, values: Any, restart: Any = None) -> np.ndarray:
        """The total of each piece."""
        return np.array([both[-1] for both in self._scans(values, restart)])

    def prefixes(self, values: Any) -> np.ndarray:
        """The n + 1 form."""
        return self._ufunc.accumulate(np.append(self.identity, values).astype(np.int64)).astype(np.int64)

    def _scans(self, values: Any, restart: Any) -> list[np.ndarray]:
        starts = np.flatnonzero(restart) if np.ndim(restart) else range(0, len(values), restart or len(values))
        return [self.prefixes(values[start:stop]) for start, stop in pairwise(sorted({0, *starts, len(values)}))]


def _nearest(wanted: range, low: int, high: int) -> tuple[int, int]:
    """The wanted range, moved as little as will bring it between low and high."""
    start = min(max(wanted.start, low), high - len(wanted))
    return start, start + len(wanted)


def wrong_places(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    if expected.dtype.kind == "f":
        return np.flatnonzero(~np.isclose(found, expected))
    return np.flatnonzero(found.astype(object) != expected.astype(object))  # NumPy would compare them as floats
