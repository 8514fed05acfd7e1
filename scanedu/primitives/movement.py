"""gather, shift and scatter."""

from typing import Any

from scanedu.devices.base import Array
from scanedu.dtypes import held_as
from scanedu.operators import Operator
from scanedu.primitives.inputs.arguments import (
    as_integers,
    as_vector,
    check_choice,
    check_same_length,
    check_size,
    monoid_for,
    whole_number,
)
from scanedu.primitives.inputs.contents import check_indices
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.layout import element
from scanedu.primitives.inputs.placement import bring, give
from scanedu.primitives.workers.choice import choose_worker
from scanedu.sequential.movement import BOUNDARIES


@at_the_door
def gather(source: Any, indices: Any, *, device: str | None = None) -> Array:
    """Result ``i`` is ``source[indices[i]]``.

    A negative index counts from the end. One that is out of range is an ``IndexError`` that names its position.

    Example:
        >>> gather([10, 20, 30], [2, 0, 0, -1])
        array([30, 10, 10, 30])
    """
    given = as_vector(source, "source"), as_integers(indices, "indices")
    worker, place = choose_worker(device, given[1].size)
    source, indices = (bring(place, array) for array in given)
    check_indices(worker, indices, source.size, "a source")
    out = place.empty(indices.size, source.dtype)
    worker.gather(source, indices, out)
    return give(place, out, *given)


@at_the_door
def shift(x: Any, by: int, *, boundary: str = "constant", fill: Any = 0, device: str | None = None) -> Array:
    """Move every element ``by`` places to the right, or to the left if ``by`` is negative.

    Args:
        boundary: What comes in from outside, as in ``np.pad``: ``"constant"`` for ``fill``, ``"edge"`` for the
            nearest element, ``"wrap"`` for those that left at the other end, or ``"reflect"`` for a mirror image.

    Example:
        >>> shift([1, 2, 3, 4], 2, boundary="reflect")
        array([3, 2, 1, 2])
    """
    given, by = as_vector(x), whole_number(by, "by")
    check_choice(boundary, "boundary", BOUNDARIES)
    n, fill = given.size, held_as(given.dtype, fill, "fill")
    period = {"wrap": n, "reflect": 2 * n - 2}.get(boundary)
    by = min(max(by, -n), n) if period is None else by % max(period, 1)  # the same shift, in a number that fits
    worker, place = choose_worker(device, n)
    x = bring(place, given)
    out = place.empty(n, x.dtype)
    worker.shift(x, by, boundary, fill, out)
    return give(place, out, given)


@at_the_door
def scatter(
    values: Any,
    indices: Any,
    size: int,
    *,
    collisions: str = "priority",
    op: Any = "add",
    fill: Any = None,
    device: str | None = None,
) -> Array:
    """A new array of ``size`` elements, with ``values[i]`` in slot ``indices[i]``. Indices are as for ``gather``.

    Args:
        collisions: What happens when several values go to one slot. With ``"priority"``, the last in ``values`` wins.
            With ``"atomic"``, any one wins. With ``"permutation"``, it is a ``ValueError``. With ``"merge"``, they are
            combined with ``op``.
        op: For ``"merge"``: an operator as for a scan, with the same result type. It must be commutative.
        fill: What the slots that no index points to hold. By default 0, or for ``"merge"`` the operator's identity.

    Example:
        >>> scatter([5, 6, 7, 8], [2, 0, 2, 2], 3)
        array([6, 0, 8])
        >>> scatter([5, 6, 7, 8], [2, 0, 2, 2], 3, collisions="merge")
        array([ 6,  0, 20])
    """
    given, size = (as_vector(values, "values"), as_integers(indices, "indices")), whole_number(size, "size", lowest=0)
    check_size(size)
    check_same_length(values=given[0], indices=given[1])
    check_choice(collisions, "collisions", ("priority", "atomic", "permutation", "merge"))
    if collisions != "merge" and not (isinstance(op, str) and op == "add"):
        raise ValueError(f"op is used only with collisions='merge', not with {collisions!r}.")
    if isinstance(op, Operator) and not op.commutative:
        raise ValueError("A merge combines values in any order, so it needs Operator(..., commutative=True).")
    merging = monoid_for(op, given[0], None, None) if collisions == "merge" else None
    dtype = merging.dtype if merging else given[0].dtype.newbyteorder("=")
    if fill is None and merging and merging.is_float_sum:
        fill = 0.0
    fill = None if fill is None else held_as(dtype, fill, "fill")

    weight = 3 if merging else 1  # a merge may have to try again and again
    worker, place = choose_worker(device, max(size, given[0].size), work=max(size, weight * given[0].size))
    values, indices = (bring(place, array) for array in given)
    check_indices(worker, indices, size, "a result")
    out = place.empty(size, dtype)
    if merging:
        worker.merge(values, indices, merging, fill, out)
    elif collision := worker.scatter(values, indices, collisions, dtype.type(0) if fill is None else fill, out):
        loser, winner = collision
        slot = int(element(indices, loser)) % size
        raise ValueError(
            f"indices[{loser}] and indices[{winner}] both point to slot {slot}, so this is no permutation. "
            "To allow that, choose collisions='priority', 'atomic' or 'merge'."
        )
    return give(place, out, *given)
