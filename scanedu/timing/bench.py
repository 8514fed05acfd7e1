"""The whole benchmark: every experiment of the book, on this machine."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from scanedu.devices.choice import why_no_gpu
from scanedu.devices.gpu import Gpu, is_real
from scanedu.devices.probe import versions
from scanedu.display.progress import progress_bar
from scanedu.timing.experiments import images, moving, recurrences, scans, segments, sorting
from scanedu.timing.experiments.definition import Experiment
from scanedu.timing.experiments.public import PUBLIC
from scanedu.timing.saved import Results, save
from scanedu.timing.sweep import sweeping
from scanedu.timing.tables import notes, overheads, timing_table

SHORT = 3  # how far short of a power of two, as in the published report


def _to_what_fits(experiment: Experiment) -> Experiment:
    """A case and its check take some tens of bytes an element on the host, and running out there is fatal."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 2**33
    sizes = [2**k - short for k in range(10, 31) for short in (SHORT, 0) if 32 * 2**k <= memory]
    return replace(experiment, timed=sizes, timed_without_gpu=[n for n in sizes if n <= 2**24])


PARTS = {  # each with its share of the time
    "scan": (_to_what_fits(scans.sums(scans.WHOLE, with_peers=True)), 12),
    "tiles": (scans.sums(scans.PER_TILE, per_tile=True), 1),
    "gather": (_to_what_fits(moving.GATHER), 1),
    "merge": (_to_what_fits(moving.COLLISIONS), 1),
    "histogram": (_to_what_fits(moving.HISTOGRAM), 1),
    "pack": (_to_what_fits(moving.PACK), 2),
    "segments": (segments.UNEVEN, 1),
    "integral": (images.TABLE, 1),
    "blur": (images.BLUR, 1),
    "sort": (_to_what_fits(sorting.SORT), 2),
    "recurrence": (recurrences.RECURRENCE, 1),
    "public": (PUBLIC, 2),
}


def run(parts: Sequence[tuple[Experiment, int]], seconds: float, path: Path) -> Results:
    """Saves after every setting, and returns what it has if it is interrupted."""
    card = None if why_no_gpu() else Gpu().card
    results = Results(card, bool(card and is_real(card)), date.today().isoformat(), versions())
    save(results, path)
    shares = sum(share for _, share in parts)
    with suppress(KeyboardInterrupt), progress_bar() as bar:
        for k, (experiment, share) in enumerate(parts):

            def progress(done: float, label: str, k: int = k, title: str = experiment.title) -> None:
                bar((k + done) / len(parts), f"{title}. {label}")

            for so_far in sweeping(experiment, bool(card), seconds * share / shares, progress):
                results.sweeps[so_far.title] = so_far
                save(results, path)
        results.complete = True
    save(results, path)
    return results


def as_text(results: Results) -> str:
    """Each experiment at its first setting, at 2^24, and at its last two. The file has the rest."""
    lines = [f"{results.card or 'No GPU, so only the CPU rows'}, {results.date}"]
    lines += ["This is no real GPU: the times say nothing about one."] * bool(results.card and not results.hardware)
    lines += [", ".join(f"{name} {version}" for name, version in results.versions.items())]
    for result in results.sweeps.values():
        settings = sorted({at for times in result.timings.values() for at in times})
        tables = [timing_table(result, at) for at in sorted({*settings[:1], *settings[-2:]} | {2**24} & {*settings})]
        lines += [
            f"\n== {result.title}",
            *(f"{shown!r}\n" for shown in [*tables, overheads(result)]),
            notes(result).text,
        ]
    return "\n".join([*filter(None, lines), *["The run was interrupted."] * (not results.complete)])
