"""What to tell the reader about each hazard but a race, and how to mend it. cures.py has the races."""

import numpy as np

from scanedu.emulator.events import GRID_SYNC, Access, Event, Fault, Hazard, Memory, Site, Sync, hazard
from scanedu.phrases import counted


def out_of_bounds(place: Event, cell: str, name: str, data: np.ndarray, memory: Memory) -> Fault:
    extent = counted(data.size, "element") if data.ndim == 1 else f"shape {data.shape}"
    cure = "Test the index before using it."
    if place.site.code.co_name.startswith("xoroshiro"):
        cure = "There are too few random states. Make one for each thread of the launch."
    if memory.dynamic:
        cure = (
            f"A shared array of size 0 gets its memory from the launch, which gave {memory.data.size} bytes. Give the "
            f"bytes, {data.itemsize} an element, as its fourth number: kernel[blocks, threads, 0, bytes]."
        )
    message = f"Out of bounds: {place.who} uses {cell} at {place.site}, but {name} has {extent}. {cure}"
    return Fault("bounds", message, place)


def negative_index(place: Event, index: int, name: str) -> Hazard:
    message = (
        f"Negative index: {place.who} uses {index} in {name} at {place.site}, which silently counts from the end. "
        "Test the index before using it."
    )
    return hazard("bounds", message, place)


def _called(arrival: Sync) -> tuple[str, str]:
    """What the threads meet at, and who must come."""
    if arrival.kind == GRID_SYNC:
        return "Barrier", "the grid's threads"
    return ("Barrier", "the block's threads") if arrival.mask is None else ("Warp instruction", "the lanes in its mask")


def on_two_lines(first: Sync, other: Sync) -> Hazard:
    what, who = _called(first)
    message = (
        f"{what}: {first.who} waits at {first.site}, but {other.who} at {other.site}. "
        f"All {who} must reach the same {what.lower()}, so move it out of the if."
    )
    return hazard("barrier", message, first, other)


def skipped(arrivals: list[Sync], block: int, thread: int) -> Hazard:
    first = arrivals[0]
    what, who = _called(first)
    message = (
        f"{what}: only {len(arrivals)} of {who} reach {first.site}; thread {thread} of block {block} "
        "ends without it. Don't skip it or return before it: put the test around the reads and writes instead."
    )
    return hazard("barrier", message, first)


def uninitialised(access: Access, may_be_early: bool) -> Hazard:
    message = (
        f"Uninitialised memory: {access.who} reads {access.cell} at {access.site}, but nothing has "
        "written it. Fresh memory does not hold zeros, so give every cell a value first."
    )
    if may_be_early and access.memory.space == "shared":
        message += " If another thread is to write it, put cuda.syncthreads() between that and the read."
    return hazard("uninitialised", message, access)


def from_absent_lane(shuffle: Sync, lane: int, use: Event) -> Hazard:
    where = "there" if use.site.whole_line == shuffle.site.whole_line else f"at {use.site}"
    user = "it" if use.thread == shuffle.thread else f"thread {use.thread}"
    message = (
        f"Undefined value: {shuffle.who} shuffles from lane {lane} at {shuffle.site}, but that lane takes no part, and "
        f"{user} uses the garbage {where}. Let that lane take part, or keep the old value when it is absent."
    )
    return hazard("uninitialised", message, shuffle, use)


def never_met(places: list[Event]) -> Fault:
    """Every thread of a block is waiting for another."""
    first_at = {place.site: place for place in reversed(places)}
    waits = ", while ".join(f"{place.who} waits at {site}" for site, place in first_at.items())
    cure = "Every thread of a block must reach a barrier, and every lane in a mask its warp instruction."
    return Fault("barrier", f"Barrier: {waits}, for ever. {cure}", *first_at.values())


def deadlock(cells: dict[Event, str], not_started: int, starved: int | None) -> Fault:
    """From one waiting thread of each block, with the cell that it reads."""
    places = list(cells)
    who = "; ".join(f"{place.who} keeps reading {cells[place]}" for place in places[:3])
    others = f" (more blocks wait too: {len(places)} in all)" if len(places) > 3 else ""
    message = f"Deadlock at {places[0].site}: {who}{others}, but no running thread changes memory."
    if starved is not None:
        message += f" Block {starved} is starved, and gets no turn until they end. Wait only for a limited time."
    elif not_started:
        message += f" The other {not_started} of the launch's blocks cannot start until one of these ends."
        message += " Hand out the work by ticket, so that a block waits only for blocks that have started."
    else:
        message += " If that is a wait, some thread must write that cell. If not, the loop has stopped advancing."
    return Fault("deadlock", message, *places)


def summary(launches: int, hazards: int, raised: bool) -> str:
    """It says "No hazard" only if kernels have run, and each to its end."""
    if not launches:
        return "No kernel was launched."
    if raised and not hazards:
        return "A kernel stopped with an exception, so the rest of it was not checked."
    return f"{counted(hazards, 'hazard') if hazards else 'No hazard'} in {counted(launches, 'launch')} on the emulator."


def never_written(cells: list[int], size: int, site: Site) -> str:
    return (
        f"Note: {site} fetches {counted(len(cells), 'cell')} that nothing has written, the first at index {cells[0]:,} "
        f"of {size:,}. That is fine in a buffer with room to spare. Otherwise the grid may be too small: round up, "
        "as in (n + threads - 1) // threads."
    )


def stops_short(kernel: str, array: str, threads: int, size: int) -> str:
    return (
        f"Note: the {threads:,} threads of {kernel} write only the first {threads:,} of the {size:,} cells of {array}. "
        "If they should write all, the grid is too small: round up, as in (n + threads - 1) // threads."
    )
