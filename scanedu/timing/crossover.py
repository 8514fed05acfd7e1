"""Where a scan on the GPU overtakes the CPU's loop, worked out from the reader's own run."""

from scanedu.devices.choice import why_no_gpu
from scanedu.display.shown import NOTHING, Shown, paragraph
from scanedu.kernels import tuned
from scanedu.timing.experiments.scans import sums
from scanedu.timing.in_page.panel import panel
from scanedu.timing.report import measure
from scanedu.timing.sweep import COPY, Sweep
from scanedu.timing.tables import notes, speed_plot


def find_crossover(seconds: float = 10) -> Shown:
    """With no CUDA card, the panel does the same sums from the browser's times."""
    experiment = sums({"tuned": tuned.scan})
    if why_no_gpu():
        return panel(experiment.portable, NOTHING, crossover=True)
    result = measure(experiment, seconds)
    return notes(result) + speed_plot(result, str(result.card), "call") + paragraph(in_words(result))


def in_words(result: Sweep) -> str:
    """Time is about a fixed cost plus a cost for each element. The loop has only the second."""
    if any(len(result.timings.get(name, ())) < 2 for name in (COPY, "tuned", "CPU loop")):
        return "Too few sizes were timed to find the crossover. Allow more seconds."
    copies, scans, loops = ([*result.timings[name].values()] for name in (COPY, "tuned", "CPU loop"))
    latency = (copies[0].gpu or copies[0].call).median
    bandwidth = copies[-1].bytes / (copies[-1].gpu or copies[-1].call).median
    call = scans[0].call.median
    loop = loops[-1].call.median / loops[-1].elements
    saved = loop - (scans[-1].gpu or scans[-1].call).median / scans[-1].elements
    verdict = "So here the scan never beats the loop."
    if saved > 0:
        verdict = f"So the scan beats the loop from about {_roughly(call / saved)} elements up."
    return (
        f"The smallest copy takes {_roughly(latency * 1e6)} µs, which is the latency, and the largest moves "
        f"{_roughly(bandwidth / 1e9)} GB/s, which is the bandwidth. Latency and traffic cost the same at "
        f"{_roughly(latency * bandwidth / 8)} elements. Python waits {_roughly(call * 1e6)} µs for the smallest scan, "
        f"and the CPU's loop scans {_roughly(1e-6 / loop)} million elements a second. {verdict}"
    )


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.10g}"
