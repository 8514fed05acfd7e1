"""What can go wrong in an answer's host code. Each function says what has, or returns ""."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from scanedu.emulator.events import Memory, Transfer, accesses_in
from scanedu.emulator.host.device_arrays import DeviceArray
from scanedu.emulator.traces import Launch, Trace
from scanedu.phrases import counted

ROUND_UP = "Round the number of blocks up: `(n + threads - 1) // threads`."
MOST_FROM_ONE_LINE = 4  # transfers. A few may come from one comprehension over the arguments


def _transfers(run: Trace, direction: str) -> list[Transfer]:
    return [transfer for transfer in run.transfers or [] if transfer.direction == direction]


def _place_of(part: np.ndarray, whole: np.ndarray) -> Callable[[np.ndarray], np.ndarray] | None:
    """How to cut that part out of an array like the whole, if it lies there in one piece."""
    for arrange in (np.ravel, np.asarray, np.transpose):
        arranged = arrange(whole)
        wanted = part.ravel() if arrange is np.ravel else part
        if arranged.ndim != wanted.ndim:
            continue
        for corner in np.argwhere(arranged == wanted.flat[0]) if part.size else [[0] * wanted.ndim]:
            box = tuple(slice(start, start + length) for start, length in zip(corner, wanted.shape, strict=True))
            if np.array_equal(arranged[box], wanted):
                return partial(_cut, arrange, box, part.shape)
    return None


def _cut(arrange: Callable, box: tuple[slice, ...], shape: tuple[int, ...], whole: np.ndarray) -> np.ndarray:
    return arrange(whole)[box].reshape(shape)


def _held(transfer: Transfer) -> np.ndarray:
    return transfer.array if transfer.direction == "both" else transfer.values


def _source_of(returned: np.ndarray, run: Trace) -> Transfer | None:
    """The copy back that the result is, or is a part of."""
    backwards = reversed(_transfers(run, "down") + _transfers(run, "both"))
    return next((transfer for transfer in backwards if _place_of(returned, _held(transfer))), None)


def on_device(returned: np.ndarray, run: Trace) -> np.ndarray:
    """The cells that the result was copied from."""
    source = _source_of(returned, run)
    cut = _place_of(returned, _held(source)) if source else None
    return cut(source.array) if source and cut else returned


def sent_as(given: np.ndarray, run: Trace) -> np.ndarray:
    """The array on the device that an input was copied to."""
    sent = _transfers(run, "up") + _transfers(run, "both")
    return next((transfer.array for transfer in sent if _place_of(given, transfer.values)), given)


def narrowed(given: np.ndarray, run: Trace) -> str:
    for transfer in _transfers(run, "up")[:1]:
        sent = transfer.values
        is_a_cast = np.array_equal(sent, given.astype(sent.dtype))
        if is_a_cast and sent.tolist() != given.tolist():
            return f"At {transfer.site}, the input is sent as {sent.dtype}, but its values need all 64 bits."
    return ""


def changed_input(x: np.ndarray, before: np.ndarray, run: Trace) -> str:
    if np.array_equal(x, before):
        return ""
    writes = list(run.memory_of(x).writes.values())
    where = f"At {writes[0].call}, it" if writes else "It"
    return f"{where} changes `x`, which the caller may still need. Write only to `out` and to your own scratch space."


def bad_result(name: str, returned: Any, expected: np.ndarray, run: Trace) -> str:
    if returned is None:
        return f"`{name}` lacks its `return`. End it by returning the result, as a NumPy array."
    if isinstance(returned, DeviceArray):
        return "The result is never copied back: what you return is still on the device. Call its `copy_to_host()`."
    if not isinstance(returned, np.ndarray):
        return f"`{name}` must return a NumPy array, not {type(returned).__name__}."
    if expected.size == 1 and np.array_equal(returned, expected):  # there may be nothing to do for one element
        return ""
    source = _source_of(returned, run)
    if not run.launches and not source:
        return f"`{name}` launches no kernel. Write `kernel[blocks, threads](...)`."
    if not run.launches and not np.array_equal(returned, expected):
        return f"`{name}` copies back the wrong array, or lacks a launch: on this input, no kernel has written it."
    if returned.size and not source and sum(each.values.ndim == 0 for each in _transfers(run, "down")) > 1:
        return "There is a transfer inside a loop: each element is fetched by itself. Use `copy_to_host()`, once."
    if returned.size and not source:
        return "The result is never copied back: what you return is no array from the device. Use `copy_to_host()`."
    if source and source.direction == "down" and not np.array_equal(source.array, source.values):
        return f"The result is copied back too early, at {source.site}. A later launch still changes it."
    if returned.shape != expected.shape:
        return f"The result must have the shape {expected.shape}, but yours has {returned.shape}."
    return ""


def small_grid(run: Trace, sizes: Sequence[int]) -> str:
    """Along some axis of an array of one of those sizes, a launch's threads take equal shares and stop short."""
    for launch in run.launches:
        for (memory, axis), places in _touched(launch).items():
            reached, length = len(places), memory.data.shape[axis]
            stops_short = places == set(range(reached)) and reached < length
            if memory.data.size in sizes and stops_short and reached % (launch.blocks * launch.threads) == 0:
                grid = f"{counted(launch.blocks, 'block')} of {counted(launch.threads, 'thread')}"
                parts = ("rows", "columns")[axis] if memory.data.ndim == 2 else "elements"
                reach = f"only {reached} of the {length} {parts}"
                return f"The grid is too small: `{launch.code.co_name}` gets {grid}, for {reach}. {ROUND_UP}"
    return ""


def _touched(launch: Launch) -> dict[tuple[Memory, int], set[int]]:
    """The places that it uses, by array and axis."""
    found = defaultdict(set)
    for access in accesses_in(launch.events, "global"):
        if len(access.position) == access.memory.data.ndim:
            for axis, place in enumerate(access.position):
                found[access.memory, axis].add(int(place))
    return found


def not_cleared(run: Trace) -> str:
    for access in accesses_in(run.events, "global"):
        if access.unwritten and access.rule:
            return (
                f"The scratch array `{access.array}` is not cleared before {access.call} uses it. "
                "`cuda.device_array` gives memory with anything in it, so send zeros with `cuda.to_device`."
            )
    return ""


def _in_a_loop(run: Trace) -> str:
    by_place = defaultdict(list)
    for transfer in run.transfers or []:
        by_place[transfer.site.line, transfer.path].append(transfer)
    for same in by_place.values():
        if same[0].after != same[-1].after or len(same) > MOST_FROM_ONE_LINE:
            why = " A NumPy array in a launch is copied both ways." if same[0].direction == "both" else ""
            return (
                f"There is a transfer inside a loop: {same[0].site} copies between host and device {len(same)} times."
                f"{why} Send the input once, keep everything on the device, and copy the result back once."
            )
    return ""


def wasteful(run: Trace, most_launches: int) -> str:
    """For a run whose results are right."""
    if looping := _in_a_loop(run):
        return looping
    for transfer in _transfers(run, "both"):
        return (
            f"At {transfer.site}, a launch is given a NumPy array, which Numba copies to the device and back again. "
            "Make the copies yourself, with `cuda.to_device` and `copy_to_host`."
        )
    if len(run.launches) > most_launches:
        extra = len(run.launches) - most_launches
        names = ", ".join(f"`{launch.code.co_name}`" for launch in run.launches)
        too_many = "is a launch" if extra == 1 else f"are {extra} launches"
        return f"There {too_many} too many: {most_launches} will do, and you have {names}."
    return ""


def does_the_work(run: Trace, inputs: Sequence, other_run: Trace, other_inputs: Sequence) -> str:
    """For two runs on inputs of one length."""
    for transfer, again in zip_longest(_transfers(run, "up"), _transfers(other_run, "up")):
        if transfer and not _is_copied(transfer.values, again.values if again else None, inputs, other_inputs):
            return f"At {transfer.site}, the host sends values that it has worked out. Leave that work to a kernel."
    return ""


def _is_copied(sent: np.ndarray, sent_again: np.ndarray | None, inputs: Sequence, other_inputs: Sequence) -> bool:
    """Whether each cell is either a constant or an element of the input, as a second run on other numbers shows."""
    if sent_again is None or sent_again.shape != sent.shape:  # its length depends on the data
        return np.unique(sent).size <= 1 or any(_place_of(np.asarray(each), sent) for each in inputs)
    elements = {pair for one, other in zip(inputs, other_inputs, strict=True) for pair in _pairs(one, other)}
    return all(first == second or (first, second) in elements for first, second in _pairs(sent, sent_again))


def _pairs(one: Any, other: Any) -> Iterator[tuple]:
    return zip(np.ravel(one).tolist(), np.ravel(other).tolist(), strict=False)
