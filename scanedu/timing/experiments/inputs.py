"""Inputs that are the same on every run. A page is sent only their recipes, from which inputs.js makes them again."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Recipe:
    pattern: str  # "random", "in order", "shuffled" or "heads"
    n: int
    size: int = 4  # how many values a random one has, or how far apart heads are. 2^30 values below 4 have an int32 sum
    least: int = 0  # of the random values
    dtype: str = "int32"  # which it always is in a page

    def make(self) -> np.ndarray:
        if self.pattern == "random":
            made = _scrambled(self.n, 32, seed=self.size) % self.size + self.least
        elif self.pattern == "shuffled":
            order = _scrambled(2 ** (self.n - 1).bit_length(), (self.n - 1).bit_length(), seed=1)
            made = order[order < self.n]
        elif self.pattern == "heads":
            made = np.resize(np.arange(self.size) == 0, self.n)
        else:
            made = np.arange(self.n, dtype=np.int32)
        return made.astype(self.dtype)


def _scrambled(count: int, bits: int, seed: int) -> np.ndarray:
    """Each of 0, 1, 2, ... becomes a different number of that many bits. The factors are MurmurHash3's."""
    numbers, mask = np.arange(count, dtype=np.uint32), 2**bits - 1
    numbers += seed * 0x9E3779B9 % 2**32
    for factor in (0x85EBCA6B, 0xC2B2AE35):
        numbers *= factor
        numbers &= mask
        numbers ^= numbers >> (bits // 2 + 1)
    return numbers


def digits(n: int, limit: int = 4) -> np.ndarray:
    return Recipe("random", n, limit).make()
