"""Shapes as triangles for the shader in `painter`, which draws rounded boxes with smooth edges."""

import math
from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import NDArray

from scenes.picture.shapes import Box, FilledArea, Shape, Strokes
from world.arrays import Floats

_ATTRIBUTES = {"position": 2, "axis": 2, "form": 4, "colour": 4, "corner": 2}
"""The number of floats in each vertex attribute.

Each shape is drawn as rounded boxes. `position` is a box's centre and `axis` its long direction. `form` is
its half length, half width, corner radius and added pixels. `corner` says which corner this vertex is.
"""

_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]])


def _vertices(shapes: Iterable[Shape], origin: tuple[float, float]) -> NDArray[np.float32]:
    """The shapes as triangles, with one row of `_ATTRIBUTES` per vertex.

    Positions are relative to `origin`, since 32-bit floats are too coarse for maps that lie far from zero.
    """
    parts = [np.empty((0, 14))]
    for shape in shapes:
        match shape:
            case Strokes() if len(shape.lines):
                parts.append(_quads(_stroke_boxes(shape)))
            case Box() if shape.width > 0 and shape.height > 0:
                half = shape.width / 2, shape.height / 2
                form = *half, min(shape.rounding, *half), 0
                box = shape.x, shape.y, math.cos(shape.angle), math.sin(shape.angle), *form, *shape.colour
                parts.append(_quads(np.array([box])))
            case FilledArea() if not shape.outline.is_empty:
                triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(shape.outline))
                points = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
                # With no corner offset, each point stays at the centre of a box that covers it fully.
                parts.append(
                    np.hstack([points, np.tile((1, 0, 0, 0, 0, 2, *shape.colour, 0, 0), (len(points), 1))])
                )
    rows = np.concatenate(parts)
    rows[:, :2] -= origin
    return rows.astype(np.float32)


def _stroke_boxes(strokes: Strokes) -> Floats:
    starts, ends, radius = strokes.lines[:, :2], strokes.lines[:, 2:], strokes.width / 2
    along = ends - starts
    lengths = np.hypot(along[:, 0], along[:, 1])
    boxes = np.empty((len(along), 12))
    boxes[:] = 0, 0, 1, 0, radius, radius, radius, strokes.pixels / 2, *strokes.colour
    boxes[:, :2] = (starts + ends) / 2
    np.divide(along, lengths[:, None], out=boxes[:, 2:4], where=lengths[:, None] > 0)
    boxes[:, 4] += lengths / 2
    return boxes


def _quads(boxes: Floats) -> Floats:
    quads = np.empty((len(boxes), 6, 14))
    quads[..., :12], quads[..., 12:] = boxes[:, None], _CORNERS
    return quads.reshape(-1, 14)
