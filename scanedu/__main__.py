"""python -m scanedu: the commands."""

import argparse
import sys

from scanedu.commands import assign, bench, debug, doctor, grade, paper, profile, run


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scanedu", description="Tools that come with the book.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (doctor, run, debug, profile, bench, assign, grade, paper):
        name, text = module.__name__.rpartition(".")[2], module.__doc__ or ""
        command = commands.add_parser(name, help=text.partition("\n")[0], description=text)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options, others = parser.parse_known_args()
    if others and (not hasattr(options, "names") or any(other.startswith("-") for other in others)):
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    getattr(options, "names", []).extend(others)  # argparse loses those that come after an option
    try:
        options.run(options)
    except FileExistsError as error:
        sys.exit(f"Error: {error.filename} exists already. Name a new file with --output.")
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
