"""How long the blocks of a launch must wait for each other, however many run at once."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from scanedu.emulator.events import Access, accesses_in

if TYPE_CHECKING:
    from scanedu.emulator.traces import Launch


def waits_in_a_row(launch: "Launch", polls: Iterable[Access]) -> int:
    """The longest row of those polls in which each needs a first message that was sent only after the one before."""
    waits = set(polls)
    mailboxes = {(each.memory, each.address) for each in waits}
    before_sending: dict[int, int] = {}
    waited: dict[int, int] = defaultdict(int)
    for access in accesses_in(launch.events, "global"):
        if access in waits and access.origin and access.origin.block != access.block:
            waited[access.block] = max(waited[access.block], before_sending.get(access.origin.block, 0) + 1)
        elif (access.memory, access.address) in mailboxes and access.kind in ("atomic", "store"):
            before_sending.setdefault(access.block, waited[access.block])
    return max(waited.values(), default=0)
