"""Between terrains and boards: any map as tiles, and tiles as a place for a body."""

import math

import numpy as np

from world.grid import Grid
from world.parameters import Settings
from world.placement import Placement
from world.terrain import NOWHERE, Terrain
from world.tiles.board import Board, board_on
from world.tiles.moves import START_HEADING, TILE_IN_RADII


def board_from(terrain: Terrain, settings: Settings, seed: int) -> Board:
    """A tile for each cell of a map. Where walls stand between the cells, they get tiles of their own."""
    assert terrain.grid, "every map file has cells"
    grid, (rows, columns) = terrain.grid, terrain.grid.cells.shape
    if terrain.solids.is_empty and terrain.drops.is_empty:
        free, first, step = grid.free, 0.5, 1.0
    else:
        first, step = (0.5, 1.0) if terrain.solids.is_empty else (0.0, 0.5)
        places = np.meshgrid(np.arange(first, columns + 0.25, step), np.arange(first, rows + 0.25, step))
        free = terrain.is_floor(*np.moveaxis(grid.to_metres(np.stack(places, axis=2)), 2, 0))
    start = None
    if len(terrain.starts):  # only text maps mark one, and they lie square at the origin
        column, row = ((terrain.starts[0, :2] / grid.resolution - first) / step).round().astype(int).tolist()
        start = row, column
    return board_on(free, settings, seed, start)


def embody(board: Board, radius: float) -> Placement:
    tile, (row, column) = TILE_IN_RADII * radius, board.start
    pose = (column + 0.5) * tile, (row + 0.5) * tile, START_HEADING * math.pi / 2
    return Placement(
        Terrain(Grid.from_free(~board.walls, tile)), np.array([pose]), np.empty((0, 2)), NOWHERE, board=board
    )
