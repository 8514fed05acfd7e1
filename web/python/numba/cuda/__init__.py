"""numba.cuda. Its other names are the emulator's own."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

import numba.cuda.devicearray as devicearray
from numba.dispatchers import cuda_jit

jit = cuda_jit
gpus: list = []
cudadrv = sys.modules["numba.cuda.cudadrv"] = ModuleType("numba.cuda.cudadrv")  # Numba's other way to that module
vars(cudadrv)["devicearray"] = sys.modules["numba.cuda.cudadrv.devicearray"] = devicearray
errors = SimpleNamespace(normalize_kernel_dimensions=lambda blocks, threads: (blocks, threads))


def reduce(function: Callable) -> Callable:
    """One thread does it all."""
    op = jit(function)

    @jit
    def reduction(array: Any, total: Any) -> None:
        for value in array:
            total[0] = op(total[0], value)

    def launch(array: Any, size: int | None = None, res: Any = None, init: Any = 0, stream: Any = 0) -> Any:
        total = np.full(1, init, array.dtype)
        reduction[1, 1](array[:size], total)
        if res is None:
            return total[0]
        res[0] = total[0]

    return launch


def _plain(thing: Any) -> Any:
    """The emulator's own parts, such as its cuda.atomic, would ask us in turn about a name that they lack."""
    if type(thing).__name__ != "Namespace":
        return thing
    return SimpleNamespace(**{name: _plain(member) for name, member in vars(thing).items()})


def __getattr__(name: str) -> Any:
    if name == "random":
        return import_module("numba.cuda.random")
    if not name.startswith("_"):
        on_host = import_module("scanedu.emulator.host.streams").STAND_INS
        in_kernels = vars(import_module("scanedu.emulator.language.namespace").cuda)
        if name in on_host or name in in_kernels:
            globals()[name] = on_host.get(name) or _plain(in_kernels[name])
            return globals()[name]
    raise AttributeError(f"The page's stand-in for Numba has no cuda.{name}.")
