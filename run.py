"""Builds, tests or opens the book, in an environment of its own. Needs only Python.

python run.py book [--no-serve] [--port N]   run the notebooks, build _build/html, and serve it
python run.py test [PYTEST OPTIONS]          run the tests and the notebooks
python run.py lab [JUPYTERLAB OPTIONS]       open the chapters in JupyterLab
"""

import argparse
import hashlib
import mimetypes
import os
import platform
import subprocess
import sys
import venv
from functools import partial
from http import server
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def call(*args: str) -> None:
    """Run the environment's Python, and stop if it fails."""
    path = str(PYTHON.parent) + os.pathsep + os.environ.get("PATH", "")
    environment = dict(os.environ, PATH=path, PYTHONUTF8="1", JUPYTER_PREFER_ENV_PATH="1")
    status = subprocess.call([str(PYTHON), *args], cwd=ROOT, env=environment)
    if status:
        sys.exit(status)


def install() -> None:
    """The stamp is written last, so an install that was interrupted, or is out of date, is started afresh."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT) + sys.version.encode()).hexdigest()
    stamp = ENVIRONMENT / "installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", flush=True)
    try:
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit("Python could not make an environment with pip. On Debian or Ubuntu: apt install python3-venv")
    call("-m", "pip", "install", "-r", "requirements.txt")
    stamp.write_text(wanted, encoding="utf-8")


class Handler(server.SimpleHTTPRequestHandler):
    # Python's own table. Windows' registry may call a script plain text, and then a browser won't run it.
    extensions_map = mimetypes.MimeTypes().types_map[True]


def serve(port: int) -> None:
    handler = partial(Handler, directory=str(ROOT / "_build" / "html"))
    try:
        site = server.ThreadingHTTPServer(("127.0.0.1", port), handler)
    except (OSError, OverflowError) as error:
        sys.exit(f"The book is built, but port {port} cannot serve it ({error}). Try --port 0 for any free port.")
    print(f"The book is at http://localhost:{site.server_port}/ (Ctrl-C stops the server).", flush=True)
    site.serve_forever()


def main() -> None:
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        sys.exit(
            f"This is Python {sys.version.split()[0]}, but Numba and the book's tools need 3.11 to 3.14. "
            "Install one of those from python.org and run this with it, as in: python3.13 run.py book"
        )
    if (sys.platform, platform.machine()) == ("darwin", "x86_64") and sys.version_info >= (3, 14):
        sys.exit("On an Intel Mac, Numba needs Python 3.11 to 3.13. Run this with one, as in: python3.13 run.py book")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["book", "test", "lab"])
    parser.add_argument("--no-serve", action="store_true", help="only build the book")
    parser.add_argument("--port", type=int, help="where to serve the book (8000) or JupyterLab")
    options, others = parser.parse_known_args()
    if others and options.command == "book":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    install()
    if options.command == "test":
        in_parallel = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "--no-loadscope-reorder"]
        call("-m", "pytest", "--nbval", *in_parallel, *others)
    elif options.command == "lab":
        port = [] if options.port is None else [f"--port={options.port}"]
        call("-m", "jupyterlab", "book", "--MappingKernelManager.transport_encryption=auto", *port, *others)
    else:
        call("-c", "from jupyter_book.cli.main import main; main()", "build", ".", "--all", "-W", "-n", "--keep-going")
        if not options.no_serve:
            serve(8000 if options.port is None else options.port)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
