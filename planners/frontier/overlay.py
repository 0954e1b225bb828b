"""An occupancy grid, its frontiers and a route, for pictures."""

import numpy as np

from world.arrays import Bytes, Floats
from world.occupancy import OccupancyGrid
from world.overlays import Mark, Overlay

_FRONTIER_WIDTH = 0.12


def overlay_of(grid: OccupancyGrid, tolls: Bytes, route: Floats) -> Overlay:
    """The frontier at the route's end comes first, and the next nearest to that second."""
    from scipy import ndimage  # slow to import

    marks = grid.marks.copy()
    free, band = marks == Mark.FREE.value, np.zeros(marks.shape, bool)
    roomy = tolls.astype(bool)[grid.clearance]
    unknown, edge = (marks == Mark.UNKNOWN.value) & roomy, free & roomy
    for _ in range(max(round(_FRONTIER_WIDTH / grid.resolution), 1)):
        edge = unknown & (
            np.roll(edge, 1, 0) | np.roll(edge, -1, 0) | np.roll(edge, 1, 1) | np.roll(edge, -1, 1)
        )
        band |= edge
    cells = np.flatnonzero(band)
    ranks = np.full(len(cells), Mark.LATER_FRONTIER.value)
    if len(cells) and len(route):
        labels = np.zeros(marks.shape, np.int32)
        ndimage.label(band, np.ones((3, 3)), output=labels)
        groups = labels.take(cells)
        by_distance = groups[np.square(grid.centres(cells) - route[-1]).sum(axis=1).argsort()]
        others = by_distance[by_distance != by_distance[0]]
        ranks[groups == by_distance[0]] = Mark.FIRST_FRONTIER
        ranks[np.isin(groups, others[:1])] = Mark.SECOND_FRONTIER
    marks.put(cells, ranks)
    return Overlay(marks, grid.resolution, grid.origin, route)
