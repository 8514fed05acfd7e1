"""The types that Numba's operators and functions of numbers take and give."""

import ast

from scanedu.typed.numeric import (
    BOOL,
    COMPLEXES,
    FLOAT16,
    FLOAT64,
    FLOATS,
    INT32,
    INT64,
    SIGNED,
    UINT32,
    UINT64,
    UNSIGNED,
    Overload,
    alike,
    choose,
    dtype_of,
)

INTEGERS: tuple[Overload, ...] = (
    (INT64, INT64, INT64),
    (INT64, UINT64, INT64),
    (UINT64, INT64, INT64),
    (UINT64, UINT64, UINT64),
)
REALS = INTEGERS + alike(FLOATS, 2)
NUMBERS = REALS + alike(COMPLEXES, 2)
QUOTIENTS = tuple((first, second, FLOAT64) for first, second, _ in INTEGERS) + alike(FLOATS + COMPLEXES, 2)
WHOLE_POWERS = tuple((base, exponent, base) for base in FLOATS for exponent in (INT32, INT64, UINT64))
POWERS = INTEGERS + WHOLE_POWERS + alike(FLOATS + COMPLEXES, 2)
BITWISE = alike([BOOL], 2) + INTEGERS
SHIFTS = tuple(
    (value, amount, INT64 if value.kind == "i" else UINT64) for value in SIGNED + UNSIGNED for amount in (UINT64, INT64)
)
ORDERED = alike([BOOL, *SIGNED, *UNSIGNED, *FLOATS], 2, BOOL)
EQUALITIES = ORDERED + alike(COMPLEXES, 2, BOOL)
_IN_HALVES = {"add", "sub", "mul", "truediv"}  # float16 has these of its own
OPERATORS = {
    **dict.fromkeys(["add", "sub", "mul"], NUMBERS),
    **dict.fromkeys(["and", "or", "xor"], BITWISE),
    **dict.fromkeys(["floordiv", "mod"], REALS),
    **dict.fromkeys(["lshift", "rshift"], SHIFTS),
    **dict.fromkeys(["lt", "le", "gt", "ge"], ORDERED),
    **dict.fromkeys(["eq", "ne"], EQUALITIES),
    "truediv": QUOTIENTS,
    "pow": POWERS,
}
OPERATOR_NAMES: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv"},
    **{ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
    **{ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"},
}

_ON_INTEGERS = [INT64, UINT64]
_UNARY = alike(_ON_INTEGERS, 1, FLOAT64) + alike(FLOATS, 1)
_BINARY = alike(FLOATS, 2)
_WITH_EXPONENT = tuple((dtype, INT32, dtype) for dtype in FLOATS)
_OF_COMPLEX = tuple(zip(COMPLEXES, FLOATS, strict=True))

_MATH: dict[str, tuple[Overload, ...]] = {
    "acos acosh asin asinh atan atanh cosh degrees erf erfc expm1 gamma lgamma log1p radians sinh tan": _UNARY,
    "ceil cos exp exp2 fabs floor log log2 log10 sin sqrt tanh trunc": _UNARY + alike([FLOAT16], 1),
    "atan2 hypot": alike(_ON_INTEGERS, 2, FLOAT64) + _BINARY,
    "copysign fmod nextafter remainder": _BINARY,
    "pow": _BINARY + _WITH_EXPONENT,
    "ldexp": _WITH_EXPONENT,
    "isfinite isinf isnan": alike(_ON_INTEGERS + FLOATS, 1, BOOL),
    "modf": alike(FLOATS[::-1], 1),
}
_CMATH: dict[str, tuple[Overload, ...]] = {
    "acos acosh asin asinh atan atanh cos cosh exp log10 sin sinh sqrt tan tanh": alike(COMPLEXES, 1),
    "log": alike(COMPLEXES, 1) + alike(COMPLEXES, 2),
    "isfinite isinf isnan": alike(COMPLEXES, 1, BOOL),
    "phase polar": _OF_COMPLEX,
    "rect": tuple((real, real, whole) for whole, real in _OF_COMPLEX),
}

FUNCTIONS: dict[str, tuple[Overload, ...]] = {  # by their full names
    **{f"math.{name}": overloads for names, overloads in _MATH.items() for name in names.split()},
    **{f"cmath.{name}": overloads for names, overloads in _CMATH.items() for name in names.split()},
    "abs": alike([*SIGNED, *UNSIGNED, FLOAT16, *FLOATS], 1) + _OF_COMPLEX,
    "round": alike(FLOATS, 1, INT64) + tuple((dtype, INT64, dtype) for dtype in FLOATS),
    "range": tuple(overload for count in (1, 2, 3) for overload in alike([INT32, INT64, UINT64], count)),
    "cuda.popc": alike(SIGNED + UNSIGNED, 1),
    "cuda.clz": alike(SIGNED + UNSIGNED, 1),
    "cuda.ffs": alike(SIGNED + UNSIGNED, 1, UINT32),
    "cuda.brev": alike([UINT32, UINT64], 1),
    "cuda.fma": alike(FLOATS, 3),
    "cuda.cbrt": alike(FLOATS, 1),
}


def of_operator(name: str, first: type, second: type) -> Overload:
    """For operands of these classes. It raises TypeError if there is none."""
    types = {dtype_of(first), dtype_of(second)}
    if name in _IN_HALVES and FLOAT16 in types and types <= {FLOAT16, BOOL, SIGNED[0]}:
        return FLOAT16, FLOAT16, FLOAT16
    return choose(name, OPERATORS[name], (first, second), unsafe=OPERATORS[name] not in (BITWISE, SHIFTS))
