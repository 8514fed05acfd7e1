"""Self-contained HTML: a custom element that carries its own data, script and style."""

import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from scanedu.display.shown import Shown, node


def read(path: str) -> str:
    """A file of the package, such as "display/dom.js"."""
    return files("scanedu").joinpath(path).read_text(encoding="utf-8")


def style_sheet(path: str) -> Shown:
    return node("style", read(path))


def element(tag: str, scene: Any, paths: Sequence[str], in_words: str = "") -> Shown:
    """The paths are those of its scripts and style sheets."""
    data = json.dumps(scene, separators=(",", ":"))
    host = node(tag, "This needs JavaScript and, in Jupyter, a trusted notebook.", data_scene=data, in_words=in_words)
    return host + node("script", definition(tag, paths))


def definition(tag: str, paths: Sequence[str]) -> str:
    """The scripts share one scope, in which STYLE is the style sheet. They run once a page."""
    paths = ["display/dom.js", "display/base.css", *paths]
    script = "\n".join(read(path) for path in paths if path.endswith(".js"))
    style = "\n".join(read(path) for path in paths if path.endswith(".css"))
    body = f'"use strict";\nconst STYLE = {json.dumps(style)};\n{script}'
    return f'if (!customElements.get("{tag}")) (() => {{\n{body}}})();'
