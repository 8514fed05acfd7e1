"""float16 from the host. Kernels do not work in it, so a scan works in float32, and rounds each result once."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from scanedu.devices.gpu import on_gpu
from scanedu.dtypes import held_as
from scanedu.operators import is_on_pairs
from scanedu.primitives.inputs.arguments import as_array, check_room, check_size

Scan = TypeVar("Scan", bound=Callable)
HALF = np.dtype(np.float16)


def _is_half(array: Any) -> bool:
    """Of an array on the host."""
    return type(array) in (np.ndarray, np.memmap) and array.dtype.type is np.float16


def _asks_for_half(dtype: Any) -> bool:
    try:
        return dtype is not None and np.dtype(dtype).type is np.float16
    except (TypeError, ValueError):  # the scan says what is wrong with it
        return False


def _widened(x: Any) -> Any:
    if isinstance(x, tuple):
        return tuple(map(_widened, x))
    if not _is_half(x):
        return x
    check_size(x.size)
    return x.astype(np.float32)


def _as_half(x: Any) -> np.ndarray:
    array = x if _is_half(x) else as_array(x)
    if on_gpu(array):
        raise TypeError("A device array cannot be scanned in float16. Pass dtype='float32'.")
    check_size(array.size)
    return np.asarray(array, np.float16)


def taking_float16(scan: Scan) -> Scan:
    """Pairs are widened, and stay so, as pairs of small integers do."""

    @wraps(scan)
    def in_float32(x: Any, op: Any = "add", **options: Any) -> Any:
        dtype, out = options.get("dtype"), options.get("out")
        by_default = dtype is None and _is_half(x) and (out is None or _is_half(out))
        if is_on_pairs(op) or not (by_default or _asks_for_half(dtype)):
            return scan(_widened(x), op, **options)
        if out is not None and not _is_half(out):
            raise TypeError("dtype asks for float16 results, so out must be a NumPy array of float16.")
        if options.get("initial") is not None:
            held_as(HALF, options["initial"], "initial")
        options.pop("out", None)
        options["dtype"] = None if by_default and out is None else np.float32
        with np.errstate(over="ignore"):  # a result that is too large becomes infinite, as in any other type
            wide = np.asarray(scan(_widened(_as_half(x)), op, **options))
            results = wide if wide.dtype == bool else wide.astype(HALF)
        if out is None:
            return results
        check_room(out, results.shape)
        out[...] = results
        return out

    return cast(Scan, in_float32)
