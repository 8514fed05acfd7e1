"""What every public function on arrays has in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np

from scanedu.devices.base import OutOfMemory
from scanedu.devices.streams import Arguments, Returned, in_stream_order
from scanedu.emulator.host.device_arrays import DeviceArray, cells_of
from scanedu.emulator.host.elsewhere import fetched, send


@contextmanager
def minding_memory() -> Iterator[None]:
    """Any copy or result may be the one that the host has no room for."""
    try:
        yield
    except OutOfMemory:
        raise
    except MemoryError:
        raise OutOfMemory(
            "This needs more memory than the host has free. Work on a part at a time, or choose a narrower dtype=. "
            "For a scan, scan_in_chunks takes an np.memmap as x and as out."
        ) from None


def _seeing_through_emulated_arrays(function: Callable) -> Callable:
    """The emulator's device arrays lie on the host. As with real ones, a call that is given any gives such arrays."""

    @wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        given: dict[int, DeviceArray] = {}

        def opened(thing: Any) -> Any:
            if type(thing) is DeviceArray:
                given[id(fetched(thing.cells))] = thing
            return tuple(map(opened, thing)) if type(thing) is tuple else cells_of(thing)

        def closed(thing: Any) -> Any:
            if isinstance(thing, np.ndarray):
                return given.get(id(thing), DeviceArray(thing))
            return tuple(map(closed, thing)) if type(thing) is tuple else thing

        result = function(*map(opened, args), **{name: opened(value) for name, value in options.items()})
        for array in given.values():  # any of them may have been an output
            send(array.cells)
        return closed(result) if given else result

    return call


def at_the_door(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    return minding_memory()(_seeing_through_emulated_arrays(in_stream_order(function)))
