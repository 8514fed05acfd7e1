"""A progress bar, in a notebook or a terminal."""

import html
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Yields a function of the fraction done and a label. The bar is gone afterwards."""
    if sys.modules.get("IPython") and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        from IPython.display import HTML, display

        handle = display(HTML(""), display_id=True)
        try:
            yield lambda done, label: handle.update(HTML(f'<progress value="{done}"></progress> {html.escape(label)}'))
        finally:
            handle.update(HTML(""))
    elif not sys.stderr.isatty() or sys.platform == "emscripten":  # neither a file nor the page can rub out a line
        yield lambda done, label: None
    else:
        try:
            yield lambda done, label: print(f"\r[{'#' * round(20 * done):20}] {label[:56]:56}", end="", file=sys.stderr)
        finally:
            print(f"\r{'':79}\r", end="", file=sys.stderr)
