"""How much of the time animats spend moving along walls."""

import numpy as np

from animats.population import Population
from scenes.measures.base import Measure
from scenes.measures.info import HIGHER, MeasureInfo
from world.core.arrays import Floats, Ints
from world.core.kernels import kernel
from world.geometry.edges import WALLS_AND_LEDGES, EdgeIndex, any_within
from world.physics.bodies import COS, SIN, VX, VY, Bodies, X, Y

SLOWEST = 0.2
WIDEST_GAP = 0.5


class Following(Measure):
    """The share of ticks spent going forward at 0.2 m/s or more, within a 0.5 m gap of a wall or ledge."""

    info = MeasureInfo(HIGHER, "Share of the time spent moving along a wall", 0, 1, "share")

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies = bodies
        self._ticks = np.zeros(bodies.animats, np.int64)

    def update(self) -> None:
        bodies = self._bodies
        _count(bodies.edges, bodies.terrain, bodies.state, bodies.facing, bodies.size, self._ticks)

    def value(self, animats: slice, ticks: int) -> float:
        return float(self._ticks[animats].mean()) / ticks


@kernel
def _count(index: EdgeIndex, terrain: Ints, state: Floats, facing: Floats, size: Floats, ticks: Ints) -> None:
    for row in range(len(ticks)):
        if state[row, VX] * facing[row, COS] + state[row, VY] * facing[row, SIN] >= SLOWEST:
            reach = size[row] + WIDEST_GAP
            ticks[row] += any_within(
                index, terrain[row], state[row, X], state[row, Y], reach, WALLS_AND_LEDGES
            )
