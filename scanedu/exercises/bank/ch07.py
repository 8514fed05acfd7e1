"""The exercises of chapter 7."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Kernel
from scanedu.emulator.traces import Trace
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY


@exercise(
    lambda c: (c.inclusive(c.x, 8), c.prefixes(c.totals(c.x, 8))[:-1], c.inclusive(c.x)),
    hints=[
        "Each block has one tile, and so one prefix.",
        "The prefix covers earlier elements than anything in the tile.",
    ],
)
def make_propagate(op: Any, identity: Any) -> Kernel:
    """Propagate.

    Each tile of 8 has been scanned on its own, and `prefixes` has a prefix for each tile. Write the third phase.
    """

    @cuda.jit
    def propagate(scanned: Array, prefixes: Array, out: Array) -> None:
        i = cuda.grid(1)
        if i < out.size:
            out[i] = op(prefixes[cuda.blockIdx.x], scanned[i])  # gap

    return propagate


@exercise(
    lambda c: (c.x, c.totals(c.x, 8)),
    threads=4,
    tile=8,
    budget={"accesses": 20, "span": 3},
    hints=[
        "The tile starts at `8 * cuda.blockIdx.x`. Each thread loads two cells, and the last tile needs padding.",
        "After the up-sweep, one thread stores the root in `out[cuda.blockIdx.x]`.",
    ],
)
def make_tile_totals(op: Any, identity: Any) -> Kernel:
    """Reduce.

    Finish the first phase of reduce-then-scan, which gives the total of each tile of 8.
    """

    @cuda.jit
    def tile_totals(x: Array, out: Array) -> None:
        tree = cuda.shared.array(8, np.int64)
        t = cuda.threadIdx.x
        # Your code: load this block's tile.
        for j in range(t, 8, 4):
            i = 8 * cuda.blockIdx.x + j
            tree[j] = x[i] if i < x.size else identity
        # Up-sweep: each node becomes the total of its leaves.
        for interval in (2, 4, 8):
            cuda.syncthreads()
            right = interval * t + interval - 1
            if right < 8:
                tree[right] = op(tree[right - interval // 2], tree[right])
        # Your code: store the tile's total.
        if t == 0:
            out[cuda.blockIdx.x] = tree[7]

    return tile_totals


@exercise(
    lambda c: (c.x, c.prefixes(c.totals(c.x, 8))[:-1], c.inclusive(c.x)),
    budget={"accesses": 40, "span": 7, "words": 64},
    rule=methods.each_element_once,
    hints=[
        "Any scan of a tile will do. Hillis-Steele is the shortest to write, and is inclusive already.",
        "Combine the tile's prefix with each result as you store it, the prefix first.",
    ],
)
def make_scan_from_prefix(op: Any, identity: Any) -> Kernel:
    """Then scan.

    Write the third phase of reduce-then-scan, for an inclusive scan in tiles of 8. `prefixes` has a prefix for each
    tile. Read each element once, and write each result once.
    """

    @cuda.jit
    def scan_from_prefix(x: Array, prefixes: Array, out: Array) -> None:
        tile = cuda.shared.array(8, np.int64)
        t, i = cuda.threadIdx.x, cuda.grid(1)
        tile[t] = x[i] if i < x.size else identity
        for distance in (1, 2, 4):
            cuda.syncthreads()
            earlier = tile[t - distance] if t >= distance else identity
            cuda.syncthreads()
            tile[t] = op(earlier, tile[t])
        if i < out.size:
            out[i] = op(prefixes[cuda.blockIdx.x], tile[t])

    return scan_from_prefix


def _three_phases(run: Trace) -> str:
    return "" if len(run.launches) == 3 else "The task has three phases. Give the scan of the totals its own launch."


@exercise(
    lambda c: (c.x, c.inclusive(c.x)),
    launches=3,
    rule=_three_phases,
    lengths=range(1, 65),
    values=ANY,
    hints=[
        "Launch `scan_tiles` twice: on the elements, and with one block on their totals. That one's total goes unused.",
        "The scan of the totals is inclusive, so tile `b` needs `scanned[b - 1]`, and tile 0 needs nothing.",
    ],
)
def three_launches(x: np.ndarray) -> np.ndarray:
    """Three launches.

    Return the inclusive sum of up to 64 elements, in tiles of 8. You are given a kernel that scans each tile and saves
    its total. Write the last kernel, and the host function with its scratch space.
    """

    @cuda.jit(device=True)
    def block_scan(value: int) -> int:
        tile, t = cuda.shared.array(8, np.int64), cuda.threadIdx.x
        for distance in (1, 2, 4):
            tile[t] = value
            cuda.syncthreads()
            if t >= distance:
                value += tile[t - distance]
            cuda.syncthreads()
        return value

    @cuda.jit
    def scan_tiles(x: Array, out: Array, totals: Array) -> None:
        i = cuda.grid(1)
        result = block_scan(x[i] if i < x.size else 0)
        if i < x.size:
            out[i] = result
        if cuda.threadIdx.x == 7:
            totals[cuda.blockIdx.x] = result

    @cuda.jit
    def add_prefixes(scanned: Array, out: Array) -> None:
        i, tile = cuda.grid(1), cuda.blockIdx.x
        # Your code: `scanned` is the inclusive scan of the totals.
        if tile > 0 and i < out.size:
            out[i] += scanned[tile - 1]

    # Your code: the three phases.
    tiles = (x.size + 7) // 8
    out, totals = cuda.to_device(x), cuda.device_array(tiles, np.int64)
    scan_tiles[tiles, 8](out, out, totals)
    scan_tiles[1, 8](totals, totals, cuda.device_array(1, np.int64))
    add_prefixes[tiles, 8](totals, out)
    return out.copy_to_host()
