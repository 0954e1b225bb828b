"""Placing the rooms of a graph, so that those with few passages between them lie near each other."""

import math
from functools import lru_cache

import numpy as np

from world.arrays import Floats

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_WORK = 4_000_000  # pairs of places times rounds


@lru_cache(maxsize=8)
def lay_out(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    """x and y for each place, from -1 to 1.

    This is stress majorisation. Each place starts from a spot that follows from its number, so that a graph
    that has changed a little looks much as before, with no memory of earlier pictures.
    """
    numbers = np.arange(count)
    places = np.sqrt(numbers + 0.5) * np.exp(1j * _GOLDEN_ANGLE * numbers)
    if count == 1:
        return np.zeros((1, 2))
    wanted = _steps_between(count, links)
    weights = 1 / wanted**2
    np.fill_diagonal(weights, 0)
    for _ in range(min(_WORK // count**2, 150)):
        apart = places[:, None] - places
        pulls = places + wanted * apart / np.maximum(abs(apart), 1e-9)
        places = (places + (weights * pulls).sum(axis=1) / weights.sum(axis=1)) / 2
    points: Floats = places.view(np.float64).reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    scaled: Floats = (points - (low + high) / 2) / max((high - low).max() / 2, 1.2)
    return scaled


def _steps_between(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    from scipy.sparse.csgraph import shortest_path

    joined = np.zeros((count, count))
    for start, end in links:
        joined[start, end] = 1
    steps: Floats = shortest_path(joined, directed=False, unweighted=True)
    finite = np.isfinite(steps)
    return np.where(finite, steps, steps[finite].max() + 1).clip(1)
