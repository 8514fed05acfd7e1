"""pack, unpack, split and expand."""

from typing import Any

from scanedu.devices.base import Array
from scanedu.devices.gpu import on_gpu
from scanedu.dtypes import held_as
from scanedu.primitives.inputs.arguments import MOST_ELEMENTS, as_integers, as_vector, check_same_length, check_size
from scanedu.primitives.inputs.contents import offsets_of_counts
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.placement import bring, give
from scanedu.primitives.workers.choice import choose_worker


@at_the_door
def pack(x: Any, keep: Any, *, device: str | None = None) -> Array:
    """The elements of ``x`` whose entry in ``keep`` is not zero, in order.

    On a GPU, the result may be a view of a buffer as long as ``x``.

    Example:
        >>> pack([1, 3, 4, 2, 7], [1, 1, 0, 0, 1])
        array([1, 3, 7])
    """
    given = as_vector(x), as_vector(keep, "keep")
    check_same_length(x=given[0], keep=given[1])
    worker, place = choose_worker(device, given[0].size)
    x, keep = (bring(place, array) for array in given)
    out = place.empty(x.size, x.dtype)
    count = worker.pack(x, keep, out)
    front = out[:count] if count else place.empty(0, x.dtype)
    return give(place, front if on_gpu(front) else front.copy(), *given)


@at_the_door
def unpack(packed: Any, keep: Any, *, fill: Any = 0, device: str | None = None) -> Array:
    """The reverse of ``pack``: the elements go back to where ``keep`` is not zero, with ``fill`` between them.

    Example:
        >>> unpack([1, 3, 7], [1, 1, 0, 0, 1])
        array([1, 3, 0, 0, 7])
    """
    given = as_vector(packed, "packed"), as_vector(keep, "keep")
    fill = held_as(given[0].dtype, fill, "fill")
    worker, place = choose_worker(device, given[1].size)
    packed, keep = (bring(place, array) for array in given)
    out = place.empty(keep.size, packed.dtype)
    count = worker.unpack(packed, keep, fill, out)
    if count != packed.size:
        raise ValueError(f"keep marks {count} places, but packed has {packed.size} elements.")
    return give(place, out, *given)


@at_the_door
def split(x: Any, flags: Any, *, device: str | None = None) -> tuple[Array, int]:
    """The elements whose flag is zero and then the others, each group in order; and the size of the first group.

    Example:
        >>> split([1, 3, 4, 2, 7], [1, 1, 0, 0, 1])
        (array([4, 2, 1, 3, 7]), 2)
    """
    given = as_vector(x), as_vector(flags, "flags")
    check_same_length(x=given[0], flags=given[1])
    worker, place = choose_worker(device, given[0].size)
    x, flags = (bring(place, array) for array in given)
    out = place.empty(x.size, x.dtype)
    falses = worker.split(x, flags, out)
    return give(place, out, *given), falses


@at_the_door
def expand(x: Any, counts: Any, *, device: str | None = None) -> Array:
    """Each element repeated as often as its count says, like ``np.repeat``.

    Example:
        >>> expand([7, 8, 9, 5], [3, 0, 2, 1])
        array([7, 7, 7, 9, 9, 5])
    """
    given = as_vector(x), as_integers(counts, "counts")
    check_same_length(x=given[0], counts=given[1])
    expected = 0 if on_gpu(given[1]) else int(given[1].sum(dtype=float))  # the device is chosen for the result's size
    worker, place = choose_worker(device, max(given[0].size, expected if expected <= MOST_ELEMENTS else 0))
    x, counts = (bring(place, array) for array in given)
    offsets = offsets_of_counts(worker, counts, "counts")
    total = int(offsets[x.size])
    check_size(total)
    out = place.empty(total, x.dtype)
    worker.expand(x, offsets, out)
    return give(place, out, *given)
