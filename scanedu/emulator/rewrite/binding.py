"""Makes a copy of a kernel's Python function in which `cuda`, device functions and types mean the emulator's own."""

import builtins
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from operator import attrgetter
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba.cuda
import numpy as np

from scanedu.emulator.events import Memory
from scanedu.emulator.host.arguments import like_tuple
from scanedu.emulator.language import maths, namespace
from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.built_ins import BUILTINS
from scanedu.emulator.language.signatures import held_to
from scanedu.emulator.language.values import Cast, emulated_operator
from scanedu.emulator.rewrite.generators import Widened, rewritten
from scanedu.emulator.rewrite.helpers import DEBUG_HELPERS, HELPERS, iterator
from scanedu.emulator.rewrite.versions import Versions, type_in_hand
from scanedu.emulator.threads.endless_loops import Laps
from scanedu.emulator.threads.routes import come_to, entering
from scanedu.emulator.threads.scheduler import KERNEL_MARK, Grid
from scanedu.source import closure_of, globals_read
from scanedu.typed.numeric import constant
from scanedu.typed.reading import Lookup
from scanedu.typed.types import declared, number_type

_LACKING = "The emulator lacks {}, which has no Python source (py_func) to run."
_BUILTINS = vars(builtins) | BUILTINS | HELPERS


@cache
def _stand_ins() -> dict[int, Any]:
    """By the id of the real thing, for kernels that say `from numba.cuda import syncthreads` or `math.sqrt`."""
    found: dict[int, Any] = {id(real): ours for real, ours in maths.FUNCTIONS.items()}
    found |= {id(getattr(builtins, name)): ours for name, ours in BUILTINS.items()}
    aliases: list[tuple[str, Any]] = [("literal_unroll", namespace.cuda.literal_unroll), ("cuda", namespace.cuda)]
    for path, ours in [*namespace.members(namespace.cuda), *aliases]:
        with suppress(AttributeError):  # this Numba has no such name
            found[id(attrgetter(path)(numba))] = ours
    return found


def _makes_arrays(thing: Any) -> bool:
    """Whether it is one of NumPy's functions that compiled kernels lack, as they can allocate nothing."""
    name = getattr(thing, "__name__", "")
    return bool(name) and vars(np).get(name) is thing and not isinstance(thing, type)


def _is_only_for_the_compiler(thing: Any) -> bool:
    """An intrinsic, an external function, or one of the empty functions that stand for those of libdevice."""
    if isinstance(thing, FunctionType):
        return thing.__module__ == "numba.cuda.libdevice"
    return type(thing).__module__.startswith("numba.") and not hasattr(thing, "dtype")


def _refusing(error: Exception) -> Callable:
    def refuse(*_: Any, **__: Any) -> None:
        raise error

    return refuse


class _Module:
    """A module whose members are translated as they are used: np.float32, numba.cuda, a library's device function."""

    def __init__(self, module: ModuleType, translate: Callable) -> None:
        self._module, self._translate = module, translate

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, self._translate(getattr(self._module, name), name))
        return getattr(self, name)


class Binder:
    """Translates what one launch's kernel refers to."""

    def __init__(
        self, grid: Grid, global_array: Callable, frozen: Lookup, versions: dict[FunctionType, Versions], debug: bool
    ) -> None:
        self.grid, self.global_array = grid, global_array
        self.frozen, self.versions = frozen, versions
        self.names = {KERNEL_MARK: True, "__builtins__": _BUILTINS, "<watch>": Laps(grid).watch}
        self.names |= {"<enter>": entering(grid), "<counts lines>": grid.counts_lines, "<come to>": come_to}
        if debug:
            self.names |= DEBUG_HELPERS
        self.copies: dict[tuple, Callable] = {}

    def translate(self, thing: Any, name: str) -> Any:
        if type(thing) is int:
            return constant(thing)
        if isinstance(thing, tuple):
            return like_tuple(thing, [self.translate(item, name) for item in thing])
        if hasattr(type(thing), "__cuda_array_interface__"):
            return self.global_array(thing, name)
        if isinstance(thing, np.ndarray):
            return Array(thing, name, Memory("constant", thing), self.grid)
        if id(thing) in _stand_ins():
            return _stand_ins()[id(thing)]
        if isinstance(thing, ModuleType):
            return _Module(thing, self.translate)
        return self._callable(thing) if callable(thing) or hasattr(thing, "py_func") else thing

    def _callable(self, thing: Any) -> Any:
        if isinstance(thing, numba.types.Number | numba.types.Boolean):
            return Cast(np.dtype(number_type(thing)))
        if isinstance(thing, type) and issubclass(thing, np.number | np.bool_):
            return Cast(np.dtype(thing))
        if isinstance(thing, np.ufunc):
            return maths.ufunc(thing)
        if hasattr(thing, "monoid"):
            return emulated_operator(thing.monoid, self.grid.traced)
        if hasattr(thing, "py_func"):
            function, signatures = self.copy(thing.py_func), declared(thing)
            return held_to(signatures, function, thing.py_func.__name__) if signatures else function
        if _makes_arrays(thing):
            return _refusing(TypeError(f"A kernel can't call np.{thing.__name__}. Work on one number at a time."))
        if _is_only_for_the_compiler(thing):
            return _refusing(NotImplementedError(_LACKING.format(getattr(thing, "__name__", thing))))
        return self.copy(thing) if isinstance(thing, FunctionType) else thing

    def copy(self, function: FunctionType) -> Callable:
        """Calling the copy gives its result, or a generator that ends in it."""
        versions = self.versions.get(function, {})
        if len(set(versions.values())) <= 1:
            return self._version(function, next(iter(versions.values()), frozenset()))

        def by_types(*args: Any, **named: Any) -> Any:
            given = inspect.signature(function).bind(*args, **named)
            given.apply_defaults()
            types = tuple(map(type_in_hand, given.arguments.values()))
            return self._version(function, versions.get(types, frozenset()))(*args, **named)

        return by_types

    def _version(self, function: FunctionType, widened: Widened) -> Callable:
        key = function, widened
        if key in self.copies:
            return self.copies[key]
        original, found = function.__code__, rewritten(function.__code__, widened)
        code, constants = found or (original, {})
        names: dict[str, Any] = self.names | constants | {"__name__": function.__module__}
        cells = {name: CellType() for name in code.co_freevars}
        copy = FunctionType(code, names, None, None, tuple(cells.values()))
        used = globals_read(original)
        translate: Callable = self.translate
        if found:
            self.copies[key] = iterator(copy) if inspect.isgeneratorfunction(function) else copy
        else:
            from scanedu.emulator.rewrite import sourceless  # only now, since a browser has no greenlet

            self.copies[key] = sourceless.adapted(copy)
            names |= {name: sourceless.wrapped(_BUILTINS[name]) for name in used & _BUILTINS.keys()}
            translate = lambda thing, name: sourceless.wrapped(self.translate(thing, name))  # noqa: E731

        # Filled in only now, since a device function may refer to itself.
        for name in used & function.__globals__.keys():
            names[name] = translate(self.frozen(function, name, function.__globals__[name]), name)
        for name, value in closure_of(function).items():
            cells[name].cell_contents = translate(self.frozen(function, name, value), name)
        copy.__defaults__ = tuple(translate(value, "default") for value in function.__defaults__ or ())
        return self.copies[key]
