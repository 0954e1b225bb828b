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
from scenes.experiments.jobs import ERROR
from scenes.experiments.search.aims import Aims
from scenes.experiments.search.axes import Span
from scenes.experiments.search.bench import Bench, Candidate
from scenes.experiments.search.holdout import Holdout
from scenes.experiments.search.insight import importance, pareto_front
from scenes.experiments.search.methods import Plan, search
from scenes.experiments.search.space import Space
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
    best: dict[str, Value]
    """The varied settings. `scene` has them."""
    holdout: Holdout
    candidates: list[Candidate]
    winner: Candidate
    """The best candidate, as it did on all its training seeds."""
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
    def scene(self) -> Scene:
        return self.holdout.after.scenes[0]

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
    aims = aims.checked(scenes[0], samples[0])
    means = Means(workers, cluster, Path(out) if out else None, overwrite, progress)
    outputs = BEST_FILE, RUNS_FILE, CANDIDATES_FILE, REPORT_FILE
    with Study(scenes, ["tune", repr((space.axes, aims, plan))], plan.runs, means, outputs) as study:
        tuning = _tuning(Bench(study, space, aims), scenes, aims, plan)
        journal = study.journal
        if out and journal.wants(BEST_FILE):
            save_scene(tuning.scene, Path(out, BEST_FILE), overwrite=True)
        if journal.wants(RUNS_FILE):
            journal.deliver(RUNS_FILE, as_csv(tuning.runs))
        if journal.wants(CANDIDATES_FILE):
            journal.deliver(CANDIDATES_FILE, as_csv([tuning.row(each) for each in tuning.candidates]))
        if journal.wants(REPORT_FILE):
            from scenes.experiments.report.tuned import tuning_report  # matplotlib is slow to import

            journal.deliver(REPORT_FILE, tuning_report(tuning))
    return tuning


def _tuning(bench: Bench, scenes: Sequence[Scene], aims: Aims, plan: Plan) -> Tuning:
    candidates, winner = search(bench, plan)
    failures_in(list(bench.made.values()))
    if math.isnan(winner.objective):
        raise UserError(f"no run has a value for '{aims.objective.text}' with this brain and scene")
    holdout = Holdout.of(bench, scenes, winner.changes, aims.objective, plan.fresh)
    runs: list[dict[str, object]] = []
    for (_, order), result in bench.made.items():
        stage = "training" if order.seed in plan.playoff else "after" if order.changes else "before"
        runs.append({"stage": stage, **dict(order.changes), **result})
    axes, front = bench.space.axes, pareto_front(candidates, aims.tradeoff)
    failures = [
        {**run, "settings": ",".join(assignments(order.changes))}
        for (_, order), run in bench.made.items()
        if ERROR in run
    ]
    found = dict(winner.changes), holdout, candidates, winner, importance(axes, candidates), front
    return Tuning(*found, runs, failures, bench.space, aims, plan)
