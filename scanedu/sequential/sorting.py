"""Radix sort, one key after another."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import njit
from numpy import int64

from scanedu.devices.base import Array

DIGIT_BITS = 8
DIGITS = 2**DIGIT_BITS


@cache
def make_bits_of(dtype: np.dtype) -> Callable:
    """A plain function from a key to an unsigned integer of the same size that sorts in the same order."""
    own_type, bits_type = dtype.type, np.dtype(f"u{dtype.itemsize}").type
    sign, ones = bits_type(1 << 8 * dtype.itemsize - 1), ~bits_type(0)

    def of_unsigned(key: Any) -> Any:
        return bits_type(key)

    def of_signed(key: Any) -> Any:
        return bits_type(bits_type(key) ^ sign)  # the negative numbers move below the others

    def of_float(key: Any) -> Any:
        if key != key:  # NaN goes last
            return ones
        bits = own_type(key).view(bits_type)
        return bits_type(bits ^ ones if key < 0 else bits | sign)  # the two zeros tie

    return {"i": of_signed, "f": of_float}.get(dtype.kind, of_unsigned)


def counting_pass(
    keys: Array, values: Array, bits_of: Callable, shift: int, keys_out: Array, values_out: Array
) -> None:
    """A stable sort by one digit: a histogram, an exclusive scan, and a scatter."""
    places = np.zeros(DIGITS, int64)
    for key in keys:
        places[int64(bits_of(key)) >> shift & DIGITS - 1] += 1
    places = np.cumsum(places) - places
    for i, key in enumerate(keys):
        digit = int64(bits_of(key)) >> shift & DIGITS - 1
        keys_out[places[digit]] = key
        if values.size:
            values_out[places[digit]] = values[i]
        places[digit] += 1


@cache
def compiled(dtype: np.dtype) -> Callable:
    one_pass, bits_of = njit(inline="always")(counting_pass), njit(make_bits_of(dtype))
    return njit(lambda keys, values, shift, to, values_to: one_pass(keys, values, bits_of, shift, to, values_to))
