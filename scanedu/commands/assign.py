"""Write exercises as a notebook without solutions, which runs on Colab.

A private file's solutions must pass, and its starters must not. The solutions are left out of the notebook, and the
rest of the file goes in.
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_choice(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="EXERCISE", help="a name, a page such as 3a, or a chapter")
    parser.add_argument("--exercises", type=Path, metavar="FILE", help="a private Python file of exercises")


def add_arguments(parser: ArgumentParser) -> None:
    add_choice(parser)
    parser.add_argument(
        "--output", type=Path, default=Path("homework.ipynb"), metavar="FILE", help="a new file (homework.ipynb)"
    )


def run(options: Namespace) -> None:
    from scanedu.course import homework, proofs
    from scanedu.exercises.definition import DEFINED

    chosen = homework.choose(options.names, options.exercises)
    if not chosen.tasks:
        pages = {
            task.page: [each.name for each in DEFINED.values() if each.page == task.page] for task in DEFINED.values()
        }
        listed = "".join(f"\n{page:>4}  {' '.join(names)}" for page, names in pages.items())
        print(f"Name some exercises, or pass --exercises FILE. The book has:{listed}")
        return
    for task in (task for task in chosen.tasks if not task.page):
        proofs.prove(task)
        for name in proofs.fixed_arguments(task):
            warning = f"In {task.name}, {name} never varies, so an answer could ignore it. Choose it with c.pick(...)."
            print(warning, file=sys.stderr)
    text = json.dumps(homework.notebook(chosen), indent=1)
    path = options.output.with_name(options.output.name.removesuffix(".ipynb") + ".ipynb")
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    print(f"Wrote {path}: {', '.join(task.name for task in chosen.tasks)}")
    if chosen.left_out:
        print(f"Left out: {', '.join(chosen.left_out)}. To give students a helper, list it in uses=[...].")
