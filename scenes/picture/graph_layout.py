"""Placing the rooms of a graph, so that those with few passages between them lie near each other."""

import math
from functools import lru_cache

import numpy as np

from world.arrays import Floats

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_LAYOUT_BUDGET = 4_000_000  # pairs of nodes times iterations


@lru_cache(maxsize=8)
def _layout_graph(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    """The x and y of each of `count` nodes, from -1 to 1, with linked nodes near each other.

    The method is stress majorisation, starting from classical scaling. That start is rotated to match anchors
    that depend only on the nodes' numbers, so that a slightly changed graph keeps its look.
    """
    if count == 1:
        return np.zeros((1, 2))
    hops, numbers = _hop_counts(count, links), np.arange(count)
    anchors = np.column_stack([np.cos(_GOLDEN_ANGLE * numbers), np.sin(_GOLDEN_ANGLE * numbers)])
    scaled = _classical_scaling(hops)
    left, _, right = np.linalg.svd(scaled.T @ (-anchors / (1 + numbers[:, None])))
    nodes = (scaled @ left @ right + 0.05 * anchors) @ np.array([1, 1j])
    weights = 1 / hops**2
    np.fill_diagonal(weights, 0)
    for _ in range(min(_LAYOUT_BUDGET // count**2, 150)):
        offsets = nodes[:, None] - nodes
        targets = nodes + hops * offsets / np.maximum(abs(offsets), 1e-9)
        nodes = (nodes + (weights * targets).sum(axis=1) / weights.sum(axis=1)) / 2
    points: Floats = nodes.view(np.float64).reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    fitted: Floats = (points - (low + high) / 2) / max((high - low).max() / 2, 1.2)
    return fitted


def _classical_scaling(distances: Floats) -> Floats:
    """Points in the plane whose distances approximate these (classical multidimensional scaling)."""
    squares = distances**2 - np.eye(len(distances))
    squares = squares - squares.mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    points: Floats = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
    return points


def _hop_counts(count: int, links: tuple[tuple[int, int], ...]) -> Floats:
    """The number of links between each two nodes, at least 1. Unconnected pairs get the largest plus 1."""
    from scipy.sparse.csgraph import shortest_path

    adjacency = np.zeros((count, count))
    for start, end in links:
        adjacency[start, end] = 1
    hops: Floats = shortest_path(adjacency, directed=False, unweighted=True)
    finite = np.isfinite(hops)
    return np.where(finite, hops, hops[finite].max() + 1).clip(1)
