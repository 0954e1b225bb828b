"""The order of the arms of a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scenes.experiments.analysis.objective import OBJECTIVE, Objective
from scenes.experiments.analysis.significance import Arm, paired_difference
from scenes.experiments.analysis.statistics import LEVEL, Estimate, estimate
from scenes.measures.info import HIGHER


@dataclass(frozen=True)
class Standing:
    """One brain's place. Brains that tie share a rank, and the next rank skips as many."""

    rank: int
    brain: str
    tied: bool
    runs: int
    failures: int
    estimate: Estimate
    """The mean of the ranking's objective."""
    clear_of_next: bool
    """Whether its objective beats that of the next brain by more than chance explains."""
    unless_failed: Estimate
    """Of the objective, in the runs that did not fail. It has no part in the rank."""


@dataclass(frozen=True)
class Ranking:
    """Brains over all maps, best first: by the share of their runs that failed, then by an objective's mean.

    Failures come first, so that no brain can pass another by failing.
    """

    objective: Objective
    standings: list[Standing]

    @classmethod
    def of(cls, arms: Sequence[Arm]) -> "Ranking":
        objective = Objective.for_ranking(arms[0].info)
        scored = [Arm.pooled([objective.added_to(part) for part in arm.by_map()]) for arm in arms]
        keys = {arm: _sort_key(arm, objective.direction) for arm in scored}
        scored.sort(key=keys.__getitem__)
        ordered = [keys[arm] for arm in scored]
        return cls(
            objective,
            [
                Standing(
                    ordered.index(keys[arm]) + 1,
                    arm.brain,
                    ordered.count(keys[arm]) > 1,
                    len(arm.runs),
                    arm.failures,
                    arm.estimates[OBJECTIVE],
                    following is not None and _is_clear(arm, following, math.comb(len(arms), 2)),
                    estimate(arm.unless_failed(OBJECTIVE), arm.measures[OBJECTIVE]),
                )
                for arm, following in zip(scored, [*scored[1:], None], strict=True)
            ],
        )

    @property
    def by(self) -> str:
        """The order in words."""
        way = "highest" if self.objective.direction == HIGHER else "lowest"
        return f"fewest failed runs, then {way} mean of {self.objective.text}"


def _sort_key(arm: Arm, direction: int) -> tuple[float, float]:
    """Failure rate, then loss. Rounding keeps the order of a sum's terms from breaking a tie."""
    mean = arm.estimates[OBJECTIVE].mean
    if arm.failures == len(arm.runs):
        return 1, math.inf
    return arm.failures / len(arm.runs), math.inf if mean is None else float(f"{-direction * mean:.12g}")


def _is_clear(arm: Arm, following: Arm, pairs: int) -> bool:
    """Whether the lead over the following arm is significant.

    Any of the pairs could have come out as neighbours, so the test allows for all (Bonferroni).
    """
    lead, p_value = paired_difference(following, arm, OBJECTIVE)
    ahead = (lead.mean or 0) * arm.measures[OBJECTIVE].better > 0
    return ahead and p_value is not None and p_value * pairs < LEVEL
