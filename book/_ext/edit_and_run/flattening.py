"""Writes kernels out as plain Numba code, with no factories: each value that they close over becomes a global."""

import ast
import dis
import inspect
import re
from dataclasses import replace
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from scanedu.exercises.handout.layout import header, laid_out
from scanedu.source import closure_of, definition_of, nested, visible_to

IMPORTS = {"np": "import numpy as np", "cuda": "from numba import cuda", "math": "import math"}
IMPORTED_FROM = "scanedu.kernels.intrinsics"  # these can't be written in Python alone


def as_tuple(parts: list[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


def literal(value: Any) -> str:
    if isinstance(value, np.dtype | type):
        return f"np.{np.dtype(value).type.__name__}"
    if isinstance(value, tuple):
        return as_tuple([*map(literal, value)])
    if isinstance(value, np.int64 | np.bool_):
        return repr(value.item())
    if value is None or isinstance(value, int | float | str | np.generic):
        return re.sub(r"\b(inf|nan)\b", r"np.\1", repr(value))
    return f"np.{value}"  # one of Numba's types


def outside_values(function: FunctionType) -> dict[str, Any]:
    """What it takes from its module and its factory, by name, in the order of use."""
    visible = visible_to(function)
    steps = [step for code in nested(function.__code__) for step in dis.get_instructions(code)]
    names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")]
    return {name: visible[name] for name in names if name in visible}


def function_behind(thing: Any) -> FunctionType | None:
    """For an operator it is the function that it was made from, without the casts around that."""
    function = getattr(thing, "py_func", thing)
    if hasattr(thing, "monoid"):
        return function_behind(closure_of(function)["inner"])
    return function if inspect.isfunction(function) else None


class Flattened:
    """Gathers definitions, each after those that it needs. Where two things have one name, the later gets a number."""

    def __init__(self) -> None:
        self.imports = [IMPORTS["np"], IMPORTS["cuda"]]
        self.constants: list[str] = []
        self.definitions: list[str] = []
        self.functions: dict[FunctionType, str] = {}
        self._meanings: dict[str, Any] = {}

    def __str__(self) -> str:
        head = ["\n".join(dict.fromkeys(self.imports)), "\n".join(self.constants)]
        return "\n\n\n".join(["\n\n".join(filter(None, head)), *self.definitions])

    def claim(self, name: str, meaning: Any) -> str:
        numbered = (f"{name}_{k}" for k in range(2, 99))
        return next(each for each in [name, *numbered] if self._meanings.setdefault(each, meaning) == meaning)

    def define(self, function: FunctionType, name: str, decorator: str) -> str:
        if function not in self.functions:
            self.functions[function] = name = self.claim(name, function)
            renamed = {used: self._refer_to(thing, used) for used, thing in outside_values(function).items()}
            self.definitions.append("\n".join([decorator, *_source(function, name, renamed)]))
        return self.functions[function]

    def _refer_to(self, thing: Any, name: str) -> str:
        if isinstance(thing, ModuleType):
            self.imports.append(IMPORTS[name])
            return name
        if function := function_behind(thing):
            if function.__module__ == IMPORTED_FROM:
                self.imports.append(f"from {IMPORTED_FROM} import {function.__name__}")
                return function.__name__
            return self.define(function, name, "@cuda.jit(device=True)")
        name = self.claim(name, literal(thing))
        if (line := f"{name} = {literal(thing)}") not in self.constants:
            self.constants.append(line)
        return name


def _source(function: FunctionType, name: str, renamed: dict[str, str]) -> list[str]:
    definition: Any = definition_of(function.__code__)
    definition.name = name
    if function.__name__ == "<lambda>":
        return [header(definition), f"    {_renaming(ast.unparse(definition.body[0]), renamed)}"]
    lines = laid_out(function)
    body = lines[next(k for k, line in enumerate(lines) if line.depth) :]
    return [header(definition), *(str(replace(line, code=_renaming(line.code, renamed))) for line in body)]


def _renaming(code: str, renamed: dict[str, str]) -> str:
    return re.sub(r"(?<![\w.])\w+", lambda word: renamed.get(word[0], word[0]), code)
