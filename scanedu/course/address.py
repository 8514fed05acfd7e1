"""Where the package can be installed from. `python book/_ext/address.py URL` sets it."""

import json

ADDRESS = ""

_SET_UP = """\
# Installs the book's package where it is missing, as on Colab.
import importlib.util
import subprocess
import sys

SOURCE = {source}  # fmt: skip
if getattr(importlib.util.find_spec("scanedu"), "origin", None) is None:
    assert SOURCE, "This book has no address yet. Upload a clone, then: %pip install ./THE_CLONE"
    subprocess.check_call([sys.executable, "-m", "pip", "install", "--quiet", SOURCE])
    importlib.invalidate_caches()"""


def set_up_cell(address: str) -> str:
    """GitHub serves an archive, which needs no git. Any other address is cloned."""
    if address.startswith("https://github.com/"):
        source = f"{address}/archive/HEAD.zip"
    else:
        source = address and f"git+{address}"
    return _SET_UP.format(source=json.dumps(source))
