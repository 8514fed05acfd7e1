"""The panel with which a reader times kernels on their own GPU. Nothing in it runs until they press its button."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

from scanedu.display.elements import element
from scanedu.display.shown import NOTHING, Shown, folded, node, paragraph, with_code
from scanedu.kernels.copy import copy
from scanedu.timing.experiments.definition import Case, Job
from scanedu.timing.experiments.inputs import Recipe
from scanedu.webgpu.plans import plan
from scanedu.webgpu.target import Unsupported

SIZES = [2**k for k in (12, 14, 16, 18, 20, 21, 22, 23, 24, 25)]
_PARTS = ("replay.js", "sweep.js", "chart.js", "report.js", "panel.js", "panel.css")
FILES = ["webgpu/adapter.js", "timing/experiments/inputs.js", *(f"timing/in_page/{name}" for name in _PARTS)]
COPY = Job(copy, lambda n: Case.of(lambda x: x, Recipe("random", n)))
IN_WORDS = "In a notebook or a page, a button here times these on the browser's GPU."


@cache
def _problem(make: Callable[[int], Case], n: int) -> dict[str, Any]:
    """A case is far too large to send. The page gets recipes for its inputs, and a digest of its right results."""
    case = make(n)
    return {
        "recipes": [asdict(recipe) for recipe in case.recipes],
        "lengths": [*(each.size for each in case.inputs), case.out_size],
        "results": case.expected.size,
        "digest": hashlib.sha256(case.expected.data).hexdigest(),
    }


def _planned(job: Job, n: int, shaders: list[dict[str, Any]]) -> dict[str, Any]:
    problem = _problem(job.case, n)
    return {"problem": problem, **plan(job.launcher, problem["lengths"], shaders)}


def translated(rivals: Mapping[str, Job], sizes: Sequence[int]) -> tuple[dict[str, Any], dict[str, str]]:
    """What the page needs to run them, and why each of the rest was refused."""
    shaders: list[dict[str, Any]] = []
    found, refused = [], {}
    for name, job in rivals.items():
        try:
            found.append({"name": name, "jobs": [_planned(job, n, shaders) for n in sizes]})
        except Unsupported as error:
            refused[name] = f"{error.why}, at {error.site}" if error.site else error.why
    return {"sizes": list(sizes), "rivals": found, "shaders": shaders}, refused


def panel(title: str, rivals: Mapping[str, Job], counts: Shown, note: str = "", crossover: bool = False) -> Shown:
    """The counts stand above the button. With `crossover`, it also says from which size the last rival beats a loop."""
    scene, refused = translated({"copy": COPY, **rivals} if rivals else {}, SIZES)
    if len(scene["rivals"]) > 1:
        scene |= {"title": title, "note": note, "crossover": crossover}
        timer = element("scanedu-timing", scene, FILES, IN_WORDS)
    else:
        timer = paragraph("Timing these takes an NVIDIA GPU, as on Colab.")
    return node("div", counts, timer, _left_out(refused), data_timing="")


def _left_out(refused: Mapping[str, str]) -> Shown:
    if not refused:
        return NOTHING
    items = [node("li", *with_code(f"{name}: {reason}.")) for name, reason in refused.items()]
    summary = f"Left out, as a browser can't run them: {'; '.join(refused)}"
    return folded(summary, node("", in_words="Left out:"), node("ul", *items))
