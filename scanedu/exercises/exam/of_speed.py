"""The examination of the capstone's last stage. Its tiles are large, so it gets few trials, fitted to their size."""

from typing import Any

import numpy as np
from numba import cuda

from scanedu.emulator.launching import recorded_in
from scanedu.emulator.traces import Schedule, Trace
from scanedu.exercises.exam import trials
from scanedu.exercises.exam.attempts import Attempt, attempt
from scanedu.exercises.exam.examination import PATIENCES, Examination, Failed, Refused, kernels_of
from scanedu.exercises.samples import SPREAD, Trial
from scanedu.kernels.sizes import pieces

LONG = 2**22  # elements, from whose launches the tile's size is read
LARGEST_TILE = 2**13  # that is emulated whole
MANY_TILES = 35  # more than a warp looks back over at once
ANY_SUM = "Sums may use all 32 bits, and wrap."


def _trial(n: int, **how: Any) -> Trial:
    return Trial(n, seed=SPREAD, dtype=np.int32, **how)


class SpeedExamination(Examination):
    def hold(self) -> None:
        self.require_all([Trial(1, dtype=np.int32), self.task.usual_trial])
        tile = self._tile_size()
        self.require_all([_trial(tile + 1, advice=f"Short inputs are right. {ANY_SUM}")])

        backwards = Schedule(resident=2, order="reverse")
        how = {"schedule": backwards, "circumstance": "two blocks at a time, last first", "advice": trials.NO_ROOM}
        self.usual = self.require(_trial(4 * tile, is_profiled=True, **how))
        self.profile = self.usual.run.profile
        if any(each.direction != "up" and np.size(each.array) >= tile for each in self.usual.run.transfers or ()):
            raise Refused("It brings the elements to the host. Leave them on the device, and let kernels do the work.")
        if self.looks:
            self._hold_a_tile_up(tile)
        self._try_many_tiles(tile)

    def _tile_size(self) -> int:
        host = kernels_of(self.task, self.answer)(self.task.usual_trial)
        with recorded_in(Trace(Schedule(), runs_kernels=False)) as run:
            host(cuda.device_array(LONG, np.int32), cuda.device_array(LONG, np.int32))
        readers = [launch for launch in run.launches if launch.blocks * launch.threads * 64 >= LONG]
        sizes = [pieces(LONG, launch.blocks * launch.threads) * launch.threads for launch in readers]
        return min(min(sizes, default=LARGEST_TILE), LARGEST_TILE)

    def _large_blocks(self, done: Attempt) -> str:
        return ""

    def _hold_a_tile_up(self, tile: int) -> None:
        """The others may wait for it, or total it themselves."""
        schedule = Schedule(order="forward", starved=1, first_turns=2, patience=PATIENCES[0])
        done = self.run(
            _trial(3 * tile - 2, schedule=schedule, circumstance="block 1 held up", advice=trials.IMPATIENT)
        )
        if done.failed and {hazard.kind for hazard in done.run.hazards} != {"deadlock"}:
            raise Failed(done)
        self.kernel_for = kernels_of(self.task, self.answer)  # a run that hangs may spoil what an answer keeps

    def _try_many_tiles(self, tile: int) -> None:
        schedule = Schedule(resident=MANY_TILES, order="forward", hurried=True)
        trial = _trial(MANY_TILES * tile - 3, schedule=schedule)
        done = attempt(self.task, self.kernel_for, trial, follows_threads=False)
        if done.failed:
            places = [f"The first wrong result is `out[{at}]`." for at in done.wrong[:1]]
            fault, *_ = *map(str, done.run.hazards), *places, done.complaint
            advice = trials.SHORT_WALK if self.looks else trials.FIXED_SIZE
            raise Refused(f"It fails for n = {trial.n:,}, with all its blocks running at once.", fault, advice)
        self.passed[trial] = None
