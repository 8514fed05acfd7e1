"""The page's one way into Python. A reply is only data, as the code that made it may come from anyone's link."""

import json
import sys
from importlib import import_module
from typing import Any

from scanedu.browser.freeing import free_in_a_loop
from scanedu.browser.integers import widen_numpy
from scanedu.browser.judging import judge, time_on
from scanedu.browser.playing import play, play_on, profile_of
from scanedu.exercises.verdicts import Verdict
from scanedu.profiler.drawing import Drawing
from scanedu.timing.comparison import gathering_comparisons
from scanedu.webgpu.page import PageAdapter

widen_numpy()
if sys.platform == "emscripten":
    free_in_a_loop()


def _verdict(asked: dict[str, Any], adapter: PageAdapter | None) -> Verdict:
    if "exercise" in asked:
        return judge(asked["exercise"], asked["source"])
    if asked.get("profile"):
        return profile_of(asked["source"], adapter)
    return play_on(adapter, asked["source"]) if adapter else play(asked["source"], asked["seed"])


def reply_to(request: str, gpu: Any = None) -> str:
    """Both are JSON. A request has a `source`, and either the name of an `exercise` or a `seed`.

    With the browser's half of an adapter, a program runs on that, and an answer is timed. Python must then be entered
    by callPromising.
    """
    asked = json.loads(request)
    adapter = gpu and PageAdapter(gpu, import_module("pyodide.ffi").run_sync, import_module("pyodide.ffi").to_js)
    if adapter and "exercise" in asked:
        return json.dumps(time_on(adapter, asked["exercise"], asked["source"]))
    with gathering_comparisons() as comparisons:
        verdict = _verdict(asked, adapter)
    sys.stdout.flush()
    body = sum((each.shown() for each in comparisons if not each.rows), verdict.body())
    return json.dumps(
        {
            "status": verdict.status,
            "body": body.data,
            "lines": verdict.lines,
            "scene": verdict.player and json.dumps(verdict.player.scene()),
            "profile": verdict.profile and json.dumps(Drawing(verdict.profile).scene()),
            "times": [each.scene() for each in comparisons if each.rows],
        }
    )
