"""The types of what a kernel takes from outside itself: its globals, and the members of modules."""

import builtins
import cmath
import math
import sys
from contextlib import suppress
from enum import Enum
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numba.cuda
import numpy as np

from scanedu.typed.numeric import BOOL, INT32, UINT32
from scanedu.typed.overloads import FUNCTIONS
from scanedu.typed.types import NONE, UNKNOWN, ArrayOf, Known, Named, Number, TupleOf, Type, number_type

AXES = ["cuda.threadIdx", "cuda.blockIdx", "cuda.blockDim", "cuda.gridDim"]
COORDINATES = {"cuda.laneid", "cuda.warpsize", *(f"{owner}.{axis}" for owner in AXES for axis in "xyz")}
VOTING_BARRIERS = ["cuda.syncthreads_count", "cuda.syncthreads_and", "cuda.syncthreads_or"]
SHUFFLES = ["cuda.shfl_sync", "cuda.shfl_up_sync", "cuda.shfl_down_sync", "cuda.shfl_xor_sync"]
RESULTS: dict[str, Type] = {  # whatever the arguments
    **dict.fromkeys(["cuda.syncthreads", "cuda.syncwarp", "cuda.threadfence", "cuda.nanosleep", "print"], NONE),
    **dict.fromkeys([*VOTING_BARRIERS, "cuda.ballot_sync", "cuda.match_any_sync"], Number(INT32)),
    **dict.fromkeys(["cuda.all_sync", "cuda.any_sync", "cuda.eq_sync", "bool"], Number(BOOL)),
    **dict.fromkeys(["cuda.activemask", "cuda.lanemask_lt"], Number(UINT32)),
}
_CUDA = ["cuda", "cuda.atomic", "cuda.shared", "cuda.local", "cuda.shared.array", "cuda.local.array", *AXES]
_CUDA += ["cuda.grid", "cuda.gridsize", "cuda.const", "cuda.const.array_like", "cuda.synchronize", *SHUFFLES]
_PYTHONS = ["len", "min", "max", "int", "float", "divmod", "pow", "enumerate", "zip", "reversed", "sorted", "sum"]
_PYTHONS += ["list", "dict", "set", "any", "all", "map", "filter", "np.max", "np.min", "np.amax", "np.amin", "np.sum"]
NOT_IN_MATH = [f"math.{name}" for name in ("factorial", "gcd", "lcm", "isqrt", "isclose", "comb", "perm")]
PATHS = {*NOT_IN_MATH, *_CUDA, *_PYTHONS, *RESULTS, *FUNCTIONS}


@cache
def _paths_by_id() -> dict[int, str]:
    everything = SimpleNamespace(**vars(builtins), cuda=numba.cuda, math=math, cmath=cmath, np=np)
    found = {}
    for path in PATHS:
        with suppress(AttributeError):  # this Numba has no such name
            found[id(attrgetter(path)(everything))] = path
    return found


def of_constant(value: Any) -> Type:
    if id(value) in _paths_by_id():
        return Named(_paths_by_id()[id(value)])
    if isinstance(value, tuple):
        return TupleOf(tuple(map(of_constant, value)), getattr(value, "_fields", ()))
    if isinstance(value, np.ndarray) or hasattr(type(value), "__cuda_ndarray__"):
        return ArrayOf(value.dtype, value.ndim)
    return UNKNOWN if isinstance(value, Enum | np.void) else Known(value)


def dtype_named_by(kind: Type) -> np.dtype | None:
    """For np.int32, Numba's int32, "int32" and x.dtype."""
    value = kind.value if isinstance(kind, Known) else None
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.number | np.bool_)):
        return np.dtype(value)
    return number_type(value) if isinstance(value, str | numba.types.Number | numba.types.Boolean) else None


def numba_can_call(function: Any) -> bool:
    """Whether someone has told Numba how to compile this plain function, as @register_jitable does."""
    if not hasattr(numba, "core"):  # the page's stand-in has no way to be told
        return False
    if numba.config.ENABLE_CUDASIM or not find_spec("numba_cuda"):  # there is nobody to ask
        return True
    context = import_module("numba.cuda.descriptor").cuda_target.typing_context
    context.refresh()
    try:
        context.resolve_value_type(function)
    except Exception:  # Numba's errors share no base class
        return False
    return True


def may_allocate() -> bool:
    """With Numba's runtime turned on, lists and new arrays compile."""
    return bool(getattr(sys.modules.get("numba.cuda.core.config", numba.config), "CUDA_ENABLE_NRT", False))
