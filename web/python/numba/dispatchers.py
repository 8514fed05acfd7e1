"""What the decorators give: a Python function, with the signatures and options that it was declared with."""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from importlib import import_module
from typing import Any

import numpy as np

from numba.types import signature


class Function:
    def __init__(self, function: Callable, signatures: Any = (), **options: Any) -> None:
        update_wrapper(self, function, updated=())
        declared = signatures if isinstance(signatures, list) else [signatures] if signatures else []
        self.py_func, self.targetoptions = function, options
        self.nopython_signatures = [*map(signature, declared)]
        self._can_compile = not declared
        if declared:
            import_module("scanedu.emulator.rewrite.freezing").fix_globals(function)

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self.py_func(*args, **named)

    def compile(self, signature: Any) -> None:
        """There is no compiler."""


class Kernel(Function):
    def __call__(self, *args: Any, **named: Any) -> Any:
        raise ValueError(f"A kernel needs its launch's shape: write {self.py_func.__name__}[blocks, threads](...).")

    # The emulator puts its own ways to launch in place of these.
    __getitem__ = configure = forall = specialize = __call__


def _decorator(kind: type[Function], first: Any = (), **options: Any) -> Any:
    return kind(first, **options) if inspect.isfunction(first) else partial(kind, signatures=first, **options)


jit, cuda_jit = partial(_decorator, Function), partial(_decorator, Kernel)


def vectorize(first: Any = (), **options: Any) -> Any:
    """The function runs as plain Python, and gives the type that its first signature names."""
    if inspect.isfunction(first):
        return np.vectorize(first)
    returned = signature(first[0] if isinstance(first, list) else first).return_type if first else None
    return partial(np.vectorize, otypes=returned and [np.dtype(str(returned))])
