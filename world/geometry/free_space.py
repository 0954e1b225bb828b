"""A terrain sampled on a fine lattice, to tell where a body can go."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from world.core.arrays import Bools, Floats
from world.geometry.edges import are_clear, index_of
from world.geometry.terrain import Terrain

_MAX_POINTS = 8_000_000
_LEEWAY = 1 - 1e-9  # a disc that just touches a wall fits


def fits(terrain: Terrain, x: Floats, y: Floats, radius: float) -> Bools:
    """Whether discs at these points stand on the floor, clear of walls and ledges."""
    fitting = terrain.is_floor(x, y)
    if radius:
        fitting[fitting] = are_clear(index_of(terrain), x[fitting], y[fitting], radius * _LEEWAY)
    return fitting


@dataclass(frozen=True)
class Lattice:
    """The centres of square cells, [row, column], from the corner (left, bottom)."""

    left: float
    bottom: float
    step: float
    shape: tuple[int, int]

    @classmethod
    def over(cls, terrain: Terrain, step: float) -> "Lattice":
        """It is coarser than `step` only if the terrain is very large."""
        left, bottom, right, top = terrain.bounds
        step = max(step, math.sqrt((right - left) * (top - bottom) / _MAX_POINTS))
        return cls(left, bottom, step, (int((top - bottom) / step) + 1, int((right - left) / step) + 1))

    def points(self, marked: Bools) -> Floats:
        """Rows of x, y."""
        points: Floats = (np.argwhere(marked)[:, ::-1] + 0.5) * self.step + (self.left, self.bottom)
        return points

    def fitting(self, terrain: Terrain, radius: float) -> Bools:
        """Where a disc fits or, with a radius of 0, where there is floor."""
        rows, columns = self.shape
        xs, ys = (
            self.left + (np.arange(columns) + 0.5) * self.step,
            self.bottom + (np.arange(rows) + 0.5) * self.step,
        )
        fitting = np.zeros(self.shape, bool)
        band = 1 + 200_000 // columns  # rows at a time, to keep memory low
        for row in range(0, rows, band):
            x, y = np.meshgrid(xs, ys[row : row + band])
            fitting[row : row + band] = self._fits(terrain, x, y, radius)
        return fitting

    def _fits(self, terrain: Terrain, x: Floats, y: Floats, radius: float) -> Bools:
        """Asking whether a point is floor is dear among many solids, so one point answers for its patch.

        No edge passes between two neighbours that are both more than half a step from every edge.
        """
        from scipy import ndimage  # slow to import, and most runs bring their own start

        if terrain.solids.is_empty and terrain.drops.is_empty:
            return fits(terrain, x, y, radius)
        reach = max(radius * _LEEWAY, 0.501 * self.step)
        clear = are_clear(index_of(terrain), x.ravel(), y.ravel(), reach).reshape(x.shape)
        patches = np.zeros(x.shape, np.int32)
        ndimage.label(clear, output=patches)
        members = np.zeros(patches.max() + 1, np.int64)
        members[patches.ravel()] = np.arange(patches.size)
        fitting: Bools = terrain.is_floor(x.flat[members], y.flat[members])[patches] & clear
        if reach > radius:
            fitting[~clear] = fits(terrain, x[~clear], y[~clear], radius)
        return fitting


@lru_cache(maxsize=4)
def regions(terrain: Terrain, lattice: Lattice, radius: float) -> NDArray[np.int32]:
    """Numbers the regions between which a disc cannot pass, from 1. It is 0 where the disc does not fit."""
    from scipy import ndimage  # slow to import, and most runs bring their own start

    numbers = np.zeros(lattice.shape, np.int32)
    ndimage.label(lattice.fitting(terrain, radius), np.ones((3, 3)), output=numbers)
    return numbers
