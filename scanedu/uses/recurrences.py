"""The recurrence h = a * h + b, and three things that are made of it."""

from typing import Any

import numpy as np

from scanedu.operators import Operator
from scanedu.primitives.inputs.arguments import as_axis, check_not_masked
from scanedu.primitives.inputs.door import minding_memory
from scanedu.primitives.scan import inclusive_scan


def compose(earlier: Any, later: Any) -> Any:
    """A pair (a, b) is the map from h to a * h + b. Apply the earlier map, and then the later."""
    (a, b), (c, d) = earlier, later
    return a * c, b * c + d


COMPOSE = Operator(compose, identity=(1, 0))


def recurrence(a: Any, b: Any, start: Any = 0, **options: Any) -> np.ndarray:
    """Every value that h takes. `a` may be one number, and `start` one for each row."""
    if any(map(np.iscomplexobj, (a, b, start))):
        return _complex_recurrence(a, b, start, **options)
    a, b = _as_floats(a, b)
    if np.ndim(start):
        b, start = _starting_from(start, a, b, **options), 0
    return inclusive_scan((a, b), COMPOSE, initial=(0, start), **options)[1]


@minding_memory()
def _as_floats(factor: Any, data: Any) -> tuple[np.ndarray, ...]:
    """Of one shape. They have 32-bit parts if the data is floats of at most that width, and else 64-bit ones."""
    check_not_masked(factor, "array")
    check_not_masked(data, "array")
    narrowest = np.complex64 if np.iscomplexobj(factor) else np.float32
    dtype = np.promote_types(np.result_type(np.asarray(data), 1.0), narrowest)
    return tuple(np.broadcast_arrays(np.asarray(factor, dtype), np.asarray(data, dtype)))


def _starting_from(start: Any, a: np.ndarray, b: np.ndarray, axis: int = -1, reverse: bool = False, **_: Any) -> Any:
    """The terms b, with each row's start taken into its first step."""
    terms, first = b.copy(), slice(-1, None) if reverse else slice(1)
    rows = np.moveaxis(b, axis, 0).shape[1:]
    try:
        starts = np.broadcast_to(start, rows)
    except ValueError:
        raise ValueError(f"start must be one number, or have the shape {rows}, not {np.shape(start)}.") from None
    np.moveaxis(terms, axis, 0)[first] += np.moveaxis(a, axis, 0)[first] * starts
    return terms


def _complex_recurrence(a: Any, b: Any, start: Any, **options: Any) -> np.ndarray:
    """A complex factor stretches h and turns it. Seen from a frame that turns too, each part is only stretched."""
    if unfit := options.keys() & {"dtype", "out"}:
        raise TypeError(f"A complex recurrence takes no {unfit.pop()}=. Cast or copy its result.")
    a, b = _as_floats(a, b)
    dtype, frame = np.promote_types(b.dtype, np.complex64), 1.0
    if a.imag.any():
        frame = np.exp(1j * inclusive_scan(np.angle(a.astype(complex)), **options))
        a, b = abs(a.astype(complex)), b / frame
    h = recurrence(a.real, b.real, np.real(start), **options).astype(complex)
    h.imag = recurrence(a.real, b.imag, np.imag(start), **options)
    return (h * frame).astype(dtype)


def moving_average(x: Any, weight: float, axis: int = -1, **options: Any) -> np.ndarray:
    """Each new value counts for `weight`, and all that came before for the rest."""
    weights, x = _as_floats(weight, x)
    first = np.take(x, -1 if options.get("reverse") else 0, axis) if x.size else 0
    return recurrence(1 - weights, weights * x, first, axis=axis, **options)


def discounted_return(rewards: Any, discount: float, **options: Any) -> np.ndarray:
    """Each step's reward, plus `discount` times the return of the next step."""
    return recurrence(discount, rewards, reverse=True, **options)


def state_space(signal: Any, decays: Any, gains: Any, weights: Any, axis: int = -1, **options: Any) -> np.ndarray:
    """Each state decays at its own rate and takes in the signal. The output is a weighted sum of the states."""
    inputs = [np.multiply(*_as_floats(gain, signal)) for gain in gains]
    maps = [_as_floats(decay, each) for decay, each in zip(decays, inputs, strict=True)]
    a, b = np.reshape(maps, (len(maps), 2, *np.shape(signal))).swapaxes(0, 1)  # one batch of all the states
    states = recurrence(a, b, axis=as_axis(axis, np.ndim(signal)) + 1, **options)
    return np.tensordot(weights, states, 1)
