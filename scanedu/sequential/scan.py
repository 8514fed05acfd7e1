"""Scan, one element after another."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import njit

from scanedu.devices.base import Array
from scanedu.operators import Monoid


def inclusive_loop(x: Array, op: Callable, identity: Any, out: Array) -> None:
    running = identity
    for i in range(len(x)):
        # Running total: take the element in, then write.
        running = op(running, x[i])
        out[i] = running


def exclusive_loop(x: Array, op: Callable, identity: Any, out: Array) -> None:
    running = identity
    for i in range(len(x)):
        # Running total: write it, then take the element in.
        element = x[i]  # read first: out may be x itself
        out[i] = running
        running = op(running, element)
    if len(out) > len(x):  # the n + 1 form
        out[len(x)] = running


@cache
def compiled(monoid: Monoid, inclusive: bool) -> Callable:
    """One of the loops in machine code, as a function of (x, initial, out)."""
    loop, op = njit(inline="always")(inclusive_loop if inclusive else exclusive_loop), monoid.on_cpu
    return njit(nogil=True)(lambda x, initial, out: loop(x, op, initial, out))
