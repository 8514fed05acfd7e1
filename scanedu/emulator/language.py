"""What the name `cuda` means inside an emulated kernel."""

import re
from collections.abc import Callable
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from scanedu.emulator import atomics, warps
from scanedu.emulator.events import WARP, Sync
from scanedu.emulator.memory import Array, fresh, shape_of, unwritten
from scanedu.emulator.scheduler import current
from scanedu.emulator.values import plain

SHARED_BYTES = 48 * 1024


class _Coordinates:
    """threadIdx and its kin: x, y and z of whichever thread is running."""

    def __init__(self, path: str) -> None:
        self.of = attrgetter(path)

    x = property(lambda self: self.of(current())[0])
    y = property(lambda self: self.of(current())[1])
    z = property(lambda self: self.of(current())[2])


def _grid(ndim: int) -> Any:
    t = current()
    if ndim == 1:
        return t.block.position[0] * t.grid.block_shape[0] + t.position[0]
    axes = [t.block.position[k] * t.grid.block_shape[k] + t.position[k] for k in range(ndim)]
    return tuple(axes)


def _gridsize(ndim: int) -> Any:
    grid = current().grid
    axes = [grid.shape[k] * grid.block_shape[k] for k in range(ndim)]
    return axes[0] if ndim == 1 else tuple(axes)


def _barrier(name: str, verdict: Callable) -> Callable:
    def barrier(predicate: Any = False) -> Any:
        thread = current()
        if thread.grid.traced:
            thread.log(Sync, name, None)
        return verdict(thread.meet(None, bool(predicate)).values())

    return barrier


def _fence(name: str) -> Callable:
    def fence() -> None:
        if current().grid.traced:  # nothing else to do: here a store is seen by all at once
            current().log(Sync, name, None)

    return fence


def _check_declaration(dtype: Any) -> None:
    """What Python would run, but Numba refuses."""
    if dtype is int or dtype is float:
        raise TypeError(f"Numba needs a type with a size here, such as np.{dtype.__name__}64.")
    if re.search(r"\.array\([^)]*(\.size|\.shape|blockDim|len\()", current().site().text):
        raise TypeError("The shape of a shared or local array must be a constant, known before the launch.")


def _shared_array(shape: Any, dtype: Any, alignment: int | None = None) -> Array:
    """As in compiled code, each place in the source that asks for shared memory has one array a block."""
    thread, shape = current(), shape_of(shape)
    arrays, dynamic = thread.block.shared, shape == (0,)
    key = "dynamic" if dynamic else (thread.site(), shape, np.dtype(dtype))
    if key not in arrays:
        _check_declaration(dtype)
        arrays[key] = fresh("shared", unwritten(thread.grid.shared_bytes, "u1") if dynamic else unwritten(shape, dtype))
        if (used := sum(array.nbytes for array in arrays.values())) > SHARED_BYTES:
            raise ValueError(f"A block may have {SHARED_BYTES} bytes of shared memory, but this one asks for {used}.")
    return arrays[key].view(dtype) if dynamic else arrays[key]


def _local_array(shape: Any, dtype: Any, alignment: int | None = None) -> Array:
    _check_declaration(dtype)
    return fresh("local", unwritten(shape_of(shape), np.dtype(dtype)))


def _bits(value: Any) -> str:
    width = 8 * np.asarray(plain(value)).itemsize
    return f"{int(value) % 2**width:0{width}b}"


class Cuda:
    """The part of numba.cuda that kernels use."""

    def __init__(self) -> None:
        self.threadIdx, self.blockIdx = _Coordinates("position"), _Coordinates("block.position")
        self.blockDim, self.gridDim = _Coordinates("grid.block_shape"), _Coordinates("grid.shape")
        self.warpsize, self.grid, self.gridsize = WARP, _grid, _gridsize

        self.shared, self.local = SimpleNamespace(array=_shared_array), SimpleNamespace(array=_local_array)
        self.const = SimpleNamespace(array_like=lambda array: array)
        self.atomic = atomics

        self.syncthreads = _barrier("syncthreads", lambda _: None)
        self.syncthreads_count = _barrier("syncthreads_count", sum)
        self.syncthreads_and = _barrier("syncthreads_and", lambda votes: int(all(votes)))
        self.syncthreads_or = _barrier("syncthreads_or", lambda votes: int(any(votes)))
        for name in ("threadfence", "threadfence_block", "threadfence_system"):
            setattr(self, name, _fence(name))
        for name in vars(warps):
            if name.endswith("_sync") or name in ("syncwarp", "lanemask_lt"):
                setattr(self, name, getattr(warps, name))
        self.nanosleep = lambda _: current().pause()

        self.popc = lambda value: _bits(value).count("1")
        self.clz = lambda value: (_bits(value) + "1").index("1")
        self.ffs = lambda value: _bits(value)[::-1].find("1") + 1
        self.brev = lambda value: np.dtype(f"u{len(_bits(value)) // 8}").type(int(_bits(value)[::-1], 2))
        self.selp = lambda test, if_true, if_false: if_true if test else if_false
        self.fma = lambda a, b, c: a * b + c
        self.cbrt = lambda value: np.cbrt(plain(value))

    @property
    def laneid(self) -> int:
        return current().number % WARP


cuda = Cuda()
