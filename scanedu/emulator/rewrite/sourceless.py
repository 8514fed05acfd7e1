"""Runs a function whose source Python did not keep, such as one from `exec` or standard input.

It can't be rewritten, so it runs as it is, on a stack of its own that can be paused: a greenlet. All that it is given
comes in a Proxy, which does what the rewriting would have done.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from types import GeneratorType
from typing import Any

from greenlet import getcurrent, greenlet

from scanedu.emulator.language.arithmetic import BINARY, OPERATORS
from scanedu.emulator.rewrite.helpers import viewable
from scanedu.emulator.threads.scheduler import Turns, current
from scanedu.typed.numeric import FromEnd, constant


def adapted(function: Callable) -> Callable[..., Turns]:
    """The function as a generator, like any other."""

    @wraps(function)
    def turns(*args: Any, **options: Any) -> Turns:
        stack = greenlet(function)
        stack.gr_context = getcurrent().gr_context
        state = stack.switch(*map(wrapped, args), **{name: wrapped(value) for name, value in options.items()})
        while not stack.dead:
            try:
                yield state
            except BaseException as stop:
                stack.throw(stop)
            state = stack.switch()
        return unwrapped(state)

    return turns


def _give_way(state: str | None = None) -> None:
    scheduler = getcurrent().parent
    assert scheduler is not None
    scheduler.switch(state)


def _waited_for(turns: Turns) -> Any:
    while True:
        try:
            state = next(turns)
        except StopIteration as end:
            return end.value
        _give_way(state)


class Proxy:
    __array_ufunc__ = None

    def __init__(self, thing: Any) -> None:
        vars(self)["_thing"] = thing

    def __getattr__(self, name: str) -> Any:
        return wrapped(getattr(viewable(self._thing) if name == "view" else self._thing, name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._thing, name, unwrapped(value))

    def __call__(self, *args: Any, **options: Any) -> Any:
        result = self._thing(*map(unwrapped, args), **{name: unwrapped(value) for name, value in options.items()})
        return wrapped(_waited_for(result) if type(result) is GeneratorType else result)

    def __getitem__(self, index: Any) -> Any:
        if current().grid.turn_over:
            _give_way()
        return wrapped(self._thing[_index(index)])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._thing[_index(index)] = unwrapped(value)

    def __iter__(self) -> Iterator:
        return map(wrapped, self._thing)


def wrapped(thing: Any) -> Any:
    """What `is`, `raise` and `print` must see as it is stays so."""
    is_exception = isinstance(thing, type) and issubclass(thing, BaseException)
    return thing if thing is None or is_exception or isinstance(thing, str | Proxy) else Proxy(thing)


def unwrapped(thing: Any) -> Any:
    """An integer that comes in no proxy was written in the source."""
    if type(thing) is tuple:
        return tuple(map(unwrapped, thing))
    if type(thing) is Proxy:
        return thing._thing
    return constant(thing) if type(thing) is int else thing


def _index(index: Any) -> Any:
    if type(index) is tuple:
        return tuple(map(_index, index))
    return FromEnd(index) if type(index) is int and index < 0 else unwrapped(index)


def _define(name: str, function: Callable, result: Callable = wrapped) -> None:
    setattr(Proxy, f"__{name}__", lambda *operands: result(function(*map(unwrapped, operands))))


for _name, _function in OPERATORS.items():
    _define(_name, _function)
for _name, _function in BINARY.items():
    _define(f"r{_name}", lambda b, a, function=_function: function(a, b))
for _function in (bool, len, str, repr, format, hash):
    _define(_function.__name__, _function, result=lambda found: found)
_define("index", lambda number: number.__index__(), result=int)
