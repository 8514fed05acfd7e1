"""Controls that need a running Python, above a picture that does not."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

import ipywidgets
from IPython.display import HTML, DisplayHandle, display

from scanedu.display.elements import element
from scanedu.display.pages import in_built_page
from scanedu.display.shown import NOTHING, node, paragraph
from scanedu.phrases import named


class Live:
    """Displays itself in a notebook.

    A saved notebook loses its widgets and all that is inside them. So the picture is an ordinary output of its own.
    A page that has been reloaded hears of no change to that output, so a hidden widget carries a copy, for controls.js.
    """

    def __init__(self, box: Any, for_built_page: Callable[[], str]) -> None:
        self.box, self.for_built_page = box, for_built_page
        self.picture: Any = NOTHING
        self.handle, self.is_displayed = DisplayHandle(), False
        self.copy = ipywidgets.HTML(layout={"display": "none"})

    def show(self, picture: object) -> None:
        self.picture = picture
        if self.is_displayed:
            self.handle.update(stamped := self._stamped())
            self.copy.value = node("span", data_picture=stamped.data).markup

    def _stamped(self) -> HTML:
        """The stamp tells one picture from another."""
        has_html = hasattr(self.picture, "_repr_html_")
        markup = self.picture._repr_html_() if has_html else node("pre", repr(self.picture)).markup
        return HTML(f'<div data-stamp="{uuid4()}">{markup}</div>')

    def show_result_of(self, make: Callable[[], object]) -> None:
        """An exception in a control's callback would go to a log that nobody reads."""
        try:
            self.show(make())
        except Exception as error:
            self.show(paragraph(str(error) if isinstance(error, ValueError) else named(error)))

    def _ipython_display_(self) -> None:
        if in_built_page():
            display(HTML(self.for_built_page()))
            return
        display(
            ipywidgets.VBox([self.box, self.copy]),
            HTML(element("scanedu-controls", {}, ["widgets/controls.js"]).markup),
        )
        self.handle.display(self._stamped())
        self.is_displayed = True
