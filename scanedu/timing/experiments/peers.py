"""NVIDIA's own library, CUB, reached through PyTorch or CuPy where one is installed."""

import math
from collections.abc import Callable
from functools import partial
from importlib import import_module

from scanedu.devices.base import Array


def torch_scan(x: Array, out: Array) -> Callable:
    """With the type named and the output given, this is CUB's scan and nothing else.

    It gets CUB's generic tuning, though, and not the one for sums that CUB has for an A100 or an H100.
    """
    torch = import_module("torch")
    source, target = (torch.as_tensor(array, device="cuda") for array in (x, out))
    return partial(torch.cumsum, source, 0, dtype=torch.int32, out=target)


def cupy_scan(x: Array, out: Array) -> Callable:
    """CUB's scan, in place. cupy.cumsum would copy and widen first, and beating that is not beating CUB."""
    cupy, cub = import_module("cupy"), import_module("cupy.cuda.cub")
    out.copy_to_device(x)
    return partial(cub.device_scan, cupy.asarray(out), cub.CUPY_CUB_CUMSUM)


def torch_sort(keys: Array, out: Array) -> Callable:
    torch = import_module("torch")
    source, target = (torch.as_tensor(array, device="cuda") for array in (keys, out))
    return partial(torch.sort, source, out=(target, torch.empty_like(source, dtype=torch.int64)))


def cupy_sort(keys: Array, out: Array) -> Callable:
    source, target = map(import_module("cupy").asarray, (keys, out))

    def copy_and_sort() -> None:
        target[...] = source
        target.sort()

    return copy_and_sort


def torch_table(pixels: Array, table: Array) -> Callable:
    """Down the columns, and then along the rows. PyTorch sums no uint32, but an int32 wraps to the same bits."""
    torch, side = import_module("torch"), math.isqrt(pixels.size)
    image, target = (torch.as_tensor(array, device="cuda").view(side, side) for array in (pixels, table.view("int32")))

    def both_passes() -> None:
        torch.cumsum(image, 0, dtype=torch.int32, out=target)
        target.cumsum_(1)

    return both_passes


TORCH_SCAN = "CUB (PyTorch), generic tuning"
CUB_SCANS = {TORCH_SCAN: ("torch", torch_scan), "CUB (CuPy), in place": ("cupy", cupy_scan)}
SORTS = {"PyTorch, with indices": ("torch", torch_sort), "CuPy, with a copy": ("cupy", cupy_sort)}
TABLES = {"PyTorch, a cumsum along each axis": ("torch", torch_table)}
