"""segmented_scan and segmented_reduce."""

from typing import Any

from scanedu.devices.base import Array
from scanedu.primitives.inputs.arguments import as_output, as_vector, check_choice, check_switches, monoid_for
from scanedu.primitives.inputs.contents import checked_segments
from scanedu.primitives.inputs.descriptors import as_descriptor
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.float16 import taking_float16
from scanedu.primitives.inputs.placement import bring, finish, give, room_for
from scanedu.primitives.workers.algorithms import SEGMENTED
from scanedu.primitives.workers.choice import choose_worker
from scanedu.primitives.workers.options import ScanOptions


@at_the_door
@taking_float16
def segmented_scan(
    x: Any,
    op: Any = "add",
    *,
    heads: Any = None,
    lengths: Any = None,
    offsets: Any = None,
    keys: Any = None,
    exclusive: bool = False,
    reverse: bool = False,
    initial: Any = None,
    dtype: Any = None,
    algorithm: str = "auto",
    out: Array = None,
    device: str | None = None,
) -> Array:
    """Scan each segment of a 1-D array on its own. Give exactly one of the four ways to describe the segments.

    The other arguments are those of ``inclusive_scan``.

    Args:
        heads: For each element, non-zero if it starts a segment. Element 0 always does.
        lengths: The length of each segment. Some may be 0.
        offsets: Where each segment starts, from 0, and then the length of ``x``.
        keys: For each element, a value. A segment starts wherever it differs from the one before, as NaN always does.
        exclusive: Give the exclusive scan instead of the inclusive one.
        reverse: Scan each segment from its right end. The segments stay where they are.
        initial: A number to combine in front of each segment.
        algorithm: ``"auto"`` for a single pass, ``"lifted"`` for an ordinary scan of (flag, value) pairs, or
            ``"sengupta"`` for the segmented up-sweep and down-sweep.

    Example:
        >>> segmented_scan([3, 1, 7, 0, 4], lengths=[2, 0, 3])
        array([ 3,  4,  7,  7, 11])
    """
    x = as_vector(x)
    descriptor = as_descriptor(x, heads=heads, lengths=lengths, offsets=offsets, keys=keys)
    check_switches(exclusive=exclusive, reverse=reverse)
    check_choice(algorithm, "algorithm", ("auto", *SEGMENTED))
    target = as_output(out, x.shape)
    monoid = monoid_for(op, x, dtype, target)
    options = ScanOptions(inclusive=not exclusive, reverse=reverse, initial=initial, algorithm=algorithm)
    options = options.fitted_to(monoid)
    worker, place = choose_worker(device, max(x.size, descriptor.array.size - 1), algorithm)
    segments = checked_segments(worker, descriptor)
    result = room_for(place, target, x.shape, monoid.dtype)
    if x.size:
        worker.segmented_scan(bring(place, x), result, segments, monoid, options)
    result = finish(place, result, target, x.shape, x, descriptor.array)
    return result if out is None else out


@at_the_door
@taking_float16
def segmented_reduce(
    x: Any,
    op: Any = "add",
    *,
    heads: Any = None,
    lengths: Any = None,
    offsets: Any = None,
    keys: Any = None,
    dtype: Any = None,
    device: str | None = None,
) -> Array:
    """The total of each segment. That of an empty one is the identity. The arguments are ``segmented_scan``'s.

    Example:
        >>> segmented_reduce([4, 5, 6], lengths=[2, 0, 1])
        array([9, 0, 6])
    """
    x = as_vector(x)
    descriptor = as_descriptor(x, heads=heads, lengths=lengths, offsets=offsets, keys=keys)
    monoid = monoid_for(op, x, dtype, None)
    size = max(x.size, descriptor.array.size - 1)
    worker, place = choose_worker(device, size, work=2 * size)
    segments = checked_segments(worker, descriptor)
    scanned = place.empty(x.size, monoid.dtype)
    if x.size:
        worker.segmented_scan(bring(place, x), scanned, segments, monoid, ScanOptions())
    ends = segments.array if segments.kind == "offsets" else worker.offsets_of(segments)
    totals = place.empty(ends.size - 1, monoid.dtype)
    worker.gather_ends(scanned, ends, monoid.dtype.type(0) if monoid.is_float_sum else monoid.identity, totals)
    return give(place, totals, x, descriptor.array)
