"""Turns the launches of a run into a whole program, which a reader can edit."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any
from unittest.mock import patch

import numpy as np
from scanedu.devices.host import Emulator
from scanedu.emulator.host.allocation import unwritten
from scanedu.emulator.launching import record

from edit_and_run.flattening import Flattened, as_tuple, literal

MOST_PRINTED, SOME_PRINTED = 64, 8  # elements: of a longer array, only the first few
LAUNCH = """\
def launch(x, out):
    tiles = (x.size + THREADS * ITEMS - 1) // (THREADS * ITEMS)
    counter = cuda.to_device(np.zeros(1, np.uint32))
    status = cuda.to_device(np.zeros(2 * tiles, np.int32))
    single_pass[tiles, THREADS](x, out, counter, status)
"""
WITH_VECTORS = """\
def scan(x, out):
    assert ITEMS % 4 == 0, "With vectors, ITEMS must be a multiple of 4."
    whole = x.size - x.size % 4
    if whole:
        launch(x[:whole], out[:whole])
    if whole < x.size:
        finish[1, 1](x, out, whole)
"""
TIMED = """\
def digits(n):
    return np.random.default_rng(0).integers(0, 10, n, dtype=np.int32)


# Run checks it, and Profile says where its work goes. Run on this GPU times it.
compare(scan, digits, np.cumsum)
"""


@dataclass
class Snapshot:
    """An array at some moment."""

    array: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, value: Any) -> Any:
        """Anything but an array is left as it is."""
        if isinstance(value, tuple):
            return tuple(map(cls.of, value))
        return cls(value, value.copy()) if isinstance(value, np.ndarray) else value

    @property
    def fresh(self) -> np.ndarray:
        """Which cells nothing has written."""
        return (self.values == unwritten(1, self.values.dtype)[0]) & (self.values.dtype != bool)

    @property
    def identity(self) -> tuple:
        return self.array.ctypes.data, self.array.shape, self.array.strides, self.array.dtype


@dataclass
class Call:
    """One launch."""

    kernel: Any
    blocks: Any
    threads: Any
    before: tuple
    after: tuple
    has_hazards: bool

    def reaches(self) -> set[CodeType]:
        """The kernel's code, and that of its device functions. An operator is no part of it, as any would do."""
        flattened = Flattened()
        flattened.define(self.kernel.py_func, "kernel", "")
        return {function.__code__ for function, name in flattened.functions.items() if name != "op"}


def calls_of(example: Callable[[], object]) -> list[Call]:
    calls, launch = [], Emulator.launch

    def observed(device: Emulator, kernel: Any, blocks: Any, threads: Any, *args: Any) -> None:
        before = Snapshot.of(args)
        launch(device, kernel, blocks, threads, *args)
        calls.append(Call(kernel, blocks, threads, before, Snapshot.of(args), bool(run.launches[-1].hazards)))

    with record() as run, patch.object(Emulator, "launch", observed):
        example()
    return calls


def program(*runs: Sequence[Call]) -> str:
    """The results are printed after each run of launches."""
    flattened = Flattened()
    kernels = [call.kernel.py_func for run in runs for call in run]
    names = {kernel: flattened.define(kernel, kernel.__name__, "@cuda.jit") for kernel in kernels}
    host = _Host(flattened)
    for run in runs:
        for call in run:
            host.launch(names[call.kernel.py_func], call)
        host.print_results(run[-1])
        host.lines.append("")
    return f"{flattened}\n\n\n" + "\n".join(host.lines)


def timed_program(kernel: Any, finish: Any = None) -> str:
    """For a step of chapter 13b. One that moves vectors has a second kernel."""
    flattened = Flattened()
    flattened.imports.append("from scanedu import compare")
    for each in filter(None, [kernel, finish]):
        flattened.define(each.py_func, each.py_func.__name__, "@cuda.jit")
    sizes = [line for line in flattened.constants if line.split()[0] in ("THREADS", "ITEMS", "TILE", "ROWS")]
    others = [line for line in flattened.constants if line not in sizes]
    given = [line for line in sizes if line.split()[0] in ("THREADS", "ITEMS")]
    derived = ["TILE = THREADS * ITEMS", "ROWS = THREADS // 32"]
    flattened.constants = ["# The sizes to tune. THREADS is a power of two, from 32 up.", *given, "", *derived, *others]
    host = f"{LAUNCH}\n\n{WITH_VECTORS}" if finish else LAUNCH.replace("def launch", "def scan")
    return f"{flattened}\n\n\n{host}\n\n{TIMED}"


class _Host:
    """The code that makes the arrays, launches the kernels, and prints."""

    def __init__(self, flattened: Flattened) -> None:
        self.flattened = flattened
        self.lines: list[str] = []
        self.names: dict[tuple, str] = {}
        self.contents: dict[tuple, bytes] = {}

    def launch(self, name: str, call: Call) -> None:
        parameters = inspect.signature(call.kernel.py_func).parameters
        arguments = ", ".join(map(self.argument, call.before, parameters))
        self.lines.append(f"{name}[{call.blocks}, {call.threads}]({arguments})")
        self.contents |= {array.identity: array.values.tobytes() for array in _arrays_in(call.after)}

    def argument(self, value: Any, parameter: str) -> str:
        if isinstance(value, tuple):
            return as_tuple([self.argument(part, parameter) for part in value])
        if not isinstance(value, Snapshot):
            return literal(value)
        if value.identity not in self.names:
            self.names[value.identity] = self.flattened.claim(parameter, value.identity)
        name = self.names[value.identity]
        if self.contents.get(value.identity) != value.values.tobytes():  # it is new, or the host has changed it
            self.contents[value.identity] = value.values.tobytes()
            self.lines.append(f"{name} = {_allocation(value)}")
        return name

    def print_results(self, last: Call) -> None:
        self.lines.append("")
        for before, after in zip(_arrays_in(last.before), _arrays_in(last.after), strict=True):
            is_changed = before.values.tobytes() != after.values.tobytes()
            if is_changed and not after.fresh.any():
                end = SOME_PRINTED if after.values.size > MOST_PRINTED else None
                name = self.names[after.identity] + (f"[:{end}]" if end else "")
                self.lines.append(f'print("{name} =", {name}.copy_to_host())')
                if not last.has_hazards:
                    self.lines += textwrap.wrap(f"unedited: {after.values[:end].tolist()}", 88, **_AS_A_COMMENT)


_AS_A_COMMENT: dict[str, Any] = {"initial_indent": "# ", "subsequent_indent": "# "}


def _arrays_in(values: tuple) -> list[Snapshot]:
    parts = [part for value in values for part in (value if isinstance(value, tuple) else [value])]
    return [part for part in parts if isinstance(part, Snapshot)]


def _allocation(array: Snapshot) -> str:
    values = array.values
    shape, dtype = values.shape if values.ndim != 1 else values.size, literal(values.dtype)
    if array.fresh.all():
        return f"cuda.device_array({shape}, {dtype})"
    if not values.any():
        return f"cuda.to_device(np.zeros({shape}, {dtype}))"
    listed = textwrap.fill(str(values.tolist()), 80, subsequent_indent="    ")
    return f"cuda.to_device(np.array({listed}, {dtype}))"
