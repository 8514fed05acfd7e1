"""A Sphinx extension that puts web/ into the site, with the files that are made for it."""

import json
import shutil
from pathlib import Path
from typing import Any

from scanedu.display.elements import definition, read
from scanedu.exercises.definition import DEFINED
from scanedu.exercises.handout.starters import starter, task_text
from scanedu.profiler import drawing
from scanedu.timing import comparison
from scanedu.widgets.player import animation
from sphinx.util import logging

import downloads
from course_pages import CHAPTERS, title_of
from runtime import ROOT, copy_runtime

WITHOUT_NPM = "npm was not found, so the pages can't run code: exercises and the playground link to JupyterLab instead."

log = logging.getLogger(__name__)


def _chapter(page: str, path: Path) -> dict[str, Any]:
    tasks = [task for task in DEFINED.values() if task.page == page]
    exercises = [{"name": task.name, "title": task_text(task)[0], "starter": starter(task)} for task in tasks]
    return {"page": page, "title": title_of(path), "path": f"book/{path.stem}.html", "exercises": exercises}


def _runtime(wheel: Path, web: Path) -> dict[str, int] | None:
    if not (npm := shutil.which("npm")):
        log.info(WITHOUT_NPM)
        return None
    try:
        return copy_runtime(npm, wheel, web)
    except OSError as error:
        log.warning(f"The pages can't run code, since {error}")
        return None


def write_files(app: Any) -> None:
    if app.builder.format != "html":
        return
    web, offered = Path(app.outdir, "_static", "web"), Path(app.outdir, "_static", "downloads")
    for folder in (web, offered):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "web", web, ignore=shutil.ignore_patterns("python"))
    shutil.copytree(ROOT / "book" / "programs", offered, ignore=shutil.ignore_patterns("__pycache__"))
    wheel = downloads.build_wheel(offered)
    downloads.write_notebooks(offered)

    book = {"chapters": [_chapter(*each) for each in CHAPTERS.items()], "downloads": _runtime(wheel, web)}
    built = {
        "book.js": f"export const book = {json.dumps(book)};",
        "dom.js": f"{read('display/dom.js')}\nexport {{ download, html }};",
        "gpu.js": f"{read('webgpu/adapter.js')}\n{read('webgpu/page.js')}\nexport {{ PageAdapter, findAdapter }};",
        "player.js": definition(animation.PLAYER, animation.FILES),
        "profile.js": definition(drawing.TAG, drawing.FILES),
        "times.js": definition(comparison.TAG, comparison.FILES),
        "verdict.css": read("exercises/verdict.css"),
        "homework.json": json.dumps(downloads.homework_parts()),
    }
    (web / "built").mkdir()
    for name, text in built.items():
        (web / "built" / name).write_text(text, encoding="utf-8")

    app.add_js_file("web/start.js", loading_method="defer")
    for sheet in ("editor/layout.css", "editor.css", "web.css", "built/verdict.css"):
        if (web / sheet).exists():
            app.add_css_file(f"web/{sheet}")
    if (web / "fonts").exists():
        app.add_css_file("web/fonts.css")


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", write_files)
    return {"parallel_read_safe": True}
