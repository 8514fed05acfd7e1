"""The banks view: which bank of shared memory each lane of the first warp asks for, step by step."""

from collections import defaultdict
from typing import Any

from scanedu.emulator.events import WARP
from scanedu.emulator.requests import BANK_BYTES, BANKS, Request, bank_conflicts, batches, passes, requests
from scanedu.emulator.traces import Trace
from scanedu.phrases import counted
from scanedu.widgets.scenes.frames import frame
from scanedu.widgets.scenes.steps import Step


def scene(trace: Trace) -> dict[str, Any]:
    events = [event for launch in trace.launches[:1] for event in launch.events if event.block == 0]
    by_step: dict[int, list[Request]] = defaultdict(list)
    for request in requests([event for event in events if event.thread < WARP], "shared"):
        by_step[request[0].step].append(request)
    if not by_step:
        raise ValueError("The first warp of this trace uses no shared memory, so there are no banks to draw.")
    if any(access.value.itemsize != BANK_BYTES for step in by_step.values() for access, *_ in step):
        raise ValueError("The banks view draws 4-byte elements. Trace the kernel with dtype='int32'.")
    frames = [frame_of(max(step, key=bank_conflicts)) for _, step in sorted(by_step.items())]
    worst = max(range(len(frames)), key=lambda k: frames[k]["passes"])
    most = counted(frames[worst]["passes"], "pass")
    summary = f"Each lane stands on the bank that it asks for. This is the worst step, which takes {most}."
    return {"frames": frames, "rest": worst, "summary": summary}


def frame_of(request: Request) -> dict[str, Any]:
    """Wide elements are served in several batches, of which this has the worst."""
    threads = max(batches(request), key=passes)  # lanes that want one word share it
    stacks: list[list[int]] = [[] for _ in range(BANKS)]
    for word, thread in sorted(threads.items()):
        stacks[word % BANKS].append(thread % WARP)
    step, indices = Step(request[0]), sorted({access.index for access in request})
    cells = ", ".join(map(str, indices[:3])) + (", …" if len(indices) > 3 else "")
    banks, taken = counted(sum(map(bool, stacks)), "bank"), counted(passes(threads), "pass")
    text = f"{counted(len(request), 'lane')} at `{step.array}[{cells}]`, in {banks}: {taken}"
    text += " for each 32 words." if batches(request)[1:] else "."
    return frame(step.title or "Step", text, [step.site], stacks=stacks, passes=passes(threads))
