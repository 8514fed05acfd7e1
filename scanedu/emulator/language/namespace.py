"""What the name `cuda` means inside an emulated kernel."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from operator import attrgetter
from typing import Any

import numba.cuda

from scanedu.emulator.events import GRID_SYNC, WARP, Sync
from scanedu.emulator.language import cuda_maths, warps
from scanedu.emulator.language.atomics import ATOMICS
from scanedu.emulator.language.declaring import local_array, shared_array
from scanedu.emulator.language.values import Cast
from scanedu.emulator.threads.scheduler import READY, Turns, current
from scanedu.typed.numeric import BOOL, COMPLEXES, FLOAT16, FLOATS, SIGNED, UNSIGNED, Int32


class Namespace:
    """cuda, or a part of it such as cuda.atomic. It tells a name that we lack from one that nobody has."""

    def __init__(self, path: str, members: dict[str, Any]) -> None:
        vars(self).update(members)
        self._path = path

    def __getattr__(self, name: str) -> Any:
        path = f"{self._path}.{name}"
        if name.endswith("__") and hasattr(object, name):
            raise AttributeError(name)
        try:
            attrgetter(path)(numba)
        except AttributeError:
            raise AttributeError(f"Numba has no {path}.{_suggestion(path)}") from None
        if path == "cuda.synchronize":
            raise TypeError("cuda.synchronize() is for the host. A kernel's barrier is cuda.syncthreads().")
        raise NotImplementedError(f"The emulator lacks {path}.")

    def __repr__(self) -> str:
        return self._path


def members(space: Namespace) -> Iterator[tuple[str, Any]]:
    """All that is in it, however deep, each with its full name."""
    for name, thing in vars(space).items():
        if not name.startswith("_"):
            yield f"{space._path}.{name}", thing
            if isinstance(thing, Namespace):
                yield from members(thing)


def _suggestion(path: str) -> str:
    """CUDA C++ has __syncthreads and atomicAdd, so case, dots and underscores don't count."""

    def simplified(name: str) -> str:
        return name.removeprefix("cuda.").replace("_", "").replace(".", "").lower()

    known = {simplified(name): name for name in ["cuda.laneid", *dict(members(cuda))]}
    return "".join(f" Did you mean {known[near]}?" for near in get_close_matches(simplified(path), known, 1))


class _Coordinates:
    """threadIdx and its kin: x, y and z of whichever thread is running."""

    def __init__(self, path: str) -> None:
        self.of = attrgetter(path)

    x = property(lambda self: self.of(current())[0])
    y = property(lambda self: self.of(current())[1])
    z = property(lambda self: self.of(current())[2])

    def __repr__(self) -> str:
        return str(self.of(current()))


def _grid(ndim: int) -> Any:
    t = current()
    if ndim == 1:
        return t.block.position[0] * t.grid.block_shape[0] + t.position[0]
    return tuple(t.block.position[k] * t.grid.block_shape[k] + t.position[k] for k in _axes(ndim))


def _gridsize(ndim: int) -> Any:
    grid = current().grid
    sizes = tuple(grid.shape[k] * grid.block_shape[k] for k in _axes(ndim))
    return sizes[0] if ndim == 1 else sizes


def _axes(ndim: int) -> range:
    if ndim not in (1, 2, 3):
        raise ValueError(f"A grid has 1, 2 or 3 dimensions, not {ndim}.")
    return range(ndim)


def _barrier(name: str, verdict: Callable) -> Callable:
    def barrier(predicate: Any = False) -> Turns:
        thread = current()
        if thread.grid.traced:
            thread.log(Sync, name, None)
        votes = yield from thread.meet(None, bool(predicate))
        return verdict(votes.values())

    return barrier


def _sync_grid() -> Turns:
    """While any thread waits here, the scheduler lets every block start."""
    thread = current()
    grid, opening = thread.grid, thread.grid.gatherings
    if grid.traced:
        thread.log(Sync, GRID_SYNC, None)
    grid.gathered += 1
    while grid.gatherings == opening:
        if grid.gathered + grid.ended == grid.launch.blocks * grid.launch.threads:
            grid.gathered, grid.gatherings, grid.watchdog.moved = 0, opening + 1, True
        thread.looked_at("the grid's barrier")
        yield READY
    thread.step += 1


def _fence(name: str) -> Callable:
    def fence() -> None:
        if current().grid.traced:  # nothing else to do: here a store is seen by all at once
            current().log(Sync, name, None)

    return fence


def _nanosleep(_: Any) -> Turns:
    yield READY


def _load(array: Any, index: Any) -> Any:
    return array[index]


def _store(array: Any, index: Any, value: Any) -> None:
    array[index] = value


class _Cuda(Namespace):
    @property
    def laneid(self) -> int:
        return Int32(current().number % WARP)


_GRID_GROUP = Namespace("cuda.cg.GridGroup", {"sync": _sync_grid})
cuda = _Cuda(
    "cuda",
    {
        "threadIdx": _Coordinates("position"),
        "blockIdx": _Coordinates("block.position"),
        "blockDim": _Coordinates("grid.block_shape"),
        "gridDim": _Coordinates("grid.shape"),
        "warpsize": Int32(WARP),
        "grid": _grid,
        "gridsize": _gridsize,
        "shared": Namespace("cuda.shared", {"array": shared_array}),
        "local": Namespace("cuda.local", {"array": local_array}),
        "const": Namespace("cuda.const", {"array_like": lambda array: array}),
        "atomic": Namespace("cuda.atomic", ATOMICS),
        "cg": Namespace("cuda.cg", {"this_grid": lambda: _GRID_GROUP}),
        "fp16": Namespace("cuda.fp16", cuda_maths.HALVES),
        "syncthreads": _barrier("syncthreads", lambda _: None),
        "syncthreads_count": _barrier("syncthreads_count", lambda votes: Int32(sum(votes))),
        "syncthreads_and": _barrier("syncthreads_and", lambda votes: Int32(all(votes))),
        "syncthreads_or": _barrier("syncthreads_or", lambda votes: Int32(any(votes))),
        "nanosleep": _nanosleep,
        "literal_unroll": lambda items: items,
        "boolean": Cast(BOOL),
        **{name: _fence(name) for name in ("threadfence", "threadfence_block", "threadfence_system")},
        **dict.fromkeys(["ldca", "ldcg", "ldcs", "ldlu", "ldcv"], _load),  # these differ only in how they are cached
        **dict.fromkeys(["stcg", "stcs", "stwb", "stwt"], _store),
        **{str(dtype): Cast(dtype) for dtype in [*SIGNED, *UNSIGNED, FLOAT16, *FLOATS, *COMPLEXES]},
        **warps.INSTRUCTIONS,
        **cuda_maths.FUNCTIONS,
        **cuda_maths.VECTOR_TYPES,
    },
)
