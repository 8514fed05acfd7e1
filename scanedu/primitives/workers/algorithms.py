"""Which kernels do a scan. Direction, `initial`, strides and overlap are settled here, so that those stay plain."""

from collections.abc import Callable
from typing import Any

from scanedu.devices.base import Array, Device, Kernel
from scanedu.kernels import (
    blelloch,
    chained,
    columns,
    fallback,
    hillis_steele,
    lifted,
    lookback,
    reduce_then_scan,
    scan_then_propagate,
    segmented,
    segments,
    sengupta,
    tuned,
)
from scanedu.kernels.copy import clear_row, copy, fill, put_in_front
from scanedu.kernels.sizes import launch_per_element
from scanedu.operators import Monoid
from scanedu.primitives.inputs.arguments import check_choice
from scanedu.primitives.inputs.descriptors import Descriptor
from scanedu.primitives.inputs.layout import as_matrices, duplicate, is_contiguous, overlap
from scanedu.primitives.inputs.placement import oriented
from scanedu.primitives.workers.options import ScanOptions

LAUNCHERS: dict[str, Callable[..., None]] = {
    "hillis_steele": hillis_steele.scan,
    "blelloch": blelloch.scan,
    "scan_then_propagate": scan_then_propagate.scan,
    "reduce_then_scan": reduce_then_scan.scan,
    "chained": chained.scan,
    "lookback": lookback.scan,
    "tuned": tuned.scan,
    "fallback": fallback.scan,
}
ALGORITHMS = tuple(LAUNCHERS)
TUNED = ("auto", "tuned")
TIMING_DECIDES = ("lookback", "fallback")  # where the brackets go
SEGMENTED = {"lifted": lifted.scan, "sengupta": sengupta.scan}


def check_algorithm(algorithm: Any, deterministic: bool = False) -> None:
    check_choice(algorithm, "algorithm", ("auto", *ALGORITHMS))
    if deterministic and algorithm in TIMING_DECIDES:
        raise ValueError(
            f"{algorithm!r} cannot be deterministic: how far a block looks back depends on timing. "
            "Leave out algorithm=, or deterministic=."
        )


def scan(device: Device, x: Array, out: Array, monoid: Monoid, options: ScanOptions) -> None:
    """Of one row of numbers or pairs. For the total, out is one longer than x."""
    if options.algorithm in TUNED:
        _tuned(device, x, out, monoid, options)
    else:
        _teaching(device, *oriented(device, x, out, options.reverse), monoid, options)
        if options.needs_plus_zero(monoid):
            launch_per_element(device, clear_row, 1, out, out.size, 1, out.size - 1 if options.reverse else 0)


def _tuned(device: Device, x: Array, out: Array, monoid: Monoid, options: ScanOptions) -> None:
    """The kernel's own reverse keeps to vectors. But it has no room for a total, and cuts other tiles than a flip."""
    flip = options.reverse and (options.deterministic or options.include_total)
    tuned.scan(
        device,
        *oriented(device, x, out, flip),
        monoid,
        options.inclusive,
        options.initial,
        reverse=options.reverse and not flip,
        deterministic=options.deterministic,
        plus_zero=options.needs_plus_zero(monoid),
    )


def _teaching(device: Device, x: Array, out: Array, monoid: Monoid, options: ScanOptions) -> None:
    launcher = LAUNCHERS[options.algorithm]
    is_plain = options.initial is None and (x.size, x.dtype) == (out.size, out.dtype)
    if is_plain and is_contiguous(x) and is_contiguous(out):
        launcher(device, x, out, monoid, options.inclusive)
        return
    # The inclusive scan of [initial, *x] is the n + 1 form, which holds the other two.
    staged = device.scratch("staged", x.size + 1, monoid.dtype)
    fill(device, staged[:1], monoid.start(options.initial))
    if x.size:
        copy(device, x, staged[1:])
    launcher(device, staged, staged, monoid)
    copy(device, staged[1:] if options.inclusive else staged[: out.size], out)


def multiscan(
    device: Device, x: Array, out: Array, shape: tuple[int, ...], monoid: Monoid, options: ScanOptions
) -> None:
    """Along one axis. Flipping a flat array flips every axis, which makes a difference only along the scanned one."""
    x, out = oriented(device, x, out, options.reverse, rows_move=options.include_total)
    _, height, width = matrices = as_matrices(shape, options.axis)
    how = options.inclusive, options.initial
    if width == 1 and not options.include_total:  # the rows lie end to end, as equally long segments
        segmented.scan(
            device, x, out, monoid, segments.every_so_often, height, *how, deterministic=options.deterministic
        )
    else:
        columns.scan_columns(device, x, out, monoid, matrices, *how)


def segmented_scan(
    device: Device, x: Array, out: Array, described: Descriptor, monoid: Monoid, options: ScanOptions
) -> None:
    x, out = oriented(device, x, out, options.reverse)
    is_head, marks = marks_of(device, described, options.reverse)
    marks = duplicate(marks) if overlap(marks, out) else marks
    if options.algorithm == "auto":
        segmented.scan(device, x, out, monoid, is_head, marks, options.inclusive, options.initial)
    else:
        heads = segments.heads_of(device, is_head, marks, x.size)
        SEGMENTED[options.algorithm](device, x, out, monoid, heads, options.inclusive)
        if options.initial is not None:
            put_in_front(device, options.initial, out, monoid)
    if options.needs_plus_zero(monoid):
        launch_per_element(device, segments.make_clear_starts(is_head), out.size, marks, out)


def marks_of(device: Device, described: Descriptor, reverse: bool = False) -> tuple[Kernel, Array]:
    """A function from segments.py and its argument, for the array as a forward scan sees it."""
    marks = described.array
    if described.kind == "offsets":
        marks = segments.heads_of_offsets(device, marks, described.n)
    at_heads = segments.after_heads if reverse else segments.at_heads
    is_head = segments.where_keys_change if described.kind == "keys" else at_heads
    return is_head, device.flipped(marks) if reverse else marks
