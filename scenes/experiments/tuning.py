"""The result of `tune`: the best settings, how they did on fresh seeds, and all that were tried."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scenes.definition.scene import Scene
from scenes.experiments.analysis.objective import OBJECTIVE
from scenes.experiments.analysis.scene_info import SceneInfo
from scenes.experiments.analysis.statistics import Estimate
from scenes.experiments.execution.checks import check_not_all_failed
from scenes.experiments.search.criteria import Criteria
from scenes.experiments.search.evaluator import Candidate, Evaluator, count_ties
from scenes.experiments.search.holdout import Holdout
from scenes.experiments.search.methods import SearchPlan
from scenes.experiments.search.sensitivity import curve, importance, pareto_front
from scenes.experiments.search.space import Level, Space
from scenes.experiments.search.summary import SearchSummary
from scenes.simulation.batching import variant
from scenes.simulation.results import Result
from world.core.errors import UserError
from world.parameters import Value


@dataclass(frozen=True)
class Tuning:
    """What a search found."""

    best: dict[str, Value]
    """The varied settings. It is empty if the search was `tied`."""
    scene: Scene | None
    """The first map's scene, with the `best` settings. A tuning that is read from a folder has none."""
    tied: bool
    """Whether every setting scored the same, so that none is best."""
    holdout: Holdout
    candidates: list[Candidate]
    winner: Candidate
    """The best candidate, as it did on all its training seeds. If all are tied, it is the first."""
    importance: dict[str, float]
    front: list[Candidate]
    """The trade-off between the two measures of `criteria.tradeoff`."""
    runs: list[dict[str, object]]
    """Every result, with its `stage` and the varied settings."""
    failures: list[Result]
    space: Space
    criteria: Criteria
    plan: SearchPlan

    @property
    def stopped_early(self) -> bool:
        """Whether evolution converged before it had tried as many settings as the budget allows."""
        return self.plan.method == "evolve" and len(self.candidates) < self.plan.candidates

    @property
    def tied_with_best(self) -> int:
        """How many other settings scored the same as the winner on the seeds that all were tried on."""
        [chosen] = (each for each in self.candidates if each.levels == self.winner.levels)
        return count_ties(self.candidates, chosen) - 1

    def curve(self, place: int) -> dict[Level, Estimate]:
        """The objective at each value of one axis of a grid."""
        return curve(self.candidates, place, self.holdout.before.measures[OBJECTIVE])

    @property
    def unmet(self) -> list[str]:
        """The constraints that the best settings break on the fresh seeds."""
        return self.criteria.unmet(self.holdout.after)

    def row(self, candidate: Candidate) -> dict[str, object]:
        """A candidate's values and means, as a row of candidates.csv."""
        means = {"objective": candidate.objective, **candidate.means}
        return {
            **{axis.name: level for axis, level in zip(self.space.axes, candidate.levels, strict=True)},
            "feasible": not candidate.violation,
            **{name: None if math.isnan(mean) else mean for name, mean in means.items()},
        }

    def as_json(self) -> dict[str, Any]:
        """What `animats tune --json` prints."""
        return {
            "best": self.best,
            "tied": self.tied,
            "tied_with_best": self.tied_with_best,
            "stopped_early": self.stopped_early,
            "holdout": self.holdout.as_json(),
            "objective": str(self.criteria.objective),
            "method": self.plan.method,
            "feasible": not self.winner.violation,
            "unmet": self.unmet,
            "training": {"first_seed": self.plan.playoff.start, "seeds": len(self.plan.playoff)},
            "runs_used": len(self.runs),
            "importance": self.importance,
            "tradeoff": {
                "measures": list(self.criteria.tradeoff),
                "front": [self.row(each) for each in self.front],
            },
            "candidates": [self.row(candidate) for candidate in self.candidates],
            "failures": self.failures,
        }


def tuning_of(
    evaluator: Evaluator,
    candidates: list[Candidate],
    finalists: Sequence[Candidate],
    infos: Sequence[SceneInfo],
    criteria: Criteria,
    plan: SearchPlan,
    scenes: Sequence[Scene] = (),
) -> Tuning:
    """Try the first finalist on the fresh seeds, and sum up the search. `scenes` only allow replays."""
    winner = finalists[0]
    tied = all(count_ties(group, group[0]) == len(group) for group in (candidates, finalists))
    check_not_all_failed(list(evaluator.run_results.values()))
    if math.isnan(winner.objective):
        raise UserError(f"no run has a value for '{criteria.objective.text}' with this brain and scene")
    sides = (), winner.changes
    variants = [[variant(scene, changes) for scene in scenes] for changes in sides] if scenes else []
    names = "start", "one tried" if tied else "tuned"
    holdout = Holdout.of(
        evaluator.run(sides, plan.fresh), infos, criteria.objective, plan.fresh, variants, names
    )
    summary = SearchSummary(infos, evaluator.run_results, plan.fresh.start, criteria.objective, str(criteria))
    axes, front = evaluator.space.axes, pareto_front(candidates, criteria.tradeoff)
    best, scene = {} if tied else dict(winner.changes), variants[not tied][0] if scenes else None
    found = best, scene, tied, holdout, candidates, winner, importance(axes, candidates), front
    return Tuning(*found, summary.runs, summary.failures, evaluator.space, criteria, plan)
