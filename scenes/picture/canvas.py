"""Painting shapes into pixels with compiled kernels, which needs no display.

A pixel is one 32-bit word with red in its lowest byte, and row 0 is at the top. The kernels take colours in
the same form, with alpha in the highest byte.
"""

import math
from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenes.picture.shapes import Bounds, Box, Camera, Cells, Colour, FilledArea, Shape, Strokes, Text
from scenes.picture.text import BASELINE, text_mask
from world.core.arrays import Bytes, Floats, Ints
from world.core.kernels import allocating_kernel, inlined, kernel
from world.geometry.terrain import borders

Pixels = NDArray[np.uint32]
_ClipRect = tuple[int, int, int, int]
"""The pixels that may be painted: the first column and row, then the column and row after the last."""

_STAMP_STEP = 512  # more than any coverage value
_MAX_SAMPLES = 4  # along each side of a pixel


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
                    corners = shape.grid.to_metres(np.array([[0, 0], [1, 0], [0, 1]]))
                    self._paint_grid(shape, to_canvas(corners), clip)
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


@inlined
def _blend(under: int, colour: int, weight: int) -> int:
    """Blend `colour` over `under` with a weight from 0 to 256. Red and blue share one multiplication."""
    rest = 256 - weight
    red_blue = ((colour & 0xFF00FF) * weight + (under & 0xFF00FF) * rest + 0x800080) >> 8 & 0xFF00FF
    green = ((colour & 0xFF00) * weight + (under & 0xFF00) * rest + 0x8000) >> 8 & 0xFF00
    return red_blue | green


@inlined
def _opacity(colour: int) -> int:
    """The colour's alpha, rescaled to run from 0 to 256."""
    return (colour >> 24) + (colour >> 31)


@inlined
def _pixel_range(low: float, high: float, first: int, end: int) -> tuple[int, int]:
    """The range of pixels whose centres lie from `low` up to `high`, clamped to `first` and `end`."""
    return math.ceil(min(max(low - 0.5, first), end)), math.ceil(min(max(high - 0.5, first), end))


@inlined
def _paint_box(
    pixels: Pixels,
    coverage: Ints,
    stamp: int,
    clip: _ClipRect,
    colour: int,
    box: tuple[float, float, float, float, float, float, float],
) -> None:
    """Paint a rounded box, antialiased by each pixel's signed distance from it, as in the viewer's shader.

    `coverage` holds `stamp` plus how much the present shape already covers each pixel, so that overlapping
    parts of one shape are not blended twice. A higher stamp starts a new shape without clearing the array.
    """
    x, y, cos, sin, half_length, half_width, rounding = box
    opacity, length, width = _opacity(colour), half_length + 0.5, half_width + 0.5
    reach_x, reach_y = abs(cos) * length + abs(sin) * width, abs(sin) * length + abs(cos) * width
    slope, slack = (cos / sin, width / abs(sin)) if abs(sin) > 1e-3 else (0.0, reach_x)
    top, bottom = _pixel_range(y - reach_y, y + reach_y, clip[1], clip[3])
    for row in range(top, bottom):
        down = row + 0.5 - y
        low, high = max(down * slope - slack, -reach_x), min(down * slope + slack, reach_x)
        left, right = _pixel_range(x + low, x + high, clip[0], clip[2])
        for column in range(left, right):
            across = column + 0.5 - x
            beyond_end = abs(across * cos + down * sin) - half_length + rounding
            beyond_side = abs(down * cos - across * sin) - half_width + rounding
            outside = max(beyond_end, beyond_side)
            if beyond_end > 0 and beyond_side > 0:
                outside = math.sqrt(beyond_end * beyond_end + beyond_side * beyond_side)
            cover = int(min(0.5 - outside + rounding, 1.0) * opacity)
            covered = max(coverage[row, column] - stamp, 0)
            if cover > covered:
                coverage[row, column] = stamp + cover
                weight = (cover - covered) * 256 // (256 - covered) if covered else cover
                pixels[row, column] = _blend(pixels[row, column], colour, weight)


@kernel
def _paint_boxes(
    pixels: Pixels, coverage: Ints, stamp: int, clip: _ClipRect, colour: int, boxes: Floats
) -> None:
    """Paint boxes, given as rows of x, y, angle, half length, half width and corner radius."""
    for x, y, angle, half_length, half_width, rounding in boxes:
        box = x, y, math.cos(angle), math.sin(angle), half_length, half_width, rounding
        _paint_box(pixels, coverage, stamp, clip, colour, box)


@kernel
def _paint_lines(
    pixels: Pixels, coverage: Ints, stamp: int, clip: _ClipRect, colour: int, lines: Floats, radius: float
) -> None:
    """Paint round-ended segments, given as rows of x0, y0, x1, y1."""
    for line in range(len(lines)):
        x0, y0, x1, y1 = lines[line, 0], lines[line, 1], lines[line, 2], lines[line, 3]
        length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
        cos, sin = ((x1 - x0) / length, (y1 - y0) / length) if length > 0 else (1.0, 0.0)
        if math.isfinite(length):
            box = (x0 + x1) / 2, (y0 + y1) / 2, cos, sin, length / 2 + radius, radius, radius
            _paint_box(pixels, coverage, stamp, clip, colour, box)


@allocating_kernel
def _paint_area(pixels: Pixels, clip: _ClipRect, colour: int, edges: Floats) -> None:
    """Fill the pixels whose centres lie inside `edges`, by the even-odd rule.

    There is no antialiasing, so that an area meets cells without a seam. A stroked outline smooths it.
    """
    crossings = np.zeros((clip[3], clip[2] + 1), np.uint8)
    crossed = np.zeros(clip[3], np.uint8)
    for edge in range(len(edges)):
        x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        top, bottom = _pixel_range(min(y0, y1), max(y0, y1), clip[1], clip[3])
        for row in range(top, bottom):
            x = x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0)
            crossings[row, _pixel_range(x, x, clip[0], clip[2])[0]] ^= 1
            crossed[row] = 1
    for row in range(clip[1], clip[3]):
        inside = 0
        for column in range(clip[0], clip[2] if crossed[row] else 0):
            inside ^= crossings[row, column]
            if inside:
                pixels[row, column] = _blend(pixels[row, column], colour, _opacity(colour))


@kernel
def _paint_cells(pixels: Pixels, clip: _ClipRect, colours: Ints, cells: Bytes, to_cells: Floats) -> None:
    """Paint a grid, averaging cells that are smaller than a pixel.

    `to_cells` is the affine matrix from a pixel's (x, y, 1) to a column and a row.
    """
    rows, columns = cells.shape
    (u_x, u_y, u_0), (v_x, v_y, v_0) = to_cells[0], to_cells[1]
    samples = min(math.ceil(math.sqrt(u_x * u_x + u_y * u_y)), _MAX_SAMPLES)
    for row in range(clip[1], clip[3]):
        for column in range(clip[0], clip[2]):
            u = u_x * (column + 0.5) + u_y * (row + 0.5) + u_0
            v = v_x * (column + 0.5) + v_y * (row + 0.5) + v_0
            if not (0 <= u < columns and 0 <= v < rows):
                continue
            under = pixels[row, column]
            if samples == 1:
                colour = colours[cells[int(v), int(u)]]
                pixels[row, column] = _blend(under, colour, _opacity(colour))
                continue
            mean = 0
            for sample in range(samples * samples):
                x, y = (sample % samples + 0.5) / samples - 0.5, (sample // samples + 0.5) / samples - 0.5
                at_u = min(max(int(u + u_x * x + u_y * y), 0), columns - 1)
                at_v = min(max(int(v + v_x * x + v_y * y), 0), rows - 1)
                colour = colours[cells[at_v, at_u]]
                mean = _blend(mean, _blend(under, colour, _opacity(colour)), 256 // (sample + 1))
            pixels[row, column] = mean


@kernel
def _paint_mask(pixels: Pixels, clip: _ClipRect, colour: int, mask: Bytes, left: int, top: int) -> None:
    """Paint a colour through a coverage mask whose top left corner is at (`left`, `top`)."""
    for row in range(max(top, clip[1]), min(top + mask.shape[0], clip[3])):
        for column in range(max(left, clip[0]), min(left + mask.shape[1], clip[2])):
            weight = mask[row - top, column - left] * _opacity(colour) // 255
            pixels[row, column] = _blend(pixels[row, column], colour, weight)
