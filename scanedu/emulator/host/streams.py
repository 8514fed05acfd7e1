"""The rest of numba.cuda's host side: streams, events and the device. All work is done in order."""

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from scanedu.emulator.events import WARP
from scanedu.emulator.host import arguments, device_arrays
from scanedu.emulator.host.device_arrays import ManagedArray
from scanedu.emulator.host.elsewhere import Moment, elsewhere
from scanedu.emulator.host.tally import Tally, watchers
from scanedu.emulator.language import declaring

NO_TIME = (
    "The emulator has no GPU time to give, so the time between two events is NaN. "
    "For a real one, press Run on this GPU in the playground, or use python -m scanedu run."
)


def nothing(*_: Any, **__: Any) -> None:
    return None


def synchronize(*_: Any) -> None:
    """The emulator has done its work already."""
    if other := elsewhere():
        other.wait()


class Stream:
    synchronize = synchronize

    @contextmanager
    def auto_synchronize(self) -> Iterator["Stream"]:
        yield self
        synchronize()

    def add_callback(self, callback: Callable, arg: Any = None) -> None:
        synchronize()
        callback(self, 0, arg)


class Event:
    moment: Moment | None = None
    wait = synchronize = nothing

    def record(self, stream: Any = 0) -> None:
        if other := elsewhere():
            other.wait()
            self.moment = other.now

    def query(self) -> bool:
        return True

    def elapsed_time(self, evtend: "Event") -> float:
        if other := elsewhere():
            if not (self.moment and evtend.moment):
                raise ValueError("Call record() on both events before asking for the time between them.")
            return other.between(self.moment, evtend.moment)
        if watchers and isinstance(watchers[0], Tally):  # a whole program is told with its hazards
            watchers[0].note(NO_TIME)
        else:
            warnings.warn(NO_TIME, RuntimeWarning, stacklevel=2)
        return math.nan


class _Name(str):
    """Some versions of Numba give bytes."""

    def decode(self, *_: Any) -> str:
        return str(self)


class MemoryInfo(NamedTuple):
    free: int
    total: int


class Capability(NamedTuple):
    major: int
    minor: int


class Card(nullcontext):
    """The device, and its context too. Its limits are those that the emulator keeps."""

    id, name, compute_capability = 0, _Name("scanedu emulator"), Capability(7, 5)
    WARP_SIZE, MAX_THREADS_PER_BLOCK = WARP, arguments.MOST_THREADS
    MAX_BLOCK_DIM_X, MAX_BLOCK_DIM_Y, MAX_BLOCK_DIM_Z = arguments.LONGEST["threads"]
    MAX_GRID_DIM_X, MAX_GRID_DIM_Y, MAX_GRID_DIM_Z = arguments.LONGEST["blocks"]
    MAX_SHARED_MEMORY_PER_BLOCK, TOTAL_CONSTANT_MEMORY = declaring.SHARED_BYTES, 2**16
    MULTIPROCESSOR_COUNT, MAX_THREADS_PER_MULTIPROCESSOR, MAX_THREADS_PER_MULTI_PROCESSOR = 6, 1024, 1024
    MAX_REGISTERS_PER_BLOCK, COMPUTE_CAPABILITY_MAJOR, COMPUTE_CAPABILITY_MINOR = 2**16, 7, 5
    supports_float16, supports_bfloat16 = True, False
    synchronize, reset = synchronize, nothing

    @classmethod
    def like(cls, name: str, most_threads: int, shared_bytes: int) -> "Card":
        """For another device, which tells no more than that."""
        card = cls()
        card.name, card.MAX_SHARED_MEMORY_PER_BLOCK = _Name(name), shared_bytes
        card.MAX_THREADS_PER_BLOCK = card.MAX_BLOCK_DIM_X = card.MAX_BLOCK_DIM_Y = most_threads
        return card

    @property
    def device(self) -> "Card":
        return self

    def get_memory_info(self) -> MemoryInfo:
        return MemoryInfo(device_arrays.MEMORY_BYTES, device_arrays.MEMORY_BYTES)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"This device is no real CUDA card, and has no {name}.")

    def __repr__(self) -> str:
        return f"<CUDA device 0 '{self.name}'>"


CARD = Card()


class Cards(list):
    current = property(lambda self: self[0])


def select_device(device_id: int = 0) -> Card:
    if device_id != 0:
        raise IndexError(f"There is one device here, number 0, and no device {device_id}.")
    return other.card if (other := elsewhere()) else CARD


def detect() -> bool:
    print(f"Found 1 CUDA device: {select_device().name}")
    return True


@contextmanager
def mapped(*arrays: np.ndarray, **_: Any) -> Iterator[Any]:
    views = [array.view(ManagedArray) for array in arrays]
    yield views[0] if len(views) == 1 else views


STAND_INS: dict[str, Callable] = {
    "to_device": device_arrays.to_device,
    "pinned_array": device_arrays.pinned_array,
    "pinned_array_like": device_arrays.pinned_array_like,
    "device_array": device_arrays.device_array,
    "device_array_like": device_arrays.device_array_like,
    **dict.fromkeys(["managed_array", "mapped_array"], device_arrays.managed_array),
    "mapped_array_like": device_arrays.managed_array_like,
    "mapped": mapped,
    "as_cuda_array": lambda obj, sync=True: device_arrays.to_device(obj),
    "is_cuda_array": lambda obj: hasattr(obj, "__cuda_array_interface__"),
    **dict.fromkeys(["stream", "default_stream", "legacy_default_stream", "per_thread_default_stream"], Stream),
    "external_stream": lambda ptr: Stream(),
    "event": lambda timing=True: Event(),
    "event_elapsed_time": Event.elapsed_time,
    **dict.fromkeys(["select_device", "get_current_device", "current_context"], select_device),
    "list_devices": lambda: Cards([select_device()]),
    "detect": detect,
    **dict.fromkeys(["is_available", "is_supported_version"], lambda: True),
    **dict.fromkeys(["pinned", "defer_cleanup", "profiling"], lambda *_: nullcontext()),
    "synchronize": synchronize,
    **dict.fromkeys(["close", "cuda_error", "profile_start", "profile_stop"], nothing),
}
