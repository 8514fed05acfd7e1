"""The type of a call of anything but a device function, or why Numba has no such call."""

import ast
import random
from functools import reduce
from types import FunctionType
from typing import Any

import numpy as np

from scanedu.typed.expressions import NO_DICTS, NO_LISTS, ONE_AT_A_TIME, Expressions
from scanedu.typed.numeric import BOOL, FLOAT64, FLOATS, INT32, INT64, choose
from scanedu.typed.outside import NOT_IN_MATH, RESULTS, SHUFFLES, VOTING_BARRIERS, dtype_named_by, numba_can_call
from scanedu.typed.overloads import FUNCTIONS
from scanedu.typed.types import UNKNOWN, ArrayOf, Known, Named, Number, Series, TupleOf, Type, as_number, element_of

CONSTANT_SHAPE = (
    "The shape of a shared or local array must be a constant: an integer that is written out, or a Python int from "
    "outside the kernel. An argument or blockDim won't do, and even N + 1 must be worked out there."
)
IN_A_LOOP = "Go through the elements in a `for` loop."
LACKING = {
    "list": NO_LISTS,
    "dict": NO_DICTS,
    "set": NO_DICTS,
    "reversed": "A kernel has no `reversed`. Count down instead: range(n - 1, -1, -1).",
    "cuda.synchronize": "cuda.synchronize() is for the host. A kernel's barrier is cuda.syncthreads().",
    **{name: f"A kernel has no `{name}`. {IN_A_LOOP}" for name in ("sorted", "any", "all", "map", "filter")},
    **{name: f"A kernel has no `{name}`. Work it out on the host, or write a device function." for name in NOT_IN_MATH},
    **dict.fromkeys(["array.max", "np.max", "np.amax"], "A kernel has neither x.max() nor np.max. Write max(x)."),
    **dict.fromkeys(["array.min", "np.min", "np.amin"], "A kernel has neither x.min() nor np.min. Write min(x)."),
    **dict.fromkeys(["array.copy", "array.astype", "array.cumsum"], ONE_AT_A_TIME),
}
PARAMETERS: dict[str, tuple[str, ...]] = {
    "cuda.syncthreads": (),
    "math.log": ("x",),
    **dict.fromkeys(["cuda.grid", "cuda.gridsize"], ("dimensions",)),
    **dict.fromkeys(["cuda.ballot_sync", "cuda.all_sync", "cuda.any_sync"], ("mask", "test")),
    **dict.fromkeys(SHUFFLES, ("mask", "value", "lanes")),
    **{f"cuda.atomic.{name}": ("array", "index", "value") for name in ("add", "sub", "max", "min", "exch")},
}
UFUNCS_IN_MATH = {"sqrt", "exp", "exp2", "expm1", "log1p", "floor", "ceil", "trunc", "fabs", "isinf", "isfinite"}
UFUNCS_IN_PYTHON = {"absolute": "abs(x)", "power": "x ** y", "square": "x * x", "rint": "round(x)"}
MAKERS = {np.zeros, np.ones, np.empty, np.full, np.array, np.arange, np.zeros_like, np.empty_like, np.cumsum}


def of_constant_call(reader: Expressions, node: ast.Call, function: Any, args: list[Type]) -> Type:
    if (dtype := dtype_named_by(Known(function))) is not None and not isinstance(function, str | np.dtype):
        number = as_number(args[0]) if len(args) == 1 else None
        return (
            UNKNOWN
            if args and isinstance(args[0], ArrayOf | TupleOf)
            else Number(dtype, bool(number and number.is_fixed))
        )
    name = getattr(function, "__name__", "")
    if isinstance(function, np.ufunc) and (name in UFUNCS_IN_MATH or name in UFUNCS_IN_PYTHON):
        instead = UFUNCS_IN_PYTHON.get(name, f"math.{name}(x)")
        return reader.refuse(node, f"A kernel has no `{ast.unparse(node.func)}`. Write {instead}, for one number.")
    if function is np.dot:
        return reader.refuse(node, f"A kernel has no np.dot. {IN_A_LOOP}")
    if getattr(function, "__module__", None) == "time":
        return reader.refuse(node, "A kernel has no clock. Record a cuda.event() before the launch, and one after.")
    if any(function is maker for maker in MAKERS):
        return reader.refuse(node, f"A kernel can't call np.{name}. Use cuda.local.array, or pass it an array.")
    if isinstance(getattr(function, "__self__", None), random.Random | np.random.RandomState):
        return reader.refuse(
            node, "A kernel's random numbers come from numba.cuda.random, with a state for each thread."
        )
    is_plain = isinstance(function, FunctionType) and not str(function.__module__).startswith(("numba", "numpy"))
    if is_plain and reader.is_sure and not numba_can_call(function):
        return reader.refuse(node, f"`{name}` is a plain Python function. Put @cuda.jit(device=True) above it.")
    return UNKNOWN


def of_named_call(reader: Expressions, node: ast.Call, function: Named, args: list[Type]) -> Type:
    path, numbers = function.path, [number for arg in args if (number := as_number(arg))]
    only_numbers = bool(args) and len(numbers) == len(args)
    if path in LACKING:
        return reader.refuse(node, LACKING[path])
    if path in PARAMETERS and len(args) != len(PARAMETERS[path]):
        return reader.refuse(node, f"Write {path}({', '.join(PARAMETERS[path])}).")
    if path == "print" and (node.keywords or any(isinstance(arg, ArrayOf) and arg.ndim for arg in args)):
        return reader.refuse(node, "In a kernel, print takes only numbers and fixed text, and no options.")
    if path in VOTING_BARRIERS and only_numbers and numbers[0].dtype == BOOL:
        return reader.refuse(node, f"`{path}` takes an integer, and not a bool. Write np.int32(...) around the test.")
    if path in RESULTS:
        return RESULTS[path]
    if path in FUNCTIONS:
        return _overloaded(path, numbers) if only_numbers else UNKNOWN
    if path.startswith("cuda."):
        return _of_cuda(reader, node, path, args)
    if only_numbers:
        return _of_numbers(reader, node, path, numbers)
    return _of_arrays(reader, node, path, args if function.owner is UNKNOWN else [function.owner, *args])


def _overloaded(path: str, numbers: list[Number]) -> Type:
    kinds: Any = tuple(number.dtype.type for number in numbers)
    try:
        result = Number(choose(path, FUNCTIONS[path], kinds)[-1])
    except TypeError:
        return UNKNOWN
    if path in ("math.modf", "cmath.polar"):
        return TupleOf((result, result))
    return Series(result) if path == "range" else result


def _of_cuda(reader: Expressions, node: ast.Call, path: str, args: list[Type]) -> Type:
    match args:
        case [Known(1 | 2 | 3 as ndim)] if path in ("cuda.grid", "cuda.gridsize"):
            return Number(INT64) if ndim == 1 else TupleOf((Number(INT64),) * ndim)
        case [array, index, *_] if path.startswith("cuda.atomic."):
            return _of_atomic(reader, node, path, array, index)
        case [ArrayOf() as array] if path == "cuda.const.array_like":
            return array
        case [_] if path in ("cuda.shared.array", "cuda.local.array"):
            return reader.refuse(node, f"It needs a type too: {path}(shape, np.float32).")
        case [shape, named, *_] if path in ("cuda.shared.array", "cuda.local.array"):
            return _of_new_array(reader, node, shape, named)
        case [_, value, _] if path in SHUFFLES and (number := as_number(value)):
            if number.dtype.kind in "ub" or number.dtype in (np.int8, np.int16):
                cure = "Cast it to int32 or int64 first, and back afterwards."
                return reader.refuse(node, f"A shuffle can't carry a {number}. {cure}")
            return Number(number.dtype) if number.dtype in (INT32, INT64, *FLOATS) else UNKNOWN
    return UNKNOWN


def _of_atomic(reader: Expressions, node: ast.Call, path: str, array: Type, index: Type) -> Type:
    if isinstance(array, Number):
        return reader.refuse(node, f"An atomic takes the array and the index apart: {path}(out, i, 1).")
    if not isinstance(array, ArrayOf):
        return UNKNOWN
    if array.dtype.itemsize < 4:
        return reader.refuse(node, f"`{path}` needs 32- or 64-bit numbers, but this array holds {array.dtype}.")
    if array.ndim > 1 and as_number(index) and path != "cuda.atomic.compare_and_swap":
        return reader.refuse(node, f"An atomic changes one element, so its index must be a tuple of {array.ndim}.")
    return element_of(array.dtype)


def _of_new_array(reader: Expressions, node: ast.Call, shape: Type, named: Type) -> Type:
    if isinstance(shape, Number) and node.args and reader.is_no_literal(node.args[0], shape):
        return reader.refuse(node, CONSTANT_SHAPE)
    if isinstance(named, Named) and named.path in ("int", "float"):
        return reader.refuse(node, f"Numba needs a type with a size here, such as np.{named.path}64.")
    element, ndim = dtype_named_by(named), len(shape.items) if isinstance(shape, TupleOf) else 1
    return UNKNOWN if element is None or shape is UNKNOWN else ArrayOf(element, ndim)


def _of_numbers(reader: Expressions, node: ast.Call, path: str, numbers: list[Number]) -> Type:
    first, is_fixed = numbers[0].dtype, all(number.is_fixed for number in numbers)
    if path in ("min", "max") and numbers[1:]:
        return Number(reduce(np.promote_types, [number.dtype for number in numbers]), is_fixed)
    if path == "int":
        return Number(first if first.kind in "iu" else INT64, is_fixed)
    if path == "float":
        return Number(first if first.kind == "f" else FLOAT64, is_fixed)
    if path == "pow" and len(numbers) == 2:
        return reader.operation(node, ast.Pow(), *numbers)
    if path == "divmod" and len(numbers) == 2:
        return TupleOf((reader.operation(node, ast.Mod(), *numbers),) * 2)
    if path == "len":
        return reader.refuse(node, f"`{ast.unparse(node.args[0])}` is one number, and has no length.")
    return UNKNOWN


def _of_arrays(reader: Expressions, node: ast.Call, path: str, args: list[Type]) -> Type:
    match path, args:
        case "len", [ArrayOf() | TupleOf() as whole]:
            return Number(INT64, is_fixed=isinstance(whole, TupleOf))
        case "enumerate", [whole]:
            return Series(TupleOf((Number(INT64), item_of(reader, node, whole))))
        case "zip", _:
            return Series(TupleOf(tuple(item_of(reader, node, whole) for whole in args)))
        case "min" | "max", [ArrayOf(dtype, 1)]:
            return element_of(dtype)
        case "array.sum" | "np.sum", [ArrayOf(dtype)] if dtype.kind in "if":
            return Number(INT64 if dtype.kind == "i" else dtype)
        case "array.ravel", [ArrayOf(dtype)]:
            return ArrayOf(dtype, 1)
        case "array.view", [ArrayOf(_, ndim), named] if (seen_as := dtype_named_by(named)) is not None:
            return ArrayOf(seen_as, ndim)
    return UNKNOWN


def item_of(reader: Expressions, node: ast.AST, whole: Type) -> Type:
    """What a loop over it gives."""
    match whole:
        case Series(item):
            return item
        case ArrayOf(dtype, ndim):
            return ArrayOf(dtype, ndim - 1) if ndim > 1 else element_of(dtype)
        case TupleOf():
            return reader.any_item(node, whole)
    return reader.refuse(node, "A loop can't go over one number. Write range(...).") if as_number(whole) else UNKNOWN
