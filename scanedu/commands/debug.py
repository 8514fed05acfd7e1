"""Run a Numba CUDA program on the emulator, and say what would go wrong on a GPU.

The program needs no change. Each hazard is printed with its lines, and the exit status is 1 if there is one. What
follows PROGRAM is passed on to it, except for --html. To pass that on too, put -- before it.
"""

import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from scanedu.commands.programs import Reporter, page_to_save, run_program, split_command
from scanedu.display.pages import as_page
from scanedu.emulator.traces import Schedule, Trace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="save the animation, which opens on the first hazard")
    parser.add_argument("--seed", type=int, default=0, help="choose another schedule")
    parser.add_argument("--resident", type=int, default=6, metavar="BLOCKS", help="how many are in flight at once")
    parser.add_argument("command", nargs=REMAINDER, metavar="PROGRAM [ARGS]")


def run(options: Namespace) -> None:
    from scanedu.emulator.launching import watch

    program, arguments = split_command(options, "debug")
    page = page_to_save(options.html)
    os.environ["SCANEDU_DEVICE"] = "emulator"
    reporter = Reporter(Schedule(options.seed, options.resident))
    watch(reporter)
    status = run_program(program, arguments)
    print(f"\n{reporter.summary()}")
    if page and reporter.worth_showing.events:
        _save(reporter.worth_showing, program, page)
    elif page:
        print(f"No thread used memory, so there is no animation to save in {page}")
    sys.exit(status or int(bool(reporter.hazards)))


def _save(run: Trace, program: Path, page: Path) -> None:
    from scanedu.widgets.player.animation import animate_anything

    page.write_text(as_page(animate_anything(run), program.name), encoding="utf-8")
    print(f"The animation is in {page}")
