"""What a scan of pairs does differently: two arrays in, two out, and one type for both."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from scanedu.devices.base import Array
from scanedu.devices.gpu import address
from scanedu.dtypes import supported_dtype
from scanedu.operators import Monoid, Operator, monoid
from scanedu.primitives.inputs.arguments import as_array, as_output, check_same_length
from scanedu.primitives.inputs.layout import overlap


def as_pair(x: Any) -> list[Array]:
    if not isinstance(x, tuple) or len(x) != 2:
        raise TypeError("An Operator on pairs needs x to be a tuple of two arrays: the first halves and the second.")
    first, second = as_array(x[0], "x[0]"), as_array(x[1], "x[1]")
    if first.ndim == second.ndim == 1:
        check_same_length(**{"x[0]": first, "x[1]": second})
    if first.shape != second.shape:
        raise ValueError(
            f"x[0] has the shape {first.shape}, but x[1] has {second.shape}. They must match: see np.broadcast_arrays."
        )
    return [first, second]


def not_a_pair(x: Any) -> Any:
    if isinstance(x, tuple) and any(getattr(item, "ndim", 0) for item in x):
        raise TypeError("A tuple of arrays needs an Operator on pairs. To scan each array on its own, np.stack them.")
    return x


def as_outputs(out: Any, shape: tuple[int, ...]) -> list[Array]:
    if out is None:
        return [None, None]
    if not isinstance(out, tuple) or len(out) != 2 or any(half is None for half in out):
        raise TypeError("For a scan of pairs, out must be a tuple of two arrays.")
    first, second = (as_output(half, shape) for half in out)
    if first.size and overlap(first, second) and np.shares_memory(_stand_in(first), _stand_in(second)):
        raise ValueError("The two arrays of out must not share memory.")
    return [first, second]


def _stand_in(array: Array) -> np.ndarray:
    """A NumPy array at the same addresses, which is never read. NumPy can tell whether two of them only interleave."""
    layout = {
        "shape": array.shape,
        "strides": array.strides,
        "typestr": array.dtype.str,
        "data": (address(array), True),
    }
    return np.asarray(SimpleNamespace(__array_interface__=layout))


def monoid_for_pair(op: Operator, halves: list[Array], dtype: Any, outputs: list[Array]) -> Monoid:
    promoted = np.result_type(*(supported_dtype(half.dtype, "x") for half in halves))
    widened = promoted if promoted.itemsize >= 4 else np.dtype(np.int32)
    chosen = widened if dtype is None else supported_dtype(dtype, "dtype")
    if chosen.itemsize < 4:
        raise TypeError(f"Pairs are scanned in a 32- or 64-bit type, not in {chosen}.")
    for out in outputs:
        if out is not None and supported_dtype(out.dtype, "out") != chosen:
            raise TypeError(f"The results are {chosen}, but out holds {out.dtype}. Pass dtype= to choose another type.")
    return monoid(op, chosen)
