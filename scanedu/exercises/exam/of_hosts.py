"""The examination of an answer that makes its own launches."""

from dataclasses import replace
from functools import partial

from scanedu.exercises.exam.attempts import Attempt, attempt
from scanedu.exercises.exam.examination import Examination, kernels_of, refuse
from scanedu.exercises.kinds.host import HostExercise
from scanedu.exercises.rules import growth, host_code
from scanedu.exercises.samples import SPREAD, Trial

MOST_ON_SUSPICION = 500_000  # events of a run that only a suspect answer gets


class HostExamination(Examination):
    task: HostExercise

    def _wrong_method(self) -> str:
        task, usual = self.task, self.usual.run
        if {launch.threads for launch in usual.launches} == {1} and task.threads > 1:
            idle = "which leaves 31 of a warp's 32 lanes idle"
            return f"Your blocks have one thread each, {idle}. Use up to {task.threads}."
        return host_code.wasteful(usual, task.launches) or self._host_at_work() or super()._wrong_method()

    def _host_at_work(self) -> str:
        first, second = (Trial(self.task.lengths[-1], seed=SPREAD, draw=draw) for draw in (0, 1))
        if not self.task.can_make(first) or not self.task.can_make(second):
            return ""
        inputs, other_inputs = (self.task.arguments(trial)[:-1] for trial in (first, second))
        return host_code.does_the_work(self.require(first).run, inputs, self.require(second).run, other_inputs)

    def _look_further(self, shorter: Attempt, longer: Attempt) -> None:
        apart = kernels_of(self.task, self.answer)  # an answer may keep scratch space, which such runs would spoil
        without_kernels = partial(attempt, self.task, apart, runs_kernels=False)
        refuse(growth.outgrown_scratch(shorter, longer, without_kernels))
        for n in growth.lengths_that_may_fail(self.task, shorter, longer, without_kernels):
            beyond = replace(longer.trial, n=n)
            if len(longer.run.events) * n / longer.trial.n <= MOST_ON_SUSPICION:
                self.require_all(dict.fromkeys([replace(beyond, seed=0), beyond]))
