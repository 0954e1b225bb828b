"""Frontier-based exploration and route planning on an occupancy grid."""

import math
from dataclasses import dataclass

import numpy as np

from planners.frontier.search import (
    BASE_COST,
    BLACKLISTED,
    STRAIGHT,
    UNREACHED,
    VISITED,
    measure_pockets,
    reset_costs,
    search,
    trace_path,
)
from planners.mapping.occupancy import OccupancyGrid
from world.core.arrays import Floats, Ints
from world.overlays import Mark

Goal = tuple[float, float, float]
"""x, y, and the radius within which it is reached."""

INFLATION_RADIUS = 0.25
"""Metres between the rim and a wall within which cells cost more, so that routes keep clear if they can."""
LEAST_GAP = 0.035
"""Metres between the rim and a mapped wall within which a cell is impassable."""
_INFLATION_COST = 14  # added to the cost of a cell in which the rim would touch a wall
_HEADING_BIAS = 0.8  # metres straight ahead that cost nothing, which stops dithering between frontiers
_MAX_POCKET_AREA = 4.0  # m²: a larger unknown area is open space, not a pocket
_POCKET_HORIZON = 1.5  # metres beyond the nearest frontier within which it looks for pockets


@dataclass(frozen=True)
class FrontierStrategy:
    """How to choose among frontiers. With nothing set, the nearest is chosen."""

    right_rule: bool = False
    """Favour what lies to the right, rather than straight ahead."""
    smallest_first: bool = False
    """Finish the smallest unknown area nearby."""
    pockets_first: bool = False
    """Finish the nearest of the small unknown areas nearby."""


NEAREST_FRONTIER = FrontierStrategy()


class FrontierPlanner:
    """Plans routes for a disc of `radius` over a grid that the caller keeps up to date.

    Unknown cells count as passable. The planner keeps its visited and blacklisted cells in `grid.tags`.
    """

    def __init__(self, grid: OccupancyGrid, radius: float, strategy: FrontierStrategy) -> None:
        self._grid, self._radius, self._strategy = grid, radius, strategy
        gaps = np.sqrt(np.arange(grid.max_clearance + 1)) * grid.resolution - radius
        tightness = np.clip(1 - gaps / INFLATION_RADIUS, 0, 1)
        self.costmap = (
            np.where(gaps < LEAST_GAP, 0, BASE_COST + _INFLATION_COST * tightness**2).round().astype(np.uint8)
        )
        """The cost of entering a cell, indexed by its `grid.clearance`. It is 0 where the body does not fit.
        """
        self._sized_for: object = None

    def mark_visited(self, x: float, y: float) -> bool:
        """Record that the body has stood here, which keeps the cell passable. Returns whether that is new."""
        cell = self._grid.cell_at(x, y)
        is_new, self._grid.tags[cell] = self._grid.tags[cell] != VISITED, VISITED
        return bool(is_new)

    def blacklist(self, x: float, y: float) -> None:
        """Keep routes out of the cells around a point that the body failed to reach, except visited ones."""
        (row, column), reach = self._grid.cell_at(x, y), math.ceil(self._radius / 2 / self._grid.resolution)
        spot = self._grid.tags[
            max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
        ]
        spot[spot != VISITED] = BLACKLISTED

    def clear_blacklist(self) -> bool:
        """Make all blacklisted cells passable again. Returns whether there were any."""
        blacklisted = self._grid.tags == BLACKLISTED
        self._grid.tags[blacklisted] = 0
        self._sized_for = None  # the learned heuristic may now overestimate
        return bool(blacklisted.any())

    def route(self, x: float, y: float, heading: float, goal: Goal | None) -> Floats | None:
        """Rows of x, y from the body to the goal, or else to a frontier. None if none is reachable."""
        grid, strategy = self._grid, self._strategy
        target = 0.0, 0.0, 0.0
        if goal:
            grid.include(*goal)
            target = *grid.to_cells(*goal[:2]), max(goal[2] / grid.resolution, 1.0)
        self._resize_workspace()
        marks, clearance, width = grid.marks.ravel(), grid.clearance.ravel(), grid.marks.shape[1]
        compares_pockets = not goal and (strategy.smallest_first or strategy.pockets_first)
        horizon = round(_POCKET_HORIZON / grid.resolution * STRAIGHT * BASE_COST) if compares_pockets else 0
        sources = self._source_cells(
            x, y, heading - math.pi / 3 * strategy.right_rule, 0 if goal else _HEADING_BIAS
        )
        workspace = self._heuristic, self._costs, self._parents, self._heap, self._reached, self._found
        reached, found_count = search(
            marks, clearance, grid.tags.ravel(), width, self.costmap, sources, target, horizon, *workspace
        )
        cell = int(self._found[0]) if found_count else -1
        reset_costs(
            self._costs,
            self._reached[:reached],
            self._heuristic,
            ~int(self._costs[cell]) if goal and found_count else 0,
        )
        if not found_count:
            return None
        if compares_pockets:
            found, areas, largest = (
                self._found[:found_count],
                np.empty(found_count, np.int64),
                round(_MAX_POCKET_AREA / grid.resolution**2),
            )
            measure_pockets(
                marks, clearance, width, self.costmap, found, largest, self._labels, self._reached, areas
            )
            cell = int(found[areas.argmin() if strategy.smallest_first else (areas < largest).argmax()])
        length = trace_path(self._parents, cell, self._reached)
        route = grid.centres(self._reached[:length][::-1].astype(np.int64))
        return np.vstack([route, goal[:2]]) if goal and goal[2] < grid.resolution else route

    def _source_cells(self, x: float, y: float, heading: float, distance: float) -> Ints:
        """The body's cell, and those up to `distance` along `heading` while free and at base cost."""
        grid, (column, row) = self._grid, self._grid.to_cells(x, y)
        dx, dy = math.cos(heading), math.sin(heading)
        steps = np.arange(1 + distance / grid.resolution * max(abs(dx), abs(dy))) / max(abs(dx), abs(dy))
        cells = (row + steps * dy).astype(np.int64) * grid.marks.shape[1] + (column + steps * dx).astype(
            np.int64
        )
        usable = (grid.marks.take(cells, mode="clip") == Mark.FREE.value) & (
            grid.tags.take(cells, mode="clip") != BLACKLISTED
        )
        usable &= self.costmap[grid.clearance.take(cells, mode="clip")] == BASE_COST
        usable[0] = True
        passable: Ints = cells[np.logical_and.accumulate(usable)]
        return passable

    def _resize_workspace(self) -> None:
        """Allocate the search's arrays afresh if the grid has grown."""
        if self._sized_for is not self._grid.marks:
            self._sized_for, size = self._grid.marks, self._grid.marks.size
            self._costs = np.full(size, UNREACHED, np.int32)
            self._heuristic, self._labels, self._parents, self._reached, self._found = np.zeros(
                (5, size), np.int32
            )
            self._heap = np.empty(size, np.int64)
