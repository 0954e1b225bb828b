"""How the fixed part of a world looks."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from scenes.picture import palette
from scenes.picture.camera import Camera
from scenes.picture.shapes import Cells, Colour, FilledArea, Shape, Strokes, Text, rectangle
from world.grid import Cell
from world.percepts import Touch
from world.terrain import Terrain, borders

_MAX_HATCHES = 400
_MAX_OUTLINED_EDGES = 3_000  # finer maps are clearer without outlines


def terrain_shapes(terrain: Terrain, goal: BaseGeometry) -> list[Shape]:
    """The fixed part of a world: floor, drops, blurry zones, goal, solids and walls."""
    shapes: list[Shape] = [_floor(terrain)]
    if not terrain.drops.is_empty:
        shapes += _hatched_zone(
            terrain.drops, palette.DROP, palette.DROP_HATCHING, palette.WHISKERS[Touch.LEDGE]
        )
    if not terrain.blurry.is_empty:
        shapes += _hatched_zone(
            terrain.blurry, palette.BLUR.faded(0.2), palette.BLUR.faded(0.3), palette.BLUR.faded(0.6)
        )
    if not goal.is_empty:
        shapes += [FilledArea(goal, palette.GOAL.faded(0.4)), Strokes(borders(goal), palette.GOAL, pixels=2)]
    shapes.append(FilledArea(terrain.solids, palette.SOLID))
    if terrain.grid and terrain.grid.resolution < 0.25 and len(terrain.walls) > _MAX_OUTLINED_EDGES:
        shapes.append(Strokes(borders(terrain.solids), palette.WALL, pixels=1.5))
    else:
        shapes.append(Strokes(terrain.walls, palette.WALL, pixels=1.5))
    return [*shapes, Strokes(terrain.segments, palette.SOLID, pixels=3)]


def _floor(terrain: Terrain) -> Shape:
    if not terrain.grid:
        return rectangle(*terrain.bounds, palette.FLOOR)
    # Occupied cells get their own colour only if the map also has unknown cells to tell them from.
    occupied = palette.WALL if terrain.grid.count(Cell.UNKNOWN) else palette.BACKDROP
    colours: dict[int, Colour] = {
        Cell.FREE: palette.FLOOR,
        Cell.OCCUPIED: occupied,
        Cell.UNKNOWN: palette.BACKDROP,
        Cell.GRADED: palette.GRADED,
    }
    return Cells(terrain.grid, colours)


def _hatched_zone(area: BaseGeometry, fill: Colour, hatching: Colour, outline: Colour) -> list[Shape]:
    left, bottom, right, top = area.bounds
    height = top - bottom
    starts = np.arange(left - height, right, max(0.3, (right - left + height) / _MAX_HATCHES))
    lines = shapely.MultiLineString([[(x, bottom), (x + height, top)] for x in starts])
    pieces = shapely.get_parts(lines & area)
    hatches = shapely.bounds(
        pieces[shapely.length(pieces) > 0]
    )  # each rises to the right: its bounds are its ends
    return [
        FilledArea(area, fill),
        Strokes(hatches, hatching, pixels=1),
        Strokes(borders(area), outline, pixels=2),
    ]


def scale_bar(camera: Camera, right: float, y: float) -> list[Shape]:
    """A labelled scale bar, in pixels, that ends at `right`."""
    metres = camera.round_length(120)
    left = right - metres * camera.zoom
    lines = np.array([[left, y, right, y], [left, y - 3, left, y + 3], [right, y - 3, right, y + 3]])
    return [
        Strokes(lines, palette.DIM_INK, pixels=1.5),
        Text(left - 8, y, f"{metres:g} m", palette.DIM_INK, 12, "right"),
    ]
