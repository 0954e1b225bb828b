"""Shapes as SVG path data, which both an SVG file and a browser's canvas can paint.

Coordinates are the camera's pixels as whole numbers, with y negated so that it points down.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from scenes.picture.camera import Camera
from scenes.picture.shapes import Box, Cells, Colour, FilledArea, Shape, Strokes
from world.arrays import Bools, Floats, Ints
from world.grid import Grid, straight_runs


class FilledPath(NamedTuple):
    """SVG path data and the colour that fills it, by the even-odd rule."""

    path: str
    colour: Colour


class StrokedPath(NamedTuple):
    """SVG path data that is stroked with round caps and joins.

    `width` is in the path's units, and `pixels` is added to it on screen.
    """

    path: str
    colour: Colour
    width: float
    pixels: float


def svg_paths(shapes: Iterable[Shape], camera: Camera) -> list[FilledPath | StrokedPath]:
    """Convert all shapes but text to SVG path data, which a browser's canvas can paint too.

    Coordinates are the camera's pixels, rounded to integers, with y negated so that it points down.
    """
    paths: list[FilledPath | StrokedPath] = []
    for shape in shapes:
        match shape:
            case Strokes() if len(shape.lines):
                path = _lines_data(_to_pixels(shape.lines.reshape(-1, 2), camera))
                paths.append(StrokedPath(path, shape.colour, shape.width * camera.zoom, shape.pixels))
            case Box() if shape.width > 0 and shape.height > 0:
                paths.append(FilledPath(_box_data(shape, camera), shape.colour))
            case Cells():
                paths += _cell_paths(shape, camera)
            case FilledArea() if not shape.outline.is_empty:
                rings = shapely.get_rings(shapely.get_parts(shape.outline))
                path = "".join(
                    _ring_data(_to_pixels(shapely.get_coordinates(ring), camera)) for ring in rings
                )
                if paths and isinstance(paths[-1], FilledPath) and paths[-1].colour == shape.colour:
                    path = paths.pop().path + path  # as two paths, fog and foggy cells would show a seam
                paths.append(FilledPath(path, shape.colour))
    return paths


def css_colour(colour: Colour) -> str:
    """The colour as `#rrggbb`, or as `#rrggbbaa` if it is translucent."""
    return "#" + bytes(colour[:3] if colour.alpha == 255 else colour).hex()


def _to_pixels(points: Floats, camera: Camera) -> Ints:
    pixels: Ints = np.rint(camera.to_screen(points)).astype(np.int64)
    pixels[..., 1] *= -1
    return pixels


def _lines_data(ends: Ints) -> str:
    lines = ends.reshape(-1, 4).tolist()
    x, y = lines[0][:2]
    steps = [f"M{x} {y}h0"]
    for x0, y0, x1, y1 in lines:
        if x0 != x or y0 != y:
            steps.append(f"m{x0 - x} {y0 - y}l{x1 - x0} {y1 - y0}")
        elif x1 != x or y1 != y:
            steps.append(f"l{x1 - x} {y1 - y}")
        x, y = x1, y1
    return "".join(steps)


def _ring_data(points: Ints) -> str:
    return "M" + " ".join(map(str, points[:-1].ravel().tolist())) + "z"


def _box_data(box: Box, camera: Camera) -> str:
    x, y = box.width / 2, box.height / 2
    cut = min(box.rounding, x, y)
    half = np.array([x - cut + y * 1j, x + (y - cut) * 1j, x + (cut - y) * 1j, x - cut - y * 1j])
    corners = np.concatenate([half, -half]) * complex(math.cos(box.angle), math.sin(box.angle))
    points = _to_pixels((corners + complex(box.x, box.y)).view(np.float64).reshape(-1, 2), camera)
    if not (radius := round(cut * camera.zoom)):
        return _ring_data(points[[0, 2, 4, 6, 0]])
    arcs = (
        f"{x0} {y0}A{radius} {radius} 0 0 1 {x1} {y1}" for x0, y0, x1, y1 in points.reshape(4, 4).tolist()
    )
    return "M" + "L".join(arcs) + "z"


def _cell_paths(cells: Cells, camera: Camera) -> Iterator[FilledPath]:
    """One path per cell value.

    The lowest is last, so that an overlay's fog can merge with the area after it.
    """
    for value, colour in sorted(cells.colours.items(), reverse=True):
        if colour.alpha and (marked := cells.grid.cells == int(value)).any():
            yield FilledPath(_blocks_data(marked, cells.grid, camera), colour)


def _blocks_data(marked: Bools, grid: Grid, camera: Camera) -> str:
    """Path data for the marked cells, merged into rectangles: runs along a row, then equal runs above."""
    left, row, right, _ = straight_runs(marked).reshape(-1, 4).T
    order = np.lexsort((row, right, left))
    left, row, right = left[order], row[order], right[order]
    firsts = np.flatnonzero(np.r_[True, (np.diff(left) != 0) | (np.diff(right) != 0) | (np.diff(row) != 1)])
    left, right, bottom = left[firsts], right[firsts], row[firsts]
    top = bottom + np.diff(firsts, append=len(row))
    corners = np.column_stack([left, bottom, right, bottom, right, top, left, top]).reshape(-1, 4, 2)
    points = _to_pixels(grid.to_metres(corners), camera)
    moves, sides = np.diff(points[:, 0], axis=0, prepend=0), np.diff(points, axis=1).reshape(-1, 6)
    block = "m{} {}l{} {} {} {} {} {}z"
    if not grid.yaw:
        block, sides = "m{} {}h{}v{}h{}z", sides[:, [0, 3, 4]]
    return "M" + (block * len(points)).format(*np.hstack([moves, sides]).ravel().tolist())[1:]
