"""Runs the playground's program on the emulator."""

import sys
from types import ModuleType

from scanedu.browser.integers import BUILTINS
from scanedu.emulator.host.tally import Tally
from scanedu.emulator.launching import emulated
from scanedu.emulator.traces import Schedule
from scanedu.exercises.text import Text
from scanedu.exercises.verdicts import Verdict
from scanedu.widgets.player.animation import animate_anything


def play(source: str, seed: int = 0) -> Verdict:
    """It has passed if it ran to its end with no hazard. What it prints goes to the usual streams."""
    text, tally = Text(source), Tally(Schedule(seed))
    with emulated(tally):
        ending = _run_as_main(text)

    hazards = list(tally.hazards.values())
    sentences = [*ending.sentences, tally.summary(), *map(str, hazards), *tally.notes]
    sites = [site for found in hazards for site in found.sites]
    lines = {*ending.lines, *(site.line for site in sites if site.code.co_filename == text.file)}
    player = animate_anything(tally.worth_showing) if tally.worth_showing.events else None
    return Verdict("passed" if ending and not hazards else "failed", sentences, player=player, lines=sorted(lines))


def _run_as_main(text: Text) -> Verdict:
    main = sys.modules["__main__"]
    arguments, sys.argv = sys.argv, ["program.py"]
    sys.modules["__main__"] = program = ModuleType("__main__")
    vars(program)["__builtins__"] = BUILTINS
    try:
        text.run(vars(program))
    except SystemExit as end:
        if end.code:
            return Verdict("failed", [f"The program ended itself with: {end.code}"])
    except Exception as error:  # whatever the program raises
        return text.blame(error)
    finally:
        sys.modules["__main__"], sys.argv = main, arguments
    return Verdict("passed", [])
