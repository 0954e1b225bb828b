"""The panel of sliders, made from the declarations of the parameters that can change mid-run."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from scenes.picture import palette
from scenes.picture.shapes import Shape, Text, discs, panel
from scenes.scene import Scene
from scenes.viewer.column import Column, shorten
from world.parameters import Parameter, Value, show

_ROW = 34
_SWITCH_ROW = 26
_LOGARITHMIC_FROM = 20  # the ratio of high to low


@dataclass(frozen=True)
class Slider:
    """A parameter's row on screen. A switch or choice has no track: a click moves it to its next value."""

    parameter: Parameter[Value]
    left: float
    right: float
    y: float

    def holds(self, x: float, y: float) -> bool:
        height = _ROW if has_track(self.parameter) else _SWITCH_ROW
        return self.left - 8 <= x <= self.right + 8 and abs(y - self.y) <= height / 2

    def next_value(self, value: Value) -> Value:
        choices = self.parameter.choices
        return choices[(choices.index(str(value)) + 1) % len(choices)] if choices else not value

    def value_at(self, x: float) -> Value:
        """The value under the pointer, rounded to about what one pixel can tell apart."""
        low, high, step = self.parameter.low, self.parameter.high, self.parameter.step
        share = min(max((x - self.left) / (self.right - self.left), 0), 1)
        value = low * (high / low) ** share if self._logarithmic else low + (high - low) * share
        if isinstance(self.parameter.default, int):
            return round(value)
        step = step or 10.0 ** math.floor(math.log10(value / 10 if self._logarithmic else (high - low) / 50))
        return min(max(round(round(value / step) * step, 10), low), high)

    def x_of(self, value: float) -> float:
        low, high = self.parameter.low, self.parameter.high
        share = math.log(value / low, high / low) if self._logarithmic else (value - low) / (high - low)
        return self.left + share * (self.right - self.left)

    @property
    def _logarithmic(self) -> bool:
        return self.parameter.low > 0 and self.parameter.high / self.parameter.low > _LOGARITHMIC_FROM


def has_track(parameter: Parameter[Value]) -> bool:
    return not isinstance(parameter.default, bool | str)


def add_sliders(
    column: Column, title: str, scene: Scene, parameters: Iterable[Parameter[Value]]
) -> list[Slider]:
    """Draw a row for each live parameter that is one number, switch or choice. Returns those in sight."""
    if adjustable := [parameter for parameter in parameters if parameter.live and parameter.default != ()]:
        column.heading(title)
    sliders = []
    for parameter in adjustable:
        if y := column.row(_ROW if has_track(parameter) else _SWITCH_ROW):
            sliders.append(Slider(parameter, column.left, column.right, y))
            draw = _track_shapes if has_track(parameter) else _switch_shapes
            column.shapes += draw(sliders[-1], scene.settings[parameter])
    return sliders


def _label(slider: Slider, y: float) -> Text:
    return Text(
        slider.left, y, shorten(slider.parameter.key, slider.right - slider.left - 60, 12), palette.INK, 12
    )


def _track_shapes(slider: Slider, value: Value) -> list[Shape]:
    numbers = np.atleast_1d(np.array(value, float))
    x, y = slider.x_of(float(numbers.mean())), slider.y - 8
    reading = f"{show(value)} {slider.parameter.unit}".strip() if len(numbers) == 1 else "mixed"
    return [
        _label(slider, slider.y + 6),
        Text(slider.right, slider.y + 6, reading, palette.ACCENT, 12, "right"),
        panel(slider.left, y - 2, slider.right, y + 2, palette.WELL, 2),
        panel(slider.left, y - 2, x, y + 2, palette.ACCENT.toward(palette.PANEL, 0.35), 2),
        discs(np.array([x, y]), palette.INK, 11),
    ]


def _switch_shapes(slider: Slider, value: Value) -> list[Shape]:
    right, y = slider.right, slider.y
    if isinstance(value, str):
        button = panel(right - 56, y - 10, right, y + 10, palette.WELL, 10)
        return [_label(slider, y), button, Text(right - 28, y, value, palette.ACCENT, 12, "center")]
    return [
        _label(slider, y),
        panel(
            right - 32,
            y - 8,
            right,
            y + 8,
            palette.ACCENT.toward(palette.PANEL, 0.2) if value else palette.WELL,
            8,
        ),
        discs(np.array([right - (8 if value else 24), y]), palette.INK, 12),
    ]
