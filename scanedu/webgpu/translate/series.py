"""What a `for` loop can go over. Each is a count, with a way from the count to an item."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from scanedu.typed.numeric import INT64
from scanedu.webgpu.target import Unsupported
from scanedu.webgpu.values import cells
from scanedu.webgpu.values.arithmetic import binary, number, select
from scanedu.webgpu.values.arrays import Array, count_of, indexed
from scanedu.webgpu.values.casts import cast
from scanedu.webgpu.values.numbers import ONE, ZERO, Number, Range, constant, range_of
from scanedu.webgpu.values.paths import choose, narrowed, repeat


@dataclass(frozen=True)
class Series:
    start: Number
    stop: Number
    step: Number
    item: Callable[[Number], Any]

    def goes_on(self, counter: Number) -> Number:
        if self.step.range.least > 0 or self.step.range.most < 0:
            return binary("lt" if self.step.range.least > 0 else "gt", counter, self.stop)
        rises = binary("and", binary("gt", self.step, ZERO), binary("lt", counter, self.stop))
        return binary("or", rises, binary("and", binary("lt", self.step, ZERO), binary("gt", counter, self.stop)))

    def counters(self) -> Number:
        """A number with no words, whose range holds them all, the one after the last too."""
        (least_step, most_step), (least_stop, most_stop) = self.step.range, self.stop.range
        least, most = self.start.range
        least = min(least, least_stop + 1 + least_step) if least_step < 0 else least
        most = max(most, most_stop - 1 + most_step) if most_step > 0 else most
        within = Range(least, most) if Range(least, most).within(range_of(INT64)) else range_of(INT64)
        return Number(INT64, (), within, identity=None)

    def count(self) -> Number:
        return count_of(self.start, self.stop, self.step)

    def item_number(self, k: Number) -> Any:
        return self.item(binary("add", self.start, binary("mul", k, self.step)))

    def is_far_too_long(self) -> bool:
        """Then it stands for a wait, and may be as good as endless."""
        return self.stop.range.least - self.start.range.most > 2**32 * abs(self.step.range.most)


def counting(stop: Number, item: Callable[[Number], Any]) -> Series:
    return Series(ZERO, stop, ONE, item)


def series_of(thing: Any) -> Series:
    if isinstance(thing, Array) and thing.ndim:
        return counting(thing.layout.shape[0], partial(item_of, thing))
    if isinstance(thing, tuple):
        return counting(constant(len(thing)), partial(item_of, thing))
    if not isinstance(thing, Series):
        raise Unsupported("a loop can go only over a range, a tuple or an array")
    return thing


def item_of(whole: Any, index: Any) -> Any:
    """whole[index]"""
    if isinstance(whole, Array):
        part = indexed(whole, index)
        return part if part.ndim or part.dtype.names else cells.load(part)
    if not isinstance(whole, tuple):
        raise Unsupported("only an array or a tuple can have an index")
    if isinstance(index, slice):
        ends = [None if end is None else known(end) for end in (index.start, index.stop, index.step)]
        return whole[slice(*ends)]
    index = cast(number(index), INT64)
    if index.value is not None and -len(whole) <= index.value < len(whole):
        return whole[index.value]
    index = binary("mod", index, constant(len(whole)))
    found = whole[0]
    for k, item in enumerate(whole[1:], 1):
        found = _one_of(binary("eq", index, constant(k)), item, found)
    return found


def _one_of(test: Number, yes: Any, no: Any) -> Any:
    if isinstance(yes, Number) and isinstance(no, Number):
        return select(test, yes, no)
    return choose(test, lambda: yes, lambda: no)


def known(thing: Any) -> int:
    if number(thing).value is None:
        raise Unsupported("it needs a constant there")
    return int(thing.value)


def fold(thing: Any, first: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """functools.reduce, as a loop in the shader."""
    series = series_of(thing)

    def step(state: dict, holds: Number) -> dict:
        counter = narrowed(state, holds.if_true)["counter"]
        return {"counter": binary("add", counter, series.step), "total": combine(state["total"], series.item(counter))}

    start, guess = {"counter": series.start, "total": first}, {"counter": series.counters()}
    state, _ = repeat(start, lambda state: series.goes_on(state["counter"]), step, guess, ends=True)
    return state["total"]


def fill(part: Array, value: Any) -> None:
    """part[...] = value"""
    if not part.ndim:
        cells.store(part, number(value))
    elif isinstance(value, tuple):
        for k, item in enumerate(value):
            fill(indexed(part, constant(k)), item)
    else:
        rows = counting(part.layout.shape[0], partial(indexed, part))
        fold(rows, None, lambda _, row: fill(row, value))
