"""compare: the book's timer, for a reader's own host functions."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array, Memory
from scanedu.display.progress import progress_bar
from scanedu.emulator.host.device_arrays import DeviceArray
from scanedu.emulator.host.elsewhere import elsewhere
from scanedu.emulator.host.tally import is_emulating
from scanedu.emulator.launching import emulated
from scanedu.timing.comparison import Comparison, gathered
from scanedu.timing.copies import COPY
from scanedu.timing.experiments.definition import SIZE_AXIS, Case, Experiment, Job, Wrong
from scanedu.timing.report import check_seconds
from scanedu.timing.rigs import Rig, WebGpuRig, best_rig
from scanedu.timing.sweep import Sweep, sweep
from scanedu.webgpu.device import WebGpu

SIZES = [2**k for k in (12, 14, 16, 18, 20, 22, 24, 25)]
USUAL_SIZE = 2**24  # when another setting is swept
MOST_EMULATED = 5_000  # elements
NOT_IN_WGSL = np.float16, np.float64
ROUNDING = 1e-4  # of the largest result so far, by which a float may be out
ON_THE_EMULATOR = "For times, press Run on this GPU in the playground, or call scanedu.use_device() first."


def compare(
    rivals: Mapping[str, Callable] | Callable,
    make_inputs: Callable[[int], Any],
    reference: Callable[..., Any],
    *,
    n: int | Iterable[int] | None = None,
    dtype: Any = None,
    seconds: float = 20,
    **settings: Any,
) -> Comparison:
    """Check your host functions, and time them beside a copy, on CUDA or through WebGPU.

    A rival that is wrong gets a note and no time. With no GPU, each is only checked, on a short input.

    Args:
        rivals: By name, or just one. Each is called as ``rival(*inputs, out, **settings)``, with device arrays, and
            fills ``out``, which starts as garbage.
        make_inputs: Given a length, returns a NumPy array, or a tuple of them. The copy moves the first.
        reference: Given those arrays, returns the right result, as ``np.cumsum`` does. It gets floats as ``float64``.
            Integers must be equal, and a float may be out by a ten-thousandth of the largest result up to it.
        n: A length, or a list of them. By default it grows from 2^12 to 2^25, as far as the seconds allow.
        dtype: The type of ``out``. By default it is the first input's, or else 32 bits of the result's kind.
        seconds: About how long to spend, apart from compiling.
        **settings: Passed on to each rival. Give one of them a list of whole numbers, to sweep that in place of ``n``.

    Example:
        ``compare(scan, lambda n: np.ones(n, np.int32), np.cumsum, n=2**24, threads=[64, 128, 256])``
    """
    __tracebackhide__ = True
    check_seconds(seconds)
    named = _by_name(rivals)
    if not callable(make_inputs) or not callable(reference):
        raise TypeError(
            "make_inputs and reference must be functions, such as lambda n: np.ones(n, np.int32), and np.cumsum."
        )
    rig, reason = present_rig()
    most = rig.most_elements if rig else math.inf
    swept, values = _sweep_of(n, settings, most)
    fixed = {"n": min(USUAL_SIZE, most) if n is None else n, **settings}

    def case(value: int, most: float = math.inf) -> Case:
        options = fixed | {swept: value}
        made = _case(make_inputs, reference, int(min(options.pop("n"), most)), dtype, options)
        if isinstance(rig, WebGpuRig) and any(each.dtype in NOT_IN_WGSL for each in (*made.inputs, made.expected)):
            raise ValueError(
                "WebGPU's only floats are float32. Let make_inputs give those, as .astype(np.float32) does."
            )
        return made

    def launcher(rival: Callable, _: Memory, *arrays: Array, shapes: list, **options: Any) -> None:
        rival(*map(for_a_reader, arrays, shapes), **options)

    jobs = {name: Job(partial(launcher, rival), case) for name, rival in named.items()}
    title = "Your comparison" if swept == "n" else f"Your comparison, on {fixed['n']:,} elements"
    axis = SIZE_AXIS if swept == "n" else swept
    experiment = Experiment(title, jobs, {}, axis, values, grows=n is None and swept == "n", is_readers=True)
    result = timed(experiment, rig, seconds) if rig else _checked(experiment, case(values[0], MOST_EMULATED), reason)
    comparison = Comparison(result)
    gathered.get([]).append(comparison)
    return comparison


def for_a_reader(array: Array, shape: tuple[int, ...]) -> Array:
    """A launcher's flat array, as cuda.to_device would have given it."""
    shaped = array if array.shape == shape else array.reshape(shape)
    return DeviceArray(shaped) if isinstance(shaped, np.ndarray) else shaped


def timed(experiment: Experiment, rig: Rig, seconds: float) -> Sweep:
    """Of a reader's rivals, whose launches must reach the rig."""
    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.filterwarnings("ignore", ".*Grid size")  # Numba's, on the small grids with which a sweep starts
        if isinstance(rig, WebGpuRig):
            stack.enter_context(emulated(rig.gpu))
        return sweep(experiment, rig, seconds, stack.enter_context(progress_bar()))


def present_rig() -> tuple[Rig | None, str]:
    """Where the reader's launches go already, or else the best there is."""
    if isinstance(gpu := elsewhere(), WebGpu):
        return WebGpuRig(gpu), ""
    return (None, ON_THE_EMULATOR) if is_emulating() else best_rig()


def _by_name(rivals: Any) -> dict[str, Callable]:
    if not isinstance(rivals, Mapping):
        listed = list(rivals) if isinstance(rivals, list | tuple) else [rivals]
        rivals = {getattr(each, "__name__", "yours"): each for each in listed}
        if len(rivals) < len(listed):
            raise ValueError("Two rivals have one name. Pass a dict, such as {'old': scan, 'new': other_scan}.")
    if not rivals:
        raise ValueError("There is no rival to time.")
    for name, rival in rivals.items():
        if name == COPY:
            raise ValueError(f"{COPY!r} is the name of the limit. Give your rival another.")
        if not callable(rival) or hasattr(rival, "py_func"):
            raise TypeError(f"The rival {name!r} must be a host function, which launches the kernels.")
    return {str(name): rival for name, rival in rivals.items()}


def _sweep_of(n: Any, settings: Mapping[str, Any], most: float) -> tuple[str, list[int]]:
    """The name of what is swept, and its values."""
    given = {"n": list(n) if isinstance(n, tuple) else n, **settings}
    lists = {name: list(value) for name, value in given.items() if isinstance(value, list | range | np.ndarray)}
    if len(lists) > 1:
        raise ValueError(f"Only one setting can be swept at a time, not {' and '.join(lists)}. Call compare for each.")
    swept, values = lists.popitem() if lists else ("n", [each for each in SIZES if each <= most] if n is None else [n])
    if not values or not all(isinstance(value, Integral) for value in values):
        raise TypeError(f"{swept} must be a whole number or a list of them, not {given[swept]!r}.")
    lengths = values if swept == "n" else [USUAL_SIZE if n is None else n]
    if not all(isinstance(length, Integral) and int(length) > 0 for length in lengths):
        raise ValueError(f"n must be a whole number of at least 1, not {n!r}.")
    return swept, sorted(set(map(int, values)))


def _case(make_inputs: Callable, reference: Callable, n: int, dtype: Any, options: dict[str, Any]) -> Case:
    made = make_inputs(n)
    inputs = made if isinstance(made, tuple) else (made,)
    if not inputs or not all(isinstance(each, np.ndarray) and each.size for each in inputs):
        raise TypeError("make_inputs must return a NumPy array that is not empty, or a tuple of them.")
    right = reference(*(each.astype(float if each.dtype.kind == "f" else each.dtype) for each in inputs))
    if isinstance(right, tuple) or (right := np.atleast_1d(right)).dtype.kind not in "biuf":
        raise TypeError("The reference must return the right result, as one array of real numbers.")
    expected = right.astype(dtype or _type_for(inputs[0].dtype, right.dtype))
    if right.dtype.kind == "f" != expected.dtype.kind and (expected != right).any():
        raise ValueError(f"The reference gives fractions, which {expected.dtype} can't hold.")
    tolerance = _tolerance(inputs, expected) if expected.dtype.kind == "f" else 0
    shapes = [each.shape for each in (*inputs, expected)]
    flat = tuple(each.ravel() for each in inputs)
    return Case(flat, expected.ravel(), tolerance=tolerance, options=options | {"shapes": shapes})


def _type_for(first_input: np.dtype, result: np.dtype) -> Any:
    """NumPy widens sums to 64 bits, where a kernel would keep 32."""
    if (first_input.kind == "f") == (result.kind == "f") and (first_input.itemsize >= 4 or first_input == result):
        return first_input
    return np.float32 if result.kind == "f" else bool if result.kind == "b" else np.int32


def _tolerance(inputs: tuple[np.ndarray, ...], expected: np.ndarray) -> np.ndarray:
    """A count of whole numbers that a float holds exactly may not be out by one."""
    sizes = [np.nan_to_num(abs(each.ravel()), nan=0, posinf=0) for each in (expected, inputs[0].astype(expected.dtype))]
    tolerance = ROUNDING * np.maximum(np.maximum.accumulate(sizes[0]), np.median(sizes[1][:1000]))
    are_whole = all((each == np.round(each)).all() for each in (*inputs, expected) if each.dtype.kind == "f")
    return np.minimum(tolerance, 0.5) if are_whole and sizes[0].max() < 2**24 else tolerance


def _checked(experiment: Experiment, case: Case, reason: str) -> Sweep:
    """With no GPU."""
    result = Sweep(experiment.title, experiment.axis, None)
    with ExitStack() as stack:
        if not is_emulating():
            stack.enter_context(emulated())
        for name, job in experiment.kernels.items():
            arrays = [cuda.to_device(each) for each in (*case.inputs, case.garbage())]
            job.launcher(None, *arrays, **case.options)
            try:
                case.check(name, arrays[-1].copy_to_host())
                result.notes.append(f"On the emulator, {name} is right for n = {case.inputs[0].size:,}.")
            except Wrong as error:
                result.notes.append(f"On the emulator, {error}")
    return replace(result, notes=[*result.notes, f"Nothing was timed. {reason}"])
