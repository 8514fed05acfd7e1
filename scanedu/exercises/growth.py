"""Foresees the failures that need a longer input than the emulator has time for, from two runs that are right."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from scanedu.dtypes import is_too_small_to_count, largest_whole
from scanedu.emulator.events import Access, Site, accesses_in
from scanedu.exercises.attempts import Attempt, Raised
from scanedu.exercises.causes import Cause

GROWTH = 3  # the second input is at least four times the first. What grows by this much grows with it
LONGEST = 2**22  # of an input that we make only to see what the host allocates for it


def _grows(before: float, after: float, blocks: int) -> bool:
    return after >= GROWTH * max(before, 1) and after >= blocks / 4


def outgrown_type(shorter: Attempt, longer: Attempt, blocks: int) -> Cause | None:
    """A count that is kept in a small type. `blocks` is how many the longer input has."""
    before = _small_numbers(shorter)
    for key, (size, site) in _small_numbers(longer).items():
        if key in before and _grows(before[key][0], size, blocks):
            dtype = key[-1]
            return Cause(
                f"At {site}, a number that grows with the input is kept as {dtype}. It reaches {size:,} for "
                f"n = {longer.trial.n:,}, and goes wrong past {largest_whole(dtype):,}. Make it `np.int64`.",
                (site,),
            )
    return None


def _small_numbers(attempt: Attempt) -> dict[tuple, tuple[int, Site]]:
    """The largest whole number that each line keeps in each small type."""
    kept = [pair for launch in attempt.run.launches for pair in launch.narrowed]
    writes = [access for access in accesses_in(attempt.run.events) if access.kind in ("store", "atomic")]
    small = {dtype for dtype in {write.value.dtype for write in writes} if is_too_small_to_count(dtype)}
    kept += [(write.site, write.value) for write in writes if write.value.dtype in small]
    largest: dict[tuple, tuple[int, Site]] = {}
    for site, number in kept:
        key = site.code, site.line, number.dtype
        size = abs(number.item())
        if size % 1 == 0 and size >= largest.get(key, (0,))[0]:
            largest[key] = int(size), site
    return largest


def outgrown_scratch(shorter: Attempt, longer: Attempt, without_kernels: Callable[[Any], Attempt]) -> Cause | None:
    """An array of a fixed size, of which each block uses a part."""
    before = _furthest(shorter)
    for key, (access, kernel, blocks) in _furthest(longer).items():
        reach, data = access.position[key[-1]] + 1, access.memory.data
        if key not in before or before[key][0].memory.data.shape != data.shape:
            continue
        if not _grows(before[key][0].position[key[-1]], reach, blocks):
            continue
        times = 2 * data.shape[key[-1]] // reach + 1  # so much longer an input would need twice the room
        try:
            huge = without_kernels(replace(longer.trial, n=min(times * longer.trial.n, LONGEST), operator="addition"))
        except Raised:  # its host code needs the kernels' results
            continue
        is_fixed = any(memory.data.shape == data.shape for memory in huge.run.memories.values())
        most_blocks = max((launch.blocks for launch in huge.run.launches if launch.code is kernel), default=0)
        if is_fixed and most_blocks * reach > blocks * data.shape[key[-1]]:
            return Cause(
                f"`{access.array}` has the shape {data.shape} however long the input is, but at {access.call} each "
                f"block needs a part of it. For n = {huge.trial.n:,} that is out of bounds. Work its size out from "
                "the number of tiles.",
                (access.call,),
            )
    return None


def has_fixed_levels(longer: Attempt, without_kernels: Callable[[Any], Attempt]) -> bool:
    """Whether a far longer input gets no more launches. That is right only if one of them loops."""
    try:
        huge = without_kernels(replace(longer.trial, n=LONGEST // 16, operator="addition"))
    except Raised:  # its host code needs the kernels' results, or refuses such an input
        return True
    return len(huge.run.launches) <= len(longer.run.launches)


def _furthest(attempt: Attempt) -> dict[tuple, tuple[Access, Any, int]]:
    """For each line and axis, the write that goes furthest along it, with its kernel and that one's blocks."""
    found: dict[tuple, tuple[Access, Any, int]] = {}
    for launch in attempt.run.launches:
        for access in accesses_in(launch.events, "global"):
            if access.kind not in ("store", "atomic"):
                continue
            for axis, place in enumerate(access.position):
                key = access.call.code, access.call.line, access.array, axis
                if key not in found or place > found[key][0].position[axis]:
                    found[key] = access, launch.code, launch.blocks
    return found
