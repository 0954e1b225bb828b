"""Any map as a floor of tiles."""

from typing import NamedTuple

import numpy as np

from world.core.arrays import Bools
from world.geometry.terrain import Terrain


class Floor(NamedTuple):
    """A map's clear tiles, and what it says of the start."""

    free: Bools
    start: tuple[int, int] | Bools | None
    """The row and column that the map marks, or the tiles among which to draw one."""


def floor_of(terrain: Terrain) -> Floor:
    """A tile for each cell of a map. Where walls stand between the cells, they get tiles of their own."""
    assert terrain.grid, "every map file has cells"
    grid, (rows, columns) = terrain.grid, terrain.grid.cells.shape
    if terrain.solids.is_empty and terrain.drops.is_empty:
        free, first, step = grid.free, 0.5, 1.0
    else:
        first, step = (0.5, 1.0) if terrain.solids.is_empty else (0.0, 0.5)
        places = np.meshgrid(np.arange(first, columns + 0.25, step), np.arange(first, rows + 0.25, step))
        free = terrain.is_floor(*np.moveaxis(grid.to_metres(np.stack(places, axis=2)), 2, 0))
    if not len(terrain.starts):
        return Floor(free, terrain.start_cells)
    # Only text maps mark a start, and they lie square at the origin.
    column, row = ((terrain.starts[0, :2] / grid.resolution - first) / step).round().astype(int).tolist()
    return Floor(free, (row, column))
