"""check: has an answer examined, and words the verdict."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from scanedu.devices.choice import why_no_gpu
from scanedu.emulator.events import collector_paused
from scanedu.exercises.definition import find
from scanedu.exercises.exam import scoring
from scanedu.exercises.exam.attempts import Raised
from scanedu.exercises.exam.compiled import run_on_gpu
from scanedu.exercises.exam.examination import Examination, Failed, Refused, kernels_of
from scanedu.exercises.exam.of_hosts import HostExamination
from scanedu.exercises.exam.of_speed import SpeedExamination
from scanedu.exercises.feedback.explanation import explain
from scanedu.exercises.feedback.reading import Reading
from scanedu.exercises.handout.starters import starter
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.host import HostExercise
from scanedu.exercises.kinds.stage import SpeedStage, Stage
from scanedu.exercises.rules import budget
from scanedu.exercises.samples import Trial
from scanedu.exercises.verdicts import Printout, Verdict
from scanedu.phrases import named

NOT_COMPILED = "Without CUDA it was not compiled, so Numba has not checked its types."
NOT_AT_FULL_SIZE = "Only a GPU can check it at full size. In the page, Time on this GPU does that."
SEE_THE_PROFILE = "This is still the slow kernel. Open its profile, below, to see why."
PRINTS = (
    "It was not compiled or timed, since on a GPU it would print thousands of lines. Take out the `print` for that."
)

EXAMINATIONS: dict[type, type[Examination]] = {
    HostExercise: HostExamination,
    Stage: HostExamination,
    SpeedStage: SpeedExamination,
}

listeners: list[Callable[[str, Verdict], None]] = []  # told of every verdict, for marking


def check(name: str, answer: Any, *, raises: bool = False) -> Verdict:
    """Check an answer to an exercise. End a notebook cell with it.

    The kernel runs on the emulator, on awkward lengths and values, on long inputs and under several schedules, and with
    several operators if it takes one. If it is right, free of hazards and within its budget, it is then run and timed
    on the GPU, if any. What it prints in one of those runs is shown with the verdict.

    Args:
        name: The exercise's name.
        answer: The ``@cuda.jit`` kernel, the host function that launches, or the function that makes one of those.
        raises: Raise an ``AssertionError`` unless it passes, as graders such as nbgrader need.
    """
    task = find(name)
    verdict = _verdict(task, answer)
    if not verdict:
        verdict = replace(verdict, hints=task.hints)
    announce(name, verdict)
    if raises and not verdict:
        raise AssertionError(f"{name}: {verdict!r}")
    return verdict


def announce(name: str, verdict: Verdict) -> None:
    for listener in listeners:
        listener(name, verdict)


@collector_paused()
def _verdict(task: Exercise, answer: Any) -> Verdict:
    if not (hasattr(answer, "py_func") if task.is_jitted else inspect.isfunction(answer)):
        wanted = "a function under `@cuda.jit`" if task.is_jitted else "the host function itself"
        wanted = "the function of (op, identity) itself" if task.takes_operator else wanted
        return Verdict("failed", [f"Pass {wanted} to `check`, not {answer!r}."])
    given = starter(task) if task.has_starter else ""
    reading = Reading(getattr(answer, "py_func", answer), given, task.has_kernels_beside_it)
    exam = EXAMINATIONS.get(type(task), Examination)(task, answer)
    try:
        verdict = _judge(exam, answer, reading)
    except Refused as refused:
        verdict = Verdict("failed", refused.sentences, printout=_printout(exam), lines=refused.lines)
        verdict = replace(verdict, profile=exam.profile)
    except Raised as raised:
        sentences = [*reading.missing_returns(), raised.sentence, *reading.left_over(), *filter(None, [raised.advice])]
        verdict = Verdict("failed", sentences, printout=raised.printout, lines=raised.lines)
    return replace(verdict, profile=exam.profile) if verdict else _minding_the_dots(verdict, reading)


def _minding_the_dots(verdict: Verdict, reading: Reading) -> Verdict:
    """A `...` that is used as a value is the cause of whatever follows. One that stands alone is only a reminder."""
    dots, as_values = reading.dots(), reading.dots_used_as_values()
    where = reading.site((as_values or dots)[0]) if dots else None
    prompt = f"Replace the `...` at {where} with your code." if where else "Replace each `...` with your code."
    if reading.is_untouched() and verdict.profile and not dots:
        return replace(verdict, status="not started", sentences=[SEE_THE_PROFILE, *verdict.sentences])
    if reading.is_untouched():
        return Verdict("not started", [prompt])
    if where and as_values:
        return Verdict("failed", [prompt], lines=[where.line])
    if where:
        return replace(verdict, sentences=[*verdict.sentences, f"A `...` is still there, at {where}."])
    return verdict


def _judge(exam: Examination, answer: Any, reading: Reading) -> Verdict:
    task = exam.task
    try:
        exam.hold()
        score = scoring.score(exam.require(scoring.SCORING).run) if task.is_scored else []
    except Failed as failed:
        return explain(task, exam.run, reading, failed.failure)

    sentences, printout = [_summary(exam), *score, *exam.advice()], _printout(exam)
    if printout or (why_no_gpu() and not isinstance(task, SpeedStage)):
        return Verdict("passed", [*sentences, NOT_COMPILED if why_no_gpu() else PRINTS], printout=printout)
    try:
        return _on_a_gpu(exam, answer, sentences)
    except (TypeError, ValueError) as error:
        raise Refused(f"It passes on the emulator, but not on the GPU. {error}") from None


def _on_a_gpu(exam: Examination, answer: Any, sentences: list[str]) -> Verdict:
    """A stage of any length is timed at full size, and the last one through WebGPU too."""
    task = exam.task
    if not why_no_gpu():
        afresh = kernels_of(task, answer)  # the emulator's one may have kept scratch space, which is not on the GPU
        sentences = [*sentences, run_on_gpu(task, partial(afresh, exam.usual.trial))]
    if not (isinstance(task, Stage) and task.any_length):
        return Verdict("passed", sentences)

    from scanedu.exercises.exam import timed  # only now, so that a check with no GPU does not wait for it
    from scanedu.timing.comparing import present_rig

    rig, _ = present_rig()
    if not rig:
        return Verdict("passed", [*sentences, NOT_AT_FULL_SIZE])
    try:
        times = timed.time_answer(task, answer, rig)
    except Exception as error:  # the driver's errors share no base class
        raise ValueError(f"At full size it raises {named(error)}") from None
    if times.sweep.wrong:
        raise ValueError(" ".join(times.sweep.notes))
    return Verdict("passed", [*sentences, *timed.in_words(task, times)], times=times)


def _summary(exam: Examination) -> str:
    operators = "any associative operator" if exam.task.is_general else "the definition"
    longest = max(trial.n for trial in exam.passed)
    agrees = f"It agrees with {operators} on {len(exam.passed)} inputs, up to n = {longest:,}, with no hazard."
    if not exam.task.budget:
        return agrees
    spent = budget.measure(exam.usual.run)
    limited = budget.in_words({name: spent[name] for name in exam.task.budget})
    return f"{agrees} For n = {exam.usual.trial.n} it takes {limited}."


def _printout(exam: Examination) -> Printout | None:
    """From a run that is long enough to be of interest, and short enough to read."""
    lengths = exam.task.awkward_lengths()
    example = exam.passed.get(Trial(next(n for n in lengths if n >= min(5, lengths[-1]))))
    return next(filter(None, [example, *exam.passed.values()]), None)
