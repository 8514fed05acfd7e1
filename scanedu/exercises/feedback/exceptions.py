"""Words an exception from a reader's code."""

import dis
from difflib import get_close_matches
from traceback import walk_tb
from typing import Any

from scanedu.emulator.events import Site
from scanedu.typed.types import Refusal
from scanedu.webgpu.adapters import AdapterError
from scanedu.webgpu.target import Unsupported

CUDA_NAMES = ("threadIdx", "blockIdx", "blockDim", "gridDim", "grid", "laneid", "syncthreads", "threadfence", "atomic")


def blame(error: BaseException, own_file: str, outside: str, circumstance: str = "") -> tuple[str, list[int]]:
    """A sentence on where it was raised and why, and the reader's line, if any. With none, it starts with `outside`."""
    if isinstance(error, Refusal | Unsupported) and error.site:
        return str(error), [error.site.line] if error.site.code.co_filename == own_file else []
    if isinstance(error, AdapterError):
        return str(error), []
    sites = [Site(frame.f_code, line) for frame, line in walk_tb(error.__traceback__)]
    own = [site for site in sites if site.code.co_filename == own_file][-1:]
    where = getattr(error, "whereabouts", f"At {own[0]}" if own else outside)
    return f"{where}, {in_words(error, circumstance)}", [site.line for site in own]


def in_words(error: BaseException, circumstance: str = "") -> str:
    """It goes on a sentence that has said where."""
    if isinstance(error, NameError) and (name := error.name or _variable_in_hand(error.__traceback__)):
        return _no_value(error, name)
    message = str(error).rstrip(".")
    ending = "" if message.endswith("?") else "."
    return f"it raises {type(error).__name__}{circumstance}{': ' if message else ''}{message}{ending}"


def _variable_in_hand(traceback: Any) -> str:
    """An UnboundLocalError has no `name`, but the instruction that raised it has."""
    while traceback.tb_next:
        traceback = traceback.tb_next
    (step,) = (step for step in dis.get_instructions(traceback.tb_frame.f_code) if step.offset == traceback.tb_lasti)
    return step.argval if isinstance(step.argval, str) else ""


def _no_value(error: NameError, name: str) -> str:
    if isinstance(error, UnboundLocalError):
        return f"`{name}` is used before it has a value (a NameError). Give it one on every path, before any `if`."
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    own = [*frames[-1].f_code.co_varnames, *frames[-1].f_code.co_freevars, *frames[-1].f_globals] if frames else []
    known = {each: each for each in [*own, "max", "min", "range", "len"] if each.isidentifier()}
    known |= {each: f"cuda.{each}" for each in CUDA_NAMES} | {"true": "True", "false": "False"}
    guesses = get_close_matches(name.strip("_"), known, 1, 0.7)
    cure = f"Did you mean `{known[guesses[0]]}`?" if guesses else "Check its spelling, or give it a value first."
    return f"nothing is called `{name}` (a NameError). {cure}"
