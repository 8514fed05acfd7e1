"""Where an output goes: into a reader's notebook, a page of the built book, or a file of its own."""

import html
import os
from typing import Any

BUILDING = "SCANEDU_BUILDING"  # the build sets it for the notebooks that it runs


def in_built_page() -> bool:
    return bool(os.environ.get(BUILDING))


def as_page(shown: Any, title: str) -> str:
    """A whole HTML file."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="color-scheme" content="light dark">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n{shown._repr_html_()}\n</html>\n"
    )
