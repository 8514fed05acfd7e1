"""Writes the set-up cell of every notebook, from the repository's address in _config.yml.

A notebook on Colab runs alone, so each must hold the address itself, and so must the package,
for the homework that it writes. With a URL, this changes the setting first:

    python book/_ext/address.py https://github.com/OWNER/REPOSITORY
"""

import argparse
import json
import re
from pathlib import Path
from runpy import run_path

ROOT = Path(__file__).resolve().parents[2]
IN_PACKAGE = ROOT / "scanedu" / "course" / "address.py"
set_up_cell = run_path(str(IN_PACKAGE))["set_up_cell"]  # not imported, so that this needs nothing installed
SETTING = re.compile(r'^  url: *"?([^"\s]*)"?', re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", nargs="?")
    address, config = parser.parse_args().url, (ROOT / "_config.yml").read_text(encoding="utf-8")
    if address is None:
        address = SETTING.findall(config)[0]
    if not re.fullmatch(r'((https?|file)://[^"\s\\]+)?', address):
        parser.error(f"{address!r} is not an address such as https://github.com/OWNER/REPOSITORY")
    if address.startswith("https://github.com/"):
        address = address.rstrip("/").removesuffix(".git")
    (ROOT / "_config.yml").write_text(SETTING.sub(f'  url: "{address}"', config), encoding="utf-8", newline="\n")
    source = re.sub(r"(?m)^ADDRESS = .*", f'ADDRESS = "{address}"', IN_PACKAGE.read_text("utf-8"))
    IN_PACKAGE.write_text(source, encoding="utf-8", newline="\n")
    for path in (ROOT / "book").glob("*.ipynb"):
        notebook = json.loads(path.read_text(encoding="utf-8"))
        notebook["cells"][0]["source"] = set_up_cell(address).splitlines(keepends=True)
        path.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
