"""Explains a failure. The first sentence names the cause, and the line that holds it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scanedu.emulator.events import Hazard
from scanedu.exercises.exam.attempts import Attempt, Raised, described
from scanedu.exercises.feedback import causes, classic_mistakes
from scanedu.exercises.feedback.causes import Cause
from scanedu.exercises.feedback.reading import Reading
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.samples import Trial
from scanedu.exercises.verdicts import Verdict
from scanedu.widgets.player.animation import Player, animate_anything

Run = Callable[[Trial], Attempt]  # runs the answer
MOST_DRAWN = 8_000  # events


def explain(task: Exercise, run: Run, reading: Reading, failure: Attempt) -> Verdict:
    failure = _with_sums(run, failure)
    said = " ".join(hazard.cure for hazard in failure.run.hazards)
    found = [Cause(each) for each in reading.never_called() if each not in said]
    if failure.complaint:
        found.append(Cause(failure.complaint))
    elif twice := causes.read_twice(failure):
        found.append(twice)
    elif failure.run.hazards:
        found += _hazards(failure)
    if not failure.run.hazards and not failure.complaint:
        found += _wrong_results(task, run, reading, failure)
    sentences = [_on_own_line(found[0], reading), *(cause.sentence for cause in found[1:]), *reading.left_over()]
    has_ended = not any(launch.fault for launch in failure.run.launches)
    if failure.run.hazards and has_ended and not failure.wrong.size and failure.run.hazards[0].kind != "bounds":
        sentences.append("The results happen to be right in this run, but a GPU needn't be so kind.")
    which = described(failure.trial, task.takes_operator)
    if failure.trial.advice:
        sentences += [failure.trial.advice, f"The input that fails has {which}."]
    else:
        sentences.append(f"The smallest input that fails has {which}.")
    lines = sorted({site.line for site in (*found[0].sites, *_only_own_line(reading)) if reading.holds(site)})
    return Verdict("failed", sentences, (), failure.rows(), _player(run, failure), failure.printout(), lines)


def _with_sums(run: Run, failure: Attempt) -> Attempt:
    """Some schedules are tried only with other operators. If sums fail there too, the operator is not to blame."""
    if failure.trial.operator == "addition" or failure.trial.advice:
        return failure
    sums = _if_it_runs(run, replace(failure.trial, operator="addition"))
    return sums if sums and sums.failed else failure


def _only_own_line(reading: Reading) -> list:
    own = reading.own_lines()
    return own if len(own) == 1 and reading.keeps_the_starter() else []


def _on_own_line(cause: Cause, reading: Reading) -> str:
    """If the reader has written just one line, the mistake is there, wherever it shows."""
    for own in _only_own_line(reading):
        if str(own) not in cause.sentence:
            return f"The mistake must be in {own}, the only one that you wrote: {_lowered(cause.sentence)}"
    return cause.sentence


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _hazards(failure: Attempt) -> list[Cause]:
    """A bad index brings on the rest. Of those with the same cure, the first stands for all."""
    hazards = [hazard for hazard in failure.run.hazards if hazard.kind == "bounds"] or failure.run.hazards
    if hazards[0].kind == "bounds" and failure.run.hazards[0].kind == "uninitialised":  # which made that index
        hazards = failure.run.hazards[:1]
    alike: dict[tuple, list[Hazard]] = {}
    for hazard in hazards:
        alike.setdefault((hazard.kind, hazard.cure), []).append(hazard)
    found = []
    for first, *others in alike.values():
        further = {site.line: site for other in others for site in other.sites if site.line not in first.lines}
        also = f" The same goes for {' and '.join(map(str, further.values()))}." if further else ""
        calls = [event.call for event in first.events[:1] if event.call.code.co_filename != event.site.code.co_filename]
        from_call = "".join(f" That helper is called at {call}." for call in calls)
        found.append(Cause(f"{first}{from_call}{also}", (*first.sites, *calls)))
    return found


def _wrong_results(task: Exercise, run: Run, reading: Reading, failure: Attempt) -> list[Cause]:
    wrong = causes.first_wrong(failure, reading.own_lines())
    slip = classic_mistakes.name_the_slip(task, failure, _if_it_runs(run, Trial(task.lengths[-1])) or failure)
    with_ranges = replace(failure.trial, operator="index ranges", dtype=np.int64)
    on_ranges: Attempt | None = failure
    if with_ranges != failure.trial:
        on_ranges = _if_it_runs(run, with_ranges) if task.is_general else None
    found = causes.by_ranges(on_ranges) if on_ranges and on_ranges.wrong.size else None
    if found and not slip.is_certain:
        return [found, wrong, Cause(slip.sentence)] if slip.sentence else [found, wrong]
    if slip.site:
        return [Cause(slip.sentence, (slip.site,)), wrong]
    return [replace(wrong, sentence=f"{wrong.sentence} {slip.sentence}".strip())]


def _if_it_runs(run: Run, trial: Trial) -> Attempt | None:
    try:
        return run(trial)
    except Raised:
        return None


def _player(run: Run, failure: Attempt) -> Player | None:
    """A player works out index ranges for itself, from a run on ordinary numbers."""
    if not 0 < len(failure.run.events) <= MOST_DRAWN:
        return None
    ranges = failure.trial.operator == "index ranges"
    shown = (ranges and _if_it_runs(run, replace(failure.trial, operator="addition"))) or failure
    if not (shown.run.hazards or shown.complaint) and (
        store := shown.store(failure.wrong[0] if failure.wrong.size else 0)
    ):
        mark = Hazard("wrong", f"`{store.cell}` is the first wrong result.", (store.site,), (store,))
        next(launch for launch in shown.run.launches if store in launch.events).hazards.append(mark)
    player = animate_anything(shown.run)
    return replace(player, options=player.options | {"ranges": ranges, "brief": bool(failure.run.hazards)})
