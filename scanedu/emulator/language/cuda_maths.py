"""CUDA's own functions of numbers: counting bits, fused and half-precision arithmetic, and the vector types."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from scanedu.emulator.language.built_ins import overloaded
from scanedu.emulator.language.values import Cast
from scanedu.typed.numeric import BOOL, FLOAT16, FLOATS, SIGNED, UNSIGNED, alike


def _bits(number: Any) -> str:
    width = 8 * number.itemsize
    return f"{int(number) % 2**width:0{width}b}"


def _fused(*numbers: Any) -> float:
    """a * b + c, rounded once."""
    a, b, c = map(float, numbers)
    if not math.isfinite(a * b + c):
        return a * b + c
    return float(Fraction(a) * Fraction(b) + Fraction(c))


_INTEGERS = SIGNED + UNSIGNED
FUNCTIONS = {
    "popc": overloaded("cuda.popc", lambda n: _bits(n).count("1")),
    "clz": overloaded("cuda.clz", lambda n: (_bits(n) + "1").index("1")),
    "ffs": overloaded("cuda.ffs", lambda n: _bits(n)[::-1].find("1") + 1),
    "brev": overloaded("cuda.brev", lambda n: int(_bits(n)[::-1], 2)),
    "fma": overloaded("cuda.fma", _fused),
    "cbrt": overloaded("cuda.cbrt", np.cbrt),
    "selp": lambda test, if_true, if_false: if_true if test else if_false,
}


def _halves() -> dict[str, Callable]:
    """cuda.fp16."""
    unary: dict[str, Callable] = {"neg": np.negative, "abs": np.abs, "rcp": np.reciprocal}
    unary |= {"exp10": lambda h: 10.0 ** float(h), "rsqrt": lambda h: 1 / np.sqrt(float(h))}
    for name in ("sin", "cos", "log", "log2", "log10", "exp", "exp2", "sqrt", "floor", "ceil", "trunc", "rint", "tanh"):
        unary[name] = getattr(np, name)
    binary = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "max": np.fmax, "min": np.fmin}
    tests = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
    kinds: list[tuple[dict, int, np.dtype]] = [
        (unary, 1, FLOAT16),
        (binary, 2, FLOAT16),
        ({"fma": _fused}, 3, FLOAT16),
        (tests, 2, BOOL),
    ]
    return {
        f"h{name}": overloaded(f"cuda.fp16.h{name}", function, alike([FLOAT16], parameters, result))
        for functions, parameters, result in kinds
        for name, function in functions.items()
    }


HALVES = _halves()


class Vector(tuple):
    """A value of a type such as float32x4."""

    x, y, z, w = (property(operator.itemgetter(k)) for k in range(4))


def _vector_type(dtype: np.dtype, length: int) -> Callable:
    def make(*values: Any) -> Vector:
        numbers = [number for value in values for number in (value if isinstance(value, Vector) else [value])]
        if len(numbers) != length:
            raise TypeError(f"A {dtype}x{length} holds {length} numbers, not {len(numbers)}.")
        return Vector(map(Cast(dtype), numbers))

    return make


_C_NAMES = {"char": "i1", "short": "i2", "int": "i4", "long": "long", "longlong": "i8", "float": "f4", "double": "f8"}
_C_NAMES |= {"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "ulong", "ulonglong": "u8"}
VECTOR_TYPES = {f"{dtype}x{n}": _vector_type(dtype, n) for dtype, n in product(_INTEGERS + FLOATS, (1, 2, 3, 4))}
VECTOR_TYPES |= {f"{c}{n}": VECTOR_TYPES[f"{np.dtype(_C_NAMES[c])}x{n}"] for c, n in product(_C_NAMES, (1, 2, 3, 4))}
