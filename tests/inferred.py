"""Holds the typed reading against the types that Numba infers."""

import ast
from collections import defaultdict

import numba

from scanedu.emulator.rewrite.freezing import as_defined
from scanedu.source import definition_of
from scanedu.typed.expressions import place_of
from scanedu.typed.reading import Program
from scanedu.typed.types import ArrayOf, as_number, of_argument


def in_words(kind):
    """Ours or Numba's, for a number or an array. Otherwise None."""
    if isinstance(kind, numba.types.Type) or type(kind).__module__.startswith("numba"):
        if hasattr(kind, "ndim") and hasattr(kind, "layout"):
            return f"{kind.dtype} {kind.ndim}"
        return str(getattr(kind, "literal_type", kind))
    return f"{kind.dtype} {kind.ndim}" if isinstance(kind, ArrayOf) else as_number(kind) and str(as_number(kind))


def inferred_by_numba(compiled):
    """The types that each line gives to each variable."""
    found = defaultdict(set)
    for block in compiled.type_annotation.blocks.values():
        for statement in block.body:
            if type(statement).__name__ == "Assign":
                name = statement.target.name
                found[statement.loc.line, name.partition(".")[0]].add(in_words(compiled.type_annotation.typemap[name]))
    return found


def compare(reading, compiled):
    """How many variables we have a type for, and how many we have none for. Numba must agree on the first."""
    theirs, known, unknown = inferred_by_numba(compiled), 0, 0
    assert not reading.refusal
    for node in ast.walk(definition_of(reading.code)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and place_of(node) in reading.types:
            ours, wanted = in_words(reading.types[place_of(node)]), theirs[node.lineno, node.id]
            if ours and wanted:
                assert ours in wanted, (
                    f"{node.id}, at line {node.lineno} of {reading.code.co_name}: {ours}, not {wanted}"
                )
            known, unknown = known + bool(ours and wanted), unknown + (not ours)
    return known, unknown


def read(function, args):
    return Program(function, tuple(map(of_argument, args)), as_defined)
