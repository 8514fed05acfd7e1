"""The examination of the capstone's last stage. Its tiles are large, so it gets few trials, fitted to their size."""

import io
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from numba import cuda

from scanedu.emulator.launching import recorded_in
from scanedu.emulator.traces import Schedule, Trace
from scanedu.exercises.exam import trials
from scanedu.exercises.exam.attempts import Attempt, Raised, attempt
from scanedu.exercises.exam.examination import PATIENCES, Examination, Failed, Refused, kernels_of
from scanedu.exercises.kinds.stage import REAL_THREADS
from scanedu.exercises.samples import SPREAD, Trial
from scanedu.kernels.sizes import pieces
from scanedu.kernels.warp import WARP

LONG = 2**22  # elements, from whose launches the tile's size is read
LARGEST_TILE = 2**13  # that is emulated whole
MANY_TILES = 35  # more than a warp looks back over at once
MOST_ELEMENTS = 70_000  # for which more tiles than those are tried, so that their totals outgrow a block
NOTHING_FOUND = (
    "The profile finds nothing large to save. Counts can't see latency, so try larger tiles, and the vectors of 13b's "
    "step 5."
)
MAY_HANG = (
    "It waits for ever, or for thousands of looks, for a block that is starved. CUDA starves none, but Apple's GPUs "
    "may, and then the timing can fail. The fifth stage has the cure."
)
ANY_SUM = "Sums may use all 32 bits, and wrap."


def _trial(n: int, **how: Any) -> Trial:
    return Trial(n, seed=SPREAD, dtype=np.int32, **how)


def _all_at_once(blocks: int) -> Schedule:
    return Schedule(resident=blocks, order="forward", hurried=True)


class SpeedExamination(Examination):
    may_hang = False

    def hold(self) -> None:
        self.require_all([Trial(1, dtype=np.int32), self.task.usual_trial])
        tile, _ = self._tile_for(REAL_THREADS)
        self.require_all([_trial(tile + 1, advice=f"Short inputs are right. {ANY_SUM}")])
        self._try_parts_of(tile)

        backwards = Schedule(resident=2, order="reverse")
        how = {"schedule": backwards, "circumstance": "two blocks at a time, last first", "advice": trials.NO_ROOM}
        self.usual = self.require(_trial(4 * tile, is_profiled=True, **how))
        self.profile = self.usual.run.profile
        if any(each.direction != "up" and np.size(each.array) >= tile for each in self.usual.run.transfers or ()):
            raise Refused("It brings the elements to the host. Leave them on the device, and let kernels do the work.")
        if self.looks:
            self._hold_a_tile_up(tile)
        self._try_untraced(_trial(4 * tile, draw=1, schedule=_all_at_once(4)))
        self._try_many_tiles()

    def advice(self) -> list[str]:
        words = self.usual.run.cost.words / self.usual.trial.n
        findings = [f"To try next: {finding}" for finding in self.usual.run.profile.findings[:1]]
        warnings = [MAY_HANG] if self.may_hang else []
        if words < 2.5:
            return [*warnings, *(findings or [NOTHING_FOUND])]
        limit = (
            f"For four tiles it moves {words:.1f} words an element, so it can't pass {2 / words:.0%} of a copy's speed."
        )
        return [*warnings, limit, *findings]

    def _tile_for(self, threads: int) -> tuple[int, int]:
        """Its elements, and its block's threads."""
        trial = _trial(LONG, threads=threads)
        with redirect_stdout(io.StringIO()), recorded_in(Trace(Schedule(), runs_kernels=False)) as run:
            try:
                host = kernels_of(self.task, self.answer)(trial)
                host(cuda.device_array(LONG, np.int32), cuda.device_array(LONG, np.int32))
            except Exception as error:  # whatever the reader's code raises
                raise Raised(error, trial, None, self.answer.__code__.co_filename) from None
        sizes = [(pieces(LONG, each.blocks * each.threads) * each.threads, each.threads) for each in run.launches]
        return min([*sizes, (LARGEST_TILE, threads)])

    def _large_blocks(self, done: Attempt) -> str:
        return ""

    def _try_parts_of(self, tile: int) -> None:
        """A warp may have a share of its own. Only a length that fails is traced, to say why."""
        for trial in [_trial(tile // parts + 1, advice="Other lengths are right.") for parts in (2, 4, 8)]:
            if attempt(self.task, self.kernel_for, trial, follows_threads=False).failed:
                self.require(trial)

    def _hold_a_tile_up(self, tile: int) -> None:
        """The others may wait for it, or total it themselves. A run that hangs may spoil what an answer keeps."""
        schedule = Schedule(order="forward", starved=1, first_turns=2, patience=PATIENCES[-1])
        trial = _trial(3 * tile - 2, schedule=schedule, circumstance="block 1 held up", advice=trials.IMPATIENT)
        done = attempt(self.task, kernels_of(self.task, self.answer), trial)
        if done.failed and {hazard.kind for hazard in done.run.hazards} != {"deadlock"}:
            raise Failed(done)
        self.may_hang = done.failed

    def _try_many_tiles(self) -> None:
        tile, threads = self._tile_for(WARP)
        tiles = max(MANY_TILES, min(2 * threads + 3, MOST_ELEMENTS // tile))
        self._try_untraced(_trial(tiles * tile - 3, threads=WARP, schedule=_all_at_once(MANY_TILES)))

    def _try_untraced(self, trial: Trial) -> None:
        done = attempt(self.task, self.kernel_for, trial, follows_threads=False)
        if done.failed:
            self._refuse_stale_scratch(done)
            places = [f"The first wrong result is `out[{at}]`." for at in done.wrong[:1]]
            fault, *_ = *map(str, done.run.hazards), *places, done.complaint
            which = f"n = {trial.n:,} and `threads` = {trial.threads or REAL_THREADS}"
            advice = trials.SHORT_WALK if self.looks else trials.FIXED_SIZE
            raise Refused(f"It fails for {which}, with many blocks running at once.", fault, advice)
        self.passed[trial] = None
