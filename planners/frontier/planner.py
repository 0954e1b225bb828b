"""Choosing where to go next on an occupancy grid, and the way there."""

import math
from dataclasses import dataclass

import numpy as np

from planners.frontier.search import (
    OPEN_TOLL,
    SHUNNED,
    STRAIGHT,
    TRODDEN,
    UNREACHED,
    finish,
    measure_pockets,
    search,
    trace,
)
from planners.mapping.occupancy import OccupancyGrid
from world.core.arrays import Floats, Ints
from world.overlays import Mark

Goal = tuple[float, float, float]
"""x, y, and the radius within which it is reached."""

COMFORT = 0.25
"""Routes keep this gap to walls where they can."""
LEAST_GAP = 0.035
"""Routes never leave less than this between the rim and a believed wall."""
_TIGHT_TOLL = 14
_MOMENTUM = 0.8  # metres straight ahead that count as free, so that it does not dither between frontiers
_POCKET = 4.0  # m²: an unknown area larger than this counts as open
_POCKET_HORIZON = 1.5  # metres beyond the nearest frontier within which it looks for pockets


@dataclass(frozen=True)
class Strategy:
    """How to choose among frontiers. With nothing set, it takes the nearest."""

    right_rule: bool = False
    """Favour what lies to the right, rather than straight ahead."""
    smallest_first: bool = False
    """Finish the smallest unknown area nearby."""
    pockets_first: bool = False
    """Finish the nearest of the small unknown areas nearby."""


class FrontierPlanner:
    def __init__(self, grid: OccupancyGrid, radius: float, strategy: Strategy) -> None:
        self._grid, self._radius, self._strategy = grid, radius, strategy
        gaps = np.sqrt(np.arange(grid.far + 1)) * grid.resolution - radius
        tightness = np.clip(1 - gaps / COMFORT, 0, 1)
        self.tolls = (
            np.where(gaps < LEAST_GAP, 0, OPEN_TOLL + _TIGHT_TOLL * tightness**2).round().astype(np.uint8)
        )
        """By a cell's clearance. 0 where the body does not fit."""
        self._sized_for: object = None

    def tread(self, x: float, y: float) -> bool:
        """Note that the body fits here. Returns whether that is news."""
        cell = self._grid.cell_at(x, y)
        is_new, self._grid.notes[cell] = self._grid.notes[cell] != TRODDEN, TRODDEN
        return bool(is_new)

    def shun(self, x: float, y: float) -> None:
        """Keep routes out of a spot that the body could not get to, except where it has stood."""
        (row, column), reach = self._grid.cell_at(x, y), math.ceil(self._radius / 2 / self._grid.resolution)
        spot = self._grid.notes[
            max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1
        ]
        spot[spot != TRODDEN] = SHUNNED

    def forgive(self) -> bool:
        """Open the shunned spots again. Returns whether there were any."""
        shunned = self._grid.notes == SHUNNED
        self._grid.notes[shunned] = 0
        self._sized_for = None  # what was learned of the costs no longer holds
        return bool(shunned.any())

    def route(self, x: float, y: float, heading: float, goal: Goal | None) -> Floats | None:
        """Points from the body to the goal or, without one, to an unknown cell. None if there is no way."""
        grid, strategy = self._grid, self._strategy
        target = 0.0, 0.0, 0.0
        if goal:
            grid.include(*goal)
            target = *grid.to_cells(*goal[:2]), max(goal[2] / grid.resolution, 1.0)
        self._fit_workspace()
        marks, clearance, width = grid.marks.ravel(), grid.clearance.ravel(), grid.marks.shape[1]
        looks_around = not goal and (strategy.smallest_first or strategy.pockets_first)
        horizon = round(_POCKET_HORIZON / grid.resolution * STRAIGHT * OPEN_TOLL) if looks_around else 0
        sources = self._ahead(x, y, heading - math.pi / 3 * strategy.right_rule, 0 if goal else _MOMENTUM)
        workspace = self._learned, self._costs, self._parents, self._heap, self._reached, self._found
        reached, finds = search(
            marks, clearance, grid.notes.ravel(), width, self.tolls, sources, target, horizon, *workspace
        )
        cell = int(self._found[0]) if finds else -1
        finish(
            self._costs,
            self._reached[:reached],
            self._learned,
            ~int(self._costs[cell]) if goal and finds else 0,
        )
        if not finds:
            return None
        if looks_around:
            found, areas, largest = (
                self._found[:finds],
                np.empty(finds, np.int64),
                round(_POCKET / grid.resolution**2),
            )
            measure_pockets(
                marks, clearance, width, self.tolls, found, largest, self._labels, self._reached, areas
            )
            cell = int(found[areas.argmin() if strategy.smallest_first else (areas < largest).argmax()])
        length = trace(self._parents, cell, self._reached)
        route = grid.centres(self._reached[:length][::-1].astype(np.int64))
        return np.vstack([route, goal[:2]]) if goal and goal[2] < grid.resolution else route

    def _ahead(self, x: float, y: float, heading: float, distance: float) -> Ints:
        """The body's cell, and those in line with it for as long as they are free and roomy."""
        grid, (column, row) = self._grid, self._grid.to_cells(x, y)
        dx, dy = math.cos(heading), math.sin(heading)
        steps = np.arange(1 + distance / grid.resolution * max(abs(dx), abs(dy))) / max(abs(dx), abs(dy))
        cells = (row + steps * dy).astype(np.int64) * grid.marks.shape[1] + (column + steps * dx).astype(
            np.int64
        )
        usable = (grid.marks.take(cells, mode="clip") == Mark.FREE.value) & (
            grid.notes.take(cells, mode="clip") != SHUNNED
        )
        usable &= self.tolls[grid.clearance.take(cells, mode="clip")] == OPEN_TOLL
        usable[0] = True
        roomy: Ints = cells[np.logical_and.accumulate(usable)]
        return roomy

    def _fit_workspace(self) -> None:
        if self._sized_for is not self._grid.marks:
            self._sized_for, size = self._grid.marks, self._grid.marks.size
            self._costs = np.full(size, UNREACHED, np.int32)
            self._learned, self._labels, self._parents, self._reached, self._found = np.zeros(
                (5, size), np.int32
            )
            self._heap = np.empty(size, np.int64)
