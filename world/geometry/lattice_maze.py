"""Mazes of square cells with thin walls between them, as in micromouse contests."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from world.core.arrays import Bools
from world.geometry.grid import Grid, straight_runs
from world.geometry.terrain import NOWHERE, Terrain

_WALL_SHARE = 12 / 180  # a contest maze has 12 mm walls every 180 mm


@dataclass(frozen=True, eq=False)
class LatticeMaze:
    """A maze as arrays of walls, with row 0 at the bottom. The outer walls always count as closed."""

    below: Bools
    """`below[row, column]`: the wall under that cell. It has one row more than the maze."""
    beside: Bools
    """`beside[row, column]`: the wall to the left of that cell. It has one column more than the maze."""
    goals: Bools
    """Whether each cell belongs to the goal."""
    start: tuple[int, int] = (0, 0)
    """The start's row and column."""

    def terrain(self, pitch: float) -> Terrain:
        """The maze with `pitch` metres from wall to wall. The start faces an open side, north if it can."""
        grid = Grid.from_free(np.ones_like(self.goals), pitch)
        below, beside = self.below.copy(), self.beside.copy()
        below[[0, -1]] = beside[:, [0, -1]] = True
        walls = np.concatenate([straight_runs(below), straight_runs(beside.T)[..., ::-1]]).reshape(-1, 4)
        boxes = (walls + np.array([-1, -1, 1, 1]) * _WALL_SHARE / 2) * pitch
        row, column = self.start
        closed = [below[row + 1, column], beside[row, column + 1], below[row, column], beside[row, column]]
        heading = math.pi / 2 * (1 - int(np.argmin(closed)))
        return Terrain(
            grid,
            solids=shapely.union_all(shapely.box(*boxes.T)),
            goal=grid.area_of(self.goals) if self.goals.any() else NOWHERE,
            starts=np.array([[(column + 0.5) * pitch, (row + 0.5) * pitch, heading]]),
        )
