"""How long a check takes, and how tracing grows with the accesses: python benchmarks/checking.py"""

import os
import platform
import statistics
import tracemalloc
from functools import partial
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory

import numpy as np

from scanedu.emulator.events import Access
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout import cells
from scanedu.kernels import chained
from scanedu.primitives.traced import trace_scan
from scanedu.timing.timers import cpu_seconds


def time_checks() -> None:
    """Each solution runs from a file of its own, as a reader's answer would."""
    seconds = {}
    with TemporaryDirectory() as folder:
        for task in DEFINED.values():
            path = Path(folder, f"{task.name}.py")
            path.write_text(f"{cells.imports([task])}\n{''.join(cells.solution_cell(task)['source'])}", "utf-8")
            seconds[task.name] = cpu_seconds(partial(run_path, str(path)))
    slowest = sorted(seconds, key=seconds.__getitem__)[:-3:-1]
    print(f"{len(seconds)} checks: median {statistics.median(seconds.values()):.2f} s, slowest", end=" ")
    print(" and ".join(f"{seconds[name]:.2f} s ({name})" for name in slowest))


def trace_and_inspect(n: int) -> int:
    _, run = trace_scan(chained.scan, np.ones(n, np.int64), tile_size=64)
    assert not run.hazards
    return sum(isinstance(event, Access) for event in run.events)


def main() -> None:
    os.environ["SCANEDU_DEVICE"] = "emulator"
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    time_checks()
    print("\nTracing a chained scan and finding its hazards\n       n  accesses  µs each  bytes each")
    for n in (2**10, 2**12, 2**14, 2**16):
        seconds = cpu_seconds(partial(trace_and_inspect, n))
        tracemalloc.start()
        accesses, peak = trace_and_inspect(n), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{n:8} {accesses:9} {seconds / accesses * 1e6:8.1f} {peak / accesses:11.0f}")


if __name__ == "__main__":
    main()
