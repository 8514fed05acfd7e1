"""A Sphinx extension with the few changes that Jupyter Book's settings cannot make."""

import os
import sys
from tempfile import TemporaryDirectory
from typing import Any

from docutils import nodes
from jupyter_cache.executors.utils import single_nb_execution
from myst_nb.core.execute import direct
from scanedu.display.pages import BUILDING
from traitlets.config import Config


def drop_unused_scripts(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Thebe is unused, and declares its settings twice, which throws. Widget state is no use without a kernel."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in str(script.filename)
        and "THEBE_JS_URL" not in script.attributes.get("body", "")
        and "widget-state" not in script.attributes.get("type", "")
    ]


def name_folds_by_their_text(app: Any, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """MyST-NB gives a folded cell a spoken name that differs from the words that it shows."""
    if "body" in context:
        context["body"] = context["body"].replace(' aria-label="Toggle hidden content"', "")


def number_lines(app: Any, tree: nodes.document, page: str) -> None:
    """Of the source that a cell prints, and of the whole programs."""
    for block in tree.findall(nodes.literal_block):
        block["linenos"] = block.get("linenos") or any(mark in block.astext() for mark in ("main()", "#include"))
    for output in tree.findall(lambda node: isinstance(node, nodes.container) and "cell_output" in node["classes"]):
        for block in output.findall(nodes.literal_block):
            block["linenos"] = block.get("language") == "python"


def run_side_by_side(app: Any) -> None:
    """Jupyter Book has no option for it. Sphinx does it by forking, which is safe only on Linux."""
    if sys.platform == "linux":
        app.parallel = min(os.cpu_count() or 1, 4)
        for extension in app.extensions.values():
            if extension.parallel_read_safe is None:  # three that keep no state omit to say so
                extension.parallel_read_safe = True


def execute_privately(*args: Any, **options: Any) -> Any:
    """Kernels that start side by side may pick the same port, so there each gets socket files of its own.

    Elsewhere it is encrypted, or each notebook would warn. MyST-NB has no setting that reaches Jupyter's.
    """
    with TemporaryDirectory() as folder:
        in_files = {"transport": "ipc", "ip": f"{folder}/kernel"}
        manager = in_files if sys.platform == "linux" else {"transport_encryption": "auto"}
        return single_nb_execution(*args, config=Config({"KernelManager": manager}), **options)


def setup(app: Any) -> dict[str, bool]:
    os.environ[BUILDING] = "1"
    direct.single_nb_execution = execute_privately
    app.connect("builder-inited", run_side_by_side)
    app.connect("doctree-resolved", number_lines)
    app.connect("html-page-context", name_folds_by_their_text)
    app.connect("html-page-context", drop_unused_scripts, priority=900)
    return {"parallel_read_safe": True}
