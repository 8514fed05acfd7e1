"""What there is to time or count: rival launchers, the inputs to give them, and the right answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Memory
from scanedu.emulator.events import POISON
from scanedu.operators import monoid
from scanedu.timing.experiments.inputs import Recipe

ADD = monoid("add", np.int32)
SIZE_AXIS = "elements, n"
PAGE_SIZES = tuple(2**k for k in (12, 14, 16, 18, 20, 22, 23, 24, 25))


class Wrong(ValueError):
    """A rival's results are not the reference's."""


@dataclass(frozen=True)
class Case:
    """Figures "per element" are per element of the first input."""

    inputs: tuple[np.ndarray, ...]
    expected: np.ndarray
    room: int = 0  # the output's length, if it is longer than what is expected at its front
    tolerance: float | np.ndarray = 0  # for floats, whose results depend on the grouping
    recipes: tuple[Recipe, ...] = ()  # of the inputs, if a page can make them
    options: Mapping[str, Any] = field(default_factory=dict)  # for the launcher

    @classmethod
    def of(cls, reference: Callable[..., np.ndarray], *recipes: Recipe, room: int = 0) -> "Case":
        inputs = tuple(recipe.make() for recipe in recipes)
        return cls(inputs, reference(*inputs), room, recipes=recipes)

    @property
    def out_size(self) -> int:
        return max(self.room, self.expected.size)

    def on(self, device: Memory) -> list[Array]:
        """The inputs, and a cleared output."""
        out = device.empty(self.out_size, self.expected.dtype)
        device.clear(out)
        return [*map(device.upload, self.inputs), out]

    def garbage(self) -> np.ndarray:
        """What fresh memory might hold, for an output."""
        return np.full(self.out_size * self.expected.itemsize, POISON, np.uint8).view(self.expected.dtype)

    def check(self, name: str, out: np.ndarray) -> None:
        if out.size < self.expected.size:
            raise Wrong(f"{name} gives {out.size:,} results, not {self.expected.size:,}.")
        found = out[: self.expected.size]
        right = found == self.expected
        if found.dtype.kind == "f":
            with np.errstate(invalid="ignore"):  # for infinity less infinity
                right |= (abs(found - self.expected) <= self.tolerance) | np.isnan(found) & np.isnan(self.expected)
        if not right.all():
            at = right.argmin()
            is_untouched = set(found[at].tobytes()) == {POISON}
            values = (
                "it does not write that part of `out`"
                if is_untouched
                else f"it gives {found[at]}, not {self.expected[at]}"
            )
            raise Wrong(f"{name} is wrong at index {at:,} of {self.expected.size:,} results: {values}.")


@dataclass(frozen=True)
class Job:
    launcher: Callable  # of (device, *inputs, out). It fills out, or returns an array
    case: Callable[[int], Case]  # for each setting
    saved_as: str = ""  # its name in a benchmark's file, if that differs
    is_peer: bool = False  # then the launcher takes only the arrays, wraps them, and returns the call to time

    def bind(self, device: Memory, *arrays: Array, **options: Any) -> Callable[[], object]:
        return self.launcher(*arrays) if self.is_peer else partial(self.launcher, device, *arrays, **options)


@dataclass(frozen=True)
class Experiment:
    """Jobs compared as one setting, usually the number of elements, doubles."""

    title: str
    kernels: Mapping[str, Job]
    loops: Mapping[str, Job]  # for the CPU
    axis: str = SIZE_AXIS
    timed: Sequence[int] = tuple(2**k for k in range(10, 27))
    timed_without_gpu: Sequence[int] = tuple(2**k for k in range(10, 23))
    counted: Sequence[int] = tuple(2**k for k in range(7, 12))
    small: "Experiment | None" = None  # what to count instead, if the inputs are too large for the emulator
    peer_names: Mapping[str, tuple[str, Callable]] = field(default_factory=dict)  # each with its package and launcher
    portable: "Experiment | None" = None  # what to time instead through WebGPU
    note: str = ""  # of a portable one: how it differs from CUDA's
    grows: bool = True  # whether a later setting takes longer, so that a rival that is slow or fails may as well stop
    is_readers: bool = False  # whether the kernels are a reader's own

    def peers(self) -> dict[str, Job]:
        """Those that are installed, on the first kernel's input."""
        case = next(iter(self.kernels.values())).case
        return {name: Job(bind, case, is_peer=True) for name, (of, bind) in self.peer_names.items() if find_spec(of)}

    def with_portable(self, kernels: Mapping[str, Job] | None = None, note: str = "", **changes: Any) -> "Experiment":
        """By default it has the same kernels. Each case must be made of recipes, with exact results of 32 bits."""
        usual = Experiment(self.title, kernels or self.kernels, {}, self.axis, PAGE_SIZES, note=note)
        return replace(self, portable=replace(usual, **changes))
