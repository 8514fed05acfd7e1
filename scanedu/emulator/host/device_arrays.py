"""The emulator's device arrays, and the functions of numba.cuda that make them."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numba
import numpy as np

from scanedu.emulator.host.allocation import allocate, mark_written
from scanedu.emulator.host.elsewhere import elsewhere, fetched, send
from scanedu.emulator.host.transfers import note_transfer, note_unwritten

MEMORY_BYTES = 2**32  # the most that one array may have


class _OnDevice:
    """The methods of Numba's device arrays."""

    cells: np.ndarray
    stream = 0
    __cuda_ndarray__ = True

    def copy_to_host(self, ary: Any = None, stream: Any = 0) -> Any:
        note_transfer("down", fetched(self.cells))
        note_unwritten(self.cells)
        if ary is None:
            copy = np.array(self.cells)
            return copy[()] if copy.dtype.names and not copy.shape else copy
        _check_alike(self.cells, np.asarray(ary))
        np.asarray(ary)[...] = self.cells.reshape(np.shape(ary))
        return ary

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        source = np.asarray(up_to_date(ary))
        _check_alike(self.cells, source)
        self[...] = source.reshape(self.cells.shape)

    def __setitem__(self, index: Any, value: Any) -> None:
        part = self._part(index)
        part[...] = up_to_date(value)
        send(part)
        mark_written(self.cells, index)
        note_transfer("up", part)

    def __getitem__(self, index: Any) -> Any:
        part = self.cells[index]
        if not np.isscalar(part):
            return self._like(self._part(index))
        part = fetched(self._part(index))[()]
        note_transfer("down", part)
        return part

    def _part(self, index: Any) -> np.ndarray:
        """A view, even of one element."""
        indices = index if isinstance(index, tuple) else (index,)
        if any(np.ndim(each) for each in indices):
            raise TypeError("A device array takes only integers and slices as indices. Fetch it with copy_to_host().")
        is_a_view = isinstance(index, str) or any(each is ... for each in indices)
        return self.cells[index if is_a_view else (*indices, ...)]

    def _like(self, cells: np.ndarray) -> Any:
        return DeviceArray(cells)

    def bind(self, stream: Any = 0) -> Any:
        return self

    def split(self, section: int, stream: Any = 0) -> list[Any]:
        return [self[start : start + section] for start in range(0, self.cells.size, section)]

    def is_c_contiguous(self) -> bool:
        return self.cells.flags.c_contiguous

    def is_f_contiguous(self) -> bool:
        return self.cells.flags.f_contiguous

    @property
    def alloc_size(self) -> int:
        return self.cells.nbytes

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self.cells.__array_interface__ | {"stream": None}


class DeviceArray(_OnDevice):
    """What cuda.to_device and cuda.device_array give while launches go to the emulator. It passes for Numba's own."""

    def __init__(self, cells: np.ndarray) -> None:
        self.cells = cells

    shape, strides, dtype, ndim, size, nbytes, flags = (
        property(attrgetter(f"cells.{name}"))
        for name in ("shape", "strides", "dtype", "ndim", "size", "nbytes", "flags")
    )
    T = property(lambda self: self.transpose())
    _numba_type_ = property(lambda self: numba.typeof(self.cells))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For isinstance. Numba's simulator has no such class."""
        return getattr(numba.cuda.devicearray, "DeviceNDArray", DeviceArray)

    def __len__(self) -> int:
        return len(self.cells)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.copy_to_host(), dtype)

    def __repr__(self) -> str:
        return f"<a device array of {self.dtype}, with shape {self.shape}. copy_to_host() fetches its elements>"

    def __getattr__(self, name: str) -> Any:
        cure = f" Fetch it first: copy_to_host().{name}" if hasattr(np.ndarray, name) else ""
        raise AttributeError(f"A device array has no {name!r}.{cure}")

    def getitem(self, item: Any, stream: Any = 0) -> Any:
        return self[item]

    def setitem(self, key: Any, value: Any, stream: Any = 0) -> None:
        self[key] = value

    def reshape(self, *shape: Any, order: Any = "C") -> "DeviceArray":
        return self._view(self.cells.reshape(*shape, order=order))

    def ravel(self, order: Any = "C", stream: Any = 0) -> "DeviceArray":
        return self._view(self.cells.ravel(order))

    def _view(self, cells: np.ndarray) -> "DeviceArray":
        if cells.size and not np.may_share_memory(cells, self.cells):
            raise NotImplementedError("A device array with gaps can't be reshaped, since that takes a copy.")
        return DeviceArray(cells)

    def squeeze(self, axis: Any = None, stream: Any = 0) -> "DeviceArray":
        return DeviceArray(self.cells.squeeze(axis))

    def view(self, dtype: Any) -> "DeviceArray":
        return DeviceArray(self.cells.view(dtype))

    def transpose(self, axes: Any = None) -> "DeviceArray":
        """Numba's makes a copy."""
        return _placed(fetched(self.cells).transpose(axes).copy())


class ManagedArray(_OnDevice, np.ndarray):
    """Managed and mapped memory is the host's too, so this one is NumPy's array as well."""

    cells = property(np.asarray)

    def _like(self, cells: np.ndarray) -> Any:
        return cells.view(ManagedArray)


def cells_of(thing: Any) -> Any:
    """The host's array behind one of these. Anything else is left as it is."""
    return thing.cells if isinstance(thing, _OnDevice) else thing


def up_to_date(thing: Any) -> Any:
    """The same, for the host to read."""
    return fetched(thing.cells) if isinstance(thing, _OnDevice) else thing


def _placed(cells: np.ndarray, is_fresh: bool = False) -> DeviceArray:
    """A new array, on whichever device takes the launches."""
    if other := elsewhere():
        other.keep(cells)
        if not is_fresh:
            send(cells)
    return DeviceArray(cells)


def _check_alike(on_device: np.ndarray, other: np.ndarray) -> None:
    """A copy moves bytes. It neither casts nor broadcasts."""
    if on_device.dtype != other.dtype:
        raise TypeError(f"A copy needs the same type on both sides, not {on_device.dtype} and {other.dtype}.")
    if on_device.squeeze().shape != other.squeeze().shape:
        raise ValueError(f"A copy needs the same shape on both sides, not {on_device.shape} and {other.shape}.")


def _fresh(shape: Any, dtype: Any = float, strides: Any = None, order: str = "C", *_: Any, **__: Any) -> np.ndarray:
    """The other arguments, such as the stream, make no difference here."""
    lengths = (shape,) if np.isscalar(shape) else tuple(shape)
    size = math.prod(map(int, lengths)) * np.dtype(dtype).itemsize
    if size > MEMORY_BYTES:
        raise ValueError(f"An array here may have {MEMORY_BYTES:,} bytes, not {size:,}. Use a smaller input.")
    make: Callable = np.empty if elsewhere() else allocate
    if strides is None:
        return make(lengths, dtype, order)
    span = sum((length - 1) * stride for length, stride in zip(lengths, strides, strict=True))
    return np.ndarray(lengths, dtype, make(span // np.dtype(dtype).itemsize + 1, dtype), 0, strides)


def fresh_like(ary: Any) -> np.ndarray:
    by_columns = ary.ndim > 1 and 0 < abs(ary.strides[0]) < abs(ary.strides[-1])
    return _fresh(ary.shape, ary.dtype, order="F" if by_columns else "C")


def device_array(*args: Any, **options: Any) -> DeviceArray:
    return _placed(_fresh(*args, **options), is_fresh=True)


def device_array_like(ary: Any, *_: Any, **__: Any) -> DeviceArray:
    return _placed(fresh_like(ary), is_fresh=True)


def pinned_array(shape: Any, dtype: Any = float, strides: Any = None, order: str = "C") -> np.ndarray:
    return np.array(_fresh(shape, dtype, strides, order))


def pinned_array_like(ary: Any) -> np.ndarray:
    return np.array(fresh_like(ary))


def managed_array(*args: Any, **options: Any) -> ManagedArray:
    return _fresh(*args, **options).view(ManagedArray)


def managed_array_like(ary: Any, *_: Any, **__: Any) -> ManagedArray:
    return fresh_like(ary).view(ManagedArray)


def check_contiguous(host: np.ndarray) -> None:
    if not host.flags.forc and 0 not in host.strides:
        raise ValueError("Only a contiguous array can be sent to the device. Pass np.ascontiguousarray(x).")


def to_device(obj: Any, stream: Any = 0, copy: bool = True, to: Any = None) -> Any:
    if to is None and isinstance(obj, _OnDevice):
        return obj
    host = obj.copy_to_host() if hasattr(obj, "copy_to_host") else np.asarray(obj)
    check_contiguous(host)
    if to is None:
        if not copy:
            return device_array_like(host)
        to = _placed(np.array(host))
        note_transfer("up", to.cells)
        return to
    if copy:
        to.copy_to_device(host)
    return to
