"""The exercises of chapter 11."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise
from scanedu.exercises.samples import ANY, Sample


def _signed(c: Sample) -> tuple:
    keys = c.integers(-128, 128)
    return keys, np.searchsorted(np.arange(-128, 128), keys) // 16


@exercise(
    _signed,
    hints=[
        "`keys[i] & 255` is the key's byte. Its top bit is set for the negative keys.",
        "Flip that bit, and keep the top four.",
    ],
)
@cuda.jit
def top_digit(keys: Array, out: Array) -> None:
    """A signed key's top digit.

    The keys run from −128 to 127, and we sort them in two passes of four bits. Find each key's digit for the last pass,
    so that the lowest keys get 0 and the highest get 15.
    """
    i = cuda.grid(1)
    if i < keys.size:
        out[i] = ((keys[i] & 255) ^ 128) >> 4  # gap


def _one_bit(c: Sample) -> tuple:
    shift = c.pick(1, 0, 2, 3, 2, 35, 1, 0, 3, 50, 20)
    bits = c.x >> shift & 1
    return c.x, shift, c.prefixes(bits), c.x[np.argsort(bits, kind="stable")]


@exercise(
    _one_bit,
    values=ANY,
    budget={"accesses": 12},
    hints=[
        "`ones[i]` of the keys before key `i` have the bit set, and so `i - ones[i]` don't.",
        "The keys with the bit set start after all the others. `ones[keys.size]` says how many have it.",
    ],
)
@cuda.jit
def split_by_bit(keys: Array, shift: int, ones: Array, out: Array) -> None:
    """One pass.

    Sort the keys, stably, by the bit `keys[i] >> shift & 1`. `ones` is the $n + 1$ form of the scan of those bits.
    """
    i = cuda.grid(1)
    # Your code: send key i to its place, if there is such a key.
    if i < keys.size:
        zeros = keys.size - ones[keys.size]
        out[zeros + ones[i] if keys[i] >> shift & 1 else i - ones[i]] = keys[i]


def _two_bits(c: Sample) -> tuple:
    tiles = -(-c.n // 8)
    counts = np.bincount(c.x % 4 * tiles + np.arange(c.n) // 8, minlength=4 * tiles)
    return c.x, c.exclusive(counts).reshape(4, tiles), c.x[np.argsort(c.x % 4, kind="stable")]


@exercise(
    _two_bits,
    budget={"accesses": 20},
    values=ANY,
    hints=[
        "A key's place is its tile's start for its digit, plus the number of earlier keys in the tile with that digit.",
        "An atomic counter would hand out places in any order. In a tile of 8, just look at the keys before.",
    ],
)
@cuda.jit
def place_by_digit(keys: Array, starts: Array, out: Array) -> None:
    """Two bits at once.

    Write the last phase of a pass on the digit `key % 4`, in tiles of 8. `starts[digit, tile]` is the scan of the
    counts: where that tile's keys with that digit begin. The pass must be stable.
    """
    i, tile = cuda.grid(1), cuda.blockIdx.x
    if i < keys.size:
        key, ahead = keys[i], 0
        for j in range(8 * tile, i):
            if keys[j] % 4 == key % 4:
                ahead += 1
        out[starts[key % 4, tile] + ahead] = key
