"""The starting settings beside the best, on seeds that the search never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from scenes.experiments.meanings import measures_in
from scenes.experiments.populations import Changes, variant
from scenes.experiments.search.bench import Bench
from scenes.experiments.search.objective import Objective
from scenes.experiments.verdicts import Difference, Entrant, differences
from scenes.scene import Scene

OBJECTIVE = "objective"


@dataclass(frozen=True)
class Holdout:
    """The objective is among the measures of `before` and `after`, and comes first in `differences`."""

    seeds: range
    before: Entrant
    after: Entrant
    differences: list[Difference]

    @classmethod
    def of(
        cls, bench: Bench, scenes: Sequence[Scene], best: Changes, objective: Objective, seeds: range
    ) -> "Holdout":
        results = bench.run([(), best], seeds)
        measures = measures_in(scenes[0], [run for side in results for runs in side for run in runs])
        sides = []
        for name, changes, side in zip(("start", "tuned"), ((), best), results, strict=True):
            parts = []
            for scene, runs in zip(scenes, side, strict=True):
                part = Entrant.of(name, variant(scene, changes), runs, measures)
                parts.append(
                    replace(part, values={OBJECTIVE: objective.values(scene, runs)[None], **part.values})
                )
            sides.append(Entrant.pooling(parts))
        before, after = sides
        # The objective was named beforehand, so it is tested by itself. The other measures are one family.
        found = differences([(before, after)], [OBJECTIVE], objective.direction)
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
