"""Checks on what callers pass. Everything is refused here, before any work starts."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.devices.gpu import check_reachable, layout_of, on_gpu
from scanedu.devices.probe import gpu_problem
from scanedu.devices.streams import other_stream
from scanedu.dtypes import supported_dtype
from scanedu.operators import Monoid, is_on_pairs, monoid, result_dtype

MOST_ELEMENTS = 2**31 - 1
TENSOR_CURE = "For a PyTorch tensor of a small float type, call its .float()."


def as_array(x: Any, name: str = "x") -> Array:
    """A NumPy array or device array of a supported type, sharing memory with x where x is an array."""
    check_not_masked(x, name)
    if on_gpu(x) or hasattr(x, "__cuda_array_interface__"):
        array = _as_device_array(x, name)
    else:
        try:
            array = np.asarray(x)
        except ValueError:
            raise ValueError(
                f"{name} must be a list of numbers, or of equally long rows, but its items differ in length."
            ) from None
        except TypeError as error:
            raise TypeError(f"NumPy cannot read {name} ({error}). {TENSOR_CURE}") from None
    if array.ndim == 0:
        raise TypeError(f"{name} must be a list or an array of numbers, not {type(x).__name__}.")
    _check_type(array.dtype, name)
    return array


def check_not_masked(x: Any, name: str) -> None:
    if isinstance(x, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array, whose mask would be ignored. Pass {name}.filled(value).")


def _check_type(dtype: np.dtype, name: str) -> None:
    try:
        supported_dtype(dtype, f"The type of {name}")
    except TypeError as error:
        raise TypeError(f"{error} {_cure(dtype, name)}") from None


def _cure(dtype: np.dtype, name: str) -> str:
    if name == "out":
        return "Give out another type, such as float32."
    if dtype.kind == "c":
        return f"Pass np.real({name}) and np.imag({name}), one at a time."
    if dtype.names:
        return f"Pass one field, as in {name}[{dtype.names[0]!r}]."
    if dtype.kind in "fV" and dtype.itemsize < 4:  # to NumPy, bfloat16 is of the kind V
        return f"Make {name} an array, and pass {name}.astype('float32'). {TENSOR_CURE}"
    return f"If it holds numbers, pass np.asarray({name}).astype('{'int64' if dtype.kind in 'mM' else 'float64'}')."


def as_vector(x: Any, name: str = "x", any_length: bool = False) -> Array:
    array = as_array(x, name)
    if array.ndim > 1:
        raise ValueError(f"{name} must be 1-D, but its shape is {array.shape}. Pass one row, or {name}.ravel().")
    if not any_length:
        check_size(array.size)
    return array


def as_integers(x: Any, name: str) -> Array:
    array = as_vector(x, name)
    if array.size == 0:
        return np.empty(0, np.int64) if array.dtype.kind not in "iu" else array  # to NumPy, [] holds floats
    if array.dtype.kind not in "iu":
        cure = " For a mask, see pack." if array.dtype == bool else ""
        raise TypeError(f"{name} must hold integers, not {array.dtype}.{cure}")
    return array


def _as_device_array(x: Any, name: str) -> Array:
    if problem := gpu_problem():
        raise ValueError(f"{name} is a device array, but the GPU cannot be used. {problem}")
    layout = layout_of(x)
    dtype = np.dtype(layout["typestr"])
    _check_type(dtype, name)
    if layout.get("mask") is not None:
        raise TypeError(f"{name} is a masked device array, whose mask would be ignored.")
    if not dtype.isnative:
        raise TypeError(f"{name} is a device array in the opposite byte order, which a GPU cannot read.")
    if math.gcd(layout["data"][0], *(layout.get("strides") or ())) % dtype.itemsize:
        raise ValueError(f"The elements of {name} must lie at multiples of their size, {dtype.itemsize} bytes.")
    if name == "out" and layout["data"][1]:
        raise ValueError("out is read-only.")
    if all(layout["shape"]):
        check_reachable(layout["data"][0], name)
    if on_gpu(x):  # not rebuilt from the layout, in which Numba leaves out a stride of 0
        return x.bind(0) if other_stream(x) else x
    return cuda.from_cuda_array_interface({"version": 3} | layout | {"stream": None}, owner=x)


def as_output(out: Any, shape: tuple[int, ...]) -> Array:
    """out, checked. None stays None."""
    if out is None:
        return None
    if not isinstance(out, np.ndarray) and not hasattr(out, "__cuda_array_interface__"):
        raise TypeError(f"out must be a NumPy array or a device array, not {type(out).__name__}.")
    array = as_array(out, "out")
    check_room(array, shape)
    return array


def check_room(array: Array, shape: tuple[int, ...]) -> None:
    """Whether it can take results of that shape."""
    if array.shape != shape:
        raise ValueError(f"out has shape {array.shape}, but the results have shape {shape}.")
    if isinstance(array, np.ndarray) and not array.flags.writeable:
        raise ValueError("out is read-only.")
    reach = array.dtype.itemsize  # each axis must step over all the axes with shorter steps
    for stride, n in sorted(zip(map(abs, array.strides), shape, strict=True)):
        if array.size and n > 1 and stride < reach:
            raise ValueError("The elements of out overlap each other, so it cannot hold different results.")
        reach += stride * (n - 1)


def monoid_for(op: Any, x: Array, dtype: Any, out: Array) -> Monoid:
    """The operator in the result's type: dtype if given, else out's, else the one that NumPy would choose."""
    if is_on_pairs(op):
        raise TypeError("An Operator on pairs needs inclusive_scan or exclusive_scan, and a tuple of two arrays.")
    x_type = supported_dtype(x.dtype, "x")
    chosen = result_dtype(op, x_type) if dtype is None else supported_dtype(dtype, "dtype")
    if out is not None:
        out_type = supported_dtype(out.dtype, "out")
        if dtype is not None and out_type != chosen:
            raise TypeError(f"dtype asks for {chosen} results, but out holds {out_type}.")
        if out_type != chosen and not np.can_cast(x_type, out_type):
            raise TypeError(
                f"out holds {out_type}, which cannot hold every {x_type}. Pass dtype='{out_type}' to insist."
            )
        if chosen.kind == "b" != x_type.kind and out_type != chosen:
            raise TypeError(f"A logical operator gives bools, but out holds {out_type}.")
        chosen = out_type
    return monoid(op, chosen)


def as_axis(axis: Any, ndim: int) -> int:
    if not -ndim <= whole_number(axis, "axis") < ndim:
        raise np.exceptions.AxisError(int(axis), ndim)  # both a ValueError and an IndexError
    return int(axis) % ndim


def check_size(size: int) -> None:
    if size > MOST_ELEMENTS:
        raise ValueError(
            f"An array may have at most 2^31 - 1 elements, not {size:,}. Work on it in pieces, as scan_in_chunks does."
        )


def check_same_length(**arrays: Array) -> None:
    (name, first), (other_name, other) = arrays.items()
    if first.size != other.size:
        raise ValueError(f"{name} has {first.size} elements, but {other_name} has {other.size}. They must match.")


def check_choice(value: Any, name: str, options: Iterable[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def whole_number(value: Any, name: str, lowest: int | None = None) -> int:
    if not isinstance(value, (int, Integral)):  # int first, as asking Integral is slow
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if lowest is not None and int(value) < lowest:
        raise ValueError(f"{name} must be at least {lowest}, not {value}.")
    return int(value)


def check_switches(**switches: Any) -> None:
    for name, value in switches.items():
        if not isinstance(value, (int, np.bool_, Integral)):
            raise TypeError(f"{name} must be True or False, not {value!r}.")
