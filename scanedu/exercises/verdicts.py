"""What check says, as data and as it is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from scanedu.display.elements import style_sheet
from scanedu.display.shown import NOTHING, Shown, folded, node, paragraph, with_code
from scanedu.emulator.profile.kernels import Profile
from scanedu.profiler.drawing import Drawing
from scanedu.widgets.player.animation import Player

if TYPE_CHECKING:
    from scanedu.timing.comparison import Comparison

_SIGNS = {"passed": "✓", "failed": "✗", "not started": "○"}


@dataclass(frozen=True)
class Printout:
    """What an answer printed in one run."""

    label: str
    text: str


@dataclass(frozen=True, repr=False)
class Verdict:
    """Displays itself in a notebook. It is true if the answer passed.

    Attributes:
        status: ``"passed"``, ``"failed"`` or ``"not started"``.
    """

    status: str
    sentences: Sequence[str]
    hints: Sequence[str] = ()
    rows: Mapping[str, list[tuple[str, bool]]] = field(default_factory=dict)  # as Attempt.rows gives them
    player: Player | None = None
    printout: Printout | None = None
    lines: Sequence[int] = ()  # of the answer, that hold the cause
    profile: Profile | None = None  # of an answer whose results are right
    times: "Comparison | None" = None  # of a stage of the capstone, if there is a GPU

    def __bool__(self) -> bool:
        return self.status == "passed"

    def __repr__(self) -> str:
        rows = [f"  {name:>10}: {' '.join(text for text, _ in row)}" for name, row in self.rows.items()]
        printed = [self.printout.label, self.printout.text] if self.printout else []
        first, times = f"{self.status.capitalize()}. {self.sentences[0]}", [repr(self.times)] if self.times else []
        return "\n".join([first, *self.sentences[1:], *rows, *printed, *times])

    def _repr_html_(self) -> str:
        hints = NOTHING
        for number, hint in reversed(list(enumerate(self.hints, 1))):  # each lies inside the one before
            hints = folded(f"Hint {number} of {len(self.hints)}", *with_code(hint), hints)
        heading = node("b", f"{_SIGNS[self.status]} {self.status.capitalize()}.")
        box = node("div", self.body(heading, " "), hints, class_=f"scanedu-verdict {self.status.replace(' ', '-')}")
        profile = folded("Profile", Drawing(self.profile).shown()) if self.profile else NOTHING
        times = self.times.shown() if self.times else NOTHING
        return (style_sheet("exercises/verdict.css") + box + times + profile).markup + (
            self.player._repr_html_() if self.player else ""
        )

    def body(self, *heading: Shown | str) -> Shown:
        """What a notebook and the page both draw."""
        first, *others = map(with_code, self.sentences)
        parts = [node("p", *heading, *first), *(node("p", *sentence) for sentence in others)]
        if self.rows:
            grid = node("table", *(_row(name, cells) for name, cells in self.rows.items()))
            parts.append(node("div", grid, tabindex="0", role="group", aria_label="The failing input"))
        if self.printout:
            parts += [paragraph(self.printout.label), node("pre", self.printout.text, tabindex="0")]
        return node("", *parts)


def _row(name: str, cells: list[tuple[str, bool]]) -> Shown:
    marked = [node("mark", text) if is_wrong else text for text, is_wrong in cells]
    return node("tr", node("th", name), *(node("td", each) for each in marked))
