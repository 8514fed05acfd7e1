"""Accesses of 16 bytes, and the kernels that are built on them."""

from dataclasses import replace

import numpy as np
import pytest
from numba import cuda
from support import ROOT, defined_by, sample

from scanedu.kernels import ladder
from scanedu.kernels.intrinsics import copy_vector
from scanedu.operators import monoid
from scanedu.webgpu.plans import ANY_BROWSER, plan
from scanedu.webgpu.probe import has_warps
from scanedu.webgpu.target import Unsupported, Warps

PROGRAM = (ROOT / "book" / "programs" / "fast_scan.py").read_text(encoding="utf-8")


@cuda.jit
def mixed(x, out, skipped):
    i = 4 * cuda.grid(1)
    if i + 4 <= x.size:
        copy_vector(out, i, x, i + skipped)
    else:
        for j in range(i, x.size):
            out[j] = x[j]


def test_the_best_portable_step_moves_only_whole_vectors_and_keeps_its_items_in_registers():
    shaders = []
    plan(lambda *given: ladder.VECTORS.scan(*given, monoid("add", np.int32)), [(64, "int32")] * 2, shaders, ANY_BROWSER)
    code = shaders[0]["code"]
    assert code.count("array<vec4<i32>") == 3 and "local_4[0i" in code and "local_4[v" not in code


def test_an_array_that_also_gets_single_words_stays_one_of_words(device):
    x = np.arange(1, 11, dtype=np.float32)
    mixed[1, 3](x, out := np.zeros_like(x), 0)
    assert out.tolist() == x.tolist() and "four words each" in device.remarks[0]


def test_a_vector_out_of_line_is_refused(device):
    with pytest.raises(Unsupported, match=r"copy_vector.*multiple of 16 bytes"):
        mixed[1, 1](np.zeros(8, np.int32), np.zeros(8, np.int32), 1)


def test_an_intrinsic_of_that_name_must_mean_the_same(device):
    names = defined_by(PROGRAM.replace("i + 4] = source[j : j + 4]", "i + 8] = source[j : j + 8]"), first="")
    with pytest.raises(Unsupported, match="does not copy four"):
        names["main"]()


def test_the_program_on_real_subgroups(device):
    lanes = next((lanes for lanes in (4, 8, 16, 32) if has_warps(device.adapter, lanes)), None)
    if lanes is None:
        pytest.skip("needs subgroups")
    device.target = replace(device.target, warps=Warps.SUBGROUPS, lanes=lanes, directive=device.adapter.facts.subgroups)
    source = PROGRAM.replace("WARP, ALL_LANES = 32", f"WARP, ALL_LANES = {lanes}")
    x = sample(200_001, "int32")
    defined_by(source, first="")["scan"](cuda.to_device(x), out := cuda.device_array_like(x))
    assert np.array_equal(out.copy_to_host(), x.cumsum(dtype=np.int32))
