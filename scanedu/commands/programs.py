"""What `run`, `debug` and `profile` share: running a reader's script, and printing its hazards."""

import runpy
import sys
import traceback
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scanedu.emulator.events import Hazard
from scanedu.emulator.host.tally import Tally

PACKAGE = Path(__file__).resolve().parents[1]


class Reporter(Tally):
    """Prints each hazard when it first shows."""

    def on_hazard(self, found: Hazard) -> None:
        places = dict.fromkeys(f"  {site.code.co_filename}:{site.line}: {site.text}" for site in found.sites)
        print(f"\nHazard {len(self.hazards)}. {found}", *places, sep="\n", flush=True)

    def note(self, remark: str) -> None:
        if remark not in self.notes:
            print(f"\n{remark}", flush=True)
        super().note(remark)


def program_in(command: list[str], name: str) -> Path:
    if not command:
        raise ValueError(f"Name the program to run: python -m scanedu {name} PROGRAM.py")
    if not Path(command[0]).is_file():
        raise ValueError(f"There is no file {command[0]}.")
    if Path(command[0]).suffix.lower() in (".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp"):
        raise ValueError(
            f"{name} takes a Python program that uses Numba CUDA, and {command[0]} is C++. "
            "Build that with nvcc, and check it with compute-sanitizer, which needs an NVIDIA GPU."
        )
    if Path(command[0]).suffix.lower() == ".ipynb":
        raise ValueError(f"{name} takes a Python program, and {command[0]} is a notebook. Export it as a script first.")
    return Path(command[0])


def split_command(options: Namespace, name: str) -> tuple[Path, list[str]]:
    """The program and its arguments. People put --html at the end, so it is looked for there too."""
    program, words = program_in(options.command, name), options.command[1:]
    end = words.index("--") if "--" in words else len(words)
    ours = ArgumentParser(prog=f"python -m scanedu {name}", add_help=False, allow_abbrev=False)
    ours.add_argument("--html", type=Path, metavar="FILE", default=options.html)
    _, theirs = ours.parse_known_args(words[:end], options)
    return program, theirs + words[end + 1 :]


def page_to_save(html: Path | None) -> Path | None:
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--html would replace {html}. Give a name that ends in .html.")
    page = html and html.resolve()  # the program may change the folder
    if page and not page.parent.is_dir():
        raise ValueError(f"There is no folder {page.parent} to save the page in.")
    return page


def run_program(program: Path, arguments: list[str]) -> str | int | None:
    """As `python PROGRAM` would. Returns its exit status."""
    sys.argv = [str(program), *arguments]
    sys.path.insert(0, str(program.resolve().parent))
    try:
        runpy.run_path(str(program), run_name="__main__")
    except SystemExit as end:
        return end.code
    except Exception as error:  # whatever the program raises
        sys.stdout.flush()
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not _is_ours(frame.filename)]
        print("".join(report.format()), end="", file=sys.stderr)
        return 1
    return 0


def _is_ours(filename: str) -> bool:
    return "runpy" in Path(filename).stem or PACKAGE in Path(filename).resolve().parents
