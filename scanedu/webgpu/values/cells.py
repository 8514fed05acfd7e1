"""Reads and writes one element. A wide one is two words, and narrow ones may share a word."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from scanedu.typed.numeric import BOOL
from scanedu.webgpu.code.statements import INT, Access, Barrier, Let, Memory, Word, literal
from scanedu.webgpu.code.writer import CONSTANTS, emit, fresh, let, writer
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values.arithmetic import binary
from scanedu.webgpu.values.arrays import Array
from scanedu.webgpu.values.casts import bits_of, cast, from_bits, narrowed
from scanedu.webgpu.values.numbers import Number, Range, constant
from scanedu.webgpu.values.paths import choose


def in_its_memory(cell: Array, use: Callable[[Memory], Any]) -> Any:
    """WGSL can't choose between arrays, so there is a branch for each that it may lie in."""

    def one_of(first: Memory, *others: Memory) -> Any:
        if not others:
            return use(first)
        is_first = binary("eq", cell.layout.memory, constant(first.number))
        return choose(is_first, partial(use, first), partial(one_of, *others))

    return one_of(*sorted(cell.memories, key=lambda memory: memory.number))


def word_index(cell: Array, memory: Memory, part: int = 0) -> Word:
    offset, size = cell.layout.offset, cell.dtype.itemsize
    if offset.value is not None:  # WGSL refuses a known index that is out of bounds, even on a line that never runs
        index = int(offset.value) * (size if memory.is_packed else max(size, 4)) // 4 + part
        return literal(index if 0 <= index < (memory.words or 2**31) else 0)
    if size == 8:
        return let(INT, f"2 * {{0}} + {part}", offset.word)
    return let(INT, f"{{0}} >> {2 // size}", offset.word) if _shares_a_word(cell, memory) else offset.word


def _shares_a_word(cell: Array, memory: Memory) -> bool:
    return memory.is_packed and cell.dtype.itemsize < 4


def _first_bit(cell: Array) -> Word:
    size = cell.dtype.itemsize
    return let("u32", f"u32({{0}} & {4 // size - 1}) * {8 * size}", cell.layout.offset.word)


def load(cell: Array) -> Number:
    return in_its_memory(cell, partial(_load, cell))


def _load(cell: Array, memory: Memory) -> Number:
    is_notice = memory.space == "shared" and cell.layout.offset.value is not None and _is_after_a_barrier()
    words = [fresh(INT, name) for name in ("v", "high")[: max(cell.dtype.itemsize // 4, 1)]]
    for part, word in enumerate(words):
        emit(Access(word, (word_index(cell, memory, part),), memory, "load", follows_barrier=is_notice))
    if _shares_a_word(cell, memory):
        words = [narrowed(let(INT, "{0} >> {1}", words[0], _first_bit(cell)), cell.dtype)]
    value = from_bits(words, cell.dtype)
    if is_followed(memory) and cell.dtype == memory.dtype:
        return replace(value, range=Range(*writer().cell_ranges.get(memory.key, (0, 0))))
    return value


def is_followed(memory: Memory) -> bool:
    """Whether we find the range of what it holds. Such a lone cell often carries a tile's number."""
    dtype = memory.dtype
    return memory.space == "shared" and dtype is not None and dtype.kind in "iu" and 4 * memory.words == dtype.itemsize


def _is_after_a_barrier() -> bool:
    for statement in reversed(writer().statements):
        if not (isinstance(statement, Let) or (isinstance(statement, Access) and statement.kind == "load")):
            return isinstance(statement, Barrier)
    return False


def store(cell: Array, value: Number) -> None:
    in_its_memory(cell, partial(_store, cell, cast(value, cell.dtype)))


def _store(cell: Array, value: Number, memory: Memory) -> None:
    if memory.key == CONSTANTS:
        raise Unsupported("it changes an array that is not an argument of the kernel", "Pass the array in.")
    if _shares_a_word(cell, memory):
        return _store_in_a_word(cell, value, memory)
    stored = value.range if cell.dtype == memory.dtype else None
    for part, word in enumerate(bits_of(value)):
        emit(Access(None, (word_index(cell, memory, part), word), memory, "store", stored=stored))


def _store_in_a_word(cell: Array, value: Number, memory: Memory) -> None:
    """Another thread may be writing the rest of the word, so this takes an atomic."""
    index, first_bit = word_index(cell, memory), _first_bit(cell)
    mask = let(INT, "{0} << {1}", literal(2 ** (8 * cell.dtype.itemsize) - 1), first_bit)
    bits = let(INT, "{0} << {1}", bits_of(value)[0], first_bit)

    def update(kind: str, *operands: Word) -> None:
        emit(Access(fresh(INT), (index, *operands), memory, kind))

    if cell.dtype == BOOL:
        choose(value, partial(update, "or_", bits), partial(update, "and_", let(INT, "~{0}", mask)))
    else:
        update("insert", bits, mask)
