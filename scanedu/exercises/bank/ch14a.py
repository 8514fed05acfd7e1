"""The exercises of chapter 14a."""

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.exercises.definition import exercise
from scanedu.exercises.rules import methods
from scanedu.exercises.samples import ANY, Sample


def _recur(factors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Along the first axis, from 0."""
    values = [np.zeros_like(terms[0])]
    for a, b in zip(factors, terms, strict=True):
        values.append(a * values[-1] + b)
    return np.array(values[1:])


def _gated(c: Sample) -> tuple:
    gates = c.integers(0, 5) * c.flags(0.3) / 4
    return gates, c.x / 8, _recur(1 - gates, gates * c.x / 8)


@exercise(
    _gated,
    threads=32,
    lengths=range(1, 33),
    budget={"accesses": 8},
    values=range(-99, 100),
    hints=[
        "Multiply out the step, and see what stands beside `h`.",
        "A gate of 0 must give the map that changes nothing, `(1, 0)`.",
    ],
)
@cuda.jit
def gated_maps(gates: Array, x: Array, out: Array) -> None:
    """A gate as a map.

    Each step moves the state towards its input, as far as its gate says: `h = h + z * (value - h)`, from `h = 0`.
    Write the step as a map `a * h + b`, and the warp will scan the maps.
    """
    t = cuda.laneid
    z = gates[t] if t < out.size else 0.0
    value = x[t] if t < out.size else 0.0
    a, b = 1 - z, z * value  # gap
    for distance in (1, 2, 4, 8, 16):
        earlier_a = cuda.shfl_up_sync(0xFFFFFFFF, a, distance)
        earlier_b = cuda.shfl_up_sync(0xFFFFFFFF, b, distance)
        if t >= distance:
            a, b = a * earlier_a, a * earlier_b + b
    if t < out.size:
        out[t] = b


def _backward(c: Sample) -> tuple:
    shape = c.pick(3, 1, 2, 9, 3, 1, 70) if c.n < 40 else 2, c.n
    a, direct = c.integers(-2, 4, shape), c.integers(ANY.start, ANY.stop, shape)
    return a, direct, _recur(np.roll(a, -1, axis=0)[::-1], direct[::-1])[::-1].copy()


@exercise(
    _backward,
    budget={"accesses": 26},
    hints=[
        "Give each thread a channel, and let it walk from the last step to the first.",
        "The factor that step `t` needs is that of the step after it. The last step has none.",
    ],
)
@cuda.jit
def backward_pass(a: Array, direct: Array, out: Array) -> None:
    """The backward pass.

    The arrays are (time, channels), with $n$ channels. Give each channel a thread, and find each state's whole
    gradient, `out[t] = direct[t] + a[t + 1] * out[t + 1]`.
    """
    channel = cuda.grid(1)
    # Your code: this channel's gradients, if there is such a channel.
    if channel < out.shape[1]:
        from_later = 0
        for t in range(out.shape[0] - 1, -1, -1):
            gradient = direct[t, channel] + from_later
            out[t, channel] = gradient
            from_later = a[t, channel] * gradient


def _states(c: Sample) -> tuple:
    factors = c.integers(-1, 2, (c.pick(3, 1, 2, 4, 1, 2, 18), c.n))
    factors[0] = c.pick(1, factors[0], factors[0], 1)  # a state that forgets nothing makes the longest chain
    factors[:, 2::7] *= 3  # few enough for the states to fit
    return factors, c.x, sum(_recur(row, c.x) for row in factors)


@exercise(
    _states,
    threads=32,
    lengths=range(1, 33),
    budget={"accesses": 10, "words": 200, "span": 20},
    rule=methods.all_of(methods.no_shared_memory, methods.no_scratch),
    values=ANY,
    hints=[
        "Give each lane a step. Loop over the states, and scan each one's maps as in the first exercise.",
        "Add each state to a total in a register, and write only that.",
    ],
)
@cuda.jit
def fused_states(factors: Array, x: Array, out: Array) -> None:
    """Never store the states.

    State `n` starts at 0, and follows `h = factors[n, t] * h + x[t]`, for up to 32 steps. Let `out[t]` be the sum of
    all the states after step `t`. Write the shuffles yourself, and use no shared memory.
    """
    t, total = cuda.laneid, 0
    value = x[t] if t < out.size else 0
    for n in range(factors.shape[0]):
        a, b = factors[n, t] if t < out.size else 1, value
        for distance in (1, 2, 4, 8, 16):
            earlier_a = cuda.shfl_up_sync(0xFFFFFFFF, a, distance)
            earlier_b = cuda.shfl_up_sync(0xFFFFFFFF, b, distance)
            if t >= distance:
                a, b = a * earlier_a, a * earlier_b + b
        total += b
    if t < out.size:
        out[t] = total
