"""Sends a reader's own host code to the emulator while it is recorded or watched. At other times, nothing changes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from importlib import import_module
from typing import Any

import numba
import numpy as np
from numba import cuda

from scanedu.emulator.host import streams
from scanedu.emulator.host.device_arrays import DeviceArray, to_device
from scanedu.emulator.host.tally import for_real, is_diverted, is_emulating
from scanedu.emulator.rewrite.freezing import fix_globals

FOR_ALL_THREADS = 256  # in a block of kernel.forall(n)


@cache
def divert(launch: Callable) -> None:
    """Done once. From then on, each call asks which way to go."""
    kernel_class, has_gpu = type(cuda.jit(lambda: None)), cache(cuda.is_available)
    for name, stand_in in streams.STAND_INS.items():
        _patch(cuda, name, stand_in)
    for name, stand_in in _ways_to_launch(launch).items():
        _patch(kernel_class, name, stand_in)
    cuda.gpus = _Cards(cuda.gpus)
    if numba.config.ENABLE_CUDASIM:
        return

    # Where there is a GPU, Numba's insides are left alone: a recorded launch may be given real device arrays.
    def lacks_gpu() -> bool:
        return is_emulating() and not has_gpu()

    for name in ("compile", "compile_device"):
        _patch(kernel_class, name, _fixing_globals(for_real()(getattr(kernel_class, name))))
        _patch(kernel_class, name, _fixing_globals(_declare), when=lambda: is_diverted() and not has_gpu())
    _patch(cuda.cudadrv.devices, "get_context", streams.select_device, when=lacks_gpu)
    _patch(cuda.dispatcher, "get_current_device", streams.select_device, when=lacks_gpu)
    _patch(cuda.devicearray, "auto_device", _auto_device, when=lacks_gpu)
    vectorizers = import_module("numba.cuda.vectorizers")
    for name in ("_broadcast_scalar_input", "_broadcast_add_axis"):
        _patch(vectorizers.CUDAGeneralizedUFunc, name, _broadcast)
    _patch(vectorizers.CUDAUFuncMechanism, "broadcast_device", _broadcast)


def _broadcast(_: Any, array: Any, shape: tuple[int, ...]) -> DeviceArray:
    """For @vectorize and @guvectorize."""
    spread = np.broadcast_to(to_device(array).cells, shape)
    spread.flags.writeable = True  # a result is given a new axis in this way too
    return DeviceArray(spread)


def _fixing_globals(compile: Callable) -> Callable:
    def compiled(kernel: Any, *args: Any, **options: Any) -> Any:
        fix_globals(kernel.py_func)
        return compile(kernel, *args, **options)

    return compiled


def _patch(owner: Any, name: str, stand_in: Callable, when: Callable[[], bool] = is_diverted) -> None:
    if usual := getattr(owner, name, None):  # Numba's simulator lacks some

        @wraps(usual, updated=())
        def either(*args: Any, **options: Any) -> Any:
            return (stand_in if when() else usual)(*args, **options)

        setattr(owner, name, either)


class _Cards:
    """cuda.gpus, which is no function to patch."""

    def __init__(self, real: Any) -> None:
        self._chosen = lambda: streams.Cards([streams.select_device()]) if is_diverted() else real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._chosen(), name)

    def __getitem__(self, index: Any) -> Any:
        return self._chosen()[index]

    def __len__(self) -> int:
        return len(self._chosen())

    def __str__(self) -> str:
        return str(self._chosen())


def _auto_device(obj: Any, stream: Any = 0, copy: bool = True, **_: Any) -> Any:
    return to_device(obj, stream, copy), not hasattr(obj, "__cuda_ndarray__")


def _ways_to_launch(launch: Callable) -> dict[str, Callable]:
    def configure(kernel: Any, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: int = 0) -> Callable:
        blocks, threads = cuda.errors.normalize_kernel_dimensions(griddim, blockdim)

        def configured(*args: Any, **named: Any) -> None:
            __tracebackhide__ = True
            if named:
                raise TypeError(f"A launch takes its arguments in order, and not by name: {', '.join(named)}.")
            launch(kernel, blocks, threads, *(_prepared(kernel, value) for value in args), shared_bytes=sharedmem)

        return configured

    def get_item(kernel: Any, shape: Any) -> Callable:
        if not isinstance(shape, tuple) or not 2 <= len(shape) <= 4:
            raise ValueError("Launch a kernel as kernel[blocks, threads](...).")
        return configure(kernel, *shape)

    def forall(kernel: Any, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable:
        if ntasks < 0:
            raise ValueError(f"Can't create ForAll with negative task count: {ntasks}")
        threads = tpb or FOR_ALL_THREADS
        return configure(kernel, math.ceil(ntasks / threads), threads, stream, sharedmem) if ntasks else streams.nothing

    return {"__getitem__": get_item, "configure": configure, "forall": forall, "specialize": lambda kernel, *_: kernel}


def _prepared(kernel: Any, value: Any) -> Any:
    """A kernel's extensions may change its arguments."""
    for extension in reversed(getattr(kernel, "extensions", ())):
        _, value = extension.prepare_args(numba.typeof(value), value, stream=0, retr=[])
    return value


def _declare(kernel: Any, signature: Any, return_type: Any = None) -> None:
    """In place of compiling, which Numba does at once for a kernel that has a signature."""
    parameters, _ = numba.core.sigutils.normalize_signature(signature)
    kernel.overloads[parameters] = _Uncompiled(kernel.py_func, numba.core.typing.signature(return_type, *parameters))


@dataclass
class _Uncompiled:
    """Stands among a kernel's overloads."""

    function: Callable
    signature: Any
    objectmode, entry_point = False, None

    def max_cooperative_grid_blocks(self, blockdim: Any, dynsmemsize: int = 0) -> int:
        threads = math.prod(blockdim) if isinstance(blockdim, tuple) else blockdim
        return streams.CARD.MULTIPROCESSOR_COUNT * (streams.CARD.MAX_THREADS_PER_MULTIPROCESSOR // threads)

    def inspect_asm(self, cc: tuple[int, int]) -> str:
        """The compiler needs no GPU."""
        with for_real():
            return cuda.compile_ptx(self.function, self.signature.args, cc=cc)[0]
