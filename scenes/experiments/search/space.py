"""The settings that a search may try. A point of the unit cube stands for one value on each axis."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from animats import population, smoothing, whiskers
from scenes.experiments.populations import Changes, variant
from scenes.scene import Scene
from world.errors import UserError, located, unknown
from world.occupancy import RESOLUTION
from world.parameters import Numbers, Parameter, Value

Level = bool | int | float | str
Span = str | tuple[float, float] | list[Level] | None
"""Text as typed after `KEY=`, the lowest and highest value, a list of values, or None for all there are."""

MAX_AXES = 64
_DIGITS = 4  # of an axis's length, so that settings stay readable
_FEWEST_USUAL_WHISKERS = 8
_USUAL_SPANS: dict[Parameter[Value], tuple[float, float]] = {
    whiskers.SPREAD: (90, 360),
    whiskers.LENGTH: (0.25, 4),
    smoothing.FORWARD_WEIGHT: (0, 0.95),
    smoothing.TURN_WEIGHT: (0, 0.95),
}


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


class Space:
    def __init__(self, scene: Scene, spans: Mapping[str, Span]) -> None:
        """With no spans: the sensors and smoothing or, without a body, the planner's own parameters."""
        self._scene = scene
        self.axes: list[Axis] = []
        for name, span in (spans or _usual_spans(scene)).items():
            self.axes += _axes(scene, name.strip().lower(), span)
        if len(self.axes) > MAX_AXES:
            raise UserError(f"that makes {len(self.axes)} things to vary; the limit is {MAX_AXES}")
        self._check_apart()
        for share in (0, 1):
            variant(scene, self.changes([axis.at(share) for axis in self.axes]))

    def _check_apart(self) -> None:
        names, keys = [axis.name for axis in self.axes], {axis.parameter for axis in self.axes}
        for axis in self.axes:
            if names.count(axis.name) > 1 or (axis.item is not None and axis.parameter.key in names):
                raise UserError(f"{axis.name} is varied twice")
        if whiskers.ANGLES in keys and keys & {whiskers.COUNT, whiskers.SPREAD}:
            raise UserError(f"{whiskers.ANGLES.key} replaces count and spread; vary one or the other")

    @property
    def count(self) -> float:
        return math.prod(axis.count for axis in self.axes)

    @property
    def current(self) -> list[Level]:
        """The scene's own value on each axis."""
        values = [(_current(self._scene, axis.parameter), axis.item or 0) for axis in self.axes]
        return [value[item] if isinstance(value, tuple) else value for value, item in values]

    @property
    def start(self) -> list[float]:
        """The point nearest to the scene's own settings."""
        return [axis.share_of(level) for axis, level in zip(self.axes, self.current, strict=True)]

    def levels(self, point: Sequence[float]) -> tuple[Level, ...]:
        return tuple(axis.at(float(share)) for axis, share in zip(self.axes, point, strict=True))

    def changes(self, levels: Sequence[Level]) -> Changes:
        values: dict[str, Value] = {}
        for axis, level in zip(self.axes, levels, strict=True):
            key = axis.parameter.key
            if axis.item is None:
                values[key] = level
            else:
                items = list(cast(Numbers, values.get(key) or _current(self._scene, axis.parameter)))
                items[axis.item] = float(level)
                values[key] = tuple(items)
        return tuple(values.items())


def _current(scene: Scene, parameter: Parameter[Value]) -> Value:
    """The whiskers' lists are spelled out, an item for each whisker."""
    angles, lengths = whiskers.layout(scene.settings)
    spelled = {whiskers.ANGLES.key: np.degrees(angles).round(9), whiskers.LENGTH.key: lengths}
    return tuple(spelled[parameter.key].tolist()) if parameter.key in spelled else scene.settings[parameter]


def _usual_spans(scene: Scene) -> dict[str, Span]:
    if scene.abstract:
        own = [each for each in scene.brain.parameters if each != RESOLUTION and not _names_file(each)]
        if not own:
            raise UserError(f"the brain '{scene.brain.name}' has no parameters; say what to vary")
        return dict.fromkeys(each.key for each in own)
    count = max(scene.settings[whiskers.COUNT], _FEWEST_USUAL_WHISKERS)
    spans: dict[str, Span] = {whiskers.COUNT.key: (count // 2, min(count * 3 // 2, whiskers.COUNT.high))}
    spans |= {parameter.key: span for parameter, span in _USUAL_SPANS.items()}
    if len(scene.settings[whiskers.LENGTH]) > 1:
        spans[f"{whiskers.LENGTH.key}[*]"] = spans.pop(whiskers.LENGTH.key)
    if scene.settings[whiskers.ANGLES] or whiskers.LENGTH.key not in spans:  # they were laid out by hand
        del spans[whiskers.COUNT.key], spans[whiskers.SPREAD.key]
    return spans


def _names_file(parameter: Parameter[Value]) -> bool:
    return isinstance(parameter.default, str) and not parameter.choices


def _axes(scene: Scene, name: str, span: Span) -> list[Axis]:
    parameters = {parameter.key: parameter for parameter in scene.parameters}
    key, item = match.groups() if (match := re.fullmatch(r"(.*)\[(\*|[0-9]{1,9})\]", name)) else (name, "")
    if key not in parameters:
        raise unknown("key", key, parameters)
    parameter = parameters[key]
    if _names_file(parameter):
        raise UserError(f"{key}: names a file; use `animats compare` with a --brain for each")
    if scene.abstract and parameter in (*population.PARAMETERS, RESOLUTION):
        raise UserError(f"{key}: matters only to a body; leave out --abstract")
    limits = _limits(parameter, span)
    if not isinstance(current := _current(scene, parameter), tuple):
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
