"""Checks the text of an exercise's editor."""

import io
from contextlib import redirect_stdout
from dataclasses import replace

from scanedu.browser.integers import BUILTINS
from scanedu.emulator.launching import emulated
from scanedu.exercises import check
from scanedu.exercises.definition import find
from scanedu.exercises.exam.attempts import shortened
from scanedu.exercises.handout import cells
from scanedu.exercises.text import Text
from scanedu.exercises.verdicts import Printout, Verdict


def judge(name: str, source: str) -> Verdict:
    """The text may also try its answer out. What comes of that is shown, and makes no difference to the verdict."""
    task, text, mishap = find(name), Text(source), None
    names = {"__name__": "__main__", "__builtins__": BUILTINS} | cells.given_names(task)
    with redirect_stdout(io.StringIO()) as printed, emulated():
        try:
            text.run(names)
        except (Exception, SystemExit) as error:  # whatever the reader's code raises
            mishap = text.blame(error)
            text.run_definitions(names)

    wanted = task.function.__name__
    if wanted not in names:
        unnamed = f"The checker looks for a function called `{wanted}`. Give yours that name."
        return Verdict("failed", [unnamed]) if mishap is None else mishap
    verdict = check(name, names[wanted])
    if mishap is not None:
        remark = f"Apart from the answer, your own lines stop early. {mishap.sentences[0]}"
        verdict = replace(verdict, sentences=[*verdict.sentences, remark])
    if printed.getvalue():
        verdict = replace(verdict, printout=Printout("Your own lines printed this:", shortened(printed.getvalue())))
    return verdict
