"""How full an SM can be, by a block's threads and shared memory. The limits are those of compute capability 7.5."""

from typing import NamedTuple

from scanedu.emulator.events import WARP

CARD, SMS = "T4", 40  # which Colab lends
MOST_WARPS, MOST_BLOCKS, SHARED_BYTES = 32, 16, 64 * 1024  # of one SM
SHARED_STEP = 256  # bytes, in multiples of which a block gets its shared memory


class Occupancy(NamedTuple):
    share: float  # of the warps that an SM can hold
    blocks: int  # on one SM
    limit: str


def occupancy(threads: int, shared_bytes: int) -> Occupancy:
    warps, steps = -(-threads // WARP), -(-shared_bytes // SHARED_STEP)
    room = {"threads": MOST_WARPS // warps, "the number of blocks": MOST_BLOCKS}
    if steps:
        room["shared memory"] = SHARED_BYTES // (steps * SHARED_STEP)
    limit = min(room, key=room.__getitem__)
    return Occupancy(room[limit] * warps / MOST_WARPS, room[limit], limit)
