"""Repeats the published CIS 565 experiment, and sets the times side by side."""

from scanedu.display.pages import in_built_page
from scanedu.display.shown import Shown, paragraph, table
from scanedu.timing import published
from scanedu.timing.experiments import cis565
from scanedu.timing.report import measure, saved_sweeps
from scanedu.timing.sweep import Sweep
from scanedu.timing.tables import KINDS, Kind, kinds_in, ms, notes

SIZES = sorted(cis565.SIZES, reverse=True)  # as the report has them


def repeat_cis_565(seconds: float = 10) -> Shown:
    shown = paragraph(
        f"Each cell is the time for {SIZES[0]:,} elements, and for just under that, in ms. {published.CHEN}"
    )
    for experiment, theirs in [(cis565.SCANS, published.CIS_565_SCANS), (cis565.PACKS, published.CIS_565_PACKS)]:
        here = [] if in_built_page() else [measure(experiment, seconds / 2)]  # a page's "here" is not its reader's
        columns = {"Tesla T4, published": theirs}
        saved = [("saved", each) for each, _ in saved_sweeps(experiment)]
        for where, each in [*(("here", each) for each in here), *saved]:
            for kind in kinds_in(each):
                columns[f"{each.card or 'no GPU'}, {where}: {KINDS[kind]}"] = _column(each, kind)
        names = dict.fromkeys(name for column in columns.values() for name in column)
        rows = [[name, *(" and ".join(column.get(name, ["–"])) for column in columns.values())] for name in names]
        shown += sum(map(notes, here), table([experiment.title, *columns], rows))
    return shown


def _column(result: Sweep, kind: Kind) -> dict[str, list[str]]:
    column: dict[str, list[str]] = {}
    for n in SIZES:
        for name, point in result.points(n).items():
            if timing := getattr(point, kind):
                column.setdefault(name, []).append(ms(timing.median))
    return column
