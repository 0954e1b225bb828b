"""Searching for better settings."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scenes.api import FilePath, all_loaded
from scenes.experiments.checks import check_runnable, failures_in
from scenes.experiments.commands import assignments
from scenes.experiments.comparison import REPORT_FILE, RUNS_FILE
from scenes.experiments.meanings import failed
from scenes.experiments.populations import variant
from scenes.experiments.scene_info import SceneInfo
from scenes.experiments.search.aims import Aims
from scenes.experiments.search.axes import Level, Span
from scenes.experiments.search.evaluator import Candidate, Evaluator, ties
from scenes.experiments.search.holdout import Holdout
from scenes.experiments.search.methods import Plan, search
from scenes.experiments.search.objective import OBJECTIVE
from scenes.experiments.search.sensitivity import curve, importance, pareto_front
from scenes.experiments.search.space import Space
from scenes.experiments.statistics import Estimate
from scenes.experiments.study import Means, Progress, Study
from scenes.experiments.tables import as_csv
from scenes.results import Result
from scenes.scene import Scene
from scenes.scene_toml import save_scene
from world.errors import UserError, located
from world.parameters import Value

BEST_FILE, CANDIDATES_FILE = "best.toml", "candidates.csv"


@dataclass(frozen=True)
class Tuning:
    """What a search found."""

    best: dict[str, Value]
    """The varied settings. It is empty if the search was `tied`."""
    scene: Scene
    """The first map's scene, with the `best` settings."""
    tied: bool
    """Whether every setting scored the same, so that none is best."""
    holdout: Holdout
    candidates: list[Candidate]
    winner: Candidate
    """The best candidate, as it did on all its training seeds. If all are tied, it is the first."""
    importance: dict[str, float]
    front: list[Candidate]
    """The trade-off between the two measures of `aims.tradeoff`."""
    runs: list[dict[str, object]]
    """Every result, with its `stage` and the varied settings."""
    failures: list[Result]
    space: Space
    aims: Aims
    plan: Plan

    @property
    def stopped_early(self) -> bool:
        """Whether evolution converged before it had tried as many settings as the budget allows."""
        return self.plan.method == "evolve" and len(self.candidates) < self.plan.candidates

    @property
    def tied_with_best(self) -> int:
        """How many other settings scored the same as the winner on the seeds that all were tried on."""
        [chosen] = (each for each in self.candidates if each.levels == self.winner.levels)
        return ties(self.candidates, chosen) - 1

    def curve(self, place: int) -> dict[Level, Estimate]:
        """The objective at each value of one axis of a grid."""
        return curve(self.candidates, place, self.holdout.before.measures[OBJECTIVE])

    @property
    def unmet(self) -> list[str]:
        """The constraints that the best settings break on the fresh seeds."""
        return self.aims.unmet(self.holdout.after)

    def row(self, candidate: Candidate) -> dict[str, object]:
        means = {"objective": candidate.objective, **candidate.means}
        return {
            **{axis.name: level for axis, level in zip(self.space.axes, candidate.levels, strict=True)},
            "feasible": not candidate.excess,
            **{name: None if math.isnan(mean) else mean for name, mean in means.items()},
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "best": self.best,
            "tied": self.tied,
            "tied_with_best": self.tied_with_best,
            "stopped_early": self.stopped_early,
            "holdout": self.holdout.as_json(),
            "objective": str(self.aims.objective),
            "method": self.plan.method,
            "feasible": not self.winner.excess,
            "unmet": self.unmet,
            "training": {"first_seed": self.plan.playoff.start, "seeds": len(self.plan.playoff)},
            "runs_used": len(self.runs),
            "importance": self.importance,
            "tradeoff": {
                "measures": list(self.aims.tradeoff),
                "front": [self.row(each) for each in self.front],
            },
            "candidates": [self.row(candidate) for candidate in self.candidates],
            "failures": self.failures,
        }


def tune(
    scene: FilePath | Scene | Sequence[FilePath | Scene],
    vary: Mapping[str, Span] | None = None,
    *,
    maximize: str | None = None,
    minimize: str | None = None,
    require: Sequence[str] = (),
    tradeoff: Sequence[str] = (),
    method: str = "evolve",
    budget: int = 4000,
    seeds: int | None = None,
    holdout: int | None = None,
    first_seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Tuning:
    """Pick settings on training seeds and report on fresh ones, in at most `budget` runs.

    Several scenes are one brain on several maps. `out` is a folder for best.toml, the runs, the candidates
    and a report; without it nothing is written. A call that is interrupted resumes when it is repeated.
    """
    scenes = all_loaded(scene)
    if len({each.spec for each in scenes}) != 1:
        raise UserError("tune takes one brain; use `animats compare` for more")
    aims = Aims.of(scenes[0], maximize, minimize, require, tradeoff)
    scenes = [aims.measured_in(each) for each in scenes]
    with located("--vary"):
        space = Space(scenes[0], vary or {})
    plan = Plan.of(method.lower(), space, budget, len(scenes), first_seed, seeds, holdout)
    samples = [check_runnable(each, plan.training) for each in scenes]
    infos = [SceneInfo.of(each) for each in scenes]
    aims = aims.checked(infos[0], samples[0])
    means = Means(workers, cluster, Path(out) if out else None, overwrite, progress)
    outputs = BEST_FILE, RUNS_FILE, CANDIDATES_FILE, REPORT_FILE
    with Study(scenes, ["tune", repr((space.axes, aims, plan))], plan.runs, means, outputs) as study:
        tuning = _tuning(Evaluator(study, infos, space, aims), scenes, infos, aims, plan)
        journal = study.journal
        if out and journal.wants(BEST_FILE):
            if tuning.tied:  # the best of a study that this one replaces must not pass for its own
                Path(out, BEST_FILE).unlink(missing_ok=True)
            else:
                save_scene(tuning.scene, Path(out, BEST_FILE), overwrite=True)
        if journal.wants(RUNS_FILE):
            journal.deliver(RUNS_FILE, as_csv(tuning.runs))
        if journal.wants(CANDIDATES_FILE):
            journal.deliver(CANDIDATES_FILE, as_csv([tuning.row(each) for each in tuning.candidates]))
        if journal.wants(REPORT_FILE):
            from scenes.experiments.report.tuned import tuning_report  # matplotlib is slow to import

            journal.deliver(REPORT_FILE, tuning_report(tuning))
    return tuning


def _tuning(
    evaluator: Evaluator, scenes: Sequence[Scene], infos: Sequence[SceneInfo], aims: Aims, plan: Plan
) -> Tuning:
    candidates, finalists = search(evaluator, plan)
    winner = finalists[0]
    tied = all(ties(group, group[0]) == len(group) for group in (candidates, finalists))
    failures_in(list(evaluator.made.values()))
    if math.isnan(winner.objective):
        raise UserError(f"no run has a value for '{aims.objective.text}' with this brain and scene")
    sides = (), winner.changes
    variants = [[variant(scene, changes) for scene in scenes] for changes in sides]
    names = "start", "one tried" if tied else "tuned"
    holdout = Holdout.of(evaluator.run(sides, plan.fresh), infos, aims.objective, plan.fresh, variants, names)
    runs: list[dict[str, object]] = []
    for (_, order), result in evaluator.made.items():
        stage = "training" if order.seed in plan.playoff else "after" if order.changes else "before"
        runs.append({"stage": stage, **dict(order.changes), **result})
    axes, front = evaluator.space.axes, pareto_front(candidates, aims.tradeoff)
    failures = [
        {**run, "settings": ",".join(assignments(order.changes))}
        for (_, order), run in evaluator.made.items()
        if failed(run)
    ]
    best, scene = ({}, scenes[0]) if tied else (dict(winner.changes), variants[1][0])
    found = best, scene, tied, holdout, candidates, winner, importance(axes, candidates), front
    return Tuning(*found, runs, failures, evaluator.space, aims, plan)
