"""What every public function on arrays has in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scanedu.devices.base import OutOfMemory
from scanedu.devices.streams import Arguments, Returned, in_stream_order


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


def at_the_door(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    return minding_memory()(in_stream_order(function))
