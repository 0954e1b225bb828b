"""The starting settings beside the best, on seeds that the search never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scenes.definition.scene import Scene
from scenes.experiments.analysis.measure_values import reported_measures
from scenes.experiments.analysis.objective import OBJECTIVE, Objective
from scenes.experiments.analysis.scene_info import SceneInfo
from scenes.experiments.analysis.significance import Arm, Difference, differences
from scenes.simulation.results import Result


@dataclass(frozen=True)
class Holdout:
    """Two arms on fresh seeds. The objective is among their measures, and comes first in `differences`."""

    seeds: range
    before: Arm
    after: Arm
    differences: list[Difference]

    @classmethod
    def of(
        cls,
        results: Sequence[Sequence[Sequence[Result]]],
        infos: Sequence[SceneInfo],
        objective: Objective,
        seeds: range,
        scenes: Sequence[Sequence[Scene]] = (),
        names: tuple[str, str] = ("start", "tuned"),
    ) -> "Holdout":
        """The test of results given as [before or after][map][seed]. `scenes`, alike, allow replays."""
        measures = reported_measures(infos[0], [run for side in results for runs in side for run in runs])
        sides = []
        for number, (name, side) in enumerate(zip(names, results, strict=True)):
            parts = [
                Arm.of(name, info, runs, measures, scene=scenes[number][place] if scenes else None)
                for place, (info, runs) in enumerate(zip(infos, side, strict=True))
            ]
            sides.append(Arm.pooled([objective.added_to(part) for part in parts]))
        before, after = sides
        # The objective was named beforehand, so it is tested by itself. The other measures are one family.
        found = differences([(before, after)], [OBJECTIVE])
        return cls(seeds, before, after, found + differences([(before, after)], measures))

    def as_json(self) -> dict[str, Any]:
        before, after = self.before.estimates, self.after.estimates
        by_measure = {
            each.measure: {
                "before": before[each.measure].mean,
                "after": after[each.measure].mean,
                "difference": each.estimate.mean,
                "before_interval": before[each.measure].interval,
                "after_interval": after[each.measure].interval,
                "difference_interval": each.estimate.interval,
                "verdict": each.verdict,
            }
            for each in self.differences
        }
        return {
            **by_measure.pop(OBJECTIVE),
            "first_seed": self.seeds.start,
            "seeds": len(self.seeds),
            "outcomes": {"before": self.before.outcomes, "after": self.after.outcomes},
            "measures": by_measure,
        }
