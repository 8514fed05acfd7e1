"""The source of kernels, for a chapter to print and a player to light."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

from scanedu.display.pages import in_built_page
from scanedu.emulator.events import Site
from scanedu.source import line_of, lines_of

_TITLED = re.compile(r"([A-Z][\w -]{1,17}): (.+)")


def listing(code: CodeType) -> list[str]:
    return textwrap.dedent("".join(lines_of(code))).splitlines()


def phase(site: Site) -> tuple[str, str]:
    """The title and sentence of the nearest comment or docstring above a line that reads "Title: sentence"."""
    for number in range(site.line - 1, site.code.co_firstlineno, -1):
        text = line_of(site.code, number)
        if text.startswith(("#", '"""')) and (match := _TITLED.fullmatch(text.strip('#" '))):
            return match[1], match[2]
    return "", ""


def phase_of(code: CodeType) -> tuple[str, str]:
    """The same, from a function's docstring."""
    match = _TITLED.fullmatch(str(code.co_consts[0]) if code.co_consts else "")
    return (match[1], match[2]) if match else ("", "")


@dataclass(frozen=True)
class Source:
    """Shows as highlighted code."""

    text: str
    keys: tuple[str, ...] = ()  # of its functions
    language: str = "python"

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        fence = "`" * (3 + self.text.count("`"))
        mark = f"\n\n<!-- shown: {' '.join(self.keys)} -->" if in_built_page() else ""  # becomes "Edit and run"
        return f"{fence}{self.language}\n{self.text}\n{fence}{mark}"


def key_of(code: CodeType) -> str:
    """It is the same in any process."""
    return f"{Path(code.co_filename).stem}:{code.co_firstlineno}"


def show_source(*functions: Any) -> Source:
    """The real source of kernels, device functions or plain functions."""
    codes = [getattr(function, "py_func", function).__code__ for function in functions]
    return Source("\n\n".join("\n".join(listing(code)) for code in codes), tuple(map(key_of, codes)))
