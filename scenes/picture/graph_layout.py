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

    This is stress majorisation, from classical scaling. That is turned to match spots that follow from the
    places' numbers, so a graph that has changed a little looks much as before, with no memory of the past.
    """
    if count == 1:
        return np.zeros((1, 2))
    wanted, numbers = _steps_between(count, links), np.arange(count)
    spots = np.column_stack([np.cos(_GOLDEN_ANGLE * numbers), np.sin(_GOLDEN_ANGLE * numbers)])
    scaled = _classical_scaling(wanted)
    left, _, right = np.linalg.svd(scaled.T @ (-spots / (1 + numbers[:, None])))
    places = (scaled @ left @ right + 0.05 * spots) @ np.array([1, 1j])
    weights = 1 / wanted**2
    np.fill_diagonal(weights, 0)
    for _ in range(min(_WORK // count**2, 150)):
        apart = places[:, None] - places
        pulls = places + wanted * apart / np.maximum(abs(apart), 1e-9)
        places = (places + (weights * pulls).sum(axis=1) / weights.sum(axis=1)) / 2
    points: Floats = places.view(np.float64).reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    fitted: Floats = (points - (low + high) / 2) / max((high - low).max() / 2, 1.2)
    return fitted


def _classical_scaling(steps: Floats) -> Floats:
    squares = steps**2 - np.eye(len(steps))
    squares = squares - squares.mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    points: Floats = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
    return points


def _steps_between(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    from scipy.sparse.csgraph import shortest_path

    joined = np.zeros((count, count))
    for start, end in links:
        joined[start, end] = 1
    steps: Floats = shortest_path(joined, directed=False, unweighted=True)
    finite = np.isfinite(steps)
    return np.where(finite, steps, steps[finite].max() + 1).clip(1)
