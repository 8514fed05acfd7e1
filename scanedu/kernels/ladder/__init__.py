"""From the kernel of chapter 8c to the speed of a copy. Each step changes one thing, and has no options.

A step is a choice among parts: moving.py brings the items in and out, totals.py scans the threads' totals, and
prefixes.py finds the total of the tiles before. kernel.py puts them together, and packing.py fuses a pack into them.
"""

from collections.abc import Callable
from functools import partial

from scanedu.kernels import fallback
from scanedu.kernels.ladder import moving, prefixes, totals
from scanedu.kernels.ladder.kernel import Step

MANY_ITEMS = Step(threads=128, items=24, movers=None, block_scan=totals.by_tree, looker=prefixes.one_thread)
STRIPED = MANY_ITEMS._replace(movers=moving.by_words)
ODD_ITEMS = STRIPED._replace(items=25)
RAKING = ODD_ITEMS._replace(block_scan=totals.by_raking)
VECTORS = RAKING._replace(movers=moving.by_vectors, items=28)  # the last that needs no warps
SHUFFLES = VECTORS._replace(block_scan=totals.by_shuffles)
WARP_LOOKS = SHUFFLES._replace(looker=prefixes.one_warp)

LADDER: dict[str, Callable] = {
    "0. Fallback": partial(fallback.scan, tile_size=512),
    "1. many items": MANY_ITEMS.scan,
    "2. striped": STRIPED.scan,
    "3. odd items": ODD_ITEMS.scan,
    "4. raking": RAKING.scan,
    "5. vectors": VECTORS.scan,
    "6. shuffles": SHUFFLES.scan,
    "7. a warp looks": WARP_LOOKS.scan,
}
