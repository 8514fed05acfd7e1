"""The arrays that an emulated kernel sees: NumPy arrays that check each index and can log each access."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from scanedu.emulator.events import POISON, Access, Fault, Memory
from scanedu.emulator.hazards import advice
from scanedu.emulator.host.allocation import owner_of
from scanedu.emulator.language.built_ins import REDUCTIONS
from scanedu.emulator.language.values import NO_INPUTS, Cast, Value, check_defined, parts, plain
from scanedu.emulator.threads.scheduler import LOADS_A_TURN, Grid, current
from scanedu.typed.expressions import FLOAT_INDEX
from scanedu.typed.numeric import INT64, FromEnd, convert, type_of

WIDEST_ACCESS = 16  # bytes


class Array:
    """A view of some memory, under the name that the kernel gave it."""

    __array_ufunc__ = None  # so that NumPy never reads it behind our back
    cut_from: tuple["Array", Any] | None = None  # for a row or a slice: the array and the index

    def __init__(self, data: np.ndarray, name: str, memory: Memory, grid: Grid) -> None:
        self.data, self.name, self.memory, self.grid = data, name, memory, grid
        self.shape, self.size = data.shape, data.size
        self.itself = frozenset([memory]) if memory.space == "global" else NO_INPUTS
        self.of_records, self.of_text = data.dtype.names is not None, data.dtype.kind in "SU"
        self.start = data.ctypes.data - memory.data.ctypes.data if grid.traced else 0
        memory.mixed |= data.itemsize != memory.data.itemsize

    ndim, strides, itemsize, flags, nbytes = (
        property(attrgetter(f"data.{name}")) for name in ("ndim", "strides", "itemsize", "flags", "nbytes")
    )
    dtype = property(lambda self: Cast(self.data.dtype))
    T = property(lambda self: self.seen_as(self.data.T))
    real = property(lambda self: self.seen_as(self.data.real))
    imag = property(lambda self: self.seen_as(self.data.imag))
    flat = property(lambda self: self.ravel() if self.data.flags.c_contiguous else self.elements())

    @property
    def ctypes(self) -> SimpleNamespace:
        """A GPU aligns every allocation, and NumPy may not. So an address counts from its allocation's start."""
        return SimpleNamespace(data=self.data.ctypes.data - owner_of(self.data).ctypes.data)

    def view(self, dtype: Any) -> "Array":
        return self.seen_as(self.data.view(getattr(dtype, "dtype", dtype)))

    def reshape(self, *shape: Any) -> "Array":
        if not self.data.flags.c_contiguous:
            raise TypeError(f"Only a contiguous array can be reshaped in a kernel, and {self.name} has gaps.")
        return self.seen_as(self.data.reshape(*shape))

    def ravel(self) -> "Array":
        return self.reshape(-1)

    def transpose(self, *axes: Any) -> "Array":
        return self.seen_as(self.data.transpose(*axes))

    def fill(self, value: Any) -> None:
        self._assign(value)

    def elements(self) -> Iterator:
        return map(self.__getitem__, self._indices())

    def seen_as(self, data: np.ndarray) -> "Array":
        return Array(data, self.name, self.memory, self.grid)

    def __getattr__(self, name: str) -> Any:
        if name in (self.data.dtype.names or ()):
            return self[name]
        if name in REDUCTIONS:
            return lambda: REDUCTIONS[name](list(self.elements()))
        if name in vars(np.ndarray) and not name.startswith("_"):
            raise NotImplementedError(f"The emulator lacks array.{name}. Work on one number at a time.")
        raise AttributeError(f"An array has no attribute {name!r}.")

    def __repr__(self) -> str:
        return f"the array {self.name}"

    def __len__(self) -> int:
        return len(self.data)

    def __iter__(self) -> Iterator:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        grid = self.grid
        grid.loads_left -= 1
        if grid.loads_left < 0:
            grid.loads_left, grid.turn_over = LOADS_A_TURN, True
            current().looked_at(self.cell(index))
        found = self.peek(index)
        if type(found) is np.ndarray or self.of_records:
            return self._part(index, found)
        return self._loaded(index, found) if grid.traced else found

    def __setitem__(self, index: Any, value: Any) -> None:
        old = self.peek(index)
        if type(old) is np.ndarray or self.of_records:
            part = self._part(index, old)
            (part.array if type(part) is Record else part)._assign(value)
        else:
            self._store(index, old, value)

    def cell(self, index: Any) -> str:
        return f"{self.title}[{', '.join(map(_written, _each(index)))}]"

    @property
    def title(self) -> str:
        """Such as img[0], for a row."""
        return self.cut_from[0].cell(self.cut_from[1]) if self.cut_from else self.name

    def peek(self, index: Any) -> Any:
        """Read without leaving a mark."""
        try:
            return self.data[index]
        except (IndexError, OverflowError, TypeError):
            self._check_kinds(index)
            with suppress(IndexError, OverflowError, TypeError):
                return self.data[tuple(map(_with_whole_bounds, _each(index)))]
            fault = advice.out_of_bounds(current().here(), self.cell(index), self.title, self.data, self.memory)
            fault.hazard = replace(fault.hazard, is_from_data=any(map(_may_be_data, _each(index))))
            raise fault from None

    def update(self, index: Any, old: Any, new: Any, rule: str, operands: tuple) -> None:
        """The write that ends an atomic."""
        new = convert(new, self.data.dtype)
        changed = new.tobytes() != old.tobytes()
        if changed:
            self._write(index, new)
            self.grid.watchdog.moved = True
        else:
            current().looked_at(self.cell(index))
        if self.grid.traced:
            address = self._address(index)
            seen = self.memory.writes.get(address)
            unwritten = rule != "exch" and self._is_fresh(address, old)
            expected = convert(parts(operands[0])[0], self.data.dtype) if rule == "cas" else None
            details = new, seen, NO_INPUTS, 0, unwritten, parts(operands[-1])[1], rule, expected
            access = self._log("atomic" if changed else "poll", index, address, *details)
            if changed:
                self._remember(access)

    def _check_kinds(self, index: Any) -> None:
        indices = _each(index)
        for i in indices:
            dtype = type_of(parts(i)[0])
            if dtype is not None and dtype.kind == "f":
                raise TypeError(f"An index must be an integer, unlike {i}. {FLOAT_INDEX}") from None
            if dtype.kind not in "iu" if dtype is not None else not isinstance(i, slice | type(...) | None):
                raise TypeError(f"An index must be an integer, unlike {i}.") from None
        if len([i for i in indices if i is not None and i is not ...]) > self.data.ndim:
            raise TypeError(f"{self.cell(index)} has too many indices, since its shape is {self.shape}.") from None

    def _part(self, index: Any, found: Any) -> Any:
        """A slice, a row, a field or a record."""
        if isinstance(index, str):
            return Array(found, f"{self.name}.{index}", self.memory, self.grid)
        if type(index) is not slice:
            self._check_kinds(index)
            if self.grid.traced:
                self._check_signs(index, None)
        if type(found) is np.ndarray:
            part = self.seen_as(found)
            part.cut_from = self, index
            return part
        return Record(self.seen_as(self.data[(*map(plain, _each(index)), ...)]))

    def _indices(self) -> Sequence:
        return range(self.size) if len(self.shape) == 1 else list(np.ndindex(self.shape))

    def _address(self, index: Any) -> int:
        if not isinstance(index, tuple):
            return self.start + int(index) % self.size * self.data.strides[0]
        address = self.start
        for i, length, stride in zip(index, self.shape, self.data.strides, strict=True):
            address += int(i) % length * stride
        return address

    def _check_signs(self, index: Any, access: Access | None) -> None:
        for i in _each(index):
            number = parts(i)[0]
            if isinstance(number, int | np.integer) and number < 0 and type(i) is not FromEnd:
                current().note(advice.negative_index(access or current().here(), int(number), self.name))

    def _log(self, kind: str, index: Any, address: int, *details: Any) -> Access:
        access = current().log(Access, kind, self.name, self.memory, address, *details)
        if type(index) is tuple or parts(index)[0] < 0:
            self._check_signs(index, access)
        return access

    def _loaded(self, index: Any, number: Any, part: int = 0) -> Any:
        if self.of_text:
            return number
        address, memory = self._address(index), self.memory
        write = memory.writes.get(address)
        if write and memory.space == "global" and not _agree(write.value, number):  # the host has written here since
            write = None
        inputs = write.inputs if write else self.itself
        unwritten = (not write or memory.mixed) and self._is_fresh(address, number)
        load = self._log("load", index, address, number, write, inputs, part, unwritten)
        return number if memory.space == "constant" else Value(number, load, inputs)

    def _is_fresh(self, address: int, number: Any) -> bool:
        """The host may have written to global memory without our seeing it, but then the poison is gone."""
        if self.memory.written is None:
            return False
        marks = self.memory.written[address : address + number.itemsize]
        if 0 not in marks or self.memory.space != "global":
            return 0 in marks
        return all(byte == POISON for byte, mark in zip(number.tobytes(), marks, strict=True) if not mark)

    def _write(self, index: Any, number: Any) -> None:
        if self.memory.space == "constant":
            raise TypeError(f"{self.name} is not an argument of the kernel, so it is a constant and can't be changed.")
        self.data[index] = number

    def _remember(self, write: Access) -> None:
        self.memory.writes[write.address] = write
        if self.memory.written is not None:
            size = write.value.itemsize
            self.memory.written[write.address : write.address + size] = b"\1" * size

    def _store(self, index: Any, old: Any, value: Any, part: int = 0) -> None:
        number, origin, inputs = parts(value)
        number = convert(number, self.data.dtype)
        self._write(index, number)
        if number != old:
            self.grid.watchdog.moved = True
        if self.grid.traced and not self.of_text:
            store = self._log("store", index, self._address(index), number, origin, inputs, part)
            self._remember(store)
            if self.grid.garbage and self.memory.space == "global":
                check_defined(inputs, store)

    def _assign(self, source: Any) -> None:
        """view[:] = source. A copy of up to 16 bytes counts as one wide load and one wide store."""
        source = source.array if type(source) is Record else source
        if isinstance(source, Array) and source.shape and source.shape != self.shape:
            thread = current()
            message = f"Out of bounds: {thread} copies shape {source.shape} to {self.shape} at {thread.site()}."
            if source.ndim == self.ndim == 1:
                message += " A slice or a vector is cut short at the end of its array, so copy the last few singly."
            raise Fault("bounds", message, thread.here())
        if self.of_records:
            for name in self.data.dtype.names or ():
                self[name]._assign(source[name])
            return
        if isinstance(source, Array) and not self.grid.traced:
            self._write(..., source.data)
            self.grid.watchdog.moved = True
            return
        indices, wide = self._indices(), self.data.nbytes <= WIDEST_ACCESS
        if isinstance(source, Array) and source.shape:
            values = [source._loaded(index, source.data[index], k * wide) for k, index in enumerate(indices)]
        elif isinstance(source, tuple):
            values = list(source)
        else:
            values = [source[()] if isinstance(source, Array) else source] * self.size
        for k, (index, value) in enumerate(zip(indices, values, strict=True)):
            self._store(index, self.data[index], value, k * wide)


class Record:
    """One element of a structured array. Its fields are read and written where they lie, as rec.a or as rec["a"]."""

    array: Array  # with no axes

    def __init__(self, array: Array) -> None:
        vars(self)["array"] = array

    def _field(self, key: Any) -> Array:
        names = self.array.data.dtype.names or ()
        if isinstance(key, str) and key not in names:
            raise AttributeError(f"{self.array.name} has no field {key!r}, only {', '.join(names)}.")
        return self.array[key if isinstance(key, str) else names[key]]

    def __getitem__(self, key: Any) -> Any:
        field = self._field(key)
        return field if field.shape else field[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._field(key)._assign(value)

    def __repr__(self) -> str:
        return f"a record of {self.array.name}"

    __getattr__, __setattr__ = __getitem__, __setitem__


def _each(index: Any) -> tuple:
    return index if isinstance(index, tuple) else (index,)


def _may_be_data(index: Any) -> bool:
    """A number that is worked out from fresh shared memory is not followed, but it is huge."""
    return type(index) is Value or (isinstance(index, int | np.integer) and abs(int(index)) > 2**24)


def whole(index: Any) -> Any:
    return index if index is None or isinstance(index, int) else convert(plain(index), INT64)


def _with_whole_bounds(index: Any) -> Any:
    """Numba cuts a float in a slice down to an integer."""
    return slice(whole(index.start), whole(index.stop), whole(index.step)) if isinstance(index, slice) else index


def _written(index: Any) -> str:
    if not isinstance(index, slice):
        return str(index)
    return ":".join("" if part is None else str(part) for part in (index.start, index.stop, index.step)).removesuffix(
        ":"
    )


def _agree(written: Any, read: Any) -> bool:
    """Whether the two start with the same bytes. They may be of different types."""
    if type(written) is type(read) and written == read:
        return True
    size = min(written.itemsize, read.itemsize)
    return written.tobytes()[:size] == read.tobytes()[:size]
