"""The standalone programs, against the package's own kernels."""

import ast
import runpy
from functools import partial

import numpy as np
import pytest
from numba import cuda
from support import ROOT

from scanedu import record
from scanedu.devices.host import Emulator
from scanedu.kernels import blelloch, hillis_steele, integral, lookback, pack, scan_then_propagate, sengupta
from scanedu.operators import monoid

FOLDER = ROOT / "book" / "programs"
NAMES = sorted({path.stem for path in FOLDER.glob("*.py")} - {"playground"})
ADD = monoid("add", np.int32)
X = np.random.default_rng(0).integers(-9, 10, 700, dtype=np.int32)
FLAGS = (X % 3 == 0).astype(np.int32)
EXCLUSIVE = {"monoid": ADD, "inclusive": False}

# For each program: its function, the inputs, the package's launcher, and the counts that must be equal.
TWINS = {
    "blelloch": ("scan", [X[:61]], partial(blelloch.scan_tiles, **EXCLUSIVE, tile_size=64), "launches barriers words"),
    "three_phase": ("scan", [X], partial(scan_then_propagate.scan, **EXCLUSIVE, tile_size=256), "launches barriers"),
    "look_back": ("scan", [X], partial(lookback.scan, **EXCLUSIVE, tile_size=256), "launches barriers words atomics"),
    "pack": ("pack", [X[:200], FLAGS[:200]], partial(pack.pack, scan=hillis_steele.scan), ""),
    "segmented_scan": (
        "segmented_scan",
        [X[:99], FLAGS[:99]],
        lambda device, x, heads, out: sengupta.scan(device, x, out, ADD, heads),
        "launches words",
    ),
    "integral_image": ("integral_image", [X[:63].reshape(7, 9)], integral.two_passes, "launches words sectors"),
}


def program(name):
    return runpy.run_path(str(FOLDER / f"{name}.py"))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.filterwarnings("ignore:The emulator has no GPU time")
def test_it_stands_alone_has_no_hazard_and_stops_at_a_wrong_result(name, capsys, monkeypatch):
    tree = ast.parse((FOLDER / f"{name}.py").read_text(encoding="utf-8"))
    imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {line.split()[1].split(".")[0] for line in imports} <= {"numpy", "numba", "llvmlite", "typing"}
    with record() as run:
        program(name)["main"]()
    assert not run.hazards and "The result is right" in capsys.readouterr().out

    monkeypatch.setattr("scanedu.emulator.host.device_arrays.DeviceArray.copy_to_host", lambda array: array.cells + 1)
    with record(), pytest.raises(SystemExit, match="wrong"):
        program(name)["main"]()


@pytest.mark.parametrize("name", TWINS)
def test_it_gives_the_packages_results_for_the_packages_work(name):
    function, inputs, launcher, equal = TWINS[name]
    expected = np.zeros_like(inputs[0])
    with record(resident=1) as theirs:
        launcher(Emulator(), *inputs, expected)
    with record(resident=1) as own:
        out = cuda.to_device(np.zeros_like(expected))
        program(name)[function](*map(cuda.to_device, inputs), out)
    assert np.array_equal(out, expected)
    for figure in equal.split():
        assert getattr(own.cost, figure) == getattr(theirs.cost, figure), figure
    assert 0.9 * theirs.cost.words <= own.cost.words <= 1.01 * theirs.cost.words  # pack saves an exclusive scan's shift


@pytest.mark.gpu
@pytest.mark.parametrize("name", NAMES)
def test_it_runs_compiled(name, capsys):
    program(name)["main"]()
    assert "The result is right" in capsys.readouterr().out
