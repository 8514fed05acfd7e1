"""cuda.atomic, on words of 32 bits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from scanedu.typed.numeric import UINT32
from scanedu.webgpu.code.statements import INT, Access, Memory
from scanedu.webgpu.code.writer import emit, fresh, refuse_if, writer
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values.arithmetic import binary, number
from scanedu.webgpu.values.arrays import Array, indexed
from scanedu.webgpu.values.casts import bits_of, cast, from_bits
from scanedu.webgpu.values.cells import in_its_memory, word_index
from scanedu.webgpu.values.numbers import ONE, ZERO, Number, Range
from scanedu.webgpu.values.paths import choose

ON_INTEGERS = ("add", "sub", "max", "min", "and_", "or_", "xor", "exch", "cas")
KINDS = {  # by the kind of an array's elements, and then by Numba's name
    "i": {name: name for name in ON_INTEGERS} | {"nanmax": "max", "nanmin": "min"},
    "u": {name: name for name in (*ON_INTEGERS, "inc", "dec")} | {"max": "unsigned_max", "min": "unsigned_min"},
    "f": {name: f"float_{name}" for name in ("add", "sub", "max", "min")},
}
TOO_MANY_TICKETS = "its counter went past the number of blocks", "Start it at 0, and let each block draw once."


def atomic(name: str, array: Any, index: Any, *operands: Any) -> Number:
    if not isinstance(array, Array) or len(operands) != (2 if name == "cas" else 1):
        raise Unsupported("an atomic takes the array, the index and the value")
    if array.dtype.itemsize == 8:
        raise Unsupported("WebGPU has no atomics of 64 bits", f"Make the array {array.dtype.name[:-2]}32.")
    cell = indexed(array, index)
    if cell.ndim or array.dtype.itemsize != 4 or name not in KINDS.get(array.dtype.kind, ()):
        raise Unsupported(f"there is no cuda.atomic.{name} for this array of {array.dtype}")
    values = [cast(number(operand), array.dtype) for operand in operands]
    if name == "inc" and values[0].trend == (writer().coordinates["cuda.gridDim.x"].identity, -1):
        return _ticket(cell, values[0])
    return _update(cell, KINDS[array.dtype.kind][name], *values)


def load_word(words: Array, index: Any) -> Number:
    """An atomic that only reads."""
    if words.dtype.itemsize != 4:
        raise Unsupported("WebGPU has no atomics of 64 bits", "Use two words of 32 bits, as chapter 8c does.")
    return _update(indexed(words, index), "look")


def _update(cell: Array, kind: str, *values: Number) -> Number:
    def use(memory: Memory) -> Number:
        if memory.space not in ("global", "shared"):
            raise Unsupported(f"it has an atomic on {memory.space} memory")
        old = fresh(INT)
        words = [bits_of(value)[0] for value in values]
        emit(Access(old, (word_index(cell, memory), *words), memory, kind))
        return from_bits([old], cell.dtype)

    return in_its_memory(cell, use)


def _ticket(cell: Array, last: Number) -> Number:
    """A loop of swaps would be slow with every block in it. So whoever draws the last ticket starts afresh."""
    drawn = _update(cell, "add", cast(ONE, UINT32))
    refuse_if(binary("gt", drawn, last).word, *TOO_MANY_TICKETS)

    def start_again() -> None:
        _update(cell, "sub", cast(binary("add", last, ONE), UINT32))

    choose(binary("eq", drawn, last), start_again, lambda: None)
    return replace(drawn, range=Range(0, last.range.most))


FUNCTIONS: dict[str, Callable] = {
    **{f"cuda.atomic.{name}": partial(atomic, name) for kinds in KINDS.values() for name in kinds},
    "cuda.atomic.compare_and_swap": lambda array, old, new: atomic("cas", array, ZERO, old, new),
}
