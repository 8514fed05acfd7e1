"""One kernel as its difference from another, for a chapter that changes one thing at a time."""

from difflib import SequenceMatcher
from typing import Any

from scanedu.source import nested, visible_to
from scanedu.widgets.source import Source, key_of, listing

ALIKE = 0.4  # the share of its lines that a function must keep, to be shown beside its old self


def _parts_of(kernel: Any, name: str) -> dict[str, Any]:
    """Its code, that of its device functions, and its constants, each by the name that it is used under."""
    function = kernel.py_func
    parts, visible = {name: function.__code__}, visible_to(function)
    for used in [each for code in nested(function.__code__) for each in (*code.co_freevars, *code.co_names)]:
        thing = visible.get(used)
        if type(thing) is int:
            parts[used] = thing
        elif hasattr(thing, "targetoptions") and not hasattr(thing, "monoid"):
            parts |= _parts_of(thing, used)
    return parts


def _difference(old: list[str], new: list[str]) -> list[str]:
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if matcher.ratio() < ALIKE:
        return [f"+{line}" for line in new]
    lines = []
    for tag, old_start, old_end, start, end in matcher.get_opcodes():
        if tag == "equal":
            lines += [f" {line}" for line in new[start:end]]
        else:
            lines += [f"-{line}" for line in old[old_start:old_end]] + [f"+{line}" for line in new[start:end]]
    return lines


def show_change(old: Any, new: Any) -> Source:
    """The constants and the functions in which two kernels differ."""
    before, after = _parts_of(old, "kernel"), _parts_of(new, "kernel")
    constants, functions = [], []
    for name, part in after.items():
        if isinstance(part, int):
            if before.get(name, part) != part:
                constants.append(f"-{name} = {before[name]}")
            if before.get(name) != part:
                constants.append(f"+{name} = {part:#x}" if part > 0xFFFF else f"+{name} = {part}")
        elif part is not before.get(name):
            functions.append(_difference(listing(before[name]) if name in before else [], listing(part)))
    keys = [f"{name}={part}" if isinstance(part, int) else key_of(part) for name, part in after.items()]
    return Source("\n\n".join("\n".join(lines) for lines in [constants, *functions] if lines), tuple(keys), "diff")
