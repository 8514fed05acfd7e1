"""Arithmetic on floats. WGSL has only float32, which therefore stands in for float64 too."""

from functools import reduce

import numpy as np

from scanedu.typed.numeric import FLOAT64
from scanedu.webgpu.code.statements import BOOL, FALSE, FLOAT, Word
from scanedu.webgpu.code.writer import let, refuse_if, remark
from scanedu.webgpu.values.numbers import Number, boolean

WHOLE = 2**24  # up to which a float32 holds every integer
IN_FLOAT32 = "WebGPU has no float64, so a kernel's float64 arithmetic is done in float32, with about 7 digits."
TOO_MANY_DIGITS = (
    "its result depends on more digits of a float64 than the float32 that stands for it has",
    "Keep integers as integers, and divide with //. Or cast with np.float32, if 7 digits will do.",
)

OPERATORS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "truediv": "quotient_of({0}, {1})",
    "floordiv": "floor(quotient_of({0}, {1}))",
    "mod": "{0} - {1} * floor(quotient_of({0}, {1}))",
    "pow": "float_power({0}, {1})",
}
COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}
_SAME_IN_WGSL = "acos acosh asin asinh atan atanh ceil cosh degrees erf exp exp2 expm1 floor log log1p log2 radians"
FUNCTIONS = {
    **{f"math.{name}": f"{name}({{0}})" for name in [*_SAME_IN_WGSL.split(), "sinh", "trunc"]},
    **{f"math.{name}": f"{name}(within_a_turn({{0}}))" for name in ("sin", "cos", "tan")},
    **dict.fromkeys(["abs", "math.fabs"], "abs({0})"),
    "math.atan2": "angle_of({0}, {1})",
    "math.copysign": "copysign({0}, {1})",
    "math.fmod": "{0} - {1} * trunc(quotient_of({0}, {1}))",
    "math.hypot": "hypot({0}, {1})",
    "math.ldexp": "scaled({0}, {1})",
    "math.log10": "log2({0}) * 0.30103",
    "math.pow": "float_power({0}, f32({1}))",
    "math.sqrt": "root_of({0})",
    "math.tanh": "tanh(clamp({0}, -20, 20))",
    "cuda.cbrt": "copysign(float_power(abs({0}), 0.33333334), {0})",
    "cuda.fma": "fma({0}, {1}, {2})",
}
TESTS = {
    "math.isnan": "is_nan({0})",
    "math.isinf": "size_in_bits({0}) == 0x7F800000",
    "math.isfinite": "size_in_bits({0}) < 0x7F800000",
}


def floating(dtype: np.dtype, word: Word, *doubts: Word) -> Number:
    return Number(dtype, (word, _any_of(doubts)) if dtype == FLOAT64 else (word,))


def _any_of(doubts: tuple[Word, ...]) -> Word:
    open_ones = [doubt for doubt in doubts if doubt != FALSE]
    return reduce(lambda a, b: let(BOOL, "{0} || {1}", a, b), open_ones) if open_ones else FALSE


def is_large(word: Word) -> Word:
    return let(BOOL, f"abs({{0}}) >= {WHOLE}.0", word)


def computed(dtype: np.dtype, template: str, *operands: Number) -> Number:
    if dtype == FLOAT64:
        remark(IN_FLOAT32)
    word = let(FLOAT, template, *(each.word for each in operands))
    doubts = [each.doubt for each in operands]
    if template in (OPERATORS["sub"], OPERATORS["add"], OPERATORS["mod"], FUNCTIONS["math.fmod"]):
        doubts += [is_large(each.word) for each in operands]  # a small result would hide what they have lost
    return floating(dtype, word, *doubts)


def compare(name: str, a: Number, b: Number) -> Number:
    """A driver may assume that there are no NaNs, so the usual test for one goes by its bits."""
    if a.dtype == FLOAT64:
        remark(IN_FLOAT32)
        doubt = _any_of((a.doubt, b.doubt))
        if doubt != FALSE:
            refuse_if(let(BOOL, "{0} && are_close({1}, {2})", doubt, a.word, b.word), *TOO_MANY_DIGITS)
    if name == "eq" and a.identity == b.identity:
        return boolean("!is_nan({0})", a.word)
    return boolean(f"{{0}} {COMPARISONS[name]} {{1}}", a.word, b.word)


def check_digits(number: Number) -> None:
    """Of a float64 that is about to become an integer."""
    remark(IN_FLOAT32)
    refuse_if(_any_of((number.doubt, is_large(number.word))), *TOO_MANY_DIGITS)
