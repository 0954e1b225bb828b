"""Where a body can go, and what floor it can cover, on a lattice of a quarter radius."""

import math
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from world.core.arrays import Bools, Floats
from world.geometry.free_space import Lattice, regions
from world.geometry.terrain import Terrain
from world.physics.bodies import HEADING, Bodies, X, Y

_STEPS_A_RADIUS = 4


class Reachability:
    """A terrain as a disc of one radius meets it. Every set of points is a mask over `lattice`."""

    def __init__(self, terrain: Terrain, radius: float) -> None:
        self._terrain, self._radius = terrain, radius
        self.lattice = Lattice.over(terrain, radius / _STEPS_A_RADIUS)

    def standing_room(self, places: Floats) -> Bools:
        """Where the disc's centre can get to from any of these rows of x, y."""
        numbers = regions(self._terrain, self.lattice, self._radius)
        return np.isin(numbers, self._regions_at(numbers, places, math.inf))

    def floor(self, places: Floats) -> Bools:
        """The floor under all that standing room. Runs in one terrain share it, so leave it unchanged."""
        homes = self._regions_at(regions(self._terrain, self.lattice, self._radius), places, math.inf)
        return _floor_of_regions(self._terrain, self._radius, frozenset(homes))

    def joined(self, room: Bools, places: Floats, slack: float) -> Bools:
        """The connected parts of `room` that are within `slack` of any of these rows of x, y."""
        from scipy import ndimage  # slow to import

        numbers = np.zeros(room.shape, np.int32)
        ndimage.label(room, np.ones((3, 3)), output=numbers)
        return np.isin(numbers, self._regions_at(numbers, places, slack + self.lattice.step))

    def floor_under(self, centres: Bools) -> Bools:
        """The floor that the disc covers with its centre on these points."""
        return self.grown(centres, self._radius) & _floor(self._terrain, self.lattice)

    def grown(self, points: Bools, distance: float) -> Bools:
        """All that is within a distance of these points."""
        from scipy import ndimage  # slow to import

        steps = distance / self.lattice.step * (1 + 1e-9)
        offsets = np.arange(-int(steps), int(steps) + 1)
        grown: Bools = ndimage.binary_dilation(points, np.hypot(offsets, offsets[:, None]) <= steps)
        return grown

    def _regions_at(self, numbers: NDArray[np.int32], places: Floats, slack: float) -> list[int]:
        """For each place, the number of the region that is nearest, if it is within `slack`."""
        spots, labels = self.lattice.points(numbers > 0), numbers[numbers > 0]
        squares = (np.square(spots - place).sum(axis=1) for place in places if len(spots))
        return [int(labels[each.argmin()]) for each in squares if each.min() <= slack**2]


def footprint(bodies: Bodies, row: int) -> BaseGeometry:
    """The floor that an animat or a crate now covers."""
    size = float(bodies.size[row])
    x, y, heading = map(float, bodies.state[row, [X, Y, HEADING]])
    if row < bodies.animats:
        return shapely.Point(x, y).buffer(size)
    return affinity.rotate(shapely.box(x - size, y - size, x + size, y + size), heading, use_radians=True)


@lru_cache(maxsize=4)
def _floor_of_regions(terrain: Terrain, radius: float, numbers: frozenset[int]) -> Bools:
    reach = Reachability(terrain, radius)
    return reach.floor_under(np.isin(regions(terrain, reach.lattice, radius), list(numbers)))


@lru_cache(maxsize=4)
def _floor(terrain: Terrain, lattice: Lattice) -> Bools:
    return lattice.fitting(terrain, 0)
