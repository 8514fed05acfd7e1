"""Host arrays that answer as device arrays do, and the functions of numba.cuda that make them."""

import math
from typing import Any

import numpy as np

from scanedu.emulator.host.allocation import allocate, mark_written
from scanedu.emulator.host.transfers import note_transfer

MEMORY_BYTES = 2**32  # the most that one array may have


class DeviceArray(np.ndarray):
    """What cuda.to_device and cuda.device_array give while launches go to the emulator."""

    stream = 0

    def copy_to_host(self, ary: Any = None, stream: Any = 0) -> Any:
        note_transfer("down", self)
        if ary is None:
            return np.array(self)[()] if self.dtype.names and not self.shape else np.array(self)
        _check_alike(self, np.asarray(ary))
        np.asarray(ary)[...] = self.reshape(np.shape(ary))
        return ary

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        _check_alike(self, np.asarray(ary))
        self[...] = np.reshape(ary, self.shape)

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        mark_written(self, index)
        note_transfer("up", np.asarray(self)[index])

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        if np.isscalar(part):
            note_transfer("down", part)
        return part

    def bind(self, stream: Any = 0) -> "DeviceArray":
        return self

    def split(self, section: int, stream: Any = 0) -> list[Any]:
        return [self[start : start + section] for start in range(0, self.size, section)]

    def is_c_contiguous(self) -> bool:
        return self.flags.c_contiguous

    def is_f_contiguous(self) -> bool:
        return self.flags.f_contiguous

    @property
    def alloc_size(self) -> int:
        return self.nbytes


def _check_alike(on_device: np.ndarray, other: np.ndarray) -> None:
    """A copy moves bytes. It neither casts nor broadcasts."""
    if on_device.dtype != other.dtype:
        raise TypeError(f"A copy needs the same type on both sides, not {on_device.dtype} and {other.dtype}.")
    if on_device.squeeze().shape != other.squeeze().shape:
        raise ValueError(f"A copy needs the same shape on both sides, not {on_device.shape} and {other.shape}.")


def device_array(
    shape: Any, dtype: Any = float, strides: Any = None, order: str = "C", *_: Any, **__: Any
) -> DeviceArray:
    """The other arguments, such as the stream, make no difference here."""
    lengths = (shape,) if np.isscalar(shape) else tuple(shape)
    size = math.prod(map(int, lengths)) * np.dtype(dtype).itemsize
    if size > MEMORY_BYTES:
        raise ValueError(
            f"An array on the emulator may have {MEMORY_BYTES:,} bytes, not {size:,}. Use a smaller input."
        )
    if strides is None:
        return allocate(lengths, dtype, order).view(DeviceArray)
    span = sum((length - 1) * stride for length, stride in zip(lengths, strides, strict=True))
    memory = allocate(span // np.dtype(dtype).itemsize + 1, dtype)
    return np.ndarray(lengths, dtype, memory, 0, strides).view(DeviceArray)


def device_array_like(ary: Any, *_: Any, **__: Any) -> DeviceArray:
    by_columns = ary.ndim > 1 and 0 < abs(ary.strides[0]) < abs(ary.strides[-1])
    return device_array(ary.shape, ary.dtype, order="F" if by_columns else "C")


def pinned_array(shape: Any, dtype: Any = float, strides: Any = None, order: str = "C") -> np.ndarray:
    return np.array(device_array(shape, dtype, strides, order))


def pinned_array_like(ary: Any) -> np.ndarray:
    return np.array(device_array_like(ary))


def to_device(obj: Any, stream: Any = 0, copy: bool = True, to: Any = None) -> Any:
    if to is None and isinstance(obj, DeviceArray):
        return obj
    host = obj.copy_to_host() if hasattr(obj, "copy_to_host") else np.asarray(obj)
    if not host.flags.forc and 0 not in host.strides:
        raise ValueError("Only a contiguous array can be sent to the device. Pass np.ascontiguousarray(x).")
    if to is None:
        if not copy:
            return device_array_like(host)
        to = np.array(host).view(DeviceArray)
        note_transfer("up", to)
        return to
    if copy:
        to.copy_to_device(host)
    return to
