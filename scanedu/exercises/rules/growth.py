"""Foresees the failures that need a longer input than the emulator has time for, from two runs that are right."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from scanedu.dtypes import is_too_small_to_count, largest_whole
from scanedu.emulator.events import Access, Site, accesses_in
from scanedu.exercises.exam.attempts import Attempt, Raised
from scanedu.exercises.feedback.causes import Cause
from scanedu.exercises.kinds.host import HostExercise
from scanedu.exercises.samples import Trial
from scanedu.kernels.sizes import pieces
from scanedu.source import globals_read, nested

GROWTH = 3  # the second input is at least four times the first. What grows by this much grows with it
PAST_THE_LEVELS = 4700  # elements: more than four levels of 8 can take, or three of 16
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


def outgrown_scratch(shorter: Attempt, longer: Attempt, without_kernels: Callable[[Trial], Attempt]) -> Cause | None:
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


def lengths_that_may_fail(
    task: HostExercise, shorter: Attempt, longer: Attempt, without_kernels: Callable[[Trial], Attempt]
) -> Iterator[int]:
    """A grid that stops growing, or a number of launches that does, is right only if some kernel loops."""
    try:
        large, larger = (without_kernels(replace(longer.trial, n=n, operator="addition")) for n in (2**15, 2**16))
    except Raised:  # its host code needs the kernels' results, or refuses such an input
        large, larger = shorter, longer
    loops = _busiest_block(longer) >= 2 * _busiest_block(shorter)
    if task.has_levels and not loops and len(larger.run.launches) <= len(longer.run.launches):
        yield PAST_THE_LEVELS
    so_far = _grids(longer)
    for kernel, threads in _grids(large).items():
        if shorter.trial.n <= threads == _grids(larger).get(kernel):
            each = pieces(longer.trial.n, so_far.get(kernel, threads))  # the elements that a thread takes
            yield pieces(threads * min(each, 2) + task.tile + 1, task.step) * task.step


def _busiest_block(attempt: Attempt) -> int:
    """Its accesses to global memory."""
    counts = (Counter(each.block for each in accesses_in(launch.events, "global")) for launch in attempt.run.launches)
    return max((count for launch in counts for count in launch.values()), default=0)


def _grids(attempt: Attempt) -> dict[Any, int]:
    """The most threads that each kernel is launched with."""
    launches = sorted(attempt.run.launches, key=lambda launch: launch.blocks * launch.threads)
    return {launch.code: launch.blocks * launch.threads for launch in launches}


def widest_mask(kernel: Any, above: int) -> int:
    """How many numbers fit under the widest mask in its source, such as 0xFFF, of up to 16 bits. 0 if it has none."""
    function = kernel.py_func
    written = [constant for code in nested(function.__code__) for constant in code.co_consts]
    named = [function.__globals__.get(name) for name in globals_read(function.__code__)]
    numbers = {number for number in written + named if type(number) is int}
    return max((2**bits for bits in range(8, 17) if 2**bits > above and numbers & {2**bits - 1, 2**bits}), default=0)
