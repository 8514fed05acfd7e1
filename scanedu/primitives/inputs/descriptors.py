"""heads, lengths, offsets or keys: the four ways in which a caller may describe segments."""

from dataclasses import dataclass
from typing import Any

from scanedu.devices.base import Array
from scanedu.primitives.inputs.arguments import as_integers, as_vector, check_same_length


@dataclass(frozen=True)
class Descriptor:
    """Where the segments of n elements start."""

    kind: str
    array: Array
    n: int


def as_descriptor(x: Array, **four: Any) -> Descriptor:
    given = {kind: array for kind, array in four.items() if array is not None}
    if len(given) != 1:
        raise TypeError(
            f"Describe the segments with exactly one of heads, lengths, offsets and keys, not {len(given)}."
        )
    ((kind, array),) = given.items()
    if kind in ("lengths", "offsets"):
        return Descriptor(kind, as_integers(array, kind), x.size)
    array = as_vector(array, kind)
    check_same_length(x=x, **{kind: array})
    return Descriptor(kind, array, x.size)
