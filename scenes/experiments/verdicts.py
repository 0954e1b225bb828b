"""What a set of runs comes to, and what may be said of the differences between two sets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scenes.experiments.meanings import is_yes_or_no, meaning, values_of
from scenes.experiments.statistics import LEVEL, Estimate, estimate, holm, paired
from scenes.results import Result
from scenes.scene import Scene
from world.arrays import Floats

ALL_MAPS = "all maps"
SAME = "the same on every seed"


@dataclass(frozen=True, eq=False)
class Entrant:
    """One brain's runs on one map or on all, map by map, and what they measured as arrays of [map, seed]."""

    map: str | None
    brain: str
    scenes: Sequence[Scene]
    runs: Sequence[Result]
    values: Mapping[str, Floats]
    cpu_seconds: float = 0
    parts: "Sequence[Entrant]" = ()

    @classmethod
    def of(
        cls, brain: str, scene: Scene, runs: Sequence[Result], measures: Sequence[str], cpu_seconds: float = 0
    ) -> "Entrant":
        values = {measure: values_of(measure, scene, runs)[None] for measure in measures}
        return cls(scene.map_name, brain, [scene], runs, values, cpu_seconds)

    @classmethod
    def pooling(cls, parts: "Sequence[Entrant]") -> "Entrant":
        """The same brain on several maps."""
        if len(parts) == 1:
            return parts[0]
        values = {measure: np.vstack([part.values[measure] for part in parts]) for measure in parts[0].values}
        scenes = [scene for part in parts for scene in part.scenes]
        runs = [run for part in parts for run in part.runs]
        return cls(
            ALL_MAPS, parts[0].brain, scenes, runs, values, sum(part.cpu_seconds for part in parts), parts
        )

    def by_map(self) -> "Sequence[Entrant]":
        return self.parts or [self]

    @cached_property
    def cpu_seconds_a_tick(self) -> float | None:
        """Of everything from building the world to the measures. Unlike the runs, it varies."""
        ticks = sum(int(run["ticks"] or 0) for run in self.runs)
        return self.cpu_seconds / ticks if ticks else None

    @cached_property
    def outcomes(self) -> dict[str, int]:
        return dict(Counter(str(run["outcome"]) for run in self.runs).most_common())

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return {name: estimate(sample, is_yes_or_no(name, self.runs)) for name, sample in self.values.items()}


@dataclass(frozen=True)
class Difference:
    """`second` less `first`, on the same worlds and seeds."""

    map: str | None
    measure: str
    first: str
    second: str
    estimate: Estimate
    p_value: float | None
    """None if there is nothing to test."""
    adjusted_p_value: float | None = None
    """Allowing for all the other tests of its study."""
    found: bool = False
    better: str | None = None
    verdict: str = ""


def differences(
    pairs: Sequence[tuple[Entrant, Entrant]], measures: Sequence[str], direction: int | None = None
) -> list[Difference]:
    """As one family of tests. `direction` says which way is better, if the measures' names do not."""
    untold, directions = [], []
    for first, second in pairs:
        for measure in measures:
            yes_or_no = is_yes_or_no(measure, first.runs)
            change = paired(first.values[measure], second.values[measure], yes_or_no)
            untold.append(Difference(first.map, measure, first.brain, second.brain, *change))
            directions.append(direction or meaning(measure, first.scenes[0]).better)
    adjusted = iter(holm([each.p_value for each in untold if each.p_value is not None]))
    return [
        _told(each if each.p_value is None else replace(each, adjusted_p_value=next(adjusted)), way)
        for each, way in zip(untold, directions, strict=True)
    ]


def _told(difference: Difference, direction: int) -> Difference:
    change = difference.estimate
    if change.mean is None:
        return replace(difference, verdict="no seed gives both a value")
    if difference.adjusted_p_value is None:
        same = change.mean == 0 and change.low is not None
        return replace(difference, verdict=SAME if same else "too few runs to tell")
    if difference.adjusted_p_value >= LEVEL:
        return replace(difference, verdict="the data cannot tell")
    if not direction:
        higher = difference.second if change.mean > 0 else difference.first
        return replace(difference, found=True, verdict=f"{higher} has more")
    better = difference.second if change.mean * direction > 0 else difference.first
    return replace(difference, found=True, better=better, verdict=f"{better} is better")
