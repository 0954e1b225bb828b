"""The objective, constraints and trade-off of one search, checked against what its scene can measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scenes.definition.scene import Scene
from scenes.experiments.meanings import OF_OUTCOMES, measures_of, measuring
from scenes.experiments.scene_info import SceneInfo
from scenes.experiments.search.objective import Constraint, Objective
from scenes.experiments.significance import Arm
from scenes.measures import MEASURE_NAMES, PATH_EFFICIENCY
from scenes.measures.info import HIGHER, LOWER
from scenes.simulation.results import Result
from world.core.errors import UserError, located, unknown

_USUAL_COSTS = ("jerk", "collisions", "actions", "distance", "ticks")
_NEED_A_GOAL = ("success", "time_to_goal", PATH_EFFICIENCY)


@dataclass(frozen=True)
class Aims:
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
    ) -> "Aims":
        if maximize is not None and minimize is not None:
            raise UserError("give --maximize or --minimize, not both; a sum can have negative weights")
        text, direction = (maximize, HIGHER) if minimize is None else (minimize, LOWER)
        with located("--maximize" if direction == HIGHER else "--minimize"):
            objective = (
                Objective.usual(SceneInfo.of(scene)) if text is None else Objective.parse(text, direction)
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
        limited = [constraint.measure for constraint in self.constraints]
        return list(dict.fromkeys([*self.objective.weights, *limited, *self.tradeoff]))

    def measured_in(self, scene: Scene) -> Scene:
        return measuring(scene, [measure for measure in self._named if measure in MEASURE_NAMES])

    def checked(self, scene: SceneInfo, sample: Result) -> "Aims":
        """Completed from a sample of the scene's results."""
        own = measures_of(sample)
        for measure in self._named:
            if measure in _NEED_A_GOAL and not (scene.has_goal or (scene.game and measure in OF_OUTCOMES)):
                raise UserError(
                    f"{measure} needs a scene with a goal, such as race, or --set world.goal=true"
                )
            if measure not in (*own, *OF_OUTCOMES):
                raise unknown(
                    "measure", measure, {*own, *OF_OUTCOMES, *(() if scene.abstract else MEASURE_NAMES)}
                )
        gain = next(iter(self.objective.weights))
        pair = list(self.tradeoff) or [
            gain,
            next(cost for cost in _USUAL_COSTS if cost in own and cost != gain),
        ]
        tradeoff = {
            each: self.better(each, scene) or way for each, way in zip(pair, (HIGHER, LOWER), strict=True)
        }
        return replace(self, tradeoff=tradeoff, measures=list(dict.fromkeys([*self._named, *own])))

    def better(self, measure: str, scene: SceneInfo) -> int:
        """Which way a measure is sought, or else is better in itself."""
        return self.objective.better(measure) or scene.measure(measure).better

    def unmet(self, arm: Arm) -> list[str]:
        """The constraints that its runs break."""
        scenes, by_map = [part.info for part in arm.by_map()], [part.runs for part in arm.by_map()]
        return [each.text for each in self.constraints if each.excess(scenes, by_map)]
