"""Choosing a goal where a map has none, and the spot in a goal that brains are told of."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from world.core.arrays import Floats
from world.core.errors import UserError
from world.geometry.free_space import fits
from world.geometry.terrain import Terrain, covers

Disc = tuple[float, float, float]
NO_GOAL: Disc = 0.0, 0.0, 0.0

_FAR_GOAL_RADIUS = 0.6
_ROOM_IN_RADII = 2.2, 1.4, 1.0  # it looks for a spot in the open first
_SAMPLES_A_SIDE = 15


def _roomiest(terrain: Terrain, spots: Floats, radius: float) -> Floats:
    for radii in _ROOM_IN_RADII:
        if (roomy := fits(terrain, spots[:, 0].copy(), spots[:, 1].copy(), radii * radius)).any():
            return spots[roomy]
    return spots[:0]


def far_goal(terrain: Terrain, region: Floats, start: Floats, radius: float) -> BaseGeometry:
    """A disc on the spot of `region` that is farthest from the start."""
    spots = _roomiest(terrain, region, radius)
    return shapely.Point(spots[np.square(spots - start).sum(axis=1).argmax()]).buffer(
        _FAR_GOAL_RADIUS, quad_segs=6
    )


def disc_within(goal: BaseGeometry, terrain: Terrain, radius: float) -> Disc:
    """x, y and radius of a disc that lies well inside one connected goal, centred where the body fits."""
    x0, y0, x1, y1 = goal.bounds
    shares = (np.arange(_SAMPLES_A_SIDE) + 0.5) / _SAMPLES_A_SIDE
    spots = np.stack(np.meshgrid(x0 + shares * (x1 - x0), y0 + shares * (y1 - y0)), axis=2).reshape(-1, 2)
    spots = np.vstack([spots[covers(goal, spots[:, 0], spots[:, 1])], goal.representative_point().coords[0]])
    spots = _roomiest(terrain, spots, radius)
    if not len(spots):
        raise UserError(
            f"the goal at ({(x0 + x1) / 2:g}, {(y0 + y1) / 2:g}) has no floor on which the body fits"
        )
    depths = np.asarray(shapely.distance(goal.boundary, shapely.points(spots)))
    best = (depths - 1e-3 * np.hypot(*(spots - spots.mean(axis=0)).T)).argmax()  # ties go to the middle
    return spots[best, 0], spots[best, 1], max(depths[best] - 0.15, depths[best] / 2)
