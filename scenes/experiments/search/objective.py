"""What a search seeks: a weighted sum of measures, within limits on others."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scenes.experiments.meanings import TIMES, has_goal, is_about_walls, time_of_a_tick, values_of
from scenes.meaning import HIGHER, LOWER
from scenes.results import Result
from scenes.scene import Scene
from world.arrays import Floats
from world.errors import UserError

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
_NAME = r"[a-z_]\w*"
_TERM = re.compile(
    rf"\s*(?P<sign>[-+]?)\s*(?:(?P<before>{_NUMBER})\s*\*?\s*)?(?P<name>{_NAME})"
    rf"\s*(?:(?P<operator>[*/])\s*(?P<after>{_NUMBER}))?\s*"
)
_LIMIT = re.compile(rf"\s*({_NAME})\s*(<=|>=|==?)\s*([-+]?{_NUMBER})\s*")


@dataclass(frozen=True)
class Objective:
    text: str
    direction: int
    weights: Mapping[str, float]

    @classmethod
    def parse(cls, text: str, direction: int) -> "Objective":
        weights: dict[str, float] = {}
        rest = text.lower()
        while rest or not weights:
            if not (term := _TERM.match(rest)) or (weights and not term["sign"]):
                raise UserError(f"{text!r:.60} should be a measure, or a sum such as 'following - 0.1*jerk'")
            factor = float(term["after"] or 1)
            if term["operator"] == "/" and not factor:
                raise UserError(f"{text!r:.60} divides by 0")
            weight = float(term["sign"] + (term["before"] or "1")) * factor ** (
                -1 if term["operator"] == "/" else 1
            )
            weights[term["name"]] = weights.get(term["name"], 0) + weight
            rest = rest[term.end() :]
        return cls(text.strip(), direction, weights)

    @classmethod
    def usual(cls, scene: Scene) -> "Objective":
        if scene.game:
            return cls.parse("score" if scene.abstract else "score - ticks/1000 - collisions", HIGHER)
        if has_goal(scene):
            return cls.parse("time_to_goal + collisions", LOWER)
        if not is_about_walls(scene):
            return cls.parse(f"coverage - ticks/{scene.ticks} - collisions/100 - died", HIGHER)
        # `following` alone is best served by circling a pillar. Moving on is worth about 0.15 at 0.5 m/s.
        metres = math.ceil(scene.ticks / 3)
        return cls.parse(f"following + wall_followed/{metres} - collisions/100 - died", HIGHER)

    def values(self, scene: Scene, runs: Sequence[Result]) -> Floats:
        """For each run. NaN if it failed, or lacks a measure."""
        total = np.zeros(len(runs))
        for measure, weight in self.weights.items():
            total += weight * judged_values(measure, scene, runs)
        return total

    def __str__(self) -> str:
        return f"{'maximize' if self.direction == HIGHER else 'minimize'} {self.text}"


@dataclass(frozen=True)
class Constraint:
    """A limit on a measure's mean."""

    text: str
    measure: str
    low: float
    high: float

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        if not (match := _LIMIT.fullmatch(text.lower())):
            raise UserError(f"{text!r:.60} should be like 'collisions=0', 'jerk<=2' or 'success>=0.9'")
        measure, relation, limit = match[1], match[2], float(match[3])
        low, high = -np.inf if relation == "<=" else limit, np.inf if relation == ">=" else limit
        return cls(text.strip(), measure, low, high)

    def excess(self, mean: float) -> float:
        """By how much a mean misses the limit."""
        return float(np.maximum(np.maximum(self.low - mean, mean - self.high), 0))


def judged_values(measure: str, scene: Scene, runs: Sequence[Result]) -> Floats:
    """A run that never got there is charged the whole time limit, so that failing cannot pay."""
    values = values_of(measure, scene, runs)
    return np.nan_to_num(values, nan=scene.ticks * time_of_a_tick(scene)) if measure in TIMES else values


def judged_mean(measure: str, scenes: Sequence[Scene], by_map: Sequence[Sequence[Result]]) -> float:
    return mean_of(np.array([judged_values(measure, *pair) for pair in zip(scenes, by_map, strict=True)]))


def mean_of(values: Floats) -> float:
    """Of those that are not NaN."""
    present = values[~np.isnan(values)]
    return float(present.sum()) / len(present) if len(present) else np.nan
