"""Translates a kernel into a whole shader, for one form of launch on one target."""

import inspect
import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from scanedu.emulator.host.arguments import like_tuple
from scanedu.emulator.rewrite.freezing import Frozen
from scanedu.source import Site, functions_at
from scanedu.typed.numeric import BOOL, FLOAT32, FLOAT64, INT32, INT64
from scanedu.typed.reading import Program
from scanedu.webgpu.code.printing import Printer, helpers_for
from scanedu.webgpu.code.pruning import prune
from scanedu.webgpu.code.statements import INT, THREAD, Statement, Word, accesses_in
from scanedu.webgpu.code.writer import FAULTS, Fault, Writer, current, let, memory_for, refuse_if, writer
from scanedu.webgpu.launches import MOST_BLOCKS, Form, Scalar, View
from scanedu.webgpu.target import Target, Unsupported, Warps
from scanedu.webgpu.translate.functions import Function, type_in_hand
from scanedu.webgpu.values.arithmetic import binary
from scanedu.webgpu.values.arrays import Array, Layout, check_elements
from scanedu.webgpu.values.casts import cast, from_bits
from scanedu.webgpu.values.cells import is_followed
from scanedu.webgpu.values.numbers import ONE, Number, Range, boolean, check_type, constant, integer, range_of
from scanedu.webgpu.values.paths import CUT_SHORT, MOST_PASSES, choose

DEEPEST = 55  # branches and loops, one inside another. Chromium takes a few more
PATIENCE = 3  # times that the range of a shared cell may grow, before we take it to hold anything
BUILT_INS = {
    "local_invocation_index": "index: u32",
    "workgroup_id": "at: vec3u",
    "num_workgroups": "grid: vec3u",
}
CLEAR_VOTES = "    if thread == 0 { atomicStore(&votes, 0); } workgroupBarrier();"  # wgpu may not have done it
SPLIT_VECTORS = (
    "One kernel stores both vectors and single elements to an array. WGSL can't mix those, so its vectors move as four "
    "words each. To keep them whole, leave the single elements to another launch."
)
OF_SUBGROUPS = {"subgroup_invocation_id": "lane: u32", "subgroup_size": "lanes: u32"}


@dataclass(frozen=True)
class Shader:
    """Binding 0 holds a number by which the launch signs a fault, and then the launch's words."""

    code: str
    buffers: tuple[int, ...]  # for each further binding, which of the launch's buffers it is
    writes: tuple[bool, ...]  # likewise
    constants: bytes
    faults: tuple[Fault, ...]  # from number 1 on
    remarks: tuple[str, ...]  # what a reader should know of it


@lru_cache(1024)
def translate(kernel: Any, form: Form, target: Target) -> Shader:
    function, threads = kernel.py_func, math.prod(form.threads)
    try:
        inspect.signature(function).bind(*form.arguments)
    except TypeError as error:
        raise TypeError(f"These arguments do not fit {function.__name__}: {error}.") from None
    head = Site(function.__code__, max([function.__code__.co_firstlineno, *_lines_of_def(function)]))
    cell_ranges: dict[Hashable, tuple[int, int]] = {}
    for attempt in count():
        own = Writer(target, head, threads, form.dynamic_bytes, dict(cell_ranges))
        own.checks_division = bool(kernel.targetoptions.get("debug"))
        token = current.set(own)
        try:
            with np.errstate(all="ignore"):
                words = _write(function, form)
        except Unsupported as error:  # which may be only since some cell has not yet been seen to change
            _note_stores(own.all_emitted, cell_ranges, gives_up=attempt >= PATIENCE)
            if cell_ranges != own.cell_ranges:
                continue
            error.site = error.site or own.site
            raise
        finally:
            current.reset(token)
        _note_stores(own.statements, cell_ranges, gives_up=attempt >= PATIENCE)
        if cell_ranges == own.cell_ranges:
            break
    prune(own.statements)
    return _printed(own, words, head)


def _lines_of_def(function: Any) -> list[int]:
    return [node.lineno for node in functions_at(function.__code__)]


def _note_stores(statements: list[Statement], ranges: dict[Hashable, tuple[int, int]], gives_up: bool) -> None:
    for access in accesses_in(statements):
        memory = access.memory
        if access.kind != "load" and is_followed(memory) and memory.dtype is not None:
            before, anything = Range(*ranges.get(memory.key, (0, 0))), range_of(memory.dtype)
            after = before.joined(Range(*access.stored) if access.stored else anything)
            if after != before:
                ranges[memory.key] = anything if gives_up else after


class _Words:
    """Hands out the launch's words, in the order in which `describe` has put them."""

    def __init__(self, form: Form) -> None:
        self.form, self.taken = form, 0

    def word(self) -> Word:
        self.taken += 1
        return Word(f"launch.word{self.taken}", INT)

    def number(self, least: int, most: int, dtype: np.dtype = INT64) -> Number:
        words = (self.word(),) if Range(least, most).fits_a_word else (self.word(), self.word())
        return Number(dtype, words, Range(least, most))

    def argument(self, kind: Scalar | View | tuple, name: str) -> Any:
        if isinstance(kind, tuple):
            return like_tuple(kind, [self.argument(item, name) for item in kind])
        if isinstance(kind, View):
            return self._array(kind, name)
        if check_type(kind.dtype).kind in "iu":
            return self.number(*kind.range, kind.dtype)
        return cast(from_bits([self.word()], BOOL if kind.dtype == BOOL else FLOAT32), kind.dtype)

    def _array(self, view: View, name: str) -> Array:
        memory = memory_for(view.buffer, f"buffer{view.buffer}", "global", is_packed=self.form.is_packed)
        offset = self.number(*range_of(INT32))
        shape = [self.number(0, self.form.longest) for _ in range(view.ndim)]
        strides = [self.number(*range_of(INT32)) for _ in range(view.ndim - (not view.has_gaps))]
        layout = Layout(constant(memory.number), offset, tuple(shape), (*strides, ONE)[: view.ndim])
        return Array(check_elements(view.dtype, f"`{name}`"), frozenset([memory]), layout)


def _write(function: Any, form: Form) -> int:
    """Gives the number of the launch's words."""
    words = _Words(form)
    named = zip(function.__code__.co_varnames, form.arguments, strict=False)
    if (doubles := [f"`{name}`" for name, kind in named if isinstance(kind, View) and kind.dtype == FLOAT64])[1:]:
        check_elements(FLOAT64, f"each of {', '.join(doubles[:-1])} and {doubles[-1]}")
    is_inside = _set_coordinates(form, words)
    args = list(map(words.argument, form.arguments, function.__code__.co_varnames))
    defaults = list(inspect.signature(function).parameters.values())[len(args) :]
    args += [constant(parameter.default) for parameter in defaults]
    program = Program(function, tuple(map(type_in_hand, args)), Frozen(function, form.arguments))
    choose(is_inside, lambda: Function(program.kernel).call(args), lambda: None)
    if writer().target.cuts_loops:  # which may have happened in a helper
        refuse_if(boolean("loops_are_cut()").word, *CUT_SHORT)
    return words.taken


def _set_coordinates(form: Form, words: _Words) -> Number:
    """Gives whether the block is one of the launch's, since a folded grid may have a few more."""
    coordinates = writer().coordinates
    rest = coordinates["thread"] = integer(INT32, THREAD, Range(0, writer().threads - 1))
    others = 1 if form.is_flat else MOST_BLOCKS
    is_folded = form.is_flat and form.most_blocks > MOST_BLOCKS
    for axis, threads, most in zip("xyz", form.threads, (form.most_blocks, others, others), strict=True):
        block = let(INT, "i32(at.y * grid.x + at.x)" if is_folded else f"i32(at.{axis})")
        coordinates[f"cuda.blockIdx.{axis}"] = integer(INT32, block, Range(0, most - 1))
        coordinates[f"cuda.gridDim.{axis}"] = words.number(1, most, INT32)
        coordinates[f"cuda.blockDim.{axis}"] = constant(threads, INT32)
        coordinates[f"cuda.threadIdx.{axis}"] = cast(binary("mod", rest, constant(threads)), INT32)
        rest = binary("floordiv", rest, constant(threads))
    if not is_folded:
        return constant(True)
    return binary("lt", replace(coordinates["cuda.blockIdx.x"], range=range_of(INT32)), coordinates["cuda.gridDim.x"])


def _printed(own: Writer, words: int, head: Site) -> Shader:
    target, printer = own.target, Printer(own.statements, own.threads)
    memories, body = printer.memories, "\n".join(printer.lines)
    helpers, bound = helpers_for(body), memories.in_space("global")
    buffers: list[Any] = [memory.key for memory in bound]
    writes = [memory in memories.written for memory in bound]
    declarations = memories.declarations()
    if "fault_if" in helpers:
        buffers.append(FAULTS)
        writes.append(True)
        declarations.append(f"@group(0) @binding({len(buffers)}) var<storage, read_write> faults: array<atomic<i32>>;")
    of_helpers = {"votes": 1, "notice": 1, "histories": own.threads}
    shared = [each.words for each in memories.in_space("shared")] + [of_helpers.get(name, 0) for name in helpers]
    _check_limits(
        target, own.threads, sum(16 * math.ceil(size / 4) for size in shared), len(buffers), printer.deepest, head
    )

    has_subgroups = target.warps is Warps.SUBGROUPS and "subgroup" in body
    built_ins = BUILT_INS | OF_SUBGROUPS if has_subgroups else BUILT_INS
    lines = [
        *([target.directive] if has_subgroups else []),
        f"const THREADS = {own.threads}; const LANES = {target.lanes}; const MOST_PASSES = {MOST_PASSES};",
        f"struct Launch {{ number: i32, {', '.join(f'word{k + 1}: i32' for k in range(words))} }}",
        "@group(0) @binding(0) var<uniform> launch: Launch;",
        "var<private> thread: i32;",
        *declarations,
        *helpers.values(),
        f"@compute @workgroup_size({own.threads})",
        f"fn main({', '.join(f'@builtin({name}) {parameter}' for name, parameter in built_ins.items())}) {{",
        "    thread = i32(index);",
        *([CLEAR_VOTES] if "votes" in helpers else []),
        body,
        "}",
    ]
    constants = bytes(own.constants) + bytes(-len(own.constants) % 16)
    remarks = (*own.remarks, SPLIT_VECTORS) if memories.has_split_vectors else tuple(own.remarks)
    return Shader("\n".join(lines), tuple(buffers), tuple(writes), constants, tuple(own.faults), remarks)


def _check_limits(target: Target, threads: int, shared_bytes: int, buffers: int, depth: int, head: Site) -> None:
    """The adapter's own complaint would name no line."""
    limits = [
        (threads, target.most_threads, "threads in a block", "Use smaller blocks."),
        (
            shared_bytes,
            target.shared_bytes,
            "bytes of shared memory",
            "Use a smaller tile. No element takes under 4 bytes.",
        ),
        (buffers, target.most_buffers, "buffers", "Put some of its arrays in one, as rows or slices."),
        (depth, DEEPEST, "levels of branches", "Look the cases up in an array."),
    ]
    for needed, most, what, cure in limits:
        if needed > most:
            raise Unsupported(f"it needs {needed:,} {what}, and the limit here is {most:,}", cure, head)
