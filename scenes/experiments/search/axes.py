"""One thing to vary, and how a user names it and its values."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from animats import population
from animats.sensors import whiskers
from planners.mapping.occupancy import RESOLUTION
from scenes.definition.scene import Scene
from world.core.errors import UserError, located, unknown
from world.parameters import Parameter, Value

Level = bool | int | float | str
Span = str | tuple[float, float] | list[Level] | None
"""Text as typed after `KEY=`, the lowest and highest value, a list of values, or None for all there are."""

_DIGITS = 4  # of an axis's length, so that settings stay readable


@dataclass(frozen=True)
class Axis:
    """A parameter, or one item of a list. It takes one of `levels` if there are any, or else a range."""

    parameter: Parameter[Value]
    item: int | None = None
    low: float = 0
    high: float = 0
    levels: tuple[Level, ...] = ()

    @property
    def name(self) -> str:
        return self.parameter.key if self.item is None else f"{self.parameter.key}[{self.item + 1}]"

    @property
    def is_numeric(self) -> bool:
        return not isinstance(self.parameter.default, bool | str)

    @property
    def count(self) -> float:
        """How many values it has."""
        if self.levels:
            return len(self.levels)
        return round((self.high - self.low) / self._step) + 1 if self._step else math.inf

    @property
    def _step(self) -> float:
        return self.parameter.step or int(isinstance(self.parameter.default, int))

    def at(self, share: float) -> Level:
        if self.count == math.inf:
            decimals = _DIGITS - math.ceil(math.log10(self.high - self.low))
            return min(max(round(self.low + share * (self.high - self.low), decimals), self.low), self.high)
        place = min(int(share * self.count), int(self.count) - 1)
        return self.levels[place] if self.levels else round(self.low + place * self._step, 9)

    def share_of(self, level: Level) -> float:
        """Where the nearest of its values lies."""
        if self.levels:
            gaps = [
                abs(float(each) - float(level)) if self.is_numeric else each != level for each in self.levels
            ]
            return (gaps.index(min(gaps)) + 0.5) / self.count
        share = min(max((float(level) - self.low) / (self.high - self.low), 0), 1)
        return share if self.count == math.inf else (share * (self.count - 1) + 0.5) / self.count


def current_value(scene: Scene, parameter: Parameter[Value]) -> Value:
    """The whiskers' lists are spelled out, an item for each whisker."""
    angles, lengths = whiskers.layout(scene.settings)
    spelled = {whiskers.ANGLES.key: np.degrees(angles).round(9), whiskers.LENGTH.key: lengths}
    return tuple(spelled[parameter.key].tolist()) if parameter.key in spelled else scene.settings[parameter]


def axes_of(scene: Scene, name: str, span: Span) -> list[Axis]:
    parameters = {parameter.key: parameter for parameter in scene.parameters}
    key, item = match.groups() if (match := re.fullmatch(r"(.*)\[(\*|[0-9]{1,9})\]", name)) else (name, "")
    if key not in parameters:
        raise unknown("key", key, parameters)
    parameter = parameters[key]
    if parameter.names_file:
        raise UserError(f"{key}: names a file; use `animats compare` with a --brain for each")
    if scene.abstract and parameter in (*population.PARAMETERS, RESOLUTION):
        raise UserError(f"{key}: matters only to a body; leave out --abstract")
    limits = _limits(parameter, span)
    if not isinstance(current := current_value(scene, parameter), tuple):
        if item:
            raise UserError(f"{key}: is not a list, so it has no item [{item}]")
        return [Axis(parameter, None, *limits)]
    if not item and parameter == whiskers.LENGTH:
        return [Axis(parameter, None, *limits)]
    items = range(len(current)) if item in ("", "*") else [int(item) - 1]
    if not current or items[0] not in range(len(current)):
        raise UserError(f"{name}: the list has {len(current)} items, counted from 1; give it more with --set")
    return [Axis(parameter, each, *limits) for each in items]


def _limits(parameter: Parameter[Value], span: Span) -> tuple[float, float, tuple[Level, ...]]:
    """An axis's low, high and levels."""
    every: Sequence[Level] = (False, True) if isinstance(parameter.default, bool) else parameter.choices
    given: Sequence[Level] = span or every or (parameter.low, parameter.high)
    is_range = not every and not isinstance(span, list)
    if isinstance(given, str):
        is_range = not every and ":" in given
        given = [word for word in re.split(":" if is_range else "[:,]", given.strip(" []")) if word.strip()]
    checked = [value for each in given if (value := parameter.check(each)) != ()]
    levels = [each[0] if isinstance(each, tuple) else each for each in checked]
    with located(parameter.key):
        if not is_range:
            if len(distinct := tuple(dict.fromkeys(levels))) < 2:
                raise UserError("give LOW:HIGH, or two or more values with commas; to fix one, use --set")
            return 0, 0, distinct if every else tuple(sorted(distinct))
        if len(levels) != 2 or (low := cast(float, levels[0])) >= (high := cast(float, levels[1])):
            raise UserError("a range should be LOW:HIGH, with LOW below HIGH")
        return low, high, ()
