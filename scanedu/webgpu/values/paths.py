"""Branches and loops. Where paths meet, each number that differs between them gets a variable.

What flows along a path is any nest of dicts, tuples, arrays and numbers. While its variable is yet to be made, a number
has no words.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from scanedu.emulator.host.arguments import like_tuple
from scanedu.typed import types
from scanedu.webgpu.code.statements import Declare, If, Loop, Move, Statement, Word
from scanedu.webgpu.code.writer import emit, fault_number, fresh, let, writer, writing_to
from scanedu.webgpu.values.arithmetic import words_of
from scanedu.webgpu.values.arrays import Array
from scanedu.webgpu.values.casts import cast
from scanedu.webgpu.values.numbers import Facts, Number, Range, range_of, words_for

MOST_PASSES = 2**20  # for one thread, in loops that may be endless
ENDLESS = (
    "this loop or wait went on for so long that it was stopped",
    "The emulator can say why it never ends. If it does end there, write it with `for`, and ask no more than 7 digits "
    "of a float.",
)
CUT_SHORT = (
    "this software adapter allows a thread 65,535 passes in all, and a division of 64 bits takes many",
    "Use a shorter loop, or a real GPU.",
)
MIXED = object()  # for things that can't share a variable
_ABSENT = object()


def _merged(on_numbers: Callable[[Number, Number], Any], first: Any, second: Any) -> Any:
    """What only one of the two has is paired with itself."""
    first, second = (second if first is _ABSENT else first), (first if second is _ABSENT else second)
    match first, second:
        case Number(), Number():
            return on_numbers(first, second)
        case dict(), dict():
            return {
                key: _merged(on_numbers, first.get(key, _ABSENT), second.get(key, _ABSENT)) for key in first | second
            }
        case tuple(), tuple() if len(first) == len(second):
            return like_tuple(first, [_merged(on_numbers, *pair) for pair in zip(first, second, strict=True)])
        case Array(), Array() if (first.dtype, first.ndim) == (second.dtype, second.ndim):
            return Array(
                first.dtype, first.memories | second.memories, _merged(on_numbers, first.layout, second.layout)
            )
    return first if first is second or (type(first) is type(second) and first == second) else MIXED


def _either(first: Number, second: Number, since: int) -> Number:
    """Words that were made after `since` can't be seen where the paths meet."""
    dtype = types.unify(types.Number(first.dtype), types.Number(second.dtype)).dtype  # type: ignore[attr-defined]
    within = range_of(dtype) if dtype.kind == "f" else first.range.joined(second.range)
    is_same = (
        first.identity == second.identity and first.words == second.words and first.is_float == (dtype.kind == "f")
    )
    if is_same and first.words and all(word.born <= since for word in first.words):
        return replace(first, dtype=dtype, range=within)
    return Number(dtype, (), within, identity=None, trend=first.trend if first.trend == second.trend else None)


class _Variables:
    """Those of one meeting of paths. `value` is the nest, with all its words made."""

    def __init__(self, wanted: Any) -> None:
        self.words: list[Word] = []
        self.value = _merged(self._made, wanted, _ABSENT)

    def _made(self, wanted: Number, _: Number) -> Number:
        if wanted.words:
            return wanted
        words = tuple(fresh(*each) for each in words_for(wanted.dtype, wanted.range))
        self.words += words
        return replace(wanted, words=words, identity=object())

    def sources_in(self, value: Any) -> dict[Word, Word]:
        """For each variable that this path sets, the word that it gets."""
        own = set(self.words)
        sources: dict[Word, Word] = {}

        def note(variable: Number, source: Number) -> None:
            if variable.words[0] in own and source is not variable:
                sources.update(zip(variable.words, words_of(cast(source, variable.dtype), variable.range), strict=True))

        _merged(note, self.value, value)
        return sources


def narrowed(variables: dict, facts: Facts) -> dict:
    """As they are on a path on which the facts hold."""
    known = dict(variables)
    for identity, (least, most) in facts:
        for name, value in known.items():
            if isinstance(value, Number) and value.identity == identity and value.dtype.kind in "iu":
                within = Range(max(least, value.range.least), min(most, value.range.most))
                known[name] = replace(value, range=within) if within.least <= within.most else value
    return known


def choose(test: Number, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
    """Each function writes one branch, and gives its result."""
    if test.value is not None:
        return yes() if test.value else no()
    since, choice = writer().words_made, If(None, (test.word,))
    with writing_to(choice.yes):
        first = yes()
    with writing_to(choice.no):
        second = no()
    variables = _Variables(_merged(lambda a, b: _either(a, b, since), first, second))
    for block, value in [(choice.yes, first), (choice.no, second)]:
        with writing_to(block):
            for variable, source in variables.sources_in(value).items():
                emit(Move(variable, (source,)))
    for variable in variables.words:
        emit(Declare(variable, ()))
    emit(choice)
    return variables.value


@dataclass
class _Pass:
    """One translation of a loop, which holds if its variables stay within their ranges."""

    variables: _Variables
    head: list[Statement]
    holds: Number
    body: list[Statement]
    end: Any

    @classmethod
    def written(cls, wanted: Any, test: Callable[[Any], Number], step: Callable[[Any, Number], Any]) -> "_Pass":
        variables = _Variables(wanted)
        head: list[Statement] = []
        body: list[Statement] = []
        with writing_to(head):
            holds = test(variables.value)
        with writing_to(body):
            end = variables.value if holds.value == 0 else step(variables.value, holds)
        return cls(variables, head, holds, body, end)

    def must_end(self) -> bool:
        """Whether some integer moves one way in every pass, within a range of 32 bits."""
        counters = []

        def note(before: Number, after: Number) -> None:
            if after.trend and after.trend[0] == before.identity and before.words[0] in self.variables.words:
                counters.append(before)

        _merged(note, self.variables.value, self.end)
        return self.holds.value == 0 or any(each.range.most - each.range.least < 2**33 for each in counters)


def repeat(
    start: Any,
    test: Callable[[Any], Number],
    step: Callable[[Any, Number], Any],
    guess: Any = _ABSENT,
    ends: bool = False,
) -> tuple[Any, Number]:
    """`while test(state): state = step(state, the test's result)`. Gives the last state, and that result.

    The loop is translated again and again, until the ranges that go in hold what comes out. A guess saves time.
    """
    since, site = writer().words_made, writer().site

    def either(first: Any, second: Any) -> Any:
        return _merged(lambda a, b: _without_trend(_either(a, b, since)), first, second)

    wanted = either(start, guess)
    for attempt in count():
        last = _Pass.written(wanted, test, step)
        grown = either(wanted, last.end)
        if grown == wanted:
            break
        wanted = _merged(_widened, grown, wanted) if attempt else grown
    if (tight := _merged(_tightened, wanted, either(start, last.end))) != wanted:
        last = _Pass.written(tight, test, step)

    writer().site = site
    _emit_loop(start, last, may_be_endless=not (ends or last.must_end()))
    return last.variables.value, last.holds


def _without_trend(number: Number) -> Number:
    return number if number.words else replace(number, trend=None)


def _widened(grown: Number, before: Number) -> Number:
    """An end that has moved twice may move for ever."""
    limits = range_of(grown.dtype)
    least = grown.range.least if grown.range.least == before.range.least else limits.least
    most = grown.range.most if grown.range.most == before.range.most else limits.most
    return grown if grown.words else replace(grown, range=Range(least, most))


def _tightened(wanted: Number, reached: Number) -> Number:
    return replace(wanted, range=reached.range) if not wanted.words and wanted.dtype == reached.dtype else wanted


def _emit_loop(start: Any, last: _Pass, may_be_endless: bool) -> None:
    firsts = last.variables.sources_in(start)
    for variable in last.variables.words:
        emit(Declare(variable, (firsts[variable],) if variable in firsts else ()))
    with writing_to(last.body):
        sources = last.variables.sources_in(last.end)
        for variable, source in sources.items():  # one variable may be getting another's old value
            sources[variable] = let(source.type, "{0}", source) if source in sources else source
        for variable, source in sources.items():
            emit(Move(variable, (source,)))
    fault = fault_number(*ENDLESS) if may_be_endless else fault_number(*CUT_SHORT) if writer().target.cuts_loops else 0
    emit(Loop(None, (last.holds.word,), last.head, last.body, may_be_endless, fault))
