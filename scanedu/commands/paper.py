"""Write a printable sheet of problems, with its key on a page of its own.

The same seed gives the same sheet.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("seed", type=int, metavar="SEED")
    parser.add_argument("--output", type=Path, metavar="FILE", help="a new file (sheet-SEED.html)")


def run(options: Namespace) -> None:
    from scanedu.course.paper import paper_html

    given, sheet = options.output or Path(f"sheet-{options.seed}"), paper_html(options.seed)
    path = given.with_name(given.name.removesuffix(".html") + ".html")
    with path.open("x", encoding="utf-8") as file:
        file.write(f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Sheet {options.seed}</title>{sheet}')
    print(f"Wrote {path}. Open it in a browser to print it.")
