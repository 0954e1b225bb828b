"""Painting shapes into pixels, which needs no display."""

from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from scenes.picture import raster
from scenes.picture.camera import Bounds, Camera
from scenes.picture.lettering import BASELINE, mask_of
from scenes.picture.shapes import Area, Box, Cells, Colour, Shape, Strokes, Text
from world.arrays import Floats
from world.terrain import borders

_STAMP_STEP = 512  # more than any cover


class Canvas:
    """It has `scale` pixels of its own for each of those that shapes and cameras count in."""

    def __init__(self, width: int, height: int, background: Colour, scale: float = 1.0) -> None:
        self.pixels: raster.Pixels = np.full((height, width), _word(background) & 0xFFFFFF, np.uint32)
        self._covers, self._stamp = np.zeros((height, width), np.int64), 0
        self._scale = scale

    def paint(self, shapes: Iterable[Shape], camera: Camera, within: Bounds | None = None) -> None:
        """Nothing is painted outside the part of the screen that is `within`."""
        clip, zoom = self._clip(within), camera.zoom * self._scale
        corner = camera.screen_x * self._scale, len(self.pixels) - camera.screen_y * self._scale
        factors = np.array([zoom, -zoom] * 2)
        offsets = np.tile(corner, 2) - factors * np.tile((camera.x, camera.y), 2)

        def placed(points: Floats) -> Floats:
            """For rows of one point or two."""
            width: int = points.shape[-1]
            return np.ascontiguousarray(points * factors[:width] + offsets[:width], np.float64)

        for shape in sorted(shapes, key=lambda shape: isinstance(shape, Text)):
            self._stamp += _STAMP_STEP
            target = self.pixels, self._covers, self._stamp, clip
            match shape:
                case Strokes() if len(shape.lines):
                    radius = (shape.width * zoom + shape.pixels * self._scale) / 2
                    raster.paint_lines(*target, _word(shape.colour), placed(shape.lines), radius)
                case Box() if shape.width > 0 and shape.height > 0:
                    half = shape.width / 2 * zoom, shape.height / 2 * zoom
                    rounding = min(shape.rounding * zoom, *half)
                    box = *placed(np.array([shape.x, shape.y])), -shape.angle, *half, rounding
                    raster.paint_boxes(*target, _word(shape.colour), np.array([box]))
                case Area() if not shape.outline.is_empty:
                    raster.paint_area(self.pixels, clip, _word(shape.colour), placed(borders(shape.outline)))
                case Cells():
                    self._cells(shape, placed(shape.grid.to_metres(np.array([[0, 0], [1, 0], [0, 1]]))), clip)
                case Text() if size := shape.size_at(camera.zoom) * self._scale:
                    x, y = placed(np.array([shape.x, shape.y])).tolist()
                    mask, left, top = mask_of(shape.text, size, shape.bold, shape.align)
                    place = round(x) + left, round(y + BASELINE * size) + top
                    raster.paint_mask(self.pixels, clip, _word(shape.colour), mask, *place)

    def picture(self) -> Image.Image:
        return Image.frombytes("RGB", self.pixels.shape[::-1], self.pixels.tobytes(), "raw", "RGBX")

    def _clip(self, within: Bounds | None) -> raster.Clip:
        height, width = self.pixels.shape
        if not within:
            return 0, 0, width, height
        left, bottom, right, top = (round(side * self._scale) for side in within)
        return max(left, 0), max(height - top, 0), min(right, width), min(height - bottom, height)

    def _cells(self, cells: Cells, corners: Floats, clip: raster.Clip) -> None:
        """`corners` are those of the first cell: its origin, the one across, and the one up."""
        origin, across, up = corners
        to_canvas = np.vstack([np.column_stack([across - origin, up - origin, origin]), [0, 0, 1]])
        colours = np.zeros(256, np.int64)
        colours[list(cells.colours)] = [_word(colour) for colour in cells.colours.values()]
        values = np.require(cells.grid.cells, np.uint8, ("C", "W"))  # numba compiles for each layout
        raster.paint_cells(self.pixels, clip, colours, values, np.linalg.inv(to_canvas))


def as_png(canvases: Sequence[Canvas]) -> bytes:
    """Canvases of one height, side by side."""
    file = BytesIO()
    Image.fromarray(np.hstack([np.asarray(canvas.picture()) for canvas in canvases])).save(file, "PNG")
    return file.getvalue()


def _word(colour: Colour) -> int:
    return int.from_bytes(bytes(colour), "little")
