"""cuda.atomic. Each one lets other threads run first, changes one element, and returns what was there before."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.emulator.language.arrays import Array, whole
from scanedu.emulator.language.values import plain
from scanedu.emulator.threads.scheduler import READY, Turns
from scanedu.typed.numeric import convert

_KINDS = {"iuf": "integers or floats", "iu": "integers", "u": "unsigned integers"}


def _atomic(name: str, rule: Callable, kinds: str) -> Callable:
    def atomic(array: Array, index: Any, *operands: Any) -> Turns:
        if not isinstance(array, Array) or len(operands) != (2 if name == "cas" else 1):
            raise TypeError("An atomic takes the array, the index and the value: cuda.atomic.add(out, i, 1).")
        dtype = array.data.dtype
        if dtype.itemsize < 4 or dtype.kind not in kinds:
            raise TypeError(f"cuda.atomic.{name} needs 32- or 64-bit {_KINDS[kinds]}, but {array.name} holds {dtype}.")
        yield READY
        index = tuple(map(whole, index)) if isinstance(index, tuple) else whole(index)  # here Numba casts a float
        old = array.peek(index)
        if type(old) is np.ndarray:
            raise TypeError(f"An atomic changes one element, so its index must be a tuple of {array.ndim} numbers.")
        new = rule(old, *(convert(plain(operand), dtype) for operand in operands))
        array.update(index, old, new, name, operands)
        return old

    return atomic


_RULES: dict[str, tuple[Callable, str]] = {
    "add": (operator.add, "iuf"),
    "sub": (operator.sub, "iuf"),
    "max": (lambda old, value: value if value > old else old, "iuf"),
    "min": (lambda old, value: value if value < old else old, "iuf"),
    "nanmax": (np.fmax, "iuf"),
    "nanmin": (np.fmin, "iuf"),
    "and_": (operator.and_, "iu"),
    "or_": (operator.or_, "iu"),
    "xor": (operator.xor, "iu"),
    "inc": (lambda old, limit: 0 if old >= limit else old + 1, "u"),
    "dec": (lambda old, limit: limit if old == 0 or old > limit else old - 1, "u"),
    "exch": (lambda _, value: value, "iu"),
    "cas": (lambda old, expected, value: value if old == expected else old, "iu"),
}
ATOMICS = {name: _atomic(name, rule, kinds) for name, (rule, kinds) in _RULES.items()}
ATOMICS["compare_and_swap"] = lambda array, expected, value: ATOMICS["cas"](array, 0, expected, value)
