"""A tree's cells after each of its levels, read from a run of the kernel."""

from typing import Any

from scanedu.emulator.events import Access, accesses_in
from scanedu.primitives.traced import trace_scan
from scanedu.widgets.source import phase

Level = tuple[str, list[int], list[int]]  # its title, the cells afterwards, and which of them it wrote


def levels(launcher: Any, x: Any, **options: Any) -> list[Level]:
    """For a launcher that scans one tile in shared memory. The first level is the load."""
    stores: dict[tuple[int, str], list[Access]] = {}
    _, run = trace_scan(launcher, x, tile_size=len(x), **options)
    for store in accesses_in(run.events, "shared", "store"):
        stores.setdefault((store.step, phase(store.site)[0]), []).append(store)
    found, cells = [], [0] * len(x)
    for (_, title), writes in stores.items():
        for store in writes:
            cells[store.index] = int(store.value)
        found.append((title, list(cells), sorted(store.index for store in writes)))
    return found
