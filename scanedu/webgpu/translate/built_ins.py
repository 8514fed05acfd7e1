"""Python's own functions, and those of `math` and NumPy."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from scanedu.emulator.language import cuda_maths, maths
from scanedu.emulator.language.built_ins import BUILTINS
from scanedu.typed.numeric import BOOL, FLOAT64, INT32, INT64, UINT32, UINT64, choose
from scanedu.typed.overloads import FUNCTIONS as OVERLOADS
from scanedu.webgpu.code.statements import INT
from scanedu.webgpu.code.writer import let, refuse_if
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.translate.series import Series, counting, fold, item_of, series_of
from scanedu.webgpu.values import floats
from scanedu.webgpu.values.arithmetic import binary, extreme, number, select, unary
from scanedu.webgpu.values.arrays import Array
from scanedu.webgpu.values.casts import cast, exact_ratio, rounded_ratio
from scanedu.webgpu.values.integers import is_less
from scanedu.webgpu.values.numbers import ONE, ZERO, Number, Range, boolean, constant, integer, range_of

FURTHEST = 2**62 - 1
ROUNDINGS = ("math.floor", "math.ceil", "math.trunc")
UFUNCS = {"maximum": "max", "fmax": "max", "minimum": "min", "fmin": "min"}


def path_of_ufunc(function: np.ufunc) -> str:
    return UFUNCS.get(function.__name__, f"math.{function.__name__.replace('arc', 'a')}")


def overloaded(path: str, *args: Any) -> Any:
    """One of the functions whose types stand in `typed.overloads`."""
    kinds: Any = tuple(number(each).dtype.type for each in args)
    try:
        *parameters, result = choose(path, OVERLOADS[path], kinds)
    except TypeError as error:
        raise Unsupported(str(error).rstrip(".")) from None
    operands = list(map(cast, args, parameters))
    if path == "range":
        return _range(result, *map(_end_of_range, operands))
    if path != "math.modf" and all(each.value is not None for each in operands):
        return constant(_emulated(path)(*(each.value for each in operands)), result)
    if path in floats.TESTS:
        return boolean(floats.TESTS[path], cast(operands[0], FLOAT64).word)
    if result.kind == "f":
        return _of_floats(path, result, [each if each.dtype == INT32 else cast(each, result) for each in operands])
    return cast(_ON_INTEGERS[path](operands[0]), result)


def _emulated(path: str) -> Callable:
    owner, _, name = path.rpartition(".")
    if owner == "math":
        return maths.FUNCTIONS[getattr(math, name)]
    return cuda_maths.FUNCTIONS[name] if owner else BUILTINS[name]


def _unless(is_refused: Number, end: Number, instead: Number) -> Number:
    """A thread goes on after it has noted a refusal, so it must be left with a range that ends."""
    refuse_if(is_refused.word, "its range is far too long, or lies beyond 2^62", "Count from 0, and look at its ends.")
    return select(is_refused, instead, end)


def _end_of_range(end: Number) -> Number:
    """The counter must have room to pass it."""
    return _unless(
        binary("or", is_less(constant(FURTHEST), end), is_less(end, constant(-FURTHEST))), cast(end, INT64), ZERO
    )


def _range(dtype: np.dtype, *ends: Number) -> Series:
    start, stop, step = (ZERO, ends[0], ONE) if len(ends) == 1 else (*ends, ONE)[:3]
    series = Series(start, stop, step, partial(cast, dtype=dtype))
    if series.is_far_too_long():  # then it is watched as a `while` is
        return series
    ahead = select(is_less(step, ZERO), binary("sub", start, stop), binary("sub", stop, start))
    is_too_long = is_less(_absolute(step), binary("rshift", ahead, constant(32)))
    return replace(series, stop=_unless(is_too_long, stop, start))


def _of_floats(path: str, dtype: np.dtype, operands: list[Number]) -> Any:
    if path in ROUNDINGS and operands[0].ratio and (ratio := exact_ratio(operands[0])):
        return cast(rounded_ratio(*ratio, path.removeprefix("math.")), dtype)
    if path == "math.modf":
        whole = floats.computed(dtype, "trunc({0})", *operands)
        return binary("sub", operands[0], whole), whole
    if path not in floats.FUNCTIONS:
        raise Unsupported(f"this use of `{path}` is not translated", "Work it out on the host.")
    return floats.computed(dtype, floats.FUNCTIONS[path], *operands)


def _absolute(a: Number) -> Number:
    result = select(binary("lt", a, ZERO), cast(unary("neg", a), a.dtype), a)
    largest = Range(0, max(map(abs, a.range)))
    return replace(result, range=largest) if largest.within(range_of(a.dtype)) else result


def _count_of_bits(of_one_word: str, of_two: str, a: Number) -> Number:
    bits = 8 * a.dtype.itemsize
    if bits == 64 and not (a.fits(UINT32) and "OneBits" in of_one_word):
        return integer(INT32, let(INT, of_two, a.wide()), Range(0, bits))
    word = cast(a, np.dtype(f"uint{bits}")).word
    return integer(INT32, let(INT, of_one_word.replace("SPARE", str(32 - bits)), word), Range(0, bits))


def _reversed_bits(a: Number) -> Number:
    if a.dtype == UINT32:
        return integer(UINT32, let(INT, "reverseBits({0})", a.word), range_of(UINT32))
    low, high = (let(INT, "reverseBits({0})", word) for word in (a.high(), a.word))
    return Number(a.dtype, (low, high), range_of(a.dtype))


_FIRST_OF_TWO = "select(firstTrailingBit({0}.x), select(32 + firstTrailingBit({0}.y), -1, {0}.y == 0), {0}.x == 0) + 1"
_ON_INTEGERS: dict[str, Callable[[Number], Number]] = {
    "abs": _absolute,
    "round": lambda a: floats.computed(a.dtype, "round({0})", a),
    "cuda.popc": partial(_count_of_bits, "countOneBits({0})", "countOneBits({0}.x) + countOneBits({0}.y)"),
    "cuda.clz": partial(_count_of_bits, "countLeadingZeros({0}) - SPARE", "leading_zeros({0})"),
    "cuda.ffs": partial(_count_of_bits, "firstTrailingBit({0}) + 1", _FIRST_OF_TWO),
    "cuda.brev": _reversed_bits,
}


def _extreme(name: str, *args: Any) -> Number:
    of_two = partial(extreme, name)
    if len(args) == 1 and isinstance(args[0], Array):
        return fold(args[0], item_of(args[0], ZERO), of_two)
    return reduce(of_two, map(number, args[0] if len(args) == 1 and isinstance(args[0], tuple) else args))


def _total(whole: Any, start: Number) -> Number:
    def add(total: Number, item: Any) -> Number:
        return _total(item, total) if isinstance(item, Array) else binary("add", total, number(item))

    return fold(whole, start, add)


def _sum_of_array(array: Array) -> Number:
    return _total(array, constant(0, {"f": array.dtype, "u": UINT64}.get(array.dtype.kind, INT64)))


def _length(whole: Any) -> Number:
    return series_of(whole).count()


def _enumerate(whole: Any, first: Number = ZERO) -> Series:
    series = series_of(whole)
    return counting(series.count(), lambda k: (binary("add", first, k), series.item_number(k)))


def _zip(*wholes: Any) -> Series:
    several = list(map(series_of, wholes))
    count = reduce(partial(extreme, "min"), [each.count() for each in several])
    return counting(count, lambda k: tuple(each.item_number(k) for each in several))


def _print(*_: Any, **__: Any) -> None:
    raise Unsupported("a shader can't print", "Take the line out, or run the program on the emulator.")


FUNCTIONS: dict[str, Callable] = {
    **{path: partial(overloaded, path) for path in OVERLOADS if not path.startswith("cmath.")},
    **dict.fromkeys(["array.sum", "np.sum"], _sum_of_array),
    "bool": lambda a: cast(number(a), BOOL),
    "divmod": lambda a, b: (binary("floordiv", number(a), number(b)), binary("mod", a, b)),
    "enumerate": _enumerate,
    "float": lambda a: constant(float(a)) if isinstance(a, str) else a if number(a).is_float else cast(a, FLOAT64),
    "int": lambda a: a if number(a).dtype.kind in "iu" else cast(a, INT64),
    "len": _length,
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "pow": lambda a, b: binary("pow", number(a), number(b)),
    "print": _print,
    "sum": lambda whole, start=ZERO: _total(whole, start),
    "zip": _zip,
}
