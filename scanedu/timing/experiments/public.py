"""The checks of the public functions, timed on arrays that already lie on the device. Their allocations count too."""

from functools import partial
from typing import Any

import numpy as np

from scanedu.devices.base import Array, Memory
from scanedu.primitives.inputs.layout import reshaped
from scanedu.timing.checks import checks_for
from scanedu.timing.experiments.definition import Case, Experiment, Job

WIDTH = 32  # of a row, or of a segment
ON_BOTH = [
    *(f"inclusive_scan, {case}" for case in ("to int64", "rows", "columns")),
    *(f"scatter, {rule}" for rule in ("atomic", "priority", "permutation")),
    *("shift", "unpack", "split", "expand", "segmented_scan, auto", "segmented_reduce", "box_sum"),
]
ONLY_KERNELS = ["segmented_scan, lifted", "segmented_scan, sengupta"]


def _first(result: Any) -> Any:
    return result[0] if isinstance(result, tuple) else result


def _case(name: str, n: int) -> Case:
    _, call, reference = next(check for check in checks_for((n // WIDTH, WIDTH)) if check[0] == name)
    arrays = [each.ravel() for each in (*call.args, *call.keywords.values()) if isinstance(each, np.ndarray)]
    return Case(tuple(arrays), _first(reference()).ravel(), options={"call": call})


def _launch(device: Memory, *arrays: Array, call: partial) -> Array:
    """Makes the call with the device's arrays in place of its own."""
    flat = iter(arrays)

    def placed(value: Any) -> Any:
        return reshaped(next(flat), value.shape) if isinstance(value, np.ndarray) else value

    args = [placed(value) for value in call.args]
    options = {name: placed(value) for name, value in call.keywords.items()}
    return _first(call.func(*args, **options, device=device.name))


_JOBS = {name: Job(_launch, partial(_case, name)) for name in ON_BOTH + ONLY_KERNELS}
PUBLIC = Experiment(
    "Public functions",
    _JOBS,
    {f"CPU {name}": _JOBS[name] for name in ON_BOTH},
    timed=[2**k for k in range(10, 25, 2)],
    timed_without_gpu=[2**k for k in range(10, 21, 2)],
    counted=[2**7],
)
