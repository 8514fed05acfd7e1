"""What `cuda.…` means in WGSL. A block is a workgroup there, and shared memory is workgroup memory."""

import math
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from scanedu.typed.numeric import BOOL, INT32
from scanedu.typed.outside import dtype_named_by
from scanedu.typed.types import Known
from scanedu.webgpu.code.statements import INT, Barrier
from scanedu.webgpu.code.writer import CONSTANTS, emit, fault_number, fresh, memory_for, writer
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.translate import atomics, warps
from scanedu.webgpu.translate.series import item_of, known
from scanedu.webgpu.values.arithmetic import binary, number, select
from scanedu.webgpu.values.arrays import Array, check_elements, whole_of
from scanedu.webgpu.values.casts import cast
from scanedu.webgpu.values.numbers import Number, Range, constant, integer

MOST_LOCAL_WORDS = 2**12  # in one array. Compilers take minutes over a much larger one
NOT_EVERY_THREAD = (
    "not every thread of a block reached this barrier",
    "Let no thread return or branch around it: test the index at each load and store instead.",
)


def coordinate(path: str) -> Number | None:
    if path == "cuda.warpsize":
        return constant(writer().target.lanes, INT32)
    return warps.lane() if path == "cuda.laneid" else writer().coordinates.get(path)


def _along_axes(dimensions: Any, of_axis: Callable[[dict[str, Number]], Number]) -> Any:
    names = "threadIdx", "blockIdx", "blockDim", "gridDim"
    axes = [{name: writer().coordinates[f"cuda.{name}.{axis}"] for name in names} for axis in "xyz"]
    found = tuple(map(of_axis, axes[: known(dimensions)]))
    return found if found[1:] else found[0]


def _grid(ndim: Any) -> Any:
    return _along_axes(ndim, lambda on: binary("add", binary("mul", on["blockIdx"], on["blockDim"]), on["threadIdx"]))


def _gridsize(ndim: Any) -> Any:
    return _along_axes(ndim, lambda on: binary("mul", on["gridDim"], on["blockDim"]))


def _syncthreads() -> None:
    emit(Barrier(None, (), writer().threads, fault_number(*NOT_EVERY_THREAD)))


def _count(test: Any) -> Number:
    vote, count = cast(cast(number(test), INT32), BOOL), fresh(INT)
    emit(Barrier(count, (vote.word,), writer().threads, fault_number(*NOT_EVERY_THREAD)))
    return integer(INT32, count, Range(0, writer().threads))


def _fence() -> None:
    cure = "Chapter 8c shows a single-pass scan that needs none: it puts the flag and the value in one atomic word."
    raise Unsupported("it needs a fence across the whole GPU, and WebGPU has none", cure)


def _fence_in_block() -> None:
    raise Unsupported("WebGPU has no fence without a barrier", "Use cuda.syncthreads().")


def new_array(space: str, place: Hashable, shape: Any, dtype: Any, alignment: Any = None) -> Array:
    """As in CUDA, there is one for each place in the source, however often that is reached."""
    element = dtype_named_by(Known(dtype))
    if element is None:
        raise Unsupported(f"its {space} array has no plain type", "Use one such as np.float32.")
    if element == np.float64:
        raise Unsupported(f"its {space} array holds float64, which WebGPU lacks", "Declare it with np.float32.")
    check_elements(element, f"its {space} array")
    lengths = tuple(map(known, shape if isinstance(shape, tuple) else (shape,)))
    if space == "shared" and lengths == (0,):
        size = writer().dynamic_bytes
        memory = memory_for("dynamic", "dynamic_shared", space, words=max(-(-size // 4), 1))
        return whole_of(memory, element, (size // element.itemsize,))
    words = max(math.prod(lengths), 1) * max(element.itemsize // 4, 1)
    if space == "local" and words > MOST_LOCAL_WORDS:
        raise Unsupported(f"its local array has over {MOST_LOCAL_WORDS:,} words", "Pass it a device array to work in.")
    if any(element[field].itemsize < 4 for field in element.names or ()):
        raise Unsupported(f"its {space} array has records with narrow fields", "Give each field 32 bits.")
    name = f"{space}_{len(writer().memories)}"
    memory = memory_for((place, lengths, element), name, space, words=words, is_packed=False, dtype=element)
    return whole_of(memory, element, lengths)


def constant_array(array: np.ndarray, name: str) -> Array:
    """All of a kernel's lie in one buffer, each at a multiple of its elements' size."""
    check_elements(array.dtype, f"`{name}`")
    constants, data = writer().constants, array.astype(array.dtype.newbyteorder("<")).tobytes()
    start = constants.rfind(data)
    if start < 0 or start % array.itemsize:
        constants += bytes(-len(constants) % array.itemsize)
        start = len(constants)
        constants += data
    whole = whole_of(memory_for(CONSTANTS, "constants", "global"), array.dtype, array.shape)
    return whole.laid_out(offset=constant(start // array.itemsize))


FUNCTIONS: dict[str, Callable] = {
    **atomics.FUNCTIONS,
    **warps.FUNCTIONS,
    **dict.fromkeys(["cuda.threadfence", "cuda.threadfence_system"], _fence),
    "cuda.threadfence_block": _fence_in_block,
    **{f"cuda.{name}": item_of for name in ("ldca", "ldcg", "ldcs", "ldlu", "ldcv")},
    "cuda.const.array_like": lambda array: array,
    "cuda.grid": _grid,
    "cuda.gridsize": _gridsize,
    "cuda.nanosleep": lambda _: None,
    "cuda.selp": lambda test, yes, no: select(cast(number(test), BOOL), number(yes), number(no)),
    "cuda.syncthreads": _syncthreads,
    "cuda.syncthreads_count": _count,
    "cuda.syncthreads_and": lambda test: cast(binary("eq", _count(test), constant(writer().threads)), INT32),
    "cuda.syncthreads_or": lambda test: cast(cast(_count(test), BOOL), INT32),
}
