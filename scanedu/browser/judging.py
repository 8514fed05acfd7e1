"""Checks the text of an exercise's editor, and times one that has passed."""

import io
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any

from scanedu.browser.integers import BUILTINS
from scanedu.display.shown import node, with_code
from scanedu.emulator.launching import emulated
from scanedu.exercises import check
from scanedu.exercises.definition import find
from scanedu.exercises.exam.attempts import shortened
from scanedu.exercises.handout import cells
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.stage import SpeedStage
from scanedu.exercises.text import Text
from scanedu.exercises.verdicts import Printout, Verdict
from scanedu.phrases import named
from scanedu.webgpu.adapters import Adapter


def _run(task: Exercise, source: str) -> tuple[dict[str, Any], str, Verdict | None]:
    """The names that the text defines, what it prints, and any mishap."""
    text, mishap = Text(source), None
    names = {"__name__": "__main__", "__builtins__": BUILTINS} | cells.given_names(task)
    with redirect_stdout(io.StringIO()) as printed, emulated():
        try:
            text.run(names)
        except (Exception, SystemExit) as error:  # whatever the reader's code raises
            mishap = text.blame(error)
            text.run_definitions(names)
    return names, printed.getvalue(), mishap


def judge(name: str, source: str) -> Verdict:
    """The text may also try its answer out. What comes of that is shown, and makes no difference to the verdict."""
    task = find(name)
    names, printed, mishap = _run(task, source)
    wanted = task.function.__name__
    if wanted not in names:
        unnamed = f"The checker looks for a function called `{wanted}`. Give yours that name."
        return Verdict("failed", [unnamed]) if mishap is None else mishap
    verdict = check(name, names[wanted])
    if mishap is not None:
        remark = f"Apart from the answer, your own lines stop early. {mishap.sentences[0]}"
        verdict = replace(verdict, sentences=[*verdict.sentences, remark])
    if printed:
        verdict = replace(verdict, printout=Printout("Your own lines printed this:", shortened(printed)))
    return verdict


def _said(sentences: list[str]) -> dict[str, Any]:
    return {"sentences": [node("p", *with_code(sentence)).data for sentence in sentences]}


def time_on(adapter: Adapter, name: str, source: str) -> dict[str, Any]:
    """For web/timing.js: a scene, some sentences, and the row that the reader's best is kept from.

    If the capstone's last stage is wrong at full size, it is the body of a new verdict instead.
    """
    from scanedu.exercises.exam import timed  # only now, so that a check does not wait for them
    from scanedu.timing.rigs import WebGpuRig
    from scanedu.webgpu.device import WebGpu

    task = find(name)
    names, _, _ = _run(task, source)
    remarks: list[str] = []
    try:
        times = timed.time_answer(task, names[task.function.__name__], WebGpuRig(WebGpu(adapter, remarks.append)))
    except Exception as error:  # whatever the reader's code raises at such sizes
        return _said([f"It could not be timed. {named(error)}"])
    if not timed.share_of_the_copy(times):
        refusal = Verdict("failed", ["It passes on the emulator, but not at full size.", *times.sweep.notes])
        is_refused = isinstance(task, SpeedStage) and times.sweep.wrong
        return {"body": refusal.body().data} if is_refused else _said(times.sweep.notes)
    is_kept = isinstance(task, SpeedStage) and not adapter.facts.is_software
    return _said(remarks) | {"scene": times.scene(), "row": timed.share_of_the_copy(times) if is_kept else None}
