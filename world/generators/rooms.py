"""Rooms joined by corridors."""

import math

import numpy as np

from world.generators.spanning import links_with_loops
from world.geometry.grid import Grid
from world.geometry.terrain import Terrain

# In cells
_CORRIDOR = 3
_SMALLEST_ROOM = 6
_PLOT = 12


def generate(random: np.random.Generator, width: float, height: float, passage: float) -> Terrain:
    """Each plot of a lattice gets a room. Corridors follow a spanning tree, and a few more make loops."""
    cell = passage / _CORRIDOR
    shape = np.maximum(np.round(np.array([height, width]) / cell).astype(int), _SMALLEST_ROOM + 2)
    plots = np.maximum(shape // _PLOT, 1)
    plot_size = (shape - 1) // plots
    places = np.indices(tuple(plots)).transpose(1, 2, 0)
    sizes = random.integers(_SMALLEST_ROOM, plot_size, places.shape)
    corners = 1 + places * plot_size + random.integers(0, plot_size - sizes)
    hubs = corners + random.integers(0, sizes - _CORRIDOR + 1)

    free = np.zeros(tuple(shape), bool)
    for (row, column), (rows, columns) in zip(corners.reshape(-1, 2), sizes.reshape(-1, 2), strict=True):
        free[row : row + rows, column : column + columns] = True
    for here, there in links_with_loops(random, *plots):
        (row, column), (to_row, to_column) = hubs[here].tolist(), hubs[there].tolist()
        free[row : row + _CORRIDOR, min(column, to_column) : max(column, to_column) + _CORRIDOR] = True
        free[min(row, to_row) : max(row, to_row) + _CORRIDOR, to_column : to_column + _CORRIDOR] = True

    room = tuple(random.integers(plots))
    y, x = (corners[room] + sizes[room] / 2) * cell
    return Terrain(Grid.from_free(free, cell), starts=np.array([[x, y, random.uniform(-math.pi, math.pi)]]))
