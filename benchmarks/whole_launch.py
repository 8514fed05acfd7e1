"""Checks one long launch, whose only race comes at its very end. Prints the time and the most memory that it took.

python benchmarks/whole_launch.py [MILLIONS OF ACCESSES]

It needs Linux, for its measure of memory.
"""

import resource
import sys
import time
from typing import Any

import numpy as np
from numba import cuda

from scanedu.emulator.host.tally import Tally
from scanedu.emulator.launching import emulated
from scanedu.emulator.traces import Schedule

CELLS, BLOCKS, THREADS = 2**16, 64, 64


@cuda.jit
def sums(x: Any, passes: int, out: Any) -> None:
    i, total = cuda.grid(1), 0
    for k in range(passes):
        total += x[(i + 97 * k) % CELLS]
    out[i] = total
    if i == 0:
        x[0] = total


def main() -> None:
    accesses = float(sys.argv[1] if sys.argv[1:] else 20) * 10**6
    tally, start = Tally(Schedule(order="reverse")), time.perf_counter()
    with emulated(tally):
        sums[BLOCKS, THREADS](np.ones(CELLS), int(accesses / BLOCKS / THREADS), np.zeros(BLOCKS * THREADS))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{accesses:,.0f} accesses: {time.perf_counter() - start:.0f} s, {megabytes:.0f} MB. {tally.summary()}")


if __name__ == "__main__":
    main()
