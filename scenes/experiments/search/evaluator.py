"""Evaluating settings. All that are asked for at once run as one batch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scenes.experiments.analysis.measure_values import failed, mean_of, penalized_mean
from scenes.experiments.analysis.scene_info import SceneInfo
from scenes.experiments.search.criteria import Criteria
from scenes.experiments.search.space import Level, Space
from scenes.simulation.batching import Changes, RunRequest
from scenes.simulation.results import Result
from world.core.arrays import Floats

Runner = Callable[[Sequence[Sequence[RunRequest]]], list[list[Result]]]
"""From requests to results, as [map][request]."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One choice of settings, and how it did on its seeds."""

    levels: tuple[Level, ...]
    """Its value on each axis."""
    changes: Changes
    objectives: Floats
    """The objective in each run, as [map, seed]."""
    means: dict[str, float]
    """The mean of every measure, over the runs that have it. A failed run has the worst value."""
    objective: float
    violation: float
    """0 if it keeps the constraints. A run that fails breaks them."""
    loss: float
    """The objective, with its sign such that lower is better."""

    @property
    def sort_key(self) -> tuple[float, float]:
        """The violation and then the loss, so that keeping the constraints comes first. Lower is better."""
        return self.violation, self.loss


def count_ties(candidates: Sequence[Candidate], other: Candidate) -> int:
    """How many of the candidates score the same as `other`, but for rounding."""
    standings = [candidate.sort_key for candidate in candidates]
    return int(np.isclose(standings, other.sort_key, rtol=1e-12, atol=1e-12).all(axis=1).sum())


class Evaluator:
    """Runs settings on the maps of a study, and scores them as candidates."""

    def __init__(self, runner: Runner, scenes: Sequence[SceneInfo], space: Space, criteria: Criteria) -> None:
        self._runner, self.space, self._aims = runner, space, criteria
        self._scenes = scenes
        self.run_results: dict[tuple[int, RunRequest], Result] = {}
        """Every run so far, by its map's number and its request."""
        self.rounds: list[list[tuple[Level, ...]]] = []
        """The settings of each call to `evaluate`."""

    def run(self, settings: Sequence[Changes], seeds: range) -> list[list[list[Result]]]:
        """Run each of the settings on every map and seed. Returns [settings][map][seed]."""
        requests = [RunRequest(changes, seed) for changes in settings for seed in seeds]
        results = self._runner([requests] * len(self._scenes))
        for number, own in enumerate(results):
            self.run_results.update(
                ((number, request), result) for request, result in zip(requests, own, strict=True)
            )
        firsts = range(0, len(requests), len(seeds))
        return [[own[first : first + len(seeds)] for own in results] for first in firsts]

    def evaluate(self, choices: Sequence[tuple[Level, ...]], seeds: range) -> list[Candidate]:
        """A candidate for each choice of levels, scored on these seeds."""
        self.rounds.append(list(choices))
        results = self.run([self.space.changes(levels) for levels in choices], seeds)
        return [self._candidate(levels, own) for levels, own in zip(choices, results, strict=True)]

    def _candidate(self, levels: tuple[Level, ...], results: Sequence[Sequence[Result]]) -> Candidate:
        criteria, scenes = self._aims, self._scenes
        objectives = np.array(
            [criteria.objective.values(*pair) for pair in zip(scenes, results, strict=True)]
        )
        directions = {measure: criteria.better(measure, scenes[0]) for measure in criteria.measures} | {
            **criteria.tradeoff
        }
        means = {
            measure: penalized_mean(measure, scenes, results, direction)
            for measure, direction in directions.items()
        }
        objective = mean_of(objectives)
        violation = sum(constraint.violation(scenes, results) for constraint in criteria.constraints)
        violation += sum(failed(run) for runs in results for run in runs)
        loss = -criteria.objective.direction * objective
        sort_key = (math.inf, math.inf) if math.isnan(violation + loss) else (violation, loss)
        return Candidate(levels, self.space.changes(levels), objectives, means, objective, *sort_key)
