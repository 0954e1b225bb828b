"""The settings that a search may try. A point of the unit cube stands for one value on each axis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from animats.body import smoothing
from animats.sensors import whiskers
from planners.mapping.occupancy import RESOLUTION
from scenes.definition.scene import Scene
from scenes.experiments.execution.batching import Changes, variant
from scenes.experiments.search.axes import Axis, Level, Span, axes_of, current_value
from world.core.errors import UserError
from world.parameters import Numbers, Parameter, Value

MAX_AXES = 64
_FEWEST_USUAL_WHISKERS = 8
_USUAL_SPANS: dict[Parameter[Value], tuple[float, float]] = {
    whiskers.SPREAD: (90, 360),
    whiskers.LENGTH: (0.25, 4),
    smoothing.FORWARD_WEIGHT: (0, 0.95),
    smoothing.TURN_WEIGHT: (0, 0.95),
}


@dataclass(frozen=True)
class Space:
    """The axes of a search."""

    axes: list[Axis]
    values: Mapping[str, Value]
    """The scene's own value of each varied parameter, by key."""

    @classmethod
    def of(cls, scene: Scene, spans: Mapping[str, Span]) -> "Space":
        """With no spans: the sensors and smoothing or, without a body, the planner's own parameters."""
        spans = spans or _usual_spans(scene)
        axes = [axis for name, span in spans.items() for axis in axes_of(scene, name.strip().lower(), span)]
        if len(axes) > MAX_AXES:
            raise UserError(f"that makes {len(axes)} things to vary; the limit is {MAX_AXES}")
        space = cls(axes, {axis.parameter.key: current_value(scene, axis.parameter) for axis in axes})
        space._check_apart()
        for share in (0, 1):
            variant(scene, space.changes([axis.at(share) for axis in axes]))
        return space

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
        values = [(self.values[axis.parameter.key], axis.item or 0) for axis in self.axes]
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
                items = list(cast(Numbers, values.get(key) or self.values[key]))
                items[axis.item] = float(level)
                values[key] = tuple(items)
        return tuple(values.items())


def _usual_spans(scene: Scene) -> dict[str, Span]:
    if scene.abstract:
        own = [each for each in scene.brain.parameters if each != RESOLUTION and not each.names_file]
        if not own:
            raise UserError(f"the brain '{scene.brain.name}' has no parameters; say what to vary")
        return {each.key: _usual_span(each, scene.settings[each]) for each in own}
    count = max(scene.settings[whiskers.COUNT], _FEWEST_USUAL_WHISKERS)
    spans: dict[str, Span] = {whiskers.COUNT.key: (count // 2, min(count * 3 // 2, whiskers.COUNT.high))}
    spans |= {parameter.key: span for parameter, span in _USUAL_SPANS.items()}
    if len(scene.settings[whiskers.LENGTH]) > 1:
        spans[f"{whiskers.LENGTH.key}[*]"] = spans.pop(whiskers.LENGTH.key)
    if scene.settings[whiskers.ANGLES] or whiskers.LENGTH.key not in spans:  # they were laid out by hand
        del spans[whiskers.COUNT.key], spans[whiskers.SPREAD.key]
    return spans


def _usual_span(parameter: Parameter[Value], value: Value) -> Span:
    """A whole number, such as a depth of search, could make a run take for ever."""
    return (parameter.low, min(value + 1, parameter.high)) if type(value) is int else None
