"""Painting shapes with Pillow, which needs no display."""

import math
from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont
from shapely.geometry.base import BaseGeometry

from scenes.picture.camera import Camera
from scenes.picture.shapes import Area, Box, Cells, Colour, Shape, Strokes, Text
from world.arrays import Floats

_OVERSAMPLING = 3  # Pillow does not antialias, so paint large and shrink
_ANCHORS = {"left": "lm", "center": "mm", "right": "rm"}


class Canvas:
    def __init__(self, width: int, height: int, background: Colour) -> None:
        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING), background[:3])
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def paint(self, shapes: Iterable[Shape], camera: Camera) -> None:
        for shape in sorted(shapes, key=lambda shape: isinstance(shape, Text)):
            match shape:
                case Strokes():
                    self._strokes(shape, camera)
                case Box():
                    self._area(_outline_of(shape), shape.colour, camera)
                case Area():
                    self._area(shape.outline, shape.colour, camera)
                case Cells():
                    self._cells(shape, camera)
                case Text() if size := shape.size_at(camera.zoom):
                    x, y = self._pixels(np.array([shape.x, shape.y]), camera)
                    font = ImageFont.load_default(size * _OVERSAMPLING)
                    self._draw.text((x, y), shape.text, shape.colour, font, _ANCHORS[shape.align])

    def picture(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _pixels(self, points: Floats, camera: Camera) -> Floats:
        return camera.to_screen(points) * (_OVERSAMPLING, -_OVERSAMPLING) + (0, self._image.height)

    def _strokes(self, strokes: Strokes, camera: Camera) -> None:
        width = (strokes.width * camera.zoom + strokes.pixels) * _OVERSAMPLING
        for x0, y0, x1, y1 in self._pixels(strokes.lines.reshape(-1, 2), camera).reshape(-1, 4).tolist():
            self._draw.line((x0, y0, x1, y1), strokes.colour, round(width))
            for end in {(x0, y0), (x1, y1)}:
                self._draw.circle(end, max(width - 1, 0) / 2, strokes.colour)

    def _area(self, outline: BaseGeometry, colour: Colour, camera: Camera) -> None:
        for polygon in shapely.get_parts(outline):
            rings = [
                self._pixels(shapely.get_coordinates(ring), camera) for ring in shapely.get_rings(polygon)
            ]
            if not rings:
                continue
            corner = np.floor(rings[0].min(axis=0))
            width, height = (rings[0].max(axis=0) - corner + 1).astype(int)
            mask = Image.new("L", (width, height))
            for number, ring in enumerate(rings):  # all but the first are holes
                # Pillow fills every pixel that a polygon touches, which would leave seams beside cells.
                for part in shapely.get_parts(
                    shapely.Polygon(ring - corner).buffer(-0.5, join_style="mitre")
                ):
                    if points := shapely.get_coordinates(part).ravel().tolist():
                        ImageDraw.Draw(mask).polygon(points, 0 if number else colour.alpha)
            self._image.paste(colour[:3], (int(corner[0]), int(corner[1])), mask)

    def _cells(self, cells: Cells, camera: Camera) -> None:
        origin, across, up = self._pixels(cells.grid.to_metres(np.array([[0, 0], [1, 0], [0, 1]])), camera)
        to_canvas = np.vstack([np.column_stack([across - origin, up - origin, origin]), [0, 0, 1]])
        to_cells = np.linalg.inv(to_canvas)[:2].ravel().tolist()
        layer = Image.fromarray(cells.pixels()).transform(self._image.size, Image.Transform.AFFINE, to_cells)
        self._image.paste(layer, mask=layer)


def as_png(canvases: Sequence[Canvas]) -> bytes:
    """Canvases of one height, side by side."""
    file = BytesIO()
    Image.fromarray(np.hstack([np.asarray(canvas.picture()) for canvas in canvases])).save(file, "PNG")
    return file.getvalue()


def _outline_of(box: Box) -> BaseGeometry:
    x, y = box.width / 2 - box.rounding, box.height / 2 - box.rounding
    cos, sin = math.cos(box.angle), math.sin(box.angle)
    corners = np.array([[-x, -y], [x, -y], [x, y], [-x, y]]) @ np.array([[cos, sin], [-sin, cos]])
    return shapely.MultiPoint(corners + np.array([box.x, box.y])).convex_hull.buffer(box.rounding)
