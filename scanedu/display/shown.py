"""Whatever a cell shows, as a tree of data. A notebook gets it as HTML, a terminal as text, and the page as JSON."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

UNESCAPED = ("script", "style")  # they hold the package's own files, and never a reader's text


@dataclass(frozen=True, repr=False)
class Shown:
    """Join several with +."""

    tag: str = ""  # of HTML. With none, it is only its parts, one below another
    parts: Sequence["Shown | str"] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    in_words: str | None = None  # for a terminal, if the parts won't do

    def __add__(self, other: "Shown") -> "Shown":
        return Shown("", (self, other))

    def __repr__(self) -> str:
        if self.in_words is not None:
            return self.in_words
        if self.tag in UNESCAPED:
            return ""
        between = {"p": "", "li": "", "ul": "\n"}.get(self.tag, "\n\n")
        return between.join(filter(None, map(str, self.parts)))

    def _repr_html_(self) -> str:
        return node("div", self, class_="scanedu-shown").markup

    @property
    def markup(self) -> str:
        inside = "".join(map(self._markup_of, self.parts))
        if not self.tag:
            return inside
        opening = " ".join([self.tag, *(f"{name}={_quoted(value)}" for name, value in self.attributes.items())])
        return f"<{opening}>" if self.tag == "img" else f"<{opening}>{inside}</{self.tag}>"

    def _markup_of(self, part: "Shown | str") -> str:
        if isinstance(part, Shown):
            return part.markup
        return part if self.tag in UNESCAPED else html.escape(part)

    @property
    def data(self) -> list[Any]:
        """As web/shown.js draws it."""
        return [self.tag, self.attributes, *(part.data if isinstance(part, Shown) else part for part in self.parts)]


NOTHING = Shown()


def _quoted(value: str) -> str:
    """In single quotes, which leaves JSON as short as it is."""
    return "'" + html.escape(value, quote=False).replace("'", "&#39;") + "'"


def node(tag: str, *parts: Shown | str, in_words: str | None = None, **attributes: str) -> Shown:
    """An attribute is written as a Python name, such as class_ or aria_label."""
    named = {name.strip("_").replace("_", "-"): value for name, value in attributes.items()}
    return Shown(tag, parts, named, in_words)


def with_code(text: str) -> list[Shown | str]:
    """For a text in which `backquotes` mark code."""
    pieces = enumerate(text.split("`"))
    return [node("code", piece, in_words=f"`{piece}`") if k % 2 else piece for k, piece in pieces]


def paragraph(text: str) -> Shown:
    return node("p", text)


def folded(summary: str, *content: Shown | str) -> Shown:
    return node("details", node("summary", summary, in_words=""), *content)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> Shown:
    """The first column names the rows."""
    grid = [list(header)] + [[f"{cell:,}" if type(cell) is int else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in grid]
    head, body = node("thead", _row(grid[0], "th")), node("tbody", *(_row(row, "td") for row in grid[1:]))
    shown = node("div", node("table", head, body), style="overflow-x: auto", tabindex="0", in_words="\n".join(lines))
    return paragraph(caption) + shown if caption else shown


def _row(texts: list[str], tag: str) -> Shown:
    cells = [node(tag, text, style="text-align: right; padding-left: 1.2em") for text in texts[1:]]
    return node("tr", node("th", texts[0], style="text-align: left"), *cells)
