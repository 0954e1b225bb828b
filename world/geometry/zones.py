"""Point-in-polygon tests for kernels, on areas such as goals and blurry zones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from world.core.arrays import Floats, Ints
from world.core.kernels import inlined
from world.geometry.terrain import borders


class Zones(NamedTuple):
    """One area, possibly empty, for each row of a population, held as the edges of its border."""

    spans: Ints
    """The first edge of a row's area, and one past its last."""
    edges: Floats

    @classmethod
    def of(cls, areas: Sequence[BaseGeometry]) -> "Zones":
        """The zones of these areas. Rows with the same area object share its edges."""
        outlines = {id(area): borders(area) for area in {id(area): area for area in areas}.values()}
        ends = np.cumsum([len(outline) for outline in outlines.values()])
        spans = {key: (end - len(outlines[key]), end) for key, end in zip(outlines, ends, strict=True)}
        return cls(np.array([spans[id(area)] for area in areas]), np.concatenate(list(outlines.values())))


@inlined
def in_zone(zones: Zones, row: int, x: float, y: float) -> bool:
    """Whether a point lies in a row's zone, by the even-odd rule."""
    inside = False
    for edge in range(zones.spans[row, 0], zones.spans[row, 1]):
        x0, y0, x1, y1 = (
            zones.edges[edge, 0],
            zones.edges[edge, 1],
            zones.edges[edge, 2],
            zones.edges[edge, 3],
        )
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            inside = not inside
    return inside


@inlined
def meets_zone(zones: Zones, row: int, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether the line between two points ends in the zone, or crosses its border on the way."""
    for edge in range(zones.spans[row, 0], zones.spans[row, 1]):
        x0, y0, x1, y1 = zones.edges[edge]
        if _separates(x0, y0, x1, y1, x, y, to_x, to_y) and _separates(x, y, to_x, to_y, x0, y0, x1, y1):
            return True
    return in_zone(zones, row, to_x, to_y)


@inlined
def _separates(
    x0: float, y0: float, x1: float, y1: float, xa: float, ya: float, xb: float, yb: float
) -> bool:
    """Whether the line through points 0 and 1 has a and b on different sides."""
    return ((x1 - x0) * (ya - y0) > (y1 - y0) * (xa - x0)) != ((x1 - x0) * (yb - y0) > (y1 - y0) * (xb - x0))
