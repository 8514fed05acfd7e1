"""A scan of a host array that need not fit on the device."""

from numbers import Integral
from typing import Any

import numpy as np

from scanedu.devices.gpu import on_gpu
from scanedu.dtypes import held_as
from scanedu.kernels.sizes import pieces
from scanedu.operators import Monoid
from scanedu.primitives.inputs.arguments import MOST_ELEMENTS, as_output, as_vector, check_switches, monoid_for
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.float16 import taking_float16
from scanedu.primitives.inputs.layout import would_clobber
from scanedu.primitives.workers.choice import Worker, choose_worker
from scanedu.primitives.workers.options import ScanOptions

LEAST_WORK = 1024  # of a chunk, however short: about one tile


@at_the_door
@taking_float16
def scan_in_chunks(
    x: Any,
    op: Any = "add",
    *,
    chunk_size: int = 2**22,
    exclusive: bool = False,
    reverse: bool = False,
    initial: Any = None,
    dtype: Any = None,
    out: np.ndarray | None = None,
    device: str | None = None,
) -> np.ndarray:
    """Scan a host array of any length, a chunk at a time, carrying the total from each chunk to the next.

    The device holds one chunk however long the input is. ``x`` and ``out`` are 1-D, and may be ``np.memmap`` arrays.
    The other arguments mean what they do for ``inclusive_scan``. float16 is first widened whole, on the host.

    Args:
        chunk_size: How many elements go to the device at once.
        exclusive: Give the exclusive scan instead of the inclusive one.

    Example:
        >>> scan_in_chunks([1, 1, 4, 2, 1], chunk_size=2)
        array([1, 2, 6, 8, 9])
    """
    x = as_vector(x, any_length=True)
    target = as_output(out, x.shape)
    if on_gpu(x) or on_gpu(target):
        raise TypeError("scan_in_chunks is for host arrays. For a device array, call inclusive_scan or exclusive_scan.")
    if not isinstance(chunk_size, Integral) or not 1 <= chunk_size <= MOST_ELEMENTS:
        raise ValueError(f"chunk_size must be a whole number from 1 to 2^31 - 1, not {chunk_size!r}.")
    check_switches(exclusive=exclusive, reverse=reverse)
    monoid = monoid_for(op, x, dtype, target)
    carry = monoid.identity if initial is None else held_as(monoid.dtype, initial, "initial")
    result = np.empty(x.size, monoid.dtype) if target is None else target

    direction = slice(None, None, -1 if reverse else 1)
    x, results = x[direction], result[direction]
    if would_clobber(x, results):
        x = x.copy()
    worker, _ = choose_worker(device, x.size, work=max(x.size, LEAST_WORK * pieces(x.size, int(chunk_size))))
    carry_across_chunks(worker, x, results, monoid, carry, exclusive, int(chunk_size))
    if monoid.is_float_sum and exclusive and initial is None:
        results[:1] = 0
    return result if out is None else out


def carry_across_chunks(
    worker: Worker, x: np.ndarray, out: np.ndarray, monoid: Monoid, carry: Any, exclusive: bool, chunk_size: int
) -> None:
    device = worker.memory
    buffer = device.empty(min(chunk_size, x.size) + 1, monoid.dtype)  # the only allocation that holds elements
    for start in range(0, x.size, chunk_size):
        chunk = np.require(x[start : start + chunk_size], monoid.dtype, "C")
        elements, scanned = device.upload(chunk, into=buffer[: chunk.size]), buffer[: chunk.size + 1]
        worker.scan(elements, scanned, monoid, ScanOptions(inclusive=False, include_total=True, initial=carry))
        prefixes = device.download(scanned)  # the n + 1 form
        out[start : start + chunk_size] = prefixes[:-1] if exclusive else prefixes[1:]
        carry = prefixes[-1]
