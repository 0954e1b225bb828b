"""Means, shares and paired differences, with 95% intervals.

Samples are arrays of [map, seed], with NaN where a run has no value. The distributions come from
scipy.special, as those of scipy.stats do, since that takes ten times as long to import.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from world.arrays import Floats

LEVEL = 0.05
"""The chance of a false finding that is accepted."""


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound the 95% interval. What there are too few runs for is None."""

    mean: float | None
    low: float | None
    high: float | None
    n: int

    @property
    def interval(self) -> list[float | None]:
        return [self.low, self.high]

    def __str__(self) -> str:
        """To the second digit of the interval's width."""
        if self.mean is None:
            return "–"
        if self.low is None or self.high is None or math.isclose(self.low, self.high):
            return brief(self.mean)
        digits = min(max(1 - math.floor(math.log10(self.high - self.low)), 0), 6)
        return "{:z.{d}f} [{:z.{d}f}, {:z.{d}f}]".format(self.mean, self.low, self.high, d=digits)


def brief(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:z.4g}"


def estimate(sample: Floats, yes_or_no: bool = False) -> Estimate:
    """Student's interval for a mean, or Clopper and Pearson's for the share of ones."""
    return _share(sample[~np.isnan(sample)]) if yes_or_no else _student(sample)[0]


def paired(first: Floats, second: Floats, yes_or_no: bool = False) -> tuple[Estimate, float | None]:
    """The mean of `second - first`, and the two-sided p-value of its being 0 if that can be tested."""
    changes = second - first
    return _change_of_share(changes[~np.isnan(changes)]) if yes_or_no else _student(changes)


def holm(p_values: Sequence[float]) -> list[float]:
    """Raised so that the chance of any falling below LEVEL by luck is at most LEVEL."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def _student(sample: Floats) -> tuple[Estimate, float | None]:
    """Runs with one seed share their random numbers, so it is the seeds that count as independent."""
    from scipy import special

    present = ~np.isnan(sample)
    if not (count := int(present.sum())):
        return Estimate(None, None, None, 0), None
    mean, axis = float(sample[present].mean()), 0 if sample.shape[1] > 1 else 1  # with one seed, the maps
    residuals = np.nansum(sample - mean, axis)[present.any(axis)]
    if (units := len(residuals)) < 2:
        return Estimate(mean, None, None, count), None
    error = math.sqrt(np.square(residuals).sum() * units / (units - 1)) / count
    if error <= 1e-12 * abs(mean):  # t would be infinite, however few the seeds: use the sign test
        return Estimate(mean, mean, mean, count), 0.5 ** (units - 1) if mean else None
    margin = float(special.stdtrit(units - 1, 1 - LEVEL / 2)) * error
    p_value = 2 * float(special.stdtr(units - 1, -abs(mean) / error))
    return Estimate(mean, mean - margin, mean + margin, count), p_value


def _share(answers: Floats) -> Estimate:
    from scipy import special

    if not (count := len(answers)):
        return Estimate(None, None, None, 0)
    ones = int(answers.sum())
    low = float(special.betaincinv(ones, count - ones + 1, LEVEL / 2)) if ones else 0.0
    high = float(special.betaincinv(ones + 1, count - ones, 1 - LEVEL / 2)) if ones < count else 1.0
    return Estimate(ones / count, low, high, count)


def _change_of_share(changes: Floats) -> tuple[Estimate, float | None]:
    """Bonett and Price's interval, and McNemar's exact test."""
    from scipy import special

    if not (count := len(changes)):
        return Estimate(None, None, None, 0), None
    gains, losses = int((changes > 0).sum()), int((changes < 0).sum())
    centre, either = (gains - losses) / (count + 2), (gains + losses + 2) / (count + 2)
    margin = float(special.ndtri(1 - LEVEL / 2)) * math.sqrt((either - centre**2) / (count + 2))
    change = Estimate((gains - losses) / count, max(centre - margin, -1.0), min(centre + margin, 1.0), count)
    if not gains + losses:
        return change, None
    return change, min(2 * float(special.bdtr(min(gains, losses), gains + losses, 0.5)), 1.0)
