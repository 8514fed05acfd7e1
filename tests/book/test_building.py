"""What the build copies into the site."""

import json
import os
import re

import pytest
from support import ROOT, run_python

WRITE_FILES = """
import logging, sys
from types import SimpleNamespace as Parts
sys.path.insert(0, "book/_ext")
import web_files
logging.basicConfig(level="INFO", stream=sys.stdout, format="%(levelname)s %(message)s")
ignore = lambda *_, **__: None
web_files.write_files(Parts(builder=Parts(format="html"), outdir=sys.argv[1], add_js_file=ignore, add_css_file=ignore))
"""


def test_without_npm_one_line_says_what_is_left_out(tmp_path):
    pytest.importorskip("sphinx")
    (said,) = run_python("-c", WRITE_FILES, str(tmp_path), cwd=ROOT, env=os.environ | {"PATH": ""}).splitlines()
    assert said.startswith("INFO npm was not found")  # a warning would fail the build
    assert '"downloads": null' in (tmp_path / "_static" / "web" / "built" / "book.js").read_text("utf-8")
    suffixes = {path.suffix for path in (tmp_path / "_static" / "downloads").iterdir()}
    assert suffixes == {".whl", ".zip", ".py", ".cu", ".cuh", ""}  # the last is the folder of notebooks


def test_each_package_is_pinned_with_no_address():
    wanted = json.loads((ROOT / "package.json").read_bytes())
    locked = json.loads((ROOT / "package-lock.json").read_bytes())["packages"]
    for name, version in (wanted["dependencies"] | wanted["devDependencies"]).items():
        assert re.fullmatch(r"[\d.]+", version) and locked[f"node_modules/{name}"]["version"] == version
    assert all("integrity" in package and "resolved" not in package for name, package in locked.items() if name)
