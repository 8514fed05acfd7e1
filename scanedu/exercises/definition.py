"""What an exercise is, and how to define and find one."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from scanedu.exercises.kinds.base import Exercise
from scanedu.exercises.kinds.host import HostExercise
from scanedu.exercises.kinds.kernel import KernelExercise
from scanedu.exercises.rules.budget import FIGURES
from scanedu.exercises.rules.methods import Rule
from scanedu.exercises.samples import ANY, DIGITS, Sample

TIMED = 2**16  # elements, where any length will do
DEFINED: dict[str, Exercise] = {}
FIXED: dict[str, Exercise] = {}  # while marking: those that a notebook may not define anew


def exercise(
    example: Callable[[Sample], tuple],
    *,
    threads: int = 8,
    tile: int | None = None,
    lengths: Sequence[int] | None = None,
    zeroed: bool = False,
    budget: Mapping[str, int] | None = None,
    rule: Rule | None = None,
    hints: Sequence[str] = (),
    uses: Sequence[Any] = (),
    values: range | None = None,
    launches: int = 0,
) -> Callable[[Any], Exercise]:
    """A decorator that turns a solution into an exercise, which ``check`` then knows by the function's name.

    The solution is a ``@cuda.jit`` kernel whose last argument is its output, or a function ``make_NAME(op, identity)``
    that returns one. Its docstring is a title and then the task, in Markdown. A student sees ``...`` in place of each
    line that ends in ``# gap``, and of the lines from a comment that starts ``# Your code`` to the next comment below
    some code, or to the end of the block. With neither mark, all but the kernel's first line is left to write. Other
    comments stay.

    With ``launches``, the solution is a host function instead, or a ``make_NAME`` that returns one. It takes NumPy
    arrays and returns the result, and its kernels are defined at the start of its body. A student gets those above it.

    Args:
        example: Given a ``Sample``, returns the kernel's arguments, as a tuple with the right result in the
            output's place. Integers are compared exactly, and floats with ``np.isclose``.
        threads: The threads of a block.
        tile: The length that one block covers, if that is not ``threads``.
        lengths: The values of ``n`` that the kernel must handle. By default it is any: an answer is then tried on
            four tiles, where the budget applies, and at last on a hundred or so.
        zeroed: Whether the output starts as zeros, and not as fresh memory.
        budget: Limits at the longest length, on fields of ``Cost`` such as ``"span"``, or on ``"accesses"`` by the
            busiest thread. Unless it is given, that limit is the length itself, but at least 16.
        rule: Given the trace of a right answer at the longest length, says what is wrong with its method, or returns
            ``""``. It must be content under at least one schedule.
        hints: Sentences to show one at a time.
        uses: Device functions that are given to the student. An answer may call no others of this package.
        values: The range that ``Sample.x`` is drawn from. By default that is the digits from 1 to 9 or, for a kernel
            that takes an operator, large numbers of either sign too. Make it as wide as the task allows.
        launches: The most launches that a host function may make at the longest length. Its blocks may then have up to
            ``threads`` threads.
    """
    allowed = sorted(range(1, 3 * (tile or threads) + 3) if lengths is None else lengths)
    if not callable(example) or hasattr(example, "py_func") or getattr(example, "__name__", "").startswith("make_"):
        raise TypeError("Write @exercise(example), where example gives the kernel's arguments and its right result.")
    if not allowed or allowed[0] < 1:
        raise ValueError(f"lengths must hold at least one length, and none below 1, not {lengths!r}.")
    if values is not None and not (isinstance(values, range) and values and values.step == 1):
        raise ValueError(f"values must be a range of consecutive numbers, such as range(-99, 100), not {values!r}.")
    if unknown := set(budget or ()) - set(FIGURES):
        raise ValueError(f"A budget may limit {', '.join(FIGURES)}, but not {unknown.pop()!r}.")
    if not isinstance(launches, int) or launches < 0:
        raise ValueError(f"launches must be a whole number, such as 3, not {launches!r}.")

    def define(solution: Any) -> Exercise:
        function = getattr(solution, "py_func", solution)
        takes_operator = function is solution and function.__name__.startswith("make_")
        if launches and function is not solution:
            raise TypeError(f"With launches=, {function.__name__} is a host function. Put its kernels inside it.")
        if function is solution and not takes_operator and not launches:
            raise TypeError(f"Put @cuda.jit under @exercise, or write {function.__name__} as make_NAME(op, identity).")
        if not inspect.getdoc(function):
            raise ValueError(f"{function.__name__} needs a docstring: a title, and then the task.")
        kind = HostExercise if launches else KernelExercise
        made = kind(
            function=function,
            takes_operator=takes_operator,
            example=example,
            threads=threads,
            tile=tile or threads,
            lengths=allowed,
            timed=TIMED if lengths is None else allowed[-1],
            zeroed=zeroed,
            budget={"accesses": max(allowed[-1], 16), **(budget or {})},
            rule=rule,
            hints=[hints] if isinstance(hints, str) else hints,
            uses=uses,
            values=values or (ANY if takes_operator else DIGITS),
            any_length=lengths is None,
            launches=launches,
        )
        if (taken := DEFINED.get(made.name)) and taken.page:
            raise ValueError(f"The book has an exercise called {made.name!r}. Give yours another name.")
        DEFINED[made.name] = made
        return made

    return define


def refined(kind: type[Exercise] | None = None, **changes: Any) -> Callable[[Exercise], Exercise]:
    """Goes above @exercise, to set the kind and the fields that only the book's own exercises need."""

    def refine(made: Exercise) -> Exercise:
        DEFINED[made.name] = (kind or type(made))(**vars(made) | changes)
        return DEFINED[made.name]

    return refine


def hand_out(name: str, starter: str, spread: int) -> None:
    """Says what the checker needs to know of a solution that has been cut out. Homework notebooks call this."""
    DEFINED[name].handed_out.update(starter=starter, spread=spread)


def find(name: Any) -> Exercise:
    if not isinstance(name, str):
        raise TypeError('Call check("name", kernel), with the name of the exercise first.')
    if name not in DEFINED:
        guesses = "".join(f" Did you mean {guess!r}?" for guess in get_close_matches(name, DEFINED, 1))
        raise ValueError(f"There is no exercise called {name!r}.{guesses}")
    return FIXED.get(name) or DEFINED[name]
