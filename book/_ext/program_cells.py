"""Copies each program of book/programs, folded, into the chapter's cell whose id is "program-" and its name.

python book/_ext/program_cells.py
"""

import json
import re
from pathlib import Path
from typing import Any

from scanedu.exercises.handout.cells import FOLDED, cell

BOOK = Path(__file__).resolve().parents[1]
PROGRAMS = BOOK / "programs"
KINDS = {
    ".py": ("python", "The whole program in Python"),
    ".cuh": ("cpp", "A header in CUDA C++"),
    ".cu": ("cpp", "The whole program in CUDA C++"),
}
BUILD = "nvcc -O2 -std=c++17 -arch=native {0}.cu -o {0} && ./{0}"


def files_of(path: Path) -> list[Path]:
    """With the headers of ours that it includes."""
    headers = re.findall(r'(?m)^#include "(.*)"', path.read_text(encoding="utf-8"))
    return list(dict.fromkeys([*(file for name in headers for file in files_of(PROGRAMS / name)), path]))


def _folded(path: Path) -> str:
    lexer, title = KINDS[path.suffix]
    how = f"It needs an NVIDIA GPU: `{BUILD.format(path.stem)}`. On Colab, this page's notebook has a cell for that."
    parts = [
        f'<details class="scanedu-program"><summary>{title}: {path.name}</summary>',
        f"<!-- program: {path.name} -->",  # the build puts its links here
        how if path.suffix == ".cu" else "",
        f"```{lexer}\n{path.read_text(encoding='utf-8')}```",
        "</details>",
    ]
    return "\n\n".join(filter(None, parts))


def _shown_in(name: str) -> list[Path]:
    paths = (PROGRAMS / (name.removeprefix("program-") + suffix) for suffix in KINDS)
    return [path for path in paths if name.startswith("program-") and path.exists()]


def _filled(holder: dict[str, Any], paths: list[Path]) -> dict[str, Any]:
    return holder | {"source": "\n\n".join(map(_folded, paths)).splitlines(keepends=True)}


def with_programs(path: Path) -> dict[str, Any]:
    notebook = json.loads(path.read_text(encoding="utf-8"))
    for k, each in enumerate(notebook["cells"]):
        if paths := _shown_in(each["id"]):
            notebook["cells"][k] = _filled(each, paths)
    return notebook


def _runnable(path: Path) -> dict[str, Any]:
    writes = [f'Path("{file.name}").write_text(r"""{file.read_text(encoding="utf-8")}""")' for file in files_of(path)]
    opening = f"# @title Write, build and run {path.name}\nfrom pathlib import Path"
    return cell("code", f"build-{path.stem}", "\n\n".join([opening, *writes, f"!{BUILD.format(path.stem)}"]), **FOLDED)


def with_runnable_cpp(path: Path) -> dict[str, Any]:
    """For a reader to take away. Each program in C++ becomes a cell that writes, builds and runs it."""
    notebook, made = json.loads(path.read_text(encoding="utf-8")), []
    for each in notebook["cells"]:
        paths = _shown_in(each["id"])
        if not paths:
            made.append(each)
        elif to_read := [file for file in paths if file.suffix != ".cu"]:
            made.append(_filled(each, to_read))
        made += [_runnable(file) for file in paths if file.suffix == ".cu"]
    return notebook | {"cells": made}


if __name__ == "__main__":
    for path in BOOK.glob("*.ipynb"):
        text = json.dumps(with_programs(path), indent=1, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8", newline="\n")
