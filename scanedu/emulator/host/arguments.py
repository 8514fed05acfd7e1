"""What a launch is given, checked, and turned into what its threads see."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from enum import Enum
from numbers import Integral
from typing import Any

import numpy as np
from numba import cuda

from scanedu.emulator.host.device_arrays import DeviceArray, cells_of, fresh_like
from scanedu.emulator.host.elsewhere import fetched, send
from scanedu.emulator.language.arrays import Array, Record
from scanedu.emulator.threads.scheduler import Dim3, Grid, coordinates
from scanedu.emulator.traces import Trace
from scanedu.typed.numeric import HIGHEST, constant

MOST_THREADS = 1024  # in a block
LONGEST = {"threads": (1024, 1024, 64), "blocks": (2**31 - 1, 65_535, 65_535)}  # along x, y and z


def shapes(blocks: Any, threads: Any) -> tuple[Dim3, Dim3]:
    shape, block_shape = _shape(blocks, "blocks"), _shape(threads, "threads")
    if math.prod(block_shape) > MOST_THREADS:
        raise ValueError(f"A block has at most {MOST_THREADS} threads, not {math.prod(block_shape)}. Use more blocks.")
    for what, lengths in [("blocks", shape), ("threads", block_shape)]:
        for axis, length, longest in zip("xyz", lengths, LONGEST[what], strict=True):
            if length > longest:
                raise ValueError(f"A GPU takes at most {longest:,} {what} along {axis}, not {length:,}.")
    return shape, block_shape


def _shape(value: Any, what: str) -> Dim3:
    lengths = tuple(value) if isinstance(value, tuple | list) else (value,)
    if not 1 <= len(lengths) <= 3 or not all(isinstance(length, Integral) for length in lengths):
        raise TypeError(f"{what} must be a whole number, or a tuple of up to three, not {value!r}.")
    if min(lengths) < 1:
        cure = " The grid is too small: round up, as in `(n + threads - 1) // threads`." if what == "blocks" else ""
        raise ValueError(f"{what} must be at least 1, not {min(lengths)}.{cure}")
    return coordinates(*(*lengths, 1, 1)[:3])


def like_tuple(original: tuple, items: Iterable) -> tuple:
    """A named tuple stays one."""
    return original._make(items) if hasattr(original, "_make") else tuple(items)


def argument(value: Any, name: str, grid: Grid, run: Trace, afterwards: ExitStack) -> Any:
    """The value as the kernel sees it. Python's numbers become 64-bit ones, as they do in a real launch."""
    if isinstance(value, tuple):
        names = [f"{name}.{field}" for field in getattr(value, "_fields", ())]
        names = names or [f"{name}[{k}]" for k in range(len(value))]
        return like_tuple(value, [argument(*pair, grid, run, afterwards) for pair in zip(value, names, strict=True)])
    if type(value) is int:
        return value if abs(value) <= HIGHEST else constant(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if value is None or (isinstance(value, int | float | complex | Enum | np.generic) and not _is_record(value)):
        return value
    data = _data(value, name, afterwards)
    array = Array(np.asarray(data), name, run.memory_of(data), grid)
    return Record(array) if array.of_records and not array.shape else array


def _is_record(value: Any) -> bool:
    return isinstance(value, np.void)


def _data(value: Any, name: str, afterwards: ExitStack) -> np.ndarray:
    """The host's memory that stands for the argument."""
    if hasattr(value, "to_device") and type(value).__name__ in ("In", "Out", "InOut"):
        return _hinted(type(value).__name__, _data(value.value, name, afterwards), afterwards)
    if type(value) is DeviceArray:
        afterwards.callback(send, fetched(value.cells))
    value = cells_of(value)
    if isinstance(value, np.ndarray) or _is_record(value):
        return np.asarray(value)
    if not hasattr(value, "__cuda_array_interface__"):
        raise TypeError(f"A kernel takes arrays and numbers, but {name} is a {type(value).__name__}. Use np.array.")
    on_gpu = cuda.api.as_cuda_array(value)
    data = on_gpu.copy_to_host()
    afterwards.callback(_copy_back_if_changed, on_gpu, data, data.copy())
    return data


def _hinted(hint: str, data: np.ndarray, afterwards: ExitStack) -> np.ndarray:
    """cuda.In(x) is not copied back, and cuda.Out(x) is not copied there."""
    if hint == "Out":
        fresh = fresh_like(data)
        afterwards.callback(np.copyto, data, fresh)
        return fresh
    return data.copy() if hint == "In" else data


def _copy_back_if_changed(on_gpu: Any, now: np.ndarray, before: np.ndarray) -> None:
    if now.tobytes() != before.tobytes():
        on_gpu.copy_to_device(now)
