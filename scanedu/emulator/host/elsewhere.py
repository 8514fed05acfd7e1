"""Lets another device take a program's launches, while its host code keeps the emulator's arrays, streams and events.

A device array's cells are then only the host's copy. Its mirror has the real ones.
"""

import weakref
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

import numpy as np

from scanedu.emulator.host.allocation import owner_of
from scanedu.emulator.host.tally import Watcher, watchers
from scanedu.emulator.traces import Schedule, recording


class Moment(NamedTuple):
    """What a device has done so far."""

    launches: int
    milliseconds: float
    by_the_host: int = 0  # how many stretches of that were timed by the host's clock


class Mirror(Protocol):
    def fetch(self, cells: np.ndarray) -> None:
        """Called before the host reads them."""

    def send(self, cells: np.ndarray) -> None:
        """Called after the host has changed them."""


class Elsewhere(Watcher, ABC):
    card: Any
    now: Moment

    def __init__(self) -> None:
        super().__init__(Schedule())

    @abstractmethod
    def keep(self, cells: np.ndarray) -> None:
        """Gives a new device array its mirror."""

    @abstractmethod
    def launch(self, kernel: Any, blocks: Any, threads: Any, args: tuple, shared_bytes: int) -> None: ...

    @abstractmethod
    def wait(self) -> None:
        """Until its launches have ended."""

    @abstractmethod
    def between(self, start: Moment, end: Moment) -> float:
        """In milliseconds."""


def elsewhere() -> Elsewhere | None:
    """A recording is always made on the emulator."""
    return watchers[0] if watchers and isinstance(watchers[0], Elsewhere) and recording.get() is None else None


_mirrors: dict[int, Mirror] = {}  # by the id of the array that owns the cells


def set_mirror(cells: np.ndarray, mirror: Mirror) -> None:
    owner = owner_of(cells)
    _mirrors[id(owner)] = mirror
    weakref.finalize(owner, _mirrors.pop, id(owner)).atexit = False


def mirror_of(cells: np.ndarray) -> Mirror | None:
    return _mirrors.get(id(owner_of(cells))) if _mirrors else None


def fetched(cells: np.ndarray) -> np.ndarray:
    if mirror := mirror_of(cells):
        mirror.fetch(cells)
    return cells


def send(cells: np.ndarray) -> None:
    if mirror := mirror_of(cells):
        mirror.send(cells)
