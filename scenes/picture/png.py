"""Painting shapes into pixels with compiled kernels, which needs no display.

A pixel is one 32-bit word with red in its lowest byte, and row 0 is at the top. The kernels take colours in
the same form, with alpha in the highest byte.
"""

from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from scenes.picture.camera import Bounds, Camera
from scenes.picture.lettering import BASELINE, text_mask
from scenes.picture.raster import (
    Pixels,
    _ClipRect,
    _paint_area,
    _paint_boxes,
    _paint_cells,
    _paint_lines,
    _paint_mask,
)
from scenes.picture.shapes import Box, Cells, Colour, FilledArea, Shape, Strokes, Text
from world.arrays import Floats
from world.terrain import borders

_STAMP_STEP = 512  # more than any coverage value


class Canvas:
    """An image in memory that shapes are painted into, with antialiased strokes and boxes.

    `width` and `height` are in output pixels. Each pixel that shapes and cameras count in covers `scale` of
    those.
    """

    def __init__(self, width: int, height: int, background: Colour, scale: float = 1.0) -> None:
        self.pixels: Pixels = np.full((height, width), _pack(background) & 0xFFFFFF, np.uint32)
        self._coverage, self._stamp = np.zeros((height, width), np.int64), 0
        self._scale = scale

    def paint(self, shapes: Iterable[Shape], camera: Camera, within: Bounds | None = None) -> None:
        """Paint the shapes as seen by `camera`, clipped to the screen rectangle `within` if there is one."""
        clip, zoom = self._clip(within), camera.zoom * self._scale
        corner = camera.screen_x * self._scale, len(self.pixels) - camera.screen_y * self._scale
        factors = np.array([zoom, -zoom] * 2)
        offsets = np.tile(corner, 2) - factors * np.tile((camera.x, camera.y), 2)

        def to_canvas(points: Floats) -> Floats:
            """Transform rows of one point, or of two, to canvas coordinates."""
            width: int = points.shape[-1]
            return np.ascontiguousarray(points * factors[:width] + offsets[:width], np.float64)

        for shape in sorted(shapes, key=lambda shape: isinstance(shape, Text)):
            self._stamp += _STAMP_STEP
            target = self.pixels, self._coverage, self._stamp, clip
            match shape:
                case Strokes() if len(shape.lines):
                    radius = (shape.width * zoom + shape.pixels * self._scale) / 2
                    _paint_lines(*target, _pack(shape.colour), to_canvas(shape.lines), radius)
                case Box() if shape.width > 0 and shape.height > 0:
                    half = shape.width / 2 * zoom, shape.height / 2 * zoom
                    rounding = min(shape.rounding * zoom, *half)
                    box = *to_canvas(np.array([shape.x, shape.y])), -shape.angle, *half, rounding
                    _paint_boxes(*target, _pack(shape.colour), np.array([box]))
                case FilledArea() if not shape.outline.is_empty:
                    _paint_area(self.pixels, clip, _pack(shape.colour), to_canvas(borders(shape.outline)))
                case Cells():
                    self._paint_grid(
                        shape, to_canvas(shape.grid.to_metres(np.array([[0, 0], [1, 0], [0, 1]]))), clip
                    )
                case Text() if size := shape.size_at(camera.zoom) * self._scale:
                    x, y = to_canvas(np.array([shape.x, shape.y])).tolist()
                    mask, left, top = text_mask(shape.text, size, shape.bold, shape.align)
                    place = round(x) + left, round(y + BASELINE * size) + top
                    _paint_mask(self.pixels, clip, _pack(shape.colour), mask, *place)

    def image(self) -> Image.Image:
        """A copy of the pixels as an RGB image."""
        return Image.frombytes("RGB", self.pixels.shape[::-1], self.pixels.tobytes(), "raw", "RGBX")

    def _clip(self, within: Bounds | None) -> _ClipRect:
        height, width = self.pixels.shape
        if not within:
            return 0, 0, width, height
        left, bottom, right, top = (round(side * self._scale) for side in within)
        return max(left, 0), max(height - top, 0), min(right, width), min(height - bottom, height)

    def _paint_grid(self, cells: Cells, corners: Floats, clip: _ClipRect) -> None:
        """Paint a grid. `corners` are three corners of its first cell: the origin, one across and one up."""
        origin, across, up = corners
        to_canvas = np.vstack([np.column_stack([across - origin, up - origin, origin]), [0, 0, 1]])
        colours = np.zeros(256, np.int64)
        colours[list(cells.colours)] = [_pack(colour) for colour in cells.colours.values()]
        values = np.require(cells.grid.cells, np.uint8, ("C", "W"))  # numba compiles for each layout
        _paint_cells(self.pixels, clip, colours, values, np.linalg.inv(to_canvas))


def as_png(canvases: Sequence[Canvas]) -> bytes:
    """One PNG file of the canvases, side by side. They must have the same height."""
    file = BytesIO()
    Image.fromarray(np.hstack([np.asarray(canvas.image()) for canvas in canvases])).save(file, "PNG")
    return file.getvalue()


def _pack(colour: Colour) -> int:
    return int.from_bytes(bytes(colour), "little")
