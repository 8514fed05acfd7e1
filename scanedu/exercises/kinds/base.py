"""What all exercises have in common, and the methods in which the three kinds differ."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from scanedu.emulator.traces import Schedule
from scanedu.exercises.rules.methods import Rule, Run
from scanedu.exercises.samples import LARGE, PATTERNS, SPREAD, Sample, Trial
from scanedu.kernels.sizes import pieces
from scanedu.operators import Monoid
from scanedu.source import definition_of

LONG_TILES = 18, 76, 130  # with tiles of 8, the totals fill three tiles, then need a third level; then n passes 2^10


@dataclass(frozen=True, eq=False)
class Exercise(ABC):
    """A task, its solution, and the runs that check an answer. The fields are the arguments of `exercise`."""

    function: Callable  # the solution's Python function
    takes_operator: bool
    example: Callable[[Sample], tuple]
    threads: int
    tile: int
    lengths: Sequence[int]
    timed: int
    zeroed: bool
    budget: Mapping[str, int]
    rule: Rule | None
    hints: Sequence[str]
    uses: Sequence[Any]
    values: range
    any_length: bool  # whether an answer must also handle inputs longer than `lengths`
    launches: int = 0  # the most that a host function may make
    schedules: Sequence[Schedule] = ()  # to try besides the usual ones
    long_rule: Rule | None = None  # like `rule`, for what shows only on a long input
    handed_out: dict[str, Any] = field(default_factory=dict)  # what hand_out has said

    makes: ClassVar[str]  # what an answer is, or returns if it takes an operator
    long_seeds: ClassVar[Sequence[int]] = 1, 2, PATTERNS.index("highest"), 0  # the patterns of its first long length

    @property
    def is_jitted(self) -> bool:
        """Whether the answer itself stands under @cuda.jit."""
        return False

    @property
    def has_kernels_beside_it(self) -> bool:
        """As a student gets it. A factory keeps them inside."""
        return not self.takes_operator and not self.is_jitted

    @property
    def is_general(self) -> bool:
        """Whether an answer is tried with several operators."""
        return self.takes_operator

    @property
    def is_scored(self) -> bool:
        return False

    @cached_property
    def scans(self) -> bool:
        """Whether its right result depends on the difference between inclusive and exclusive."""
        trial = Trial(self.lengths[-1])
        return not np.array_equal(self.arguments(trial)[-1], self.arguments(trial, confused=True)[-1])

    @property
    def name(self) -> str:
        return self.function.__name__.removeprefix("make_")

    @property
    def page(self) -> str:
        """Such as "3a", for an exercise of the book."""
        package, _, module = (self.function.__module__ or "").rpartition(".")
        return module.removeprefix("ch").lstrip("0") if package == "scanedu.exercises.bank" else ""

    @property
    def step(self) -> int:
        """Every length is a multiple of this."""
        return math.gcd(*self.lengths)

    @property
    def usual_trial(self) -> Trial:
        """The one that the budget is held against."""
        return Trial(self.lengths[-1])

    @cached_property
    def has_starter(self) -> bool:
        """Homework has only the solution's docstring, and that of the first release says nothing in its place."""
        definition = definition_of(self.function.__code__)
        return bool(self.handed_out or (definition and definition.body[1:]))

    def arguments(self, trial: Trial, confused: bool = False) -> tuple:
        """The kernel's, with the right result in the output's place."""
        values = self.values
        if trial.n > self.lengths[-1]:
            values = range(max(values.start, LARGE.start), min(values.stop, LARGE.stop)) or values
        with np.errstate(over="ignore"):  # integers wrap, as they do in a kernel
            arguments = self.example(Sample(trial, values, confused))
        if not isinstance(arguments, tuple):
            raise TypeError("The exercise's example must return a tuple: the inputs, and then the right result.")
        return arguments

    def can_make(self, trial: Trial) -> bool:
        """An example may have no result for some pattern, such as the largest of no elements."""
        try:
            self.arguments(trial)
        except (ArithmeticError, LookupError, ValueError):
            return False
        return True

    def blocks(self, n: int) -> int:
        return pieces(n, self.tile)

    def awkward_lengths(self) -> list[int]:
        """The shortest, the longest, and those on either side of a tile's end or middle."""
        tile = self.tile
        wanted = {2, 3, 5, tile // 2 + 1, tile - 1, tile, tile + 1, 2 * tile, 2 * tile + 1}
        return [n for n in self.lengths if n in wanted or n in (self.lengths[0], self.lengths[-1])]

    def long_lengths(self) -> list[int]:
        """Past each level of tiles, with the last tile partly empty."""
        counts = LONG_TILES if self.tile <= 8 else LONG_TILES[:2]  # which take longer
        lengths = [(tiles * self.tile - self.tile // 2) // self.step * self.step for tiles in counts]
        return [n for n in lengths if n > self.lengths[-1] and self.any_length]

    def patterned_length(self) -> int:
        """The longest on which every pattern is tried."""
        return self.awkward_lengths()[-1]

    def strictest(self, n: int, **how: Any) -> Trial:
        """Index ranges stand for every operator, and need 64 bits."""
        trial = Trial(n, "index ranges") if self.takes_operator else Trial(n, seed=SPREAD)
        return replace(trial, **how)

    def further_trials(self) -> Iterable[Trial]:
        """Those that only its kind has."""
        return ()

    def make(self, answer: Any, monoid: Monoid, threads: int) -> Any:
        """Calls an answer that takes an operator."""
        return answer(monoid.op, monoid.identity)

    def type_with(self, bits: int) -> str:
        """How an answer should name a type that has them."""
        return f"np.int{bits}"

    @abstractmethod
    def terms(self) -> str:
        """The sentences under the task, on its launches and its budget."""

    @abstractmethod
    def run(self, made: Any, arguments: list, expected: np.ndarray, run: Run) -> tuple[np.ndarray, str]:
        """On the emulator. Gives the results as they lie on the device, and any complaint about the host code."""

    @abstractmethod
    def start(self, made: Any, n: int, given: list, arrays: list) -> Any:
        """One run on a GPU. `arrays` is `given` as it lies on the device. It may return the results."""
