"""Measure how often a study's intervals hold the true mean, and how often its tests raise a false alarm.

Each cell draws 4,000 seeded samples of n runs from a known distribution, so a figure near 95% or 5% is good
to 0.7 points. Student's interval and the paired t-test are given in brackets for comparison.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from benchmarks.printing import heading, parse_with_parts, row
from scenes.experiments.analysis.statistics import LEVEL, estimate, paired
from scenes.measures.info import NEITHER, MeasureInfo
from world.core.arrays import Floats

SIZES = 5, 20, 100, 1000
Draw = Callable[[np.random.Generator, tuple[int, int]], Floats]


class Population(NamedTuple):
    """A distribution of one run's value, with its exact mean."""

    draw: Draw
    mean: float
    info: MeasureInfo


_REAL, _POSITIVE = MeasureInfo(NEITHER, ""), MeasureInfo(NEITHER, "", 0)
_SHARE, _COUNT = MeasureInfo(NEITHER, "", 0, 1, "share"), MeasureInfo(NEITHER, "", 0, kind="count")
POPULATIONS = {
    "normal": Population(lambda random, shape: random.normal(size=shape), 0, _REAL),
    "a time: exponential": Population(lambda random, shape: random.exponential(size=shape), 1, _POSITIVE),
    "a time: lognormal(0, 1)": Population(
        lambda random, shape: random.lognormal(size=shape), math.exp(0.5), _POSITIVE
    ),
    "a share near 1: beta(20, 0.3)": Population(
        lambda random, shape: random.beta(20, 0.3, shape), 20 / 20.3, _SHARE
    ),
    "a share near 1, but 0.2 in 3% of runs": Population(
        lambda random, shape: np.where(random.random(shape) < 0.03, 0.2, random.beta(99, 1, shape)),
        0.03 * 0.2 + 0.97 * 0.99,
        _SHARE,
    ),
    "a rare count: Poisson(0.03)": Population(
        lambda random, shape: random.poisson(0.03, shape).astype(float), 0.03, _COUNT
    ),
    "a count in bursts: 5% of runs have 5 on average": Population(
        lambda random, shape: (random.random(shape) < 0.05) * random.geometric(0.2, shape).astype(float),
        0.25,
        _COUNT,
    ),
    "a score: 37% win 1,000 and 3% lose it": Population(
        lambda random, shape: (
            random.choice([1000.0, 0, -1000], shape, p=[0.37, 0.6, 0.03]) - random.poisson(12, shape)
        ),
        328,
        _REAL,
    ),
}


def _samples(population: Population, size: int, trials: int, seed: int = 0) -> Floats:
    return population.draw(np.random.default_rng(seed), (trials, size))


def _students_margins(samples: Floats) -> Floats:
    return stats.t.ppf(1 - LEVEL / 2, samples.shape[1] - 1) * stats.sem(samples, axis=1)


def coverage(population: Population, size: int, trials: int) -> tuple[float, float, float]:
    """The share of our intervals that hold the mean, that of Student's, and the ratio of mean widths."""
    samples = _samples(population, size, trials)
    low, high = np.array([estimate(sample[None], population.info).interval for sample in samples]).T
    margins = _students_margins(samples)
    return (
        np.mean((low <= population.mean) & (population.mean <= high)),
        np.mean(np.abs(samples.mean(axis=1) - population.mean) <= margins),
        np.mean(high - low) / np.mean(2 * margins),
    )


def findings(first: Floats, second: Floats, info: MeasureInfo) -> tuple[float, float]:
    """The share of pairs of samples in which our test finds a difference, and in which the paired t does."""
    p_values = [paired(one[None], other[None], info)[1] for one, other in zip(first, second, strict=True)]
    changes = second - first
    return (
        np.mean([p_value is not None and p_value < LEVEL for p_value in p_values]),
        np.mean(np.abs(changes.mean(axis=1)) > _students_margins(changes)),
    )


def false_alarms(population: Population, size: int, trials: int) -> tuple[float, float]:
    """How often a difference is found between two independent samples of the same population."""
    first, second = (_samples(population, size, trials, seed) for seed in (1, 2))
    return findings(first, second, population.info)


def _against_a_steady_rival(population: Population, size: int, trials: int) -> tuple[float, float]:
    """The hardest case: a rival with the same mean and the least spread leaves the differences skewed."""
    steady = np.full((trials, size), float(population.mean))
    if population.info.kind == "count":
        steady = np.floor(steady + np.random.default_rng(1).random(steady.shape))
    return findings(steady, _samples(population, size, trials), population.info)


def _power(population: Population, size: int, trials: int) -> tuple[float, float]:
    """How often a true shift of three standard errors is found."""
    first, second = (_samples(population, size, trials, seed) for seed in (1, 2))
    return findings(first, second + 3 * (second - first).std() / math.sqrt(size), population.info)


TABLES = {
    "coverage": ("Coverage (Student's), width against Student's", coverage, "{:.1%} ({:.1%}), {:.1f}×"),
    "alarms": ("False alarms against itself (paired t)", false_alarms, "{:.1%} ({:.1%})"),
    "skewed": ("False alarms against a steady rival (paired t)", _against_a_steady_rival, "{:.1%} ({:.1%})"),
    "power": ("Power (paired t)", _power, "{:.0%} ({:.0%})"),
}


def speed() -> None:
    heading("Runs", "CPU ms for a mean", "for a difference", words=0)
    for size in (10**5, 10**6, 10**7):
        first, second = np.random.default_rng(0).lognormal(size=(2, 1, size))
        began = time.process_time()
        estimate(first, _POSITIVE)
        between = time.process_time()
        paired(first, second, _POSITIVE)
        row(f"{size:,}", f"{(between - began) * 1e3:.0f}", f"{(time.process_time() - between) * 1e3:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000, help="samples for each cell")
    options = parse_with_parts(parser, [*TABLES, "speed"])
    for title, measure, cell in (TABLES[part] for part in options.parts if part in TABLES):
        heading(title, *(f"n = {size:,}" for size in SIZES))
        for name, population in POPULATIONS.items():
            row(name, *(cell.format(*measure(population, size, options.trials)) for size in SIZES))
    if "speed" in options.parts:
        speed()


if __name__ == "__main__":
    main()
