"""A Sphinx extension that marks up the parts of a page that web/ brings to life. Each also reads well without that."""

import base64
import html
import json
import re
import zlib
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from scanedu.exercises.definition import find
from scanedu.exercises.handout import cells
from scanedu.exercises.handout.starters import solution, starter, task_text
from scanedu.exercises.kinds.base import Exercise

from downloads import NOTEBOOKS
from edit_and_run.examples import program_for, recorded
from program_cells import PROGRAMS, files_of

IN_A_NOTEBOOK = "This copy of the book can't run code. [Open it in JupyterLab](running.md#in-jupyterlab) for that."
FIRST_PROGRAM = PROGRAMS / "playground.py"


def _code(source: str) -> str:
    return f"````python\n{source}\n````"


def printed(source: str) -> str:
    """An editor takes its place."""
    return f'<div class="printed">\n\n{_code(source)}\n\n{IN_A_NOTEBOOK}\n\n</div>'


def _exercise(task: Exercise, heading: str) -> str:
    title, text = task_text(task)
    hints = ""
    for number, hint in reversed(list(enumerate(task.hints, 1))):  # each lies inside the one before
        hints = f"<details><summary>Hint {number} of {len(task.hints)}</summary>\n\n{hint}\n\n{hints}</details>\n\n"
    marks = f'data-exercise="{task.name}" data-title="{html.escape(title)}"' + (" data-timed" if task.scans else "")
    opening = f'<div {marks} id="exercise-{task.name}">'
    answer = f"<details><summary>Show the solution</summary>\n\n{_code(solution(task))}\n\n</details>"
    return "\n\n".join([heading, opening, text, printed(starter(task)), hints, answer, "</div>"])


def replace_exercise_cells(app: Any, page: str, source: list[str]) -> None:
    """The cells of an exercise become one element, and so the build does not run them."""
    if not Path(page).name[0].isdigit():
        return
    notebook, kept = json.loads(source[0]), []
    for cell in notebook["cells"]:
        if named := re.fullmatch(r"exercise-(\w+)-task", cell["id"]):
            kept.append(cells.cell("markdown", cell["id"], _exercise(find(named[1]), cell["source"][0])))
        elif not cell["id"].startswith("exercise-"):
            kept.append(cell)
    source[0] = json.dumps(notebook | {"cells": kept})


def fold_detours(app: Any, page: str, source: list[str]) -> None:
    """A run of cells whose metadata has the same "detour" is folded under that title."""
    if not Path(page).name[0].isdigit():
        return
    notebook, kept = json.loads(source[0]), []
    for title, group in groupby(notebook["cells"], lambda cell: cell["metadata"].get("detour")):
        run = list(group)
        if title:
            opening = f'<details class="scanedu-detour"><summary>A detour: {title}</summary>'
            run.insert(0, cells.cell("markdown", f"open-{run[0]['id']}", opening))
            run.append(cells.cell("markdown", f"close-{run[0]['id']}", "</details>"))
        kept += run
    source[0] = json.dumps(notebook | {"cells": kept})


def offer_cells(app: Any, page: str, source: list[str]) -> None:
    """A code cell with the tag "playground" needs no other, so a link can open it there."""
    if not Path(page).name[0].isdigit():
        return
    notebook, kept = json.loads(source[0]), []
    for cell in notebook["cells"]:
        kept.append(cell)
        if "playground" in cell["metadata"].get("tags", []):
            mark = f"<!-- offered: {edit_link(''.join(cell['source']))} -->"
            kept.append(cells.cell("markdown", f"offer-{cell['id']}", mark))
    source[0] = json.dumps(notebook | {"cells": kept})


def fill(app: Any, page: str, source: list[str]) -> None:
    if "<!-- playground -->" in source[0]:
        first = printed(FIRST_PROGRAM.read_text(encoding="utf-8").rstrip())
        source[0] = source[0].replace("<!-- playground -->", f"<div data-playground>\n\n{first}\n\n</div>")
    if "<!-- downloads -->" in source[0]:
        wheel = next(Path(app.outdir, "_static", "downloads").glob("*.whl")).name
        links = [f'<a href="../_static/downloads/{name}" download>{name}</a>' for name in (NOTEBOOKS, wheel)]
        offer = f"Download {links[0]}, which has the notebooks and the package, or the package alone: {links[1]}."
        source[0] = source[0].replace("<!-- downloads -->", offer)


def edit_link(program: str) -> str:
    """In the format of web/links.js."""
    packed = base64.urlsafe_b64encode(zlib.compress(program.encode())).decode().rstrip("=")
    return f'<a class="scanedu-edit" href="playground.html#program={packed}">Edit and run</a>'


@cache
def _link_for(shown: str) -> str:
    program = program_for(shown.split())
    return program and edit_link(program)


def _program_links(name: str, can_run: bool) -> str:
    labels = {name: "Download"} | {file.name: f"Download {file.name} too" for file in files_of(PROGRAMS / name)[:-1]}
    link = '<a class="scanedu-edit" href="../_static/downloads/{}" download>{}</a>'
    links = [link.format(*each) for each in labels.items()]
    if can_run and name.endswith(".py"):
        links.append(edit_link((PROGRAMS / name).read_text(encoding="utf-8")))
    return f"<p>{' '.join(links)}</p>"


def add_edit_links(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """show_source leaves a mark under what it shows, and a whole program has one above it."""
    can_run = Path(app.outdir, "_static", "web", "runtime", "code.zip").exists()
    if "body" not in context:
        return
    body = re.sub(r"<!-- program: (.*?) -->", lambda mark: _program_links(mark[1], can_run), context["body"])
    body = re.sub(r"<!-- shown: (.*?) -->", lambda mark: _link_for(mark[1]) if can_run else "", body)
    context["body"] = re.sub(r"<!-- offered: (.*?</a>) -->", lambda mark: mark[1] if can_run else "", body)


def setup(app: Any) -> dict[str, bool]:
    app.connect("source-read", replace_exercise_cells)
    app.connect("source-read", fold_detours)
    app.connect("source-read", offer_cells)
    app.connect("source-read", fill)
    app.connect("env-updated", lambda *_: recorded() and None)  # once, before the pages are written side by side
    app.connect("html-page-context", add_edit_links)
    return {"parallel_read_safe": True}
