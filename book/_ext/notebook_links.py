"""A Sphinx extension that offers each page's notebook, to download or to open in Colab.

Colab opens only what is on GitHub or in a reader's Drive. So the workflow that publishes the book also pushes the
notebooks to a branch, and names that in SCANEDU_COLAB, as OWNER/REPOSITORY/blob/BRANCH.
"""

import os
from pathlib import Path
from typing import Any

from scanedu.devices.probe import COLAB_GPU
from scanedu.display.shown import Shown, node

COLAB = "https://colab.research.google.com"


def links_for(name: str, branch: str) -> Shown:
    file = {"href": f"../_static/downloads/notebooks/{name}", "download": name}
    download = node("a", "Download this notebook", **file)
    if branch:
        return node("div", download, node("a", "Open in Colab", href=f"{COLAB}/github/{branch}/{name}"), class_="take")
    upload = node(
        "li", "Open ", node("a", "Colab", href=COLAB, target="_blank"), ", and choose File > Upload notebook."
    )
    pick = node("li", f"Pick {name}, which you have just downloaded. {COLAB_GPU}")
    colab = node("a", "Open in Colab", class_="by-hand", **file)
    return node("div", download, colab, node("ol", upload, pick, hidden=""), class_="take", aria_live="polite")


def add_links(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    name = f"{Path(page).name}.ipynb"
    if name != "index.ipynb" and Path(app.outdir, "_static", "downloads", "notebooks", name).exists():
        links = links_for(name, os.environ.get("SCANEDU_COLAB", ""))
        context["body"] = context["body"].replace("</h1>", f"</h1>{links.markup}", 1)
        app.add_js_file("take.js", loading_method="defer")


def setup(app: Any) -> dict[str, bool]:
    app.connect("html-page-context", add_links)
    return {"parallel_read_safe": True}
