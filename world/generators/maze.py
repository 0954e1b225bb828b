"""A maze with exactly one way between any two cells."""

import numpy as np

from world.generators.spanning import spanning_tree
from world.geometry.lattice_maze import LatticeMaze
from world.geometry.terrain import Terrain


def generate(random: np.random.Generator, width: float, height: float, passage: float) -> Terrain:
    """It starts at the bottom left, and its goal is the top right cell."""
    rows, columns = max(round(height / passage), 2), max(round(width / passage), 2)
    below, beside = np.ones((rows + 1, columns), bool), np.ones((rows, columns + 1), bool)
    for here, there in spanning_tree(random, rows, columns):
        (beside if here[0] == there[0] else below)[max(here, there)] = False
    goals = np.zeros((rows, columns), bool)
    goals[-1, -1] = True
    return LatticeMaze(below, beside, goals).terrain(passage)
