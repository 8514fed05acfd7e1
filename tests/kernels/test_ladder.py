"""The steps of chapter 13b."""

from itertools import pairwise

import numpy as np
import pytest
from support import LATEST, all_prefixes, assert_same, launch_on, on_kernel_devices, sample

from scanedu.devices.gpu import Gpu
from scanedu.devices.host import Emulator
from scanedu.kernels import ladder
from scanedu.kernels.ladder import packing
from scanedu.tools import monoid, profile_step, show_change, trace_scan

ADD = monoid("add", np.int32)
STEPS = {name: step for name, step in vars(ladder).items() if isinstance(step, ladder.Step)}
on_every_step = pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)


def small(step):
    return step._replace(threads=32, items=4)


@on_kernel_devices
@on_every_step
def test_each_step_at_its_own_size(device, step):
    x = sample(step.threads * step.items + 7, "int32")
    assert_same(launch_on(device, step.scan, x, ADD), x.cumsum(dtype=np.int32))


@on_every_step
def test_each_step_keeps_its_operands_in_order_with_a_starved_block(step):
    x = sample(5 * 128 - 2, "int32", LATEST) * (np.arange(5 * 128 - 2) % 128 < 40)
    result, run = trace_scan(small(step).scan, x, LATEST, dtype="int32", starved=1)
    assert_same(result, all_prefixes(x, LATEST, "int32")[1:])
    assert not run.hazards


@pytest.mark.parametrize("n", [0, 1, 3, 4, 5, 127, 128, 129, 132])
def test_vectors_take_any_length(n):
    x = sample(n, "float32")
    assert_same(launch_on("emulator", small(ladder.WARP_LOOKS).scan, x, monoid("add", np.float32)), x.cumsum())


def test_a_warp_looks_back_past_32_tiles_and_falls_back():
    x = sample(40 * 128, "int32")
    result, run = trace_scan(small(ladder.WARP_LOOKS).scan, x, dtype="int32", resident=40, starved=2)
    assert_same(result, x.cumsum(dtype=np.int32))
    assert not run.hazards and run.cost.words > 2 * x.size


def test_a_step_refuses_what_it_would_get_wrong():
    x = np.zeros(16, np.int32)
    for arrays, words in [((x, x), "out can't be x"), ((x[::2], x[:8].copy()), "contiguous")]:
        with pytest.raises(ValueError, match=words):
            ladder.VECTORS.scan(Emulator(), *arrays, ADD)
    with pytest.raises(TypeError, match="int32"):
        trace_scan(ladder.VECTORS.scan, [1, 2])


def test_each_step_changes_one_part():
    for old, new in pairwise(STEPS.values()):
        changed = {part for part in old._fields if getattr(old, part) != getattr(new, part)}
        assert len(changed) == 1 or changed == {"movers", "items"}
    assert repr(show_change(ladder.STRIPED.kernel(ADD), ladder.ODD_ITEMS.kernel(ADD))).split("\n")[:2] == [
        "-ITEMS = 24",
        "+ITEMS = 25",
    ]
    change = repr(show_change(ladder.RAKING.kernel(ADD), ladder.VECTORS.kernel(ADD)))
    assert "+        copy_vector(items, k, cells" in change and "block_scan" not in change


def test_the_best_step_without_warps_has_few_barriers():
    assert trace_scan(ladder.VECTORS.scan, np.ones(3584), dtype="int32")[1].cost.barriers <= 8


@pytest.mark.sweep
@pytest.mark.parametrize(("number", "words"), [(0, "Little work"), (1, "Uncoalesced"), (2, "Bank"), (3, "No finding")])
def test_the_profile_finds_what_the_chapter_says(number, words):
    assert f"\n\n{words}" in repr(profile_step(number))


@on_kernel_devices
def test_the_fused_pack(device):
    place, x = Gpu() if device == "gpu" else Emulator(), sample(packing.TILE + 99, "int32")
    out = place.upload(np.zeros_like(x))
    packing.pack(place, place.upload(x), place.upload(x & 1), out)
    assert_same(place.download(out)[: (x & 1).sum()], x[x & 1 == 1])
