"""radix_sort."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scanedu.devices.base import Array, Memory
from scanedu.devices.choice import choose
from scanedu.kernels import onesweep
from scanedu.kernels.sizes import pieces
from scanedu.primitives.inputs.arguments import as_vector, check_choice, check_same_length
from scanedu.primitives.inputs.door import at_the_door
from scanedu.primitives.inputs.placement import bring, give
from scanedu.primitives.workers.choice import worker_in
from scanedu.sequential.sorting import DIGIT_BITS

BITS_A_PASS = {"auto": DIGIT_BITS, "split": 1}
PASS_WEIGHT = 4  # the emulator's time for a pass, over that for a scan


class Items(NamedTuple):
    keys: Array
    values: Array  # empty, if there are none


@at_the_door
def radix_sort(keys: Any, values: Any = None, *, algorithm: str = "auto", device: str | None = None) -> Any:
    """The keys in rising order, as a stable ``np.sort`` gives them: NaN goes last, and the two zeros tie.

    Args:
        keys: A 1-D array of bools, integers or floats. It is not changed.
        values: An array of the same length, whose elements move with their keys.
        algorithm: ``"auto"`` is Onesweep, which sorts by 8 bits in each pass, and needs one more copy of the data.
            ``"split"`` sorts by one bit in each pass.
        device: As for ``inclusive_scan``.

    Returns:
        The sorted keys or, if there are values, a tuple of the keys and the values.

    Example:
        >>> radix_sort([5, -1, 5, 2], [0, 1, 2, 3])
        (array([-1,  2,  5,  5]), array([1, 3, 0, 2]))
    """
    check_choice(algorithm, "algorithm", BITS_A_PASS)
    given = [as_vector(keys, "keys")] + ([] if values is None else [as_vector(values, "values")])
    if values is not None:
        check_same_length(keys=given[0], values=given[1])
    place = choose(device, given[0].size, algorithm, _work(*given))
    arrays = [bring(place, array) for array in given]
    results = [place.empty(array.size, array.dtype) for array in arrays]
    if arrays[0].size:
        sort(place, *arrays, *results, algorithm=algorithm)
    results = [give(place, result, *given) for result in results]
    return results[0] if values is None else tuple(results)


def _work(keys: Array, values: Array = None) -> int:
    """Onesweep makes a pass for each byte of a key, and pads to whole tiles."""
    tile = onesweep.THREADS * onesweep.rows_for(keys.size, keys.dtype, None if values is None else values.dtype)
    return PASS_WEIGHT * keys.dtype.itemsize * tile * pieces(keys.size, tile)


def sort(device: Memory, *arrays: Array, algorithm: str = "auto", bits: int = 0) -> None:
    """The arrays are (keys, out) or (keys, values, keys_out, values_out). With `bits`, only the lowest count."""
    if len(arrays) == 2:
        no_values = device.scratch("no values", 0, "uint8")
        arrays = arrays[0], no_values, arrays[1], no_values
    source, final = Items(*arrays[:2]), Items(*arrays[2:])
    shifts = range(0, bits or 8 * source.keys.dtype.itemsize, BITS_A_PASS[algorithm])
    one_pass = worker_in(device).sorting_pass(*source, len(shifts), algorithm)
    run_passes(device, one_pass, shifts, source, final)


def run_passes(device: Memory, one_pass: Callable, shifts: range, source: Items, final: Items) -> None:
    spare = Items(
        keys=device.scratch("spare", final.keys.size, final.keys.dtype),
        values=device.scratch("values", final.values.size, final.values.dtype),
    )
    for k, shift in enumerate(shifts):
        target = final if (len(shifts) - k) % 2 else spare  # they take turns, so that the last pass ends in final
        one_pass(*source, shift, *target)
        source = target
