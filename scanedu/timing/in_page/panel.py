"""The panel with which a reader times kernels on their own GPU. Nothing in it runs until they press its button."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np
from numba import cuda

from scanedu.devices.base import Array
from scanedu.display.elements import element
from scanedu.display.shown import NOTHING, Shown, folded, node, paragraph, with_code
from scanedu.kernels.warp import ALL_LANES, WARP
from scanedu.timing.copies import COPIES
from scanedu.timing.experiments.definition import Case, Experiment, Job
from scanedu.timing.experiments.inputs import Recipe
from scanedu.webgpu.plans import ANY_BROWSER, WITH_WARPS, plan
from scanedu.webgpu.target import Target, Unsupported

DRAWING = [f"timing/in_page/{name}" for name in ("chart.js", "report.js", "panel.css")]
RUNNING = [f"timing/in_page/{name}.js" for name in ("replay", "sweep", "wording", "panel")]
FILES = ["webgpu/adapter.js", "timing/experiments/inputs.js", *DRAWING, *RUNNING]
IN_WORDS = "In a notebook or a page, a button here times these on the browser's GPU."

Shaders = list[dict[str, Any]]


def copied(n: int) -> Case:
    return Case.of(lambda x: x, Recipe("random", n))


@cuda.jit
def mirror_warps(x: Array, out: Array) -> None:
    i = cuda.grid(1)
    out[i] = cuda.shfl_xor_sync(ALL_LANES, x[i], WARP - 1)


WARP_PROBE = Job(
    lambda device, x, out: device.launch(mirror_warps, 1, x.size, x, out),
    lambda n: Case.of(lambda x: x.reshape(-1, WARP)[:, ::-1].ravel(), Recipe("shuffled", n)),
)


@cache
def _problem(make: Callable[[int], Case], setting: int) -> dict[str, Any]:
    """A case is far too large to send. The page gets recipes for its inputs, and a digest of its right results."""
    case = make(setting)
    arrays = [(each.size, each.dtype.name.replace("bool", "int32")) for each in case.inputs]
    return {
        "recipes": [asdict(recipe) for recipe in case.recipes],
        "arrays": [*arrays, (case.out_size, case.expected.dtype.name)],
        "elements": case.inputs[0].size,
        "results": case.expected.size,
        "digest": hashlib.sha256(np.ascontiguousarray(case.expected).data).hexdigest(),
    }


def _plans(job: Job, settings: Sequence[int], shaders: Shaders, target: Target) -> list[dict[str, Any]]:
    problems = [_problem(job.case, setting) for setting in settings]
    return [{"problem": each, **plan(job.launcher, each["arrays"], shaders, target)} for each in problems]


def _rival(name: str, job: Job, settings: Sequence[int], shaders: Shaders) -> dict[str, Any]:
    try:
        return {"name": name, "jobs": _plans(job, settings, shaders, ANY_BROWSER)}
    except Unsupported:
        return {"name": name, "jobs": _plans(job, settings, shaders, WITH_WARPS), "needsWarps": True}


def translated(rivals: Mapping[str, Job], settings: Sequence[int]) -> tuple[dict[str, Any], dict[str, str]]:
    """What the page needs to run them, and why each of the rest was refused."""
    shaders: Shaders = []
    found, refused = [], {}
    for name, job in rivals.items():
        try:
            found.append(_rival(name, job, settings, shaders))
        except Unsupported as error:
            refused[name] = f"{error.why}, at {error.site}" if error.site else error.why
    sizes = [job["problem"]["elements"] for rival in found[:1] for job in rival["jobs"]]
    copies = [_rival(name, Job(launcher, copied), sizes, shaders) for name, launcher in COPIES.items()]
    scene = {"settings": list(settings), "rivals": found, "copies": copies, "shaders": shaders}
    if any(rival.get("needsWarps") for rival in found):
        (probe,) = _plans(WARP_PROBE, [4 * WARP], shaders, WITH_WARPS)
        scene["warps"] = {"probe": probe, "sharedBytes": WITH_WARPS.shared_bytes}
    return scene, refused


def panel(experiment: Experiment | None, counts: Shown, crossover: bool = False) -> Shown:
    """Of a portable experiment. With `crossover`, it also says from which size the last rival beats a loop.

    There is no button if the rivals that are left out leave nothing to compare.
    """
    timer = paragraph("Timing these takes an NVIDIA GPU, as on Colab.")
    refused: dict[str, str] = {}
    if experiment:
        scene, refused = translated(experiment.kernels, experiment.timed)
        if len(scene["rivals"]) >= min(2, len(experiment.kernels)):
            words = {"title": experiment.title, "axis": experiment.axis, "note": experiment.note}
            timer = element("scanedu-timing", scene | words | {"crossover": crossover}, FILES, IN_WORDS)
    return node("div", counts, timer, _left_out(refused), data_timing="")


def _left_out(refused: Mapping[str, str]) -> Shown:
    if not refused:
        return NOTHING
    items = [node("li", *with_code(f"{name}: {reason}.")) for name, reason in refused.items()]
    summary = f"A browser can't run: {'; '.join(refused)}"
    return folded(summary, node("", in_words="Left out:"), node("ul", *items))
