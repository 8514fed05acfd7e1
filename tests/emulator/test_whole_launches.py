"""A launch too large to keep is checked a stretch at a time, and gets the hazards that it would get in one go."""

import gc
import tracemalloc

import numpy as np
import pytest
from support import kernel_of

from scanedu.devices.host import Emulator
from scanedu.emulator.launching import launch, recorded_in
from scanedu.emulator.traces import Schedule, Trace
from scanedu.kernels import chained, lookback, reduce_then_scan, tuned
from scanedu.operators import monoid
from scanedu.widgets.player.animation import animate_anything

BUSY = "t, i = cuda.threadIdx.x, cuda.grid(1)\nfor k in range(20):\n    out[i] += x[k]\n    cuda.syncthreads()\n"
SWAP = "old = x[20]\nwhile True:\n    seen = cuda.atomic.cas(x, 20, old, old + 1)\n"
SWAP += "    if seen == old: break\n    old = seen"
ENDINGS = {
    "pass": [],
    SWAP: [],
    "if i == 0: x[0] = 5": ["race"],  # with the reads of other blocks, long before
    "if t == 0: x.view(np.int32)[1] = 0": ["race"],
    "out[i] += out[i ^ 1]": ["race"],
    "if t < 3: cuda.syncthreads()": ["barrier"],
    "out[i] = cuda.shared.array(8, int64)[t]": ["uninitialised"],
    "out[i] = x[t - 1]": ["bounds"],
    "out[i + 1] = 1 if t == 7 else out[i + 99]": ["bounds"],
}


def traced(kernel, blocks, most_events, seed=0):
    x, out = np.ones(32, np.int64), np.zeros(8 * blocks, np.int64)
    with recorded_in(Trace(Schedule(seed), most_events=most_events)) as run:
        launch(kernel, blocks, 8, x, out)
    return run, out


@pytest.mark.parametrize("most_events", [1, 700])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_late_hazard_is_found_and_drawn(ending, most_events):
    kernel = kernel_of(BUSY + ending)
    (whole, expected), (run, found) = (traced(kernel, 12, most) for most in (np.inf, most_events))
    assert run.launches[0].passed_on == len(whole.events) and len(run.events) < 1200
    assert sorted({hazard.kind for hazard in run.hazards}) == ENDINGS[ending] and (found == expected).all()
    assert {hazard.cause for hazard in run.hazards} == {hazard.cause for hazard in whole.hazards}
    assert len(animate_anything(run).presets[0]["panels"][0]["hazards"]) == len(run.hazards)


@pytest.mark.parametrize("module", [chained, lookback, reduce_then_scan, tuned])
def test_flags_and_fences_keep_order_from_one_stretch_to_the_next(module):
    x, options = np.ones(1500, np.int64), {"threads": 32} if module is tuned else {"tile_size": 32}
    with recorded_in(Trace(Schedule(), most_events=50)) as run:
        module.scan(Emulator(), x, x, monoid(), **options)
    assert not run.hazards and run.launches[-1].passed_on and x[-1] == x.size


@pytest.mark.parametrize("grows", ["blocks", "passes"])
def test_memory_does_not_grow_with_the_run(grows):
    def peak(times):
        body = f"""
            tile, t = cuda.shared.array(8, int64), cuda.threadIdx.x
            total = 0
            for k in range({10 * times if grows == "passes" else 10}):
                tile[t] = x[k % 32] + total
                cuda.syncthreads()
                total += tile[7 - t] % 3
                cuda.syncwarp()
                cuda.syncthreads()
        """
        kernel = kernel_of(body)
        traced(kernel, 1, 500)
        gc.collect()
        tracemalloc.start()
        traced(kernel, 6 * times if grows == "blocks" else 6, 500)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(8) < 1.3 * peak(2)
