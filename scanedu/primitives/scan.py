"""inclusive_scan and exclusive_scan."""

from dataclasses import replace
from typing import Any

from scanedu.devices.base import Array
from scanedu.operators import is_on_pairs
from scanedu.primitives.inputs import pairs
from scanedu.primitives.inputs.arguments import as_array, as_axis, as_output, check_size, check_switches, monoid_for
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.float16 import taking_float16
from scanedu.primitives.inputs.layout import as_matrices
from scanedu.primitives.inputs.placement import bring, finish, room_for
from scanedu.primitives.workers import algorithms
from scanedu.primitives.workers.choice import choose_worker
from scanedu.primitives.workers.options import ScanOptions

ROWS_WEIGHT = 4  # the emulator's time for an element of several rows, over that for an element of one


@at_the_door
@taking_float16
def inclusive_scan(
    x: Any,
    op: Any = "add",
    *,
    axis: int = -1,
    reverse: bool = False,
    initial: Any = None,
    dtype: Any = None,
    algorithm: str = "auto",
    deterministic: bool = False,
    out: Array = None,
    device: str | None = None,
) -> Array:
    """Result ``i`` combines ``x[0]`` up to and including ``x[i]``.

    Args:
        x: A list, NumPy array or device array (anything with ``__cuda_array_interface__``) of bools, integers
            or floats. It is not changed, unless it is also ``out``. For an ``Operator`` on pairs, it is a tuple of
            two arrays of one shape, which are promoted to one 32- or 64-bit type; the result is a tuple too.
        op: ``"add"``, ``"mul"``, ``"max"``, ``"min"``, ``"and"``, ``"or"``, ``"xor"``, the matching NumPy ufunc, or
            an ``Operator``. ``max`` and ``min`` spread NaN, as NumPy's do.
        axis: The axis to scan along. Every row along it is scanned on its own.
        reverse: Flip the input, scan it, and flip the result.
        initial: A number to combine in front of each row. The result's type must be able to hold it.
        dtype: The type that elements are cast to and combined in. Without it or ``out``, ``add`` and ``mul`` widen
            bools and small integers to 64 bits, and other operators keep the input's type. Integers wrap.
        algorithm: A name from ``ALGORITHMS``. ``"auto"`` is the tuned kernel, and the only one for pairs
            and for more than one dimension.
        deterministic: Give the same bits on every run and every card, which matters for floats. ``"lookback"`` and
            ``"fallback"`` refuse it.
        out: An array for the results, which may be ``x`` or overlap it. Its type is the result's type.
        device: ``"gpu"``, ``"emulator"``, or ``"cpu"`` for the sequential loop. The default is ``SCANEDU_DEVICE`` if
            that is set, else a GPU that works, else the emulator.

    Returns:
        ``out`` if given. Otherwise a new device array if ``x`` is one, and a new NumPy array if not.

    Example:
        >>> inclusive_scan([1, 1, 4, 2, 1])
        array([1, 2, 6, 8, 9])
        >>> inclusive_scan([2, 7, 1, 8], "max", reverse=True)
        array([8, 8, 8, 8])
    """
    options = ScanOptions(axis=axis, reverse=reverse, initial=initial, algorithm=algorithm, deterministic=deterministic)
    return _scan(x, op, options, dtype=dtype, out=out, device=device)


@at_the_door
@taking_float16
def exclusive_scan(
    x: Any,
    op: Any = "add",
    *,
    include_total: bool = False,
    axis: int = -1,
    reverse: bool = False,
    initial: Any = None,
    dtype: Any = None,
    algorithm: str = "auto",
    deterministic: bool = False,
    out: Array = None,
    device: str | None = None,
) -> Array:
    """Result ``i`` combines everything before ``x[i]``, so the first is ``initial`` or the operator's identity.

    The other arguments are those of ``inclusive_scan``.

    Args:
        include_total: Give n + 1 results, ending in the total (beginning with it, if ``reverse`` is set).

    Example:
        >>> exclusive_scan([3, 0, 2, 1])
        array([0, 3, 3, 5])
        >>> exclusive_scan([3, 0, 2, 1], include_total=True)
        array([0, 3, 3, 5, 6])
    """
    options = ScanOptions(
        inclusive=False,
        include_total=include_total,
        axis=axis,
        reverse=reverse,
        initial=initial,
        algorithm=algorithm,
        deterministic=deterministic,
    )
    return _scan(x, op, options, dtype=dtype, out=out, device=device)


def _scan(x: Any, op: Any, options: ScanOptions, *, dtype: Any, out: Array, device: str | None) -> Array:
    check_switches(reverse=options.reverse, include_total=options.include_total, deterministic=options.deterministic)
    algorithms.check_algorithm(options.algorithm, options.deterministic)
    parts = pairs.as_pair(x) if is_on_pairs(op) else [as_array(pairs.not_a_pair(x))]
    shape = parts[0].shape
    check_size(parts[0].size)
    axis = as_axis(options.axis, len(shape))
    if (len(parts) > 1 or len(shape) > 1) and options.algorithm not in algorithms.TUNED:
        raise ValueError(
            f"{options.algorithm!r} scans a 1-D array of numbers. For pairs or more dimensions, use 'auto'."
        )
    out_shape = tuple(n + (bool(options.include_total) and k == axis) for k, n in enumerate(shape))
    if is_on_pairs(op):
        targets = pairs.as_outputs(out, out_shape)
        monoid = pairs.monoid_for_pair(op, parts, dtype, targets)
    else:
        targets = [as_output(out, out_shape)]
        monoid = monoid_for(op, parts[0], dtype, targets[0])
    options = options.fitted_to(monoid)
    weight = len(parts) if len(shape) == 1 else ROWS_WEIGHT
    worker, place = choose_worker(device, parts[0].size, options.algorithm, work=weight * parts[0].size)

    results = [room_for(place, target, out_shape, monoid.dtype) for target in targets]
    if results[0].size:
        source = _joined([bring(place, part) for part in parts])
        if len(shape) > 1:
            worker.multiscan(source, _joined(results), shape, monoid, replace(options, axis=axis))
            if options.needs_plus_zero(monoid):
                first_row = out_shape[axis] - 1 if options.reverse else 0
                worker.clear_row(results[0], as_matrices(out_shape, axis), first_row)
        else:
            worker.scan(source, _joined(results), monoid, options)
    given = [finish(place, *each, out_shape, *parts) for each in zip(results, targets, strict=True)]
    return _joined(given) if out is None else out


def _joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else tuple(parts)
