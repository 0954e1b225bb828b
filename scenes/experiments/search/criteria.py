"""What a search seeks: an objective, constraints, and two measures whose trade-off is shown."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scenes.definition.scene import Scene
from scenes.experiments.analysis.measure_values import (
    OUTCOME_MEASURES,
    measure_keys,
    penalized_mean,
    with_measures,
)
from scenes.experiments.analysis.objective import NAME_PATTERN, NUMBER_PATTERN, Objective
from scenes.experiments.analysis.scene_info import SceneInfo
from scenes.experiments.analysis.significance import Arm
from scenes.measures import MEASURE_NAMES, PATH_EFFICIENCY
from scenes.measures.info import HIGHER, LOWER
from scenes.simulation.results import Result
from world.core.errors import UserError, located, unknown

_LIMIT = re.compile(rf"\s*({NAME_PATTERN})\s*(<=|>=|==?)\s*([-+]?{NUMBER_PATTERN})\s*")
_DEFAULT_COSTS = ("jerk", "collisions", "actions", "distance", "ticks")
_NEED_A_GOAL = ("success", "time_to_goal", PATH_EFFICIENCY)


@dataclass(frozen=True)
class Constraint:
    """A limit on a measure's mean."""

    text: str
    measure: str
    low: float
    high: float

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        """Read a limit such as 'jerk<=2'."""
        if not (match := _LIMIT.fullmatch(text.lower())):
            raise UserError(f"{text!r:.60} should be like 'collisions=0', 'jerk<=2' or 'success>=0.9'")
        measure, relation, limit = match[1], match[2], float(match[3])
        low, high = -np.inf if relation == "<=" else limit, np.inf if relation == ">=" else limit
        return cls(text.strip(), measure, low, high)

    def violation(self, scenes: Sequence[SceneInfo], by_map: Sequence[Sequence[Result]]) -> float:
        """By how much the runs' mean misses the limit. Failed runs count against it on either side."""
        misses = [
            better * (limit - penalized_mean(self.measure, scenes, by_map, better))
            for limit, better in ((self.low, HIGHER), (self.high, LOWER))
            if math.isfinite(limit)
        ]
        return float(np.max([*misses, 0]))


@dataclass(frozen=True)
class Criteria:
    """The objective, constraints and trade-off of a search."""

    objective: Objective
    constraints: Sequence[Constraint]
    tradeoff: Mapping[str, int]
    """Two measures, and which way each is better."""
    measures: Sequence[str] = ()
    """All whose means are kept for each candidate."""

    @classmethod
    def of(
        cls,
        scene: Scene,
        maximize: str | None,
        minimize: str | None,
        require: Sequence[str],
        tradeoff: Sequence[str],
    ) -> "Criteria":
        """Parse the options of `tune`. With no objective given, the scene's default is used."""
        if maximize is not None and minimize is not None:
            raise UserError("give --maximize or --minimize, not both; a sum can have negative weights")
        text, direction = (maximize, HIGHER) if minimize is None else (minimize, LOWER)
        with located("--maximize" if direction == HIGHER else "--minimize"):
            objective = (
                Objective.default(SceneInfo.of(scene)) if text is None else Objective.parse(text, direction)
            )
        with located("--require"):
            constraints = [Constraint.parse(each) for each in require]
        traded = dict.fromkeys((measure.strip().lower() for measure in tradeoff), HIGHER)
        if tradeoff and len(traded) != 2:
            raise UserError("--tradeoff: name two measures, such as following,jerk")
        return cls(objective, constraints, traded)

    def __str__(self) -> str:
        return ", keeping ".join([str(self.objective), *(constraint.text for constraint in self.constraints)])

    @property
    def _named(self) -> list[str]:
        """The measures that the objective, the constraints and the trade-off name."""
        limited = [constraint.measure for constraint in self.constraints]
        return list(dict.fromkeys([*self.objective.weights, *limited, *self.tradeoff]))

    def with_needed_measures(self, scene: Scene) -> Scene:
        """The scene, taking every measure that the criteria name."""
        return with_measures(scene, [measure for measure in self._named if measure in MEASURE_NAMES])

    def checked(self, scene: SceneInfo, sample: Result) -> "Criteria":
        """The criteria, checked against a sample result, and with the default trade-off if none was given."""
        own = measure_keys(sample)
        for measure in self._named:
            if measure in _NEED_A_GOAL and not (
                scene.has_goal or (scene.game and measure in OUTCOME_MEASURES)
            ):
                raise UserError(
                    f"{measure} needs a scene with a goal, such as race, or --set world.goal=true"
                )
            if measure not in (*own, *OUTCOME_MEASURES):
                raise unknown(
                    "measure", measure, {*own, *OUTCOME_MEASURES, *(() if scene.abstract else MEASURE_NAMES)}
                )
        gain = next(iter(self.objective.weights))
        pair = list(self.tradeoff) or [
            gain,
            next(cost for cost in _DEFAULT_COSTS if cost in own and cost != gain),
        ]
        tradeoff = {
            each: self.better(each, scene) or direction
            for each, direction in zip(pair, (HIGHER, LOWER), strict=True)
        }
        return replace(self, tradeoff=tradeoff, measures=list(dict.fromkeys([*self._named, *own])))

    def better(self, measure: str, scene: SceneInfo) -> int:
        """Which way a measure is sought, or else is better in itself."""
        return self.objective.better(measure) or scene.measure(measure).better

    def unmet(self, arm: Arm) -> list[str]:
        """The constraints that its runs break."""
        scenes, by_map = [part.info for part in arm.by_map()], [part.runs for part in arm.by_map()]
        return [each.text for each in self.constraints if each.violation(scenes, by_map)]
