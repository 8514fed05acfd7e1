"""Run a Numba CUDA program on the emulator, and say what would go wrong on a GPU.

The program needs no change. Each hazard is printed with its lines, and the exit status is 1 if there is one. What
follows PROGRAM is passed on to it, except for --html. To pass that on too, put -- before it.
"""

import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from scanedu.commands.programs import Reporter, program_in, run_program
from scanedu.emulator.traces import Schedule, Trace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="save the animation, which opens on the first hazard")
    parser.add_argument("--seed", type=int, default=0, help="choose another schedule")
    parser.add_argument("--resident", type=int, default=6, metavar="BLOCKS", help="how many are in flight at once")
    parser.add_argument("command", nargs=REMAINDER, metavar="PROGRAM [ARGS]")


def run(options: Namespace) -> None:
    from scanedu.emulator.launching import watch

    program, arguments = _split(options)
    if options.html and options.html.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--html would replace {options.html}. Give a name that ends in .html.")
    page = options.html and options.html.resolve()  # the program may change the folder
    if page and not page.parent.is_dir():
        raise ValueError(f"There is no folder {page.parent} to save the animation in.")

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


def _split(options: Namespace) -> tuple[Path, list[str]]:
    """The program and its arguments. People put --html at the end, so it is looked for there too."""
    program, words = program_in(options.command, "debug"), options.command[1:]
    end = words.index("--") if "--" in words else len(words)
    ours = ArgumentParser(prog="python -m scanedu debug", add_help=False, allow_abbrev=False)
    ours.add_argument("--html", type=Path, metavar="FILE", default=options.html)
    _, theirs = ours.parse_known_args(words[:end], options)
    return program, theirs + words[end + 1 :]


def _save(run: Trace, program: Path, page: Path) -> None:
    from scanedu.widgets.player.animation import animate_anything, as_page

    page.write_text(as_page(animate_anything(run), program.name), encoding="utf-8")
    print(f"The animation is in {page}")
