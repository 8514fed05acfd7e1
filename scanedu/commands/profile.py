"""Say why a Numba CUDA program's kernels are slow, line by line, and what to change.

The program needs no change, and no GPU. What follows PROGRAM is passed on to it, except for --html.
"""

import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from scanedu.commands.programs import page_to_save, run_program, split_command
from scanedu.display.pages import as_page


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="save it as a page, with a picture behind each line")
    parser.add_argument("command", nargs=REMAINDER, metavar="PROGRAM [ARGS]")


def run(options: Namespace) -> None:
    from scanedu.emulator.launching import watch
    from scanedu.profiler.drawing import Drawing
    from scanedu.profiler.sampling import Profiler
    from scanedu.webgpu.choice import native_adapter
    from scanedu.webgpu.device import WebGpu

    program, arguments = split_command(options, "profile")
    page = page_to_save(options.html)
    profiler = Profiler(lambda: WebGpu(native_adapter(), say=lambda _: None))
    watch(profiler)
    status = run_program(program, arguments)
    profile, remarks = profiler.profile()
    print("", *remarks, profile, sep="\n")
    if page:
        page.write_text(as_page(Drawing(profile), program.name), encoding="utf-8")
        print(f"The profile is in {page}")
    sys.exit(status)
