"""Groups accesses as a GPU issues them. The cost, the pictures and the profile all count from this one list."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from scanedu.emulator.events import WARP, Access, Event

BANKS, BANK_BYTES, SECTOR_BYTES = 32, 4, 32

Request = list[Access]  # in the order of its lanes


def requests(events: Iterable[Event], space: str, kinds: tuple[str, ...] = ("load", "store")) -> list[Request]:
    """A request is the lanes of a warp at one instruction, on one path of calls, in the same pass of each loop.

    One expression may still make several, as x.sum() does. Then each lane's k-th access goes with the others' k-th.
    """
    visits: Counter = Counter()
    groups = defaultdict(list)
    for event in events:
        if isinstance(event, Access) and event.memory.space == space and event.kind in kinds:
            where = event.block, event.site, event.route, event.kind == "store"
            visits[event.thread, where] += event.part == 0
            groups[event.thread // WARP, where, visits[event.thread, where]].append(event)
    return [sorted(group, key=lambda access: access.thread) for group in groups.values()]


def words(request: Request) -> int:
    """When lanes ask for the same element, it moves once."""
    return len({(access.memory, access.address) for access in request})


def sectors(request: Request) -> int:
    return len({(access.memory, access.address // SECTOR_BYTES) for access in request})


def fewest_sectors(request: Request) -> int:
    """That the same bytes would take, if they lay side by side."""
    return -(-words(request) * request[0].value.itemsize // SECTOR_BYTES)


def batches(request: Request) -> list[dict[int, int]]:
    """The banks serve 32 words at a time. For each word of such a batch, this gives the first thread that wants it."""
    wanted = [
        ((access.address + offset) // BANK_BYTES, access.thread)
        for access in request
        for offset in range(0, access.value.itemsize, BANK_BYTES)
    ]
    return [dict(reversed(wanted[first : first + BANKS])) for first in range(0, len(wanted), BANKS)]


def passes(batch: Iterable[int]) -> int:
    """A bank serves one word in each."""
    return max(Counter(word % BANKS for word in batch).values())


def bank_conflicts(request: Request) -> int:
    return sum(passes(batch) - 1 for batch in batches(request))
