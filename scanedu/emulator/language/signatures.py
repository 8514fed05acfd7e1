"""The types that a kernel declares, as in @cuda.jit("void(int32[:], float32)"). Its arguments are held to them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scanedu.emulator.language.arrays import Array
from scanedu.emulator.language.values import converted, parts
from scanedu.emulator.threads.scheduler import Turns, completed
from scanedu.typed.numeric import rating, type_of
from scanedu.typed.types import Signature, number_type


def fitted(name: str, signatures: list[Signature], args: Sequence[Any]) -> tuple[list[Any], Any]:
    """The arguments, cast as the signature that fits them best says, and that signature's type of result."""
    rated = [(rate, k) for k, (wanted, _) in enumerate(signatures) if (rate := _rating(args, wanted)) is not None]
    if not rated:
        choices = " or ".join(f"({', '.join(map(str, wanted))})" for wanted, _ in signatures)
        raise TypeError(f"No matching definition: {name} takes {choices}, not ({', '.join(map(_described, args))}).")
    wanted, returned = signatures[min(rated)[1]]
    return list(map(_cast, args, wanted)), returned


def held_to(signatures: list[Signature], function: Callable, name: str) -> Callable:
    """A device function that casts its arguments and its result."""

    def call(*args: Any) -> Turns:
        cast, returned = fitted(name, signatures, args)
        result = yield from completed(function(*cast))
        return _cast(result, returned)

    return call


def _cast(value: Any, declaration: Any) -> Any:
    if (
        isinstance(value, Array | np.ndarray)
        and (element := number_type(getattr(declaration, "dtype", None))) is not None
    ):
        return value.view(element)
    dtype = number_type(declaration)
    return value if dtype is None else converted(value, dtype)


def _rating(args: Sequence[Any], wanted: Sequence[Any]) -> tuple[int, ...] | None:
    if len(args) != len(wanted):
        return None
    given, targets = [], []
    for value, declaration in zip(args, wanted, strict=True):
        if hasattr(declaration, "ndim") and not _array_fits(value, declaration):
            return None
        if (target := number_type(declaration)) is not None:
            if (own := type_of(parts(value)[0])) is None:
                return None
            given.append(own)
            targets.append(target)
    return rating(given, targets)


def _array_fits(value: Any, declaration: Any) -> bool:
    data = _data_of(value)
    if data is None or data.ndim != declaration.ndim:
        return False
    element = number_type(declaration.dtype)
    laid_out = declaration.layout == "A" or data.flags[declaration.layout]
    return laid_out and (element is None or _but_for_sign(element) == _but_for_sign(data.dtype))


def _data_of(value: Any) -> np.ndarray | None:
    return value.data if isinstance(value, Array) else value if isinstance(value, np.ndarray) else None


def _but_for_sign(dtype: np.dtype) -> tuple[str, int]:
    """Numba lets a uint32 array pass for an int32 one."""
    return dtype.kind.replace("u", "i"), dtype.itemsize


def _described(value: Any) -> str:
    if (data := _data_of(value)) is not None:
        return f"a {data.ndim}-D array of {data.dtype}"
    dtype = type_of(parts(value)[0])
    return type(value).__name__ if dtype is None else str(dtype)
