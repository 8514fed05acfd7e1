"""Limits on counted work, which tell a parallel answer from one that is merely right."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict

from scanedu.emulator.events import accesses_in
from scanedu.emulator.requests import requests
from scanedu.emulator.traces import Trace

FIGURES = {  # how to say each, and the usual cause of too many
    "accesses": ("reads and writes by one thread", "Share the work out, and keep what you reuse in a variable."),
    "operations": ("operations", "Some totals are worked out more than once, or combined with padding needlessly."),
    "steps": ("steps", "Each step should double what a cell covers."),
    "span": ("operations in the longest chain", "Too many operations wait for the one before, as in a loop."),
    "barriers": ("barriers", "Some barrier keeps nothing in order."),
    "words": ("words of global memory moved", "Read each element once, and keep it in shared memory or a register."),
    "requests": ("requests to global memory", "Let every lane of a warp ask at once."),
    "sectors": ("sectors moved", "Neighbouring lanes should touch neighbouring addresses at the same moment."),
    "shared_requests": ("requests to shared memory", "Give the work to threads that lie side by side."),
    "bank_conflicts": ("bank conflicts", "The lanes of a warp should ask for words in different banks."),
    "atomics": ("atomics", "Combine values within the block first."),
    "atomic_queue": ("atomics on one cell of global memory", "Combine values within the block first."),
}


def measure(run: Trace) -> dict[str, int]:
    accesses = accesses_in(run.events)
    counted = [access for access in accesses if access.kind != "poll" and access.memory.space in ("global", "shared")]
    threads = Counter((access.block, access.thread) for access in counted)
    in_shared = sum(len(requests(launch.events, "shared")) for launch in run.launches)
    return asdict(run.cost) | {"shared_requests": in_shared, "accesses": max(threads.values(), default=0)}


def in_words(figures: Mapping[str, int]) -> str:
    *others, last = (f"{number:,} {FIGURES[name][0]}" for name, number in reversed(list(figures.items())))
    return f"{', '.join(others)} and {last}" if others else last


def overspent(budget: Mapping[str, int], spent: Mapping[str, int]) -> list[str]:
    """A sentence for each cause."""
    by_cause: dict[str, list[str]] = {}
    for name, limit in budget.items():
        if spent[name] > limit:
            excess = f"{in_words({name: spent[name]})}, where the budget is {limit:,}"
            by_cause.setdefault(FIGURES[name][1], []).append(excess)
    return [f"{', and '.join(excesses)}. {cause}" for cause, excesses in by_cause.items()]
