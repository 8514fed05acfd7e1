"""Run a Numba CUDA program, unchanged, on the best device that there is.

That is an NVIDIA GPU through CUDA, or else any other GPU through WebGPU, or else the emulator. What follows PROGRAM is
passed on to it.
"""

import sys
from argparse import REMAINDER, ArgumentParser, Namespace

from scanedu.commands.programs import Reporter, program_in, run_program
from scanedu.emulator.traces import Schedule


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=("gpu", "webgpu", "emulator"), help="choose for yourself")
    parser.add_argument("command", nargs=REMAINDER, metavar="PROGRAM [ARGS]")


def run(options: Namespace) -> None:
    from scanedu.emulator.host.streams import synchronize
    from scanedu.webgpu.choice import switch_to

    program, reporter = program_in(options.command, "run"), Reporter(Schedule())
    _, sentence = switch_to(options.device, reporter)
    print(sentence, file=sys.stderr)
    status = run_program(program, options.command[1:])
    synchronize()  # a launch that nothing has waited for may yet be refused
    sys.exit(status or int(bool(reporter.hazards)))
