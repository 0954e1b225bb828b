"""Trying settings: all that are asked for at once run as one population."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scenes.experiments.execution.batching import Changes, RunRequest
from scenes.experiments.meanings import failed
from scenes.experiments.scene_info import SceneInfo
from scenes.experiments.search.aims import Aims
from scenes.experiments.search.axes import Level
from scenes.experiments.search.objective import judged_mean, mean_of
from scenes.experiments.search.space import Space
from scenes.simulation.results import Result
from world.core.arrays import Floats

Runner = Callable[[Sequence[Sequence[RunRequest]]], list[list[Result]]]
"""From requests to results, as [map][request]."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """Settings, and how they did."""

    levels: tuple[Level, ...]
    """Its value on each axis."""
    changes: Changes
    objectives: Floats
    """[map, seed]"""
    means: dict[str, float]
    """Of every measure, over the runs that have it. A failed run has the worst value."""
    objective: float
    excess: float
    """0 if it keeps the constraints. A run that fails breaks them."""
    loss: float

    @property
    def standing(self) -> tuple[float, float]:
        """Lower is better: keeping the constraints comes before the objective."""
        return self.excess, self.loss


def ties(candidates: Sequence[Candidate], other: Candidate) -> int:
    """How many of the candidates have the same standing as `other`, but for rounding."""
    standings = [candidate.standing for candidate in candidates]
    return int(np.isclose(standings, other.standing, rtol=1e-12, atol=1e-12).all(axis=1).sum())


class Evaluator:
    """Runs settings on the maps of a study, and scores them as candidates."""

    def __init__(self, runner: Runner, scenes: Sequence[SceneInfo], space: Space, aims: Aims) -> None:
        self._runner, self.space, self._aims = runner, space, aims
        self._scenes = scenes
        self.made: dict[tuple[int, RunRequest], Result] = {}
        """Every run so far, by its map's number and its request."""
        self.rounds: list[list[tuple[Level, ...]]] = []
        """The settings of each call to `judge`."""

    def run(self, settings: Sequence[Changes], seeds: range) -> list[list[list[Result]]]:
        """Results as [settings][map][seed]."""
        requests = [RunRequest(changes, seed) for changes in settings for seed in seeds]
        results = self._runner([requests] * len(self._scenes))
        for number, own in enumerate(results):
            self.made.update(
                ((number, request), result) for request, result in zip(requests, own, strict=True)
            )
        firsts = range(0, len(requests), len(seeds))
        return [[own[first : first + len(seeds)] for own in results] for first in firsts]

    def judge(self, choices: Sequence[tuple[Level, ...]], seeds: range) -> list[Candidate]:
        self.rounds.append(list(choices))
        results = self.run([self.space.changes(levels) for levels in choices], seeds)
        return [self._candidate(levels, own) for levels, own in zip(choices, results, strict=True)]

    def _candidate(self, levels: tuple[Level, ...], results: Sequence[Sequence[Result]]) -> Candidate:
        aims, scenes = self._aims, self._scenes
        objectives = np.array([aims.objective.values(*pair) for pair in zip(scenes, results, strict=True)])
        ways = {measure: aims.better(measure, scenes[0]) for measure in aims.measures} | {**aims.tradeoff}
        means = {measure: judged_mean(measure, scenes, results, way) for measure, way in ways.items()}
        objective = mean_of(objectives)
        excess = sum(constraint.excess(scenes, results) for constraint in aims.constraints)
        excess += sum(failed(run) for runs in results for run in runs)
        loss = -aims.objective.direction * objective
        standing = (math.inf, math.inf) if math.isnan(excess + loss) else (excess, loss)
        return Candidate(levels, self.space.changes(levels), objectives, means, objective, *standing)
