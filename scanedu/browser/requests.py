"""The page's one way into Python. A reply is only data, as the code that made it may come from anyone's link."""

import json
import sys

from scanedu.browser.freeing import free_in_a_loop
from scanedu.browser.integers import widen_numpy
from scanedu.browser.judging import judge
from scanedu.browser.playing import play

widen_numpy()
if sys.platform == "emscripten":
    free_in_a_loop()


def reply_to(request: str) -> str:
    """Both are JSON. A request has a `source`, and either the name of an `exercise` or a `seed`."""
    asked = json.loads(request)
    verdict = judge(asked["exercise"], asked["source"]) if "exercise" in asked else play(asked["source"], asked["seed"])
    sys.stdout.flush()
    scene = verdict.player and json.dumps(verdict.player.scene())
    return json.dumps({"status": verdict.status, "body": verdict.body().data, "lines": verdict.lines, "scene": scene})
