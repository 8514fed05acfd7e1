"""Runs any launcher on the emulator, for the chapters' pictures and counts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.devices.host import Emulator
from scanedu.emulator.launching import record
from scanedu.emulator.traces import Trace
from scanedu.primitives.inputs.arguments import as_vector, monoid_for


def trace_scan(
    launcher: Callable[..., None],
    x: Any,
    op: Any = "add",
    *,
    dtype: Any = None,
    seed: int = 0,
    resident: int = 6,
    order: str = "shuffle",
    starved: int | None = None,
    **options: Any,
) -> tuple[np.ndarray, Trace]:
    """The result and the trace of a launcher such as chained.scan. The options, such as tile_size, go to it."""
    x, device = as_vector(x), Emulator()
    monoid = monoid_for(op, x, dtype, out=None)
    out = device.empty(x.size, monoid.dtype)
    with record(seed, resident=resident, order=order, starved=starved) as run:
        launcher(device, x.astype(monoid.dtype), out, monoid, **options)
    return out, run
