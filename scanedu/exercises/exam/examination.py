"""Puts an answer through its trials, in order, until one shows that it is wrong."""

import io
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from numba import cuda

from scanedu.emulator.events import accesses_in
from scanedu.emulator.profile.kernels import Profile
from scanedu.exercises.exam import trials
from scanedu.exercises.exam.attempts import Attempt, attempt
from scanedu.exercises.feedback.causes import Cause
from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.host import HostExercise
from scanedu.exercises.rules import budget, growth, methods
from scanedu.exercises.samples import OPERATORS, PATTERNS, SCHEDULES, Trial
from scanedu.exercises.verdicts import Printout
from scanedu.operators import monoid

PACKAGE = Path(__file__).resolve().parents[2]
MOST_EVENTS = 50_000  # after a run with more, the next longer one would take seconds
PATIENCES = 1_000, 12_000  # looks. The second is only for a wait that counts them
MOST_HALVED = 300  # elements. A longer input that fails is not searched for a shorter one
STALE = (
    "Something that it keeps from call to call is out of date. Clear the flags and the ticket counter in every call, "
    "and work each size out afresh."
)
ALONE = {
    methods.ONE_THREAD: "One thread does all the work, as a plain loop would. Share it out among the threads.",
    methods.ONE_A_BLOCK: "In each block one thread does all the work, as a plain loop would. Share it out.",
}


class Failed(Exception):
    """An attempt has gone wrong."""

    def __init__(self, failure: Attempt) -> None:
        self.failure = failure


class Refused(Exception):
    """A failure that a few sentences explain."""

    def __init__(self, *sentences: str, lines: Iterable[int] = ()) -> None:
        self.sentences, self.lines = list(sentences), list(lines)


class Examination:
    usual: Attempt  # the one that the budget is held against
    profile: Profile | None = None  # of that one

    def __init__(self, task: Exercise, answer: Any) -> None:
        self.task, self.answer, self.kernel_for = task, answer, kernels_of(task, answer)
        self.passed: dict[Trial, Printout | None] = {}
        self.furthest_walk = 0  # in any run: the most blocks whose messages one block has looked at
        self.looks = False  # whether a block has looked for a message at all

    def hold(self) -> None:
        """Raises Failed, Refused or Raised, unless the answer is right."""
        self.require_all(trials.usual(self.task))
        self.usual = self.require(self.task.usual_trial)
        self.profile = self.usual.run.profile
        _refuse_method(self._wrong_method())
        self._mind_the_budget()
        self.require_all(self.task.further_trials())
        self._try_long_inputs()
        if self.looks:
            self._try_hostile_schedules()

    def advice(self) -> list[str]:
        """For an answer that has passed."""
        return []

    def run(self, trial: Trial) -> Attempt:
        done = attempt(self.task, self.kernel_for, trial)
        allowed = {helper.py_func.__name__ for helper in self.task.uses}
        for code in {event.site.code for event in done.run.events}:
            if _is_in_the_package(code.co_filename) and code.co_name not in allowed:
                raise Refused(
                    f"It calls the package's own `{code.co_name}`, which is no answer. Write that part yourself."
                )
        return done

    def require(self, trial: Trial) -> Attempt:
        done = self.run(trial)
        if done.failed:
            self._refuse_stale_scratch(done)
            raise Failed(self._smallest_like(done))
        self.passed[trial] = done.printout()
        _refuse_method(self._large_blocks(done))
        if accesses_in(done.run.events, kind="poll"):
            self.looks, self.furthest_walk = True, max(self.furthest_walk, methods.furthest_walk(done.run))
        return done

    def require_all(self, these: Iterable[Trial]) -> None:
        for trial in these:
            self.require(trial).run.discard()

    def _refuse_stale_scratch(self, failure: Attempt) -> None:
        """A host function that a factory makes may keep arrays from call to call. A new one has none."""
        if not (isinstance(self.task, HostExercise) and self.task.takes_operator):
            return
        afresh = kernels_of(self.task, self.answer)
        if not attempt(self.task, afresh, failure.trial, follows_threads=failure.run.follows_threads).failed:
            raise Refused(
                f"For n = {failure.trial.n:,} it is right if this is its first call, and wrong if it is not.", STALE
            )

    def _smallest_like(self, failure: Attempt) -> Attempt:
        trial, lengths = failure.trial, self.task.lengths
        if trial.advice:
            in_digits = self._failure_on(replace(trial, seed=0)) if trial.seed else None  # which are easier to read
            return self._halved(in_digits or failure)
        for n in lengths[: lengths.index(trial.n)]:
            for seed in range(len(SCHEDULES)) if trial.seed < len(SCHEDULES) else [trial.seed]:
                shorter = replace(trial, n=n, seed=seed)
                if smaller := self._failure_on(shorter):
                    return smaller
        return failure

    def _halved(self, failure: Attempt) -> Attempt:
        """A failure on an input that is just longer than one that passes."""
        step = self.task.step
        right = 0
        while right + step < failure.trial.n <= MOST_HALVED:
            middle = replace(failure.trial, n=(right + failure.trial.n) // (2 * step) * step)
            if tried := self._failure_on(middle):
                failure = tried
            else:
                right = middle.n
        return failure

    def _failure_on(self, trial: Trial) -> Attempt | None:
        if not self.task.can_make(trial):
            return None
        done = self.run(trial)
        if done.failed:
            return done
        done.run.discard()
        return None

    def _large_blocks(self, done: Attempt) -> str:
        allowed = done.trial.threads or self.task.threads
        for launch in done.run.launches:
            if launch.threads > allowed:
                return f"`{launch.code.co_name}` gets blocks of {launch.threads} threads, where {allowed} are allowed."
        return ""

    def _wrong_method(self) -> str:
        task, usual = self.task, self.usual
        spread = methods.spread(usual.run, usual.trial.n)
        if spread in ALONE and spread < spread_of_solution(task):
            return ALONE[spread]
        if not task.rule or not (objection := task.rule(usual.run)):
            return ""
        others = (self.run(replace(usual.trial, schedule=schedule)).run for schedule in SCHEDULES[1:])
        return objection if all(map(task.rule, others)) else ""

    def _mind_the_budget(self) -> None:
        if complaints := budget.overspent(self.task.budget, budget.measure(self.usual.run)):
            first = f"The results are right, but for n = {self.usual.trial.n} they cost too much: {complaints[0]}"
            raise Refused(first, *(f"It also takes {complaint}" for complaint in complaints[1:]))

    def _try_long_inputs(self) -> None:
        self.require_all(trials.long_patterns(self.task))
        done: list[Attempt] = []
        for trial in trials.growing(self.task):
            if done and len(done[-1].run.events) > MOST_EVENTS:
                break
            done.append(self.require(trial))
            if len(done) > 1 and self.task.long_rule:
                _refuse_method(self.task.long_rule(done[-1].run))
        if len(done) > 1:
            refuse(growth.outgrown_type(done[0], done[-1], self.task.blocks(done[-1].trial.n)))
            self._look_further(done[0], done[-1])
        for each in done:
            each.run.discard()

    def _look_further(self, shorter: Attempt, longer: Attempt) -> None:
        """A message may keep its count in too few bits. To show that takes more threads than we can trace."""
        if not self.looks or not (room := growth.widest_mask(self.kernel_for(longer.trial), above=longer.trial.n // 4)):
            return
        trial = replace(longer.trial, n=room + 4 * self.task.tile, seed=PATTERNS.index("highest"))
        if self.task.can_make(trial) and attempt(self.task, self.kernel_for, trial, follows_threads=False).failed:
            raise Refused(
                f"It is right on shorter inputs, but not for n = {trial.n:,}. Is a count kept in only "
                f"{room.bit_length() - 1} bits of a message? Put the flag in the low bits, and the count above it."
            )

    def _try_hostile_schedules(self) -> None:
        """For an answer whose blocks look at each other's messages."""
        self.require(trials.one_at_a_time(self.task))
        if not self.task.any_length:
            return
        if self.furthest_walk > 1 and self.task.can_make(trial := trials.crowded(self.task)):
            self.require_all([trial])
        self._hold_a_block_up()

    def _hold_a_block_up(self) -> None:
        """The others may wait for ever, or give up and still be right."""
        for patience in PATIENCES:
            if not self.task.can_make(trial := trials.held_up(self.task, patience)):
                return
            self.kernel_for = kernels_of(self.task, self.answer)  # a run that hangs may spoil what an answer keeps
            done = self.run(trial)
            if done.failed and {hazard.kind for hazard in done.run.hazards} != {"deadlock"}:
                raise Failed(done)
            if not any(launch.counts_its_looks for launch in done.run.launches):
                return
        site = done.run.hazards[0].sites[0]
        raise Refused(f"The wait at {site} gives up after very many looks. {trials.IMPATIENT}", lines=[site.line])


def _refuse_method(objection: str) -> None:
    if objection:
        raise Refused(f"{objection} So the results are right, but not the method.")


def refuse(cause: Cause | None) -> None:
    if cause:
        raise Refused(cause.sentence, lines=[site.line for site in cause.sites])


@cache
def _is_in_the_package(filename: str) -> bool:
    return PACKAGE in Path(filename).resolve().parents


def kernels_of(task: Exercise, answer: Any) -> Callable[[Trial], Any]:
    """Gives the answer's kernel, or its host function, for a trial."""

    @cache
    def made_for(operator: str, dtype: type, threads: int) -> Any:
        prepared = monoid(OPERATORS[operator][0], dtype)
        with redirect_stdout(io.StringIO()):
            kernel = task.make(answer, prepared, threads)
        if kernel is None:
            raise TypeError(
                f"`{answer.__name__}` lacks its `return`. End it by returning the {task.makes} that it makes."
            )
        if isinstance(task, HostExercise) and (not callable(kernel) or hasattr(kernel, "py_func")):
            raise TypeError(f"`{answer.__name__}` must return the host function, which launches the kernels.")
        return kernel

    def kernel_for(trial: Trial) -> Any:
        return made_for(trial.operator, trial.dtype, trial.threads or task.threads) if task.takes_operator else answer

    return kernel_for


def spread_of_solution(task: Exercise) -> int:
    """Homework has no solution in it, and may not say."""
    if task.handed_out or not task.has_starter:
        return task.handed_out.get("spread", methods.ONE_THREAD)
    longest = task.lengths[-1]
    return methods.spread(attempt(task, kernels_of(task, solution_answer(task)), Trial(longest)).run, longest)


def solution_kernel(task: Exercise) -> Any:
    """For addition."""
    return kernels_of(task, solution_answer(task))(Trial(task.lengths[-1]))


def solution_answer(task: Exercise) -> Any:
    """What `check` takes."""
    return cuda.jit(task.function) if task.is_jitted else task.function
