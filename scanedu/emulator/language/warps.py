"""The instructions at which the lanes of a warp meet: shuffles, votes and matches."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scanedu.emulator.events import WARP, Fault, Memory, Sync
from scanedu.emulator.host.allocation import unwritten
from scanedu.emulator.language.values import Value, parts, plain
from scanedu.emulator.threads.scheduler import READY, Turns, current
from scanedu.typed.numeric import INT32, convert, type_of

ALL_LANES = 0xFFFFFFFF


def _meet(name: str, mask: Any, offer: Any = None) -> Turns:
    """Wait for the lanes in the mask. Returns what each offered, by its number in the block."""
    thread, mask = current(), int(mask) & ALL_LANES
    warp, lane = divmod(thread.number, WARP)
    if not mask >> lane & 1:
        message = f"The mask {mask:#010x} at {thread.site()} leaves out lane {lane}, yet {thread} runs that line."
        raise Fault("barrier", message, thread.here())
    if thread.grid.traced:
        thread.arrival = thread.log(Sync, name, mask)
    return thread.meet((warp, mask, name), offer)


def _lanes_where(offers: dict[int, Any], test: Callable) -> Any:
    return convert(sum(1 << number % WARP for number, offer in offers.items() if test(offer)), INT32)


def _shuffle(name: str, source_lane: Callable[[int, int], int]) -> Callable:
    def shuffle(mask: Any, value: Any, argument: Any) -> Turns:
        offers = yield from _meet(name, mask, value)
        number = current().number
        lane = number % WARP
        source = source_lane(lane, int(argument) % WARP)
        if not 0 <= source < WARP:
            return value
        if number - lane + source in offers:
            return offers[number - lane + source]
        return _garbage(value, source)

    return shuffle


def _garbage(like: Any, lane: int) -> Any:
    """From a lane that takes no part. It carries a mark among its inputs, and so does all that is made from it."""
    thread, number = current(), unwritten((), type_of(parts(like)[0]))[()]
    if not thread.grid.traced:
        return number
    mark = Memory("nowhere", None)
    thread.grid.garbage[mark] = thread.arrival, lane
    return Value(number, None, frozenset([mark]))


def syncwarp(mask: Any = ALL_LANES) -> Turns:
    yield from _meet("syncwarp", mask)


def _vote(name: str, verdict: Callable) -> Callable:
    def vote(mask: Any, predicate: Any) -> Turns:
        offers = yield from _meet(name, mask, bool(predicate))
        return verdict(offers)

    return vote


def match_any_sync(mask: Any, value: Any) -> Turns:
    offers = yield from _meet("match_any_sync", mask, plain(value))
    return _lanes_where(offers, lambda offer: offer == plain(value))


def match_all_sync(mask: Any, value: Any) -> Turns:
    offers = yield from _meet("match_all_sync", mask, plain(value))
    same = len(set(offers.values())) == 1
    return _lanes_where(offers, lambda _: same), same


def activemask() -> Turns:
    """The lanes that come here in the same turn of their block."""
    thread = current()
    warp, lane = divmod(thread.number, WARP)
    together = warp, thread.site(), thread.block.turns
    thread.block.active[together] |= 1 << lane
    yield READY
    return np.uint32(thread.block.active[together])


INSTRUCTIONS: dict[str, Callable] = {
    "syncwarp": syncwarp,
    "shfl_sync": _shuffle("shfl_sync", lambda _, source: source),
    "shfl_up_sync": _shuffle("shfl_up_sync", lambda lane, distance: lane - distance),
    "shfl_down_sync": _shuffle("shfl_down_sync", lambda lane, distance: lane + distance),
    "shfl_xor_sync": _shuffle("shfl_xor_sync", lambda lane, bits: lane ^ bits),
    "all_sync": _vote("all_sync", lambda offers: all(offers.values())),
    "any_sync": _vote("any_sync", lambda offers: any(offers.values())),
    "eq_sync": _vote("eq_sync", lambda offers: len(set(offers.values())) == 1),
    "ballot_sync": _vote("ballot_sync", lambda offers: _lanes_where(offers, bool)),
    "match_any_sync": match_any_sync,
    "match_all_sync": match_all_sync,
    "activemask": activemask,
    "lanemask_lt": lambda: np.uint32((1 << current().number % WARP) - 1),
}
