"""A scan along one axis of an array of any rank."""

import math
from typing import Any

from scanedu.devices.base import Array, Device
from scanedu.kernels import columns, segmented, segments
from scanedu.operators import Monoid
from scanedu.primitives.layout import duplicate, overlap
from scanedu.primitives.placement import oriented
from scanedu.sequential.segmented import make_column_loop


def run(
    device: Device,
    x: Array,
    out: Array,
    shape: tuple[int, ...],
    axis: int,
    monoid: Monoid,
    inclusive: bool,
    reverse: bool,
    initial: Any,
) -> None:
    """Both arrays are flat. Flipping them flips every axis, which makes a difference only along the scanned one."""
    matrices, height, width = math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])
    if out.size > x.size and overlap(x, out):  # with totals between them, the rows move
        x = duplicate(x)
    (x,), (out,) = oriented(device, [x], [out], reverse)
    if device.name == "cpu":
        first = monoid.start(initial)
        make_column_loop(monoid)(x.reshape(matrices, height, width), first, inclusive, out.reshape(matrices, -1, width))
    elif width == 1 and out.size == x.size:  # the rows lie end to end, as equally long segments
        segmented.scan(device, x, out, monoid, segments.every_so_often, height, inclusive, initial)
    else:
        columns.scan_columns(device, x, out, monoid, (matrices, height, width), inclusive, initial)
