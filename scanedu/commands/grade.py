"""Mark a folder of returned notebooks, and print a CSV with a row for each file.

This RUNS THE SUBMITTED CODE, with your own rights: use an account or a container that has nothing to lose. The verdicts
come from the checker, never from saved outputs, and need no GPU. Name the exercises as you did for assign; with none,
there is a column for each of the book's that any notebook checks.
"""

import csv
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

from scanedu.commands.assign import add_choice
from scanedu.display.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="its subfolders are marked too")
    add_choice(parser)
    parser.add_argument(
        "--timeout", type=int, default=20, metavar="SECONDS", help="for a cell, and more on a slow machine"
    )


def as_text(path: Path) -> str:
    """A spreadsheet would take =1+1 as a formula, and 007 as a number."""
    name = os.fsencode(path.as_posix()).decode(errors="backslashreplace")  # UTF-8, whatever the locale
    return name if name[0].isalpha() or (name[0].isdigit() and name.endswith(".ipynb")) else f"'{name}"


def run(options: Namespace) -> None:
    if not find_spec("ipykernel"):
        raise ValueError("Marking needs one more package: pip install ipykernel")
    from scanedu.course import homework, marking
    from scanedu.exercises.definition import DEFINED

    found = (path.relative_to(options.folder) for path in options.folder.rglob("*") if path.is_file())
    files = sorted(path for path in found if not any(part.startswith((".", "__MACOSX")) for part in path.parts))
    if not files:
        raise ValueError(f"{options.folder} is not a folder with files in it.")
    if options.timeout < 1:
        raise ValueError(f"--timeout must be at least 1, not {options.timeout}.")
    with redirect_stdout(sys.stderr):  # what the teacher's file prints is no part of the CSV
        chosen = homework.choose(options.names, options.exercises)
    asked = [task.name for task in chosen.tasks]
    scheme = marking.Scheme(asked or list(DEFINED), chosen.definitions, options.timeout)
    with progress_bar() as progress:
        marks = marking.mark_all([options.folder / path for path in files], scheme, progress)
    checked = {name for mark in marks for name in mark.found}
    names = asked or [name for name in DEFINED if name in checked]
    if others := checked - set(names):
        print(f"These are in the notebooks too, but were not asked for: {', '.join(sorted(others))}.", file=sys.stderr)
    sys.stdout.flush()
    with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="backslashreplace", newline="", closefd=False) as out:
        writer = csv.writer(out)
        writer.writerow(["file", *names, "passed", "note"])
        for path, mark in zip(files, marks, strict=True):
            row = [mark.verdicts.get(name, "no verdict") for name in names]
            writer.writerow([as_text(path), *row, row.count("passed"), mark.note])
    if any(mark.note == marking.UNMARKED for mark in marks):
        raise KeyboardInterrupt
