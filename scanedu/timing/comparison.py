"""A sweep of a reader's own rivals, as a plot, a table and a file."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scanedu.display.elements import element
from scanedu.display.pages import as_page
from scanedu.display.shown import NOTHING, Shown, paragraph, table
from scanedu.timing.copies import COPY
from scanedu.timing.rigs import THROUGH_WEBGPU
from scanedu.timing.sweep import Sweep
from scanedu.timing.tables import KINDS, Kind, ms, notes

TAG = "scanedu-times"
FILES = [f"timing/in_page/{name}" for name in ("chart.js", "report.js", "times.js", "panel.css")]

gathered: ContextVar[list["Comparison"]] = ContextVar("gathered")


@contextmanager
def gathering_comparisons() -> Iterator[list["Comparison"]]:
    """All that `compare` makes meanwhile. The playground draws them, as a notebook would."""
    token = gathered.set([])
    try:
        yield gathered.get()
    finally:
        gathered.reset(token)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What ``compare`` gives. It displays itself in a notebook and in the playground, and prints as a table."""

    sweep: Sweep
    lists_all: bool = True  # or only the last setting that all the rivals reached

    @property
    def kind(self) -> Kind:
        """One plot never mixes the two."""
        points = [point for times in self.sweep.timings.values() for point in times.values()]
        return "gpu" if all(point.gpu for point in points) else "call"

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each rival at each setting, with the columns of the table. ``pandas.DataFrame`` takes it."""
        return [self._row(name, at) for at in self.sweep.settings for name in self.sweep.points(at)]

    def _row(self, name: str, at: int) -> dict[str, Any]:
        points = self.sweep.points(at)
        timing = getattr(points[name], self.kind)
        speeds = {each: point.bytes / getattr(point, self.kind).median / 1e9 for each, point in points.items()}
        return {
            "device": self.sweep.card,
            "kind": KINDS[self.kind],
            "rival": name,
            "swept": self.sweep.axis,
            "setting": at,
            "elements": points[name].elements,
            "bytes": points[name].bytes,
            "low ms": timing.low * 1e3,
            "median ms": timing.median * 1e3,
            "high ms": timing.high * 1e3,
            "GB/s": speeds[name],
            "of the copy": speeds[name] / speeds[COPY] if COPY in speeds else None,
        }

    def save(self, path: str | Path) -> None:
        """Write the table to a ``.csv`` file, or the plot with the table to an ``.html`` one."""
        path = Path(path)
        if path.suffix.lower() not in (".csv", ".html"):
            raise ValueError(f"Name a file that ends in .csv or .html, not {path.name!r}.")
        if not self.rows:
            raise ValueError(f"Nothing was timed, so there is nothing to save. {notes(self.sweep)}")
        text = self._csv() if path.suffix.lower() == ".csv" else as_page(self, self.sweep.title)
        path.write_text(text, encoding="utf-8", newline="")

    def _csv(self) -> str:
        text, rows = io.StringIO(), self.rows
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()

    def _caption(self) -> str:
        return f"{self.sweep.title}: {KINDS[self.kind]} on {self.sweep.card}."

    def scene(self) -> dict[str, Any]:
        """As times.js draws it."""
        points = [
            {"name": row["rival"], "at": row["setting"], "bytes": row["bytes"]}
            | {"ms": [row["low ms"], row["median ms"], row["high ms"]]}
            for row in self.rows
        ]
        return {
            "caption": self._caption(),
            "axis": self.sweep.axis,
            "settings": self.sweep.settings,
            "names": [name for name in self.sweep.timings if name != COPY],
            "points": points,
            "isCacheWarm": str(self.sweep.card).endswith(THROUGH_WEBGPU),
            "listsAll": self.lists_all,
            "warnings": str(notes(self.sweep)),
            "csv": self._csv(),
        }

    def shown(self) -> Shown:
        return element(TAG, self.scene(), FILES, repr(self)) if self.rows else notes(self.sweep)

    def _repr_html_(self) -> str:
        return self.shown()._repr_html_()

    def __repr__(self) -> str:
        lines = []
        for row in self.rows:
            share = "" if row["of the copy"] is None else f"{row['of the copy']:.0%}"
            lines.append([row["rival"], row["setting"], ms(row["median ms"] / 1e3), f"{row['GB/s']:.3g}", share])
        header = ["rival", self.sweep.axis, "median, ms", "GB/s", "of the copy"]
        listed = paragraph(self._caption()) + table(header, lines) if lines else NOTHING
        return str(listed + notes(self.sweep))
