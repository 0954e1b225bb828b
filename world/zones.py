"""Testing points against areas, such as goals and blurry zones, for a whole population."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from world.arrays import Floats, Ints
from world.kernels import inlined
from world.terrain import borders


class Zones(NamedTuple):
    """One area, possibly empty, for each row."""

    spans: Ints
    """The first edge of a row's area, and one past its last."""
    edges: Floats

    @classmethod
    def of(cls, areas: Sequence[BaseGeometry]) -> "Zones":
        outlines = {id(area): borders(area) for area in {id(area): area for area in areas}.values()}
        ends = np.cumsum([len(outline) for outline in outlines.values()])
        spans = {key: (end - len(outlines[key]), end) for key, end in zip(outlines, ends, strict=True)}
        return cls(np.array([spans[id(area)] for area in areas]), np.concatenate(list(outlines.values())))


@inlined
def in_zone(zones: Zones, row: int, x: float, y: float) -> bool:
    """A point is inside if a line from it to the right crosses the border an odd number of times."""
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
