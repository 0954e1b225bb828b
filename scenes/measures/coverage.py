"""How much of the floor animats have sensed."""

import math
from functools import lru_cache
from typing import Self

import numpy as np

from animats.population import Population
from scenes.measure_info import HIGHER, MeasureInfo
from scenes.measures.measure import Measure
from world.arrays import Bools, Floats, Ints
from world.kernels import inlined, kernel
from world.physics.bodies import Bodies, X, Y
from world.physics.rays import direction
from world.survey import Lattice, regions
from world.terrain import Terrain

_STEPS_A_RADIUS = 4


class Coverage(Measure):
    """The share of the floor within the body's reach that it has touched or swept with a whisker."""

    info = MeasureInfo(HIGHER, "Share of the reachable floor that was sensed", 0, 1, "share")
    costly = True

    def __init__(self, bodies: Bodies, animats: Population) -> None:
        self._bodies, self._whiskers = bodies, animats.whiskers
        self._runs: list[int] = bodies.run[: bodies.animats].tolist()
        self._lattices = {
            run: Lattice.over(bodies.terrain_of(row), bodies.size[row] / _STEPS_A_RADIUS)
            for row, run in enumerate(self._runs)
        }
        self._swept = {run: np.zeros(lattice.shape, bool) for run, lattice in self._lattices.items()}
        self._starts = bodies.state[:, [X, Y]]
        self._floors: dict[int, Bools] = {}

    def update(self) -> None:
        bodies, fan = self._bodies, (self._whiskers.fans.rays, self._whiskers.reaches)
        for row in bodies.active[: bodies.animats].nonzero()[0].tolist():
            lattice, swept = self._lattices[self._runs[row]], self._swept[self._runs[row]]
            _sweep(
                swept,
                lattice.left,
                lattice.bottom,
                lattice.step,
                row,
                bodies.state,
                bodies.facing,
                bodies.size,
                *fan,
            )

    def value(self, animats: slice, ticks: int) -> float:
        run = self._runs[animats.start]
        if run not in self._floors:
            self._floors[run] = self._floor_for(animats)
        floor = self._floors[run]
        return int(np.count_nonzero(self._swept[run] & floor)) / max(int(np.count_nonzero(floor)), 1)

    def areas_swept(self) -> Floats:
        """In square metres, by run."""
        lattices = self._lattices
        return np.array(
            [np.count_nonzero(swept) * lattices[run].step ** 2 for run, swept in self._swept.items()]
        )

    def adopt(self, runs: list[int], rows: Ints, fresh: Self) -> None:
        super().adopt(runs, rows, fresh)
        for number, run in enumerate(runs):
            self._lattices[run], self._swept[run] = fresh._lattices[number], fresh._swept[number]
            self._floors.pop(run, None)

    def _floor_for(self, animats: slice) -> Bools:
        terrain, radius = self._bodies.terrain_of(animats.start), self._bodies.size[animats.start]
        lattice = self._lattices[self._runs[animats.start]]
        numbers = regions(terrain, lattice, radius)
        spots, labels = lattice.points(numbers > 0), numbers[numbers > 0]
        homes = (
            labels[np.square(spots - start).sum(axis=1).argmin()]
            for start in self._starts[animats]
            if len(spots)
        )
        return _reachable_floor(terrain, lattice, radius, frozenset(homes))


@lru_cache(maxsize=4)
def _reachable_floor(terrain: Terrain, lattice: Lattice, radius: float, homes: frozenset[int]) -> Bools:
    from scipy import ndimage  # slow to import

    reach = radius / lattice.step * (1 + 1e-9)
    offsets = np.arange(-int(reach), int(reach) + 1)
    standing = np.isin(regions(terrain, lattice, radius), list(homes))
    covered: Bools = ndimage.binary_dilation(standing, np.hypot(offsets, offsets[:, None]) <= reach)
    return covered & lattice.fitting(terrain, 0)


@inlined
def _set(swept: Bools, column: float, row: float) -> None:
    if 0 <= row < swept.shape[0] and 0 <= column < swept.shape[1]:
        swept[int(row), int(column)] = True


@kernel
def _sweep(
    swept: Bools,
    left: float,
    bottom: float,
    step: float,
    row: int,
    state: Floats,
    facing: Floats,
    size: Floats,
    rays: Floats,
    reaches: Floats,
) -> None:
    x, y, radius = (state[row, X] - left) / step, (state[row, Y] - bottom) / step, size[row] / step
    for ray in range(reaches.shape[1]):
        dx, dy = direction(rays, facing, row, ray)
        dx, dy = dx * reaches[row, ray] / step, dy * reaches[row, ray] / step
        steps = math.ceil(max(abs(dx), abs(dy)))
        for along in range(1, steps + 1):
            _set(swept, x + dx * (along / steps), y + dy * (along / steps))
    for at_y in range(math.floor(y - radius), math.ceil(y + radius)):
        for at_x in range(math.floor(x - radius), math.ceil(x + radius)):
            if (at_x + 0.5 - x) ** 2 + (at_y + 0.5 - y) ** 2 <= radius**2:
                _set(swept, at_x, at_y)
