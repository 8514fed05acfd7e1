"""A run of the benchmark as text: the verdict first, then the tables."""

from scanedu.display.shown import table
from scanedu.timing.experiments import scans
from scanedu.timing.rigs import THROUGH_WEBGPU
from scanedu.timing.saved import Results
from scanedu.timing.sweep import COPY, Sweep
from scanedu.timing.tables import NO_REAL_GPU, kinds_in, marks_to_beat, ms, notes, overheads, timing_table


def as_text(results: Results) -> str:
    lines = [verdict(results)]
    if results.card and not results.hardware:
        lines.append(NO_REAL_GPU)
    if results.version == 1:
        lines.append("This file is of version 1. All its times are call times, which include Python's launching.")
    lines += [crossover(results), _checked(results)]
    lines.append(f"{results.card or 'No GPU, so only the CPU rows'}, {results.date}")
    lines.append(", ".join(f"{name} {version}" for name, version in results.versions.items()))
    lines += map(_experiment, results.sweeps.values())
    if not results.complete and not results.failures:
        lines.append("The run was interrupted.")
    return "\n".join(filter(None, lines))


def verdict(results: Results) -> str:
    """The tuned scan's speed on large arrays, as a share of the copy's and of the fastest CUB's."""
    if results.failures:
        found = [f"  {name}: {problem}" for name, problem in results.failures.items()]
        return "\n".join(["Verdict: FAILED. These are wrong on this card, so nothing was timed.", *found])
    if str(results.card).endswith(THROUGH_WEBGPU):
        return _portable_verdict(results)
    measured = _large_sizes(results)
    if not measured:
        return f"No verdict: it takes a GPU time of the tuned scan on {scans.LARGE:,} elements or more."

    shares: dict[str, dict[int, float]] = {"the copy": {}, "CUB": {}}
    for n, times in measured.items():
        for mark, seconds in marks_to_beat(times).items():
            shares[mark][n] = seconds / times["tuned"].median
    sentence = "Verdict: " if results.hardware else "Verdict, on an emulated card: "
    sentence += f"from 2^24 elements up, the tuned scan has {_range(shares['the copy'])} of the copy's speed"
    if shares["CUB"]:
        sentence += f", and {_range(shares['CUB'])} of the fastest CUB's."
    else:
        sentence += ". CUB was not timed: that takes a working PyTorch or CuPy."

    rows = []
    for n, times in measured.items():
        ratios = [f"{by_size[n]:.1%}" if n in by_size else "-" for by_size in shares.values()]
        rows.append([f"{n:,}", ms(times["tuned"].median), *ratios])
    return f"{sentence}\n{table(['elements', 'GPU time, ms', 'of the copy', 'of CUB'], rows)}\n"


def _portable_verdict(results: Results) -> str:
    """The best of chapter 13b's last steps, at the largest size that was timed."""
    result = results.sweeps.get(scans.LAST_STEPS)
    for n in reversed(result.settings if result else []):
        times = result.gpu_times(n) if result else {}
        if (copy := times.pop(COPY, None)) and times:
            name = min(times, key=lambda name: times[name].median)
            opening = "Verdict: " if results.hardware else "Verdict, on a software adapter: "
            share = copy.median / times[name].median
            return f"{opening}on {n:,} elements, step {name} has {share:.1%} of the copy's speed."
    return f"No verdict: it takes a GPU time of the last steps on {scans.LARGE:,} elements or more."


def _large_sizes(results: Results) -> dict[int, dict]:
    """The GPU times at each, from the verdict's own experiment or else from that of all the scans."""
    for title in (scans.VERDICT.title, scans.TITLE):
        if result := results.sweeps.get(title):
            large = {n: result.gpu_times(n) for n in result.settings if n >= scans.LARGE}
            if found := {n: times for n, times in large.items() if "tuned" in times and marks_to_beat(times)}:
                return found
    return {}


def _range(shares: dict[int, float]) -> str:
    ends = [f"{end(shares.values()):.1%}" for end in (min, max)] if shares else ["an unknown share"]
    return " to ".join(dict.fromkeys(ends))


def crossover(results: Results) -> str:
    """The size from which the tuned scan stays ahead of the CPU, for a caller whose data is on the GPU."""
    if scans.TITLE not in results.sweeps:
        return ""
    result, ahead = results.sweeps[scans.TITLE], {}
    for n in result.settings:
        seconds = {name: point.call.median for name, point in result.points(n).items()}
        on_cpu = [seconds[name] for name in scans.LOOPS if name in seconds]
        if on_cpu and "tuned" in seconds:
            ahead[n] = seconds["tuned"] < min(on_cpu)
    if not ahead:
        return ""
    behind = max((n for n in ahead if not ahead[n]), default=0)
    if behind == max(ahead):
        return f"By call time, the CPU is still ahead of the tuned scan at {behind:,} elements."
    first = min(n for n in ahead if n > behind)
    return f"By call time, the tuned scan is ahead of the CPU from {first:,} elements up."


def _checked(results: Results) -> str:
    if not results.checks or results.failures:
        return ""
    return f"{len(results.checks)} checks of the public functions agree with NumPy on this card."


def _experiment(result: Sweep) -> str:
    """At its first setting, at 2^24, and at its last two. The file has the rest."""
    settings = result.settings
    shown = [at for at in settings if at in (settings[0], scans.LARGE, *settings[-2:])]
    tables = [timing_table(result, at, kind) for at in shown for kind in kinds_in(result)]
    parts = [f"{each}\n" for each in [*tables, overheads(result)]]
    return "\n".join([f"\n== {result.title}", *parts, str(notes(result))]).rstrip()
