"""Lets a player show what a number stands for, where one integer packs several things."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from scanedu.widgets.player.animation import Player


def relabel(player: Player, label: Callable[[int], str | None] | None = None, launches: Sequence[str] = ()) -> Player:
    """For the network and the arrows. A number whose label is None is shown as it is. Bands can get names too."""
    (preset,) = player.presets
    values = {cell["value"] for panel in preset["panels"] for cell in panel.get("cells", [])}
    for band in (band for panel in preset["panels"] for band in panel.get("bands", [])):
        values |= {value for row in band["rows"] for value in row["values"]} | {a["value"] for a in band["arrows"]}
    labels = {value: label(int(value)) for value in sorted(values) if value} if label else {}
    changes = {"labels": labels, "replayable": False}
    for panel in preset["panels"] if launches else []:
        for band, name in zip(panel["bands"], launches, strict=True):
            band["name"] = name
            for number in {arrow["frame"] for arrow in band["arrows"]}:
                panel["frames"][number]["title"] = name
    return replace(player, presets=[preset | {"panels": [panel | changes for panel in preset["panels"]]}])
