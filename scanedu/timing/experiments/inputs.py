"""Inputs that are the same on every run. A page is sent only their recipes, from which inputs.js makes them again."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Recipe:
    pattern: str  # "random", "in order", "shuffled", "heads" or "offsets"
    n: int
    size: int = 4  # how many values a random one has, or how far apart heads are. 2^30 values below 4 have an int32 sum
    least: int = 0  # of the random values, or of the offsets after 0
    step: int = 1  # from one of those values to the next
    dtype: str = "int32"  # in a page, a bool is an int32

    def make(self) -> np.ndarray:
        if self.pattern == "random":
            made = _scrambled(self.n, 32, seed=self.size) % self.size * self.step
            made = made.astype(np.int32) + self.least
        elif self.pattern == "shuffled":
            order = _scrambled(2 ** (self.n - 1).bit_length(), (self.n - 1).bit_length(), seed=1)
            made = order[order < self.n]
        elif self.pattern == "heads":
            made = np.resize(np.arange(self.size) == 0, self.n)
        elif self.pattern == "offsets":
            made = np.append(0, self.least + self.step * np.arange(self.n - 1))
        else:
            made = np.arange(self.n, dtype=np.int32)
        return made.astype(self.dtype, copy=False)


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
