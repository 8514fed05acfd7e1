"""The first cell of a notebook. In one that is handed out, it carries this package, so there is nothing to fetch."""

import base64
import io
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

from scanedu.exercises.handout import cells

PACKAGE = Path(__file__).resolve().parents[1]
NEEDS = ("greenlet", "ipywidgets", "matplotlib", "numba")  # the package's other needs come with these

_TITLE = "# @title Set-up. Run this, and leave it as it is."
_INSTALL = f"""\
needs = {list(NEEDS)}
if missing := [name for name in needs if not importlib.util.find_spec(name)]:
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--prefer-binary"]
    subprocess.check_call(install + missing)
    importlib.invalidate_caches()""".replace("'", '"')

BESIDE_THE_PACKAGE = f"""\
{_TITLE}
import importlib.util
import subprocess
import sys

advice = "To run a chapter by itself, use 'Download this notebook' at the top of its page."
assert importlib.util.find_spec("scanedu"), advice
{_INSTALL}"""

_CARRYING = f"""\
{_TITLE}
# The notebook carries the book's package, as it was when the notebook was written.
import base64
import importlib.util
import io
import os
import subprocess
import sys
import tempfile
import zipfile

PACKAGE = "{{package}}"
if "scanedu" not in sys.modules:
    folder = tempfile.mkdtemp(prefix="scanedu-")
    zipfile.ZipFile(io.BytesIO(base64.b64decode(PACKAGE))).extractall(folder)
    sys.path.insert(0, folder)
    os.environ["PYTHONPATH"] = folder + os.pathsep + os.environ.get("PYTHONPATH", "")  # for !python -m scanedu
{_INSTALL}"""


def add_package(archive: zipfile.ZipFile, folder: str = "") -> None:
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            archive.writestr(folder + path.relative_to(PACKAGE.parent).as_posix(), path.read_bytes())


@cache
def _packed() -> str:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        add_package(archive)
    return base64.b64encode(content.getvalue()).decode()


def set_up_cell() -> dict[str, Any]:
    """It installs nothing of ours, so each notebook keeps its own version, and the marker keeps the teacher's."""
    return cells.cell("code", "set-up", _CARRYING.format(package=_packed()), **cells.FOLDED)
