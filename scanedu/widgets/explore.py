"""Controls that run a kernel again. A built page has no kernel to run, so it gets every choice ready-traced."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import ipywidgets

from scanedu.widgets.live import Live
from scanedu.widgets.player.animation import Player


class Explorer(Live):
    def __init__(self, draw: Callable[..., Player], choices: dict[str, Sequence]) -> None:
        parameters = inspect.signature(draw).parameters
        self.draw, self.choices = cache(draw), choices
        self.start = {name: parameters[name].default for name in choices}
        self.controls = {name: _control(name, options, self.start[name]) for name, options in choices.items()}
        for control in self.controls.values():
            control.observe(self._redraw, "value")
        row = ipywidgets.HBox(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        super().__init__(row, lambda: self.presets._repr_html_())
        self.show(self._player())

    def _player(self) -> Player:
        """It also holds the runs of the other lengths, if there are any, so that any count of numbers can be typed."""
        settings = {name: control.value for name, control in self.controls.items()}
        lengths = [each for each in self.choices.get("length", ()) if each != settings["length"]]
        player, *others = (self.draw(**settings | change) for change in [{}, *({"length": each} for each in lengths)])
        presets = [*player.presets, *(other.presets[0] for other in others)]
        return replace(player, options=player.options | {"series": self.handle.display_id}, presets=presets)

    def _redraw(self, _: Any) -> None:
        self.show_result_of(self._player)

    @property
    def presets(self) -> Player:
        every = [dict(zip(self.choices, values, strict=True)) for values in product(*self.choices.values())]
        players = [self.draw(**settings) for settings in every]
        presets = [player.presets[0] | {"settings": settings} for player, settings in zip(players, every, strict=True)]
        return Player(players[0].options, presets, chosen=every.index(self.start))


def _control(name: str, options: Sequence, start: Any) -> Any:
    common = {"options": list(options), "value": start, "description": name.replace("_", " ")}
    if isinstance(options, range):
        return ipywidgets.SelectionSlider(continuous_update=False, **common)
    return ipywidgets.Dropdown(layout={"width": "14em"}, **common)


def explore(draw: Callable[..., Player], **choices: Sequence) -> Explorer:
    """Let the reader choose the arguments of `draw`, a function that ends in animate(...). Its defaults come first."""
    return Explorer(draw, choices)
