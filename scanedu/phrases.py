"""Pieces of the sentences that the package says to its reader."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s")


def first_complaint(error: BaseException) -> str:
    """The line of a compiler's long message that says what is wrong."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip() and "Failed in " not in line]
    return lines[0] if lines else type(error).__name__


def named(error: BaseException) -> str:
    return f"{type(error).__name__}: {first_complaint(error)}"
