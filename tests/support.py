"""References that share no code with the package, and the cases that many tests run on."""

import linecache
import os
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from textwrap import dedent, indent
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba import cuda

from scanedu import ALGORITHMS, Operator
from scanedu.devices.gpu import Gpu
from scanedu.devices.host import Emulator

ROOT = Path(__file__).resolve().parents[1]
DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64"]
UFUNCS = {
    "add": np.add,
    "mul": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
LATEST = Operator(lambda earlier, later: later if later != 0 else earlier, 0)  # does not commute

GPU = pytest.param("gpu", marks=pytest.mark.gpu)


def sampled(cases, every):
    """One case in so many. The sweep runs the others."""
    return [
        pytest.param(*(case if isinstance(case, tuple) else [case]), marks=[pytest.mark.sweep] if k % every else [])
        for k, case in enumerate(cases)
    ]


on_every_device = pytest.mark.parametrize("device", ["cpu", "emulator", GPU])
on_kernel_devices = pytest.mark.parametrize("device", ["emulator", GPU])
on_every_algorithm = pytest.mark.parametrize(
    "how",
    [pytest.param({"device": "cpu"}, id="cpu")]
    + [
        pytest.param({"device": device, "algorithm": name}, id=f"{device}-{name}", marks=marks)
        for device, marks in [("emulator", []), ("gpu", [pytest.mark.gpu])]
        for name in ALGORITHMS
    ],
)


def operators_for(dtype):
    return [*list(UFUNCS)[: 4 if np.dtype(dtype).kind == "f" else None], LATEST]


def dtypes_for(device, start=0):
    """A compile takes seconds, so a GPU gets a sample."""
    return DTYPES[start % 4 :: 4] if device == "gpu" else DTYPES


def identity_of(op, dtype):
    kind = np.dtype(dtype).kind
    ends = {"b": (False, True), "f": (-np.inf, np.inf)}.get(kind) or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    all_bits = -1 if kind == "i" else ends[1]
    return {"mul": 1, "max": ends[0], "min": ends[1], "and": all_bits}.get(op, 0)


def all_prefixes(x, op, dtype, initial=None):
    """The n + 1 form."""
    first = np.array([identity_of(op, dtype) if initial is None else initial], dtype)
    values = np.concatenate([first, np.asarray(x).astype(dtype)])
    if op is LATEST:
        for i in range(1, len(values)):
            values[i] = values[i] or values[i - 1]
        return values
    with np.errstate(all="ignore"):
        return UFUNCS[op].accumulate(values, dtype=dtype)


def sample(n, dtype, op="add", seed=0):
    """Integers over the type's whole range, and floats whose sums and products are exact in any grouping."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "f":
        return (random.choice([1, -1], n) if op == "mul" else random.integers(-8, 9, n) / 4).astype(dtype)
    if dtype.kind == "b":
        return random.random(n) < (0.97 if op in ("mul", "min", "and") else 0.1)
    x = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, n, dtype=dtype, endpoint=True)
    return x | 1 if op == "mul" else x * (random.random(n) < 0.2) if op is LATEST else x


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def launch_on(device, launcher, x, monoid, **options):
    device = Gpu() if device == "gpu" else Emulator()
    out = device.empty(len(x), monoid.dtype)
    launcher(device, device.upload(np.array(x, monoid.dtype)), out, monoid, **options)
    return device.download(out)


_cells = count()
KERNEL_IMPORTS = f"import cmath, math; import numpy as np; from numba import cuda, boolean, {', '.join(DTYPES[1:])}"


def defined_by(source, first=KERNEL_IMPORTS, kept=True):
    """The names that some source defines, when run as a notebook's cell is, or else as exec runs it."""
    filename, names = f"<cell {next(_cells)}>", {}
    if kept:
        linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    exec(first, names)
    exec(compile(source, filename, "exec"), names)
    return names


def kernel_of(body, parameters="x, out", kept=True):
    source = f"@cuda.jit\ndef kernel({parameters}):\n{indent(dedent(body).strip(), '    ')}\n"
    return defined_by(source, kept=kept)["kernel"]


@contextmanager
def offline_page(browser, **options):
    """A page with no network, which fails the test if a script throws or a request tries to leave."""
    with browser.new_context(offline=True, **options) as context:
        page, problems = context.new_page(), []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        yield page
    assert problems == []


def on_disk(name):
    """A file name as another program would have saved it, in UTF-8, even if our locale is ASCII."""
    return os.fsdecode(name.encode())


def run_python(*args, **options):
    done = subprocess.run([sys.executable, *args], capture_output=True, text=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def pretend_a_card(monkeypatch, capability=(7, 5)):
    """Lets the compiler run with no driver."""
    pytest.importorskip("numba_cuda", reason="needs numba-cuda's compiler")
    if numba.config.ENABLE_CUDASIM or not cuda.cudadrv.nvvm.is_available():
        pytest.skip("needs numba-cuda's compiler")
    device = SimpleNamespace(compute_capability=capability)
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
