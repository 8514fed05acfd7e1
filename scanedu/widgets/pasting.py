"""A box into which the reader pastes text, and a table of what a function makes of it."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets

from scanedu.display.shown import table
from scanedu.widgets.explore import live_or

MOST_ROWS, MOST_COLUMNS = 20, 12


class PasteBox:
    """Displays itself in a notebook. A built page shows the first text and its table."""

    def __init__(self, read: Callable[[str], list[list[str]]], text: str) -> None:
        self.read, self.result = read, ipywidgets.HTML()
        self.text = ipywidgets.Textarea(text, rows=6, layout={"width": "95%"})
        button = ipywidgets.Button(description="Read it")
        button.on_click(self.update)
        self.box = ipywidgets.VBox([self.text, button, self.result])
        self.update()

    def update(self, _: Any = None) -> None:
        try:
            rows = self.read(self.text.value)
        except ValueError as error:
            self.result.value = f"<p>{html.escape(str(error))}</p>"
            return
        width = min(max(map(len, rows), default=0), MOST_COLUMNS)
        shown = [[k, *[*map(repr, row), *[""] * width][:width]] for k, row in enumerate(rows[:MOST_ROWS], 1)]
        header = [f"of {len(rows):,} rows", *(f"field {k + 1}" for k in range(width))]
        self.result.value = table(header, shown)._repr_html_()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return live_or(self.box, f"<pre>{html.escape(self.text.value)}</pre>{self.result.value}")
