"""The whole benchmark: every experiment of the book, on this machine."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from scanedu.devices.gpu import is_real
from scanedu.devices.probe import versions
from scanedu.display.progress import progress_bar
from scanedu.timing.checks import run_checks
from scanedu.timing.experiments import cis565, images, models, moving, recurrences, scans, segments, sorting
from scanedu.timing.experiments.definition import Experiment
from scanedu.timing.experiments.public import PUBLIC
from scanedu.timing.rigs import CudaRig, Rig
from scanedu.timing.saved import Results, save
from scanedu.timing.sweep import Progress, Sweep, sweeping

SHORT = 3  # how far short of a power of two, as in the published report

# An experiment, or a function that makes one from the sweeps before it, and its share of the time.
Part = tuple[Experiment | Callable[[dict[str, Sweep]], Experiment], int]


def _fitting(sizes: Iterable[int]) -> list[int]:
    """A case and its check take some tens of bytes an element on the host, and running out there is fatal."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 2**33
    return [n for n in sizes if 32 * n <= memory]


def _to_what_fits(experiment: Experiment) -> Experiment:
    sizes = _fitting(2**k - short for k in range(10, 31) for short in (SHORT, 0))
    return replace(experiment, timed=sizes, timed_without_gpu=[n for n in sizes if n <= 2**24])


PARTS = {
    "verdict": (replace(scans.VERDICT, timed=_fitting(scans.VERDICT.timed)), 4),
    "scan": (_to_what_fits(scans.sums(scans.WHOLE, with_peers=True)), 12),
    "options": (scans.OPTIONS, 1),
    "tiles": (scans.sums(scans.PER_TILE, per_tile=True), 1),
    "gather": (_to_what_fits(moving.GATHER), 1),
    "merge": (_to_what_fits(moving.COLLISIONS), 1),
    "histogram": (_to_what_fits(moving.HISTOGRAM), 1),
    "pack": (_to_what_fits(moving.PACK), 2),
    "fusing": (moving.FUSING, 1),
    "segments": (segments.UNEVEN, 1),
    "trees": (segments.TREES, 1),
    "integral": (images.TABLE, 1),
    "blur": (images.BLUR, 1),
    "sort": (_to_what_fits(sorting.SORT), 2),
    "cis565-scan": (cis565.SCANS, 1),
    "cis565-pack": (cis565.PACKS, 1),
    "recurrence": (recurrences.RECURRENCE, 1),
    "batches": (models.BATCHES, 1),
    "selective": (models.SELECTIVE, 1),
    "public": (PUBLIC, 2),
}


def run(parts: Sequence[Part], rig: Rig | None, seconds: float, path: Path) -> Results:
    """Checks the card, and then times on it. Saves after every step, and returns what it has if it is interrupted."""
    card = rig.card if rig else None
    results = Results(card, bool(card and is_real(card)), date.today().isoformat(), versions())
    save(results, path)
    with suppress(KeyboardInterrupt), progress_bar() as bar:
        if isinstance(rig, CudaRig):  # the public functions don't run through WebGPU
            bar(0, "Checking the public functions")
            for name, problem in run_checks("gpu"):
                results.checks[name] = problem
                bar(0, f"Checked {name}")
        if not results.failures:
            for so_far in _sweeps(parts, rig, results, seconds, bar):
                results.sweeps[so_far.title] = so_far
                save(results, path)
            results.complete = True
    save(results, path)
    return results


def portable_parts(parts: Sequence[Part]) -> list[Part]:
    return [(part.portable, share) for part, share in parts if isinstance(part, Experiment) and part.portable]


def _sweeps(parts: Sequence[Part], rig: Rig | None, results: Results, seconds: float, bar: Progress) -> Iterator[Sweep]:
    shares = sum(share for _, share in parts)
    for k, (part, share) in enumerate(parts):
        experiment = part if isinstance(part, Experiment) else part(results.sweeps)

        def progress(done: float, label: str, k: int = k, title: str = experiment.title) -> None:
            bar((k + done) / len(parts), f"{title}. {label}")

        if rig or experiment.loops:
            yield from sweeping(experiment, rig, seconds * share / shares, progress)
