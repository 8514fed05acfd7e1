"""Runs the playground's program on the emulator, or on the browser's GPU."""

import sys
from types import ModuleType

from scanedu.browser.integers import BUILTINS
from scanedu.emulator.host.streams import synchronize
from scanedu.emulator.host.tally import Tally
from scanedu.emulator.launching import emulated
from scanedu.emulator.traces import Schedule
from scanedu.exercises.text import Text
from scanedu.exercises.verdicts import Verdict
from scanedu.phrases import counted
from scanedu.webgpu.adapters import Adapter
from scanedu.widgets.player.animation import animate_anything

NO_LAUNCH = "No kernel ran."
NO_HAZARDS_SOUGHT = "Only Run looks for races and bad indices."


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


def play_on(adapter: Adapter, source: str) -> Verdict:
    from scanedu.webgpu.device import WebGpu  # only now, so that an exercise does not wait for it

    remarks: list[str] = []
    device = WebGpu(adapter, remarks.append)
    with emulated(device):
        ending = _run_as_main(Text(source))
    where = f"{counted(device.now.launches, 'launch')} ran on {adapter.facts.name}, through WebGPU."
    sentences = [*ending.sentences, f"{where} {NO_HAZARDS_SOUGHT}" if device.now.launches else NO_LAUNCH, *remarks]
    return Verdict(ending.status, sentences, lines=ending.lines)


def profile_of(source: str, adapter: Adapter | None) -> Verdict:
    """The adapter, if any, runs the launches that are too large for the emulator."""
    from scanedu.profiler.sampling import Profiler
    from scanedu.webgpu.device import WebGpu

    profiler = Profiler(lambda: WebGpu(adapter, say=lambda _: None) if adapter else None)
    with emulated(profiler):
        ending = _run_as_main(Text(source))
    profile, remarks = profiler.profile()
    launches = f"The profile has {counted(len(profiler.launches), 'launch')}." if profiler.launches else NO_LAUNCH
    sentences = [*ending.sentences, launches, *remarks]
    return Verdict(ending.status, sentences, lines=ending.lines, profile=profile)


def _run_as_main(text: Text) -> Verdict:
    main = sys.modules["__main__"]
    arguments, sys.argv = sys.argv, ["program.py"]
    sys.modules["__main__"] = program = ModuleType("__main__")
    vars(program)["__builtins__"] = BUILTINS
    try:
        _run_to_its_end(text, program)
    except SystemExit as end:
        return Verdict("failed", [f"The program ended itself with: {end.code}"])
    except Exception as error:  # whatever the program raises
        return text.blame(error)
    finally:
        sys.modules["__main__"], sys.argv = main, arguments
    return Verdict("passed", [])


def _run_to_its_end(text: Text, program: ModuleType) -> None:
    try:
        text.run(vars(program))
    except SystemExit as end:
        if end.code:
            raise
    synchronize()  # a launch that nothing has waited for may yet be refused
