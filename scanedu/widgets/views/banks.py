"""The banks view: which bank of shared memory each lane of the first warp asks for, step by step."""

from collections import defaultdict
from typing import Any

from scanedu.emulator.cost import BANK_BYTES, BANKS, bank_conflicts, requests
from scanedu.emulator.events import WARP, Access
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import frame
from scanedu.widgets.scenes.steps import Step


def scene(trace: Trace) -> dict[str, Any]:
    events = [event for launch in trace.launches[:1] for event in launch.events if event.block == 0]
    by_step: dict[int, list[list[Access]]] = defaultdict(list)
    for request in requests([event for event in events if event.thread < WARP], "shared"):
        by_step[request[0].step].append(request)
    if not by_step:
        raise ValueError("The first warp of this trace uses no shared memory, so there are no banks to draw.")
    if any(access.value.itemsize != BANK_BYTES for step in by_step.values() for access, *_ in step):
        raise ValueError("The banks view draws 4-byte elements. Trace the kernel with dtype='int32'.")
    frames = [_frame(max(step, key=bank_conflicts)) for _, step in sorted(by_step.items())]
    worst = max(range(len(frames)), key=lambda k: frames[k]["passes"])
    passes = counted(frames[worst]["passes"], "pass")
    summary = f"Each lane stands on the bank that it asks for. This is the worst step, which takes {passes}."
    return {"frames": frames, "rest": worst, "summary": summary}


def _frame(request: list[Access]) -> dict[str, Any]:
    """The step's worst request."""
    lanes = {access.index: access.thread for access in reversed(request)}  # lanes that want one word share it
    stacks: list[list[int]] = [[] for _ in range(BANKS)]
    for word, lane in sorted(lanes.items()):
        stacks[word % BANKS].append(lane)
    step, passes = Step(request[0]), 1 + bank_conflicts(request)
    cells = ", ".join(str(word) for word in sorted(lanes)[:3]) + (", …" if len(lanes) > 3 else "")
    banks = counted(sum(map(bool, stacks)), "bank")
    text = f"{counted(len(request), 'lane')} at `{step.array}[{cells}]`, in {banks}: {counted(passes, 'pass')}."
    return frame(step.title or "Step", text, [step.site], stacks=stacks, passes=passes)
