"""Rounded chambers joined by winding tunnels."""

import math

import numpy as np
import shapely

from world.generators.spanning import links_with_loops
from world.geometry.terrain import Terrain

# In passage widths
_PLOT = 2.6
_RIM = 0.1


def generate(random: np.random.Generator, width: float, height: float, passage: float) -> Terrain:
    """Each plot of a lattice gets a chamber somewhere in it, and each tunnel bends once on its way."""
    size = np.maximum([width, height], _PLOT * passage)
    plots = (size / (_PLOT * passage)).astype(int)
    places = np.indices(tuple(plots)).transpose(1, 2, 0)
    radii = random.uniform(0.55, 1.05, (*plots, 1)) * passage
    inset = radii + _RIM * passage
    centres = places * size / plots + inset + random.random(places.shape) * (size / plots - 2 * inset)

    hollows = list(shapely.buffer(shapely.points(centres.reshape(-1, 2)), radii.ravel(), quad_segs=5))
    along, inset = np.linspace(0, 1, 6)[:, None], np.full(2, (0.5 + _RIM) * passage)
    for here, there in links_with_loops(random, *plots):
        start, end = centres[here], centres[there]
        sideways = (end - start)[::-1] * (1, -1) * random.uniform(-0.25, 0.25)
        course = start + along * (end - start) + np.sin(math.pi * along) * sideways
        hollows.append(shapely.LineString(course.clip(inset, size - inset)).buffer(passage / 2, quad_segs=4))
    rock = shapely.box(0, 0, *size) - shapely.union_all(hollows).simplify(passage / 200)

    x, y = centres[tuple(random.integers(plots))]
    start = np.array([[x, y, random.uniform(-math.pi, math.pi)]])
    return Terrain(size=(float(size[0]), float(size[1])), solids=rock, starts=start)
