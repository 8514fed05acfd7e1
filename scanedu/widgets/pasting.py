"""A box into which the reader pastes text, and a table of what a function makes of it."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from scanedu.display.shown import Shown, node, table
from scanedu.widgets.live import Live

MOST_ROWS, MOST_COLUMNS = 20, 12


class PasteBox(Live):
    """A built page shows the first text and its table."""

    def __init__(self, read: Callable[[str], list[list[str]]], text: str) -> None:
        self.read = read
        self.text = ipywidgets.Textarea(text, rows=6, layout={"width": "95%"})
        button = ipywidgets.Button(description="Read it")
        button.on_click(self.update)
        super().__init__(ipywidgets.VBox([self.text, button]), self._as_it_stands)
        self.update()

    def update(self, _: Any = None) -> None:
        self.show_result_of(self._table)

    def _table(self) -> Shown:
        rows = self.read(self.text.value)
        width = min(max(map(len, rows), default=0), MOST_COLUMNS)
        shown = [[k, *[*map(repr, row), *[""] * width][:width]] for k, row in enumerate(rows[:MOST_ROWS], 1)]
        header = [f"of {len(rows):,} rows", *(f"field {k + 1}" for k in range(width))]
        return table(header, shown)

    def _as_it_stands(self) -> str:
        return (node("pre", self.text.value) + self.picture)._repr_html_()
